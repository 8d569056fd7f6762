// Package report shows a [result.Run] to people and to tools. Each format is only a view of the results,
// and each keeps what users and models wrote from acting as anything but text.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
	"github.com/bamltest/bamltest/internal/text"
)

// A Style says how to write for people.
type Style struct {
	Color   bool
	Live    bool // keep a progress line at the bottom of a terminal
	Verbose bool // show prompts and replies, and clip nothing
	Width   int  // of the terminal; 0 if unknown

	ProjectFlags string // what a suggested command needs to find the project, such as " --from app"
}

// An output keeps the first error of its writes for Flush to return.
type output struct{ *bufio.Writer }

func newOutput(w io.Writer) output { return output{bufio.NewWriterSize(w, maxPending)} }

func (o output) put(s string) { _, _ = o.WriteString(s) }

func (s Style) paint(c text.Colour, words string) string { return c.Paint(s.Color, words) }

func (s Style) table(table summary.Table) string {
	title, rest, _ := strings.Cut(table.String(), "\n")
	return s.paint(text.Bold, title) + "\n" + rest
}

// A look is how a status is shown.
type look struct {
	status    result.Status
	label     string
	one, many string
	colour    text.Colour
}

var looks = [...]look{
	{result.Passed, "PASS  ", "passed", "passed", text.Green},
	{result.Failed, "FAIL  ", "failed", "failed", text.Red},
	{result.Error, "ERROR ", "error", "errors", text.Magenta},
	{result.NeedsReview, "REVIEW", "needs review", "need review", text.Yellow},
	{result.Skipped, "SKIP  ", "skipped", "skipped", text.Dim},
}

// lookOf returns the zero look for a status that does not exist.
func lookOf(status result.Status) look {
	for _, l := range looks {
		if l.status == status {
			return l
		}
	}
	return look{}
}

func countStatuses(tests []*result.Test) map[result.Status]int {
	counts := map[result.Status]int{}
	for _, t := range tests {
		counts[t.Status]++
	}
	return counts
}

// headline counts the tests by status.
func headline(run *result.Run, style Style) string {
	counts := countStatuses(run.Tests)
	var parts []string
	for _, l := range looks {
		if n := counts[l.status]; n == 1 {
			parts = append(parts, style.paint(l.colour, "1 "+l.one))
		} else if n > 1 {
			parts = append(parts, style.paint(l.colour, fmt.Sprintf("%d %s", n, l.many)))
		}
	}
	line := text.Count(len(run.Tests), "test") + " in " + summary.Millis(run.DurationMS)
	if run.Shard != nil {
		line += fmt.Sprintf(" (shard %d/%d)", run.Shard.Index, run.Shard.Count)
	}
	if run.Cancelled {
		line += " (cancelled)"
	}
	if len(parts) == 0 {
		return style.paint(text.Bold, line)
	}
	return style.paint(text.Bold, line+":") + " " + strings.Join(parts, ", ")
}

func broken(t *result.Test) bool { return t.Status == result.Failed || t.Status == result.Error }

// byCause groups the tests that share one fault.
func byCause(tests []*result.Test) []summary.Group {
	return summary.GroupBy(tests, func(t *result.Test) (string, bool) { return t.Cause, t.Cause != "" })
}

// maxNames is how many tests a list names before it counts the rest.
const maxNames = 20

// nameList returns a line for each test, up to a limit unless all is set.
func nameList(tests []*result.Test, all bool) string {
	var lines []string
	for i, t := range tests {
		if i == maxNames && !all {
			lines = append(lines, fmt.Sprintf("… and %d more", len(tests)-i))
			break
		}
		lines = append(lines, text.Line(t.Name()))
	}
	return text.Block("  ", strings.Join(lines, "\n"))
}

// explainCause gives a shared fault once, and the tests that it affects.
func explainCause(cause summary.Group, all bool) string {
	told := text.Block("", cause.Name) + "\naffects " + text.Count(len(cause.Tests), "test") + ":\n" + nameList(cause.Tests, all)
	if first := cause.Tests[0]; len(cause.Tests) == 1 && first.Rerun != "" {
		told += "\n" + text.Block("rerun: ", first.Rerun)
	}
	return told
}

// gist returns the first line of why t has its status, safe for a terminal.
func gist(t *result.Test) string {
	line, _, _ := strings.Cut(cmp.Or(t.Message, string(t.Status)), "\n")
	return text.Line(text.Clip(line, 300))
}

// inWorkspace returns the path of a file of t's project from the root of the workspace.
func inWorkspace(t *result.Test, file string) string { return path.Join(t.Project, file) }

// byFunction groups tests by their function, named after its project if the run had several.
func byFunction(tests []*result.Test) []summary.Group {
	return summary.GroupBy(tests, func(t *result.Test) (string, bool) {
		if t.Project == "" {
			return t.Function, true
		}
		return t.Project + ": " + t.Function, true
	})
}

// unfinished says why the run did not get to its end, or returns "" if it did.
func unfinished(run *result.Run) string {
	if run.Error == "" && run.Cancelled {
		return "the run was cancelled"
	}
	return run.Error
}

// byUrgency returns the tests that someone must act on and that share no fault: failures and errors, then reviews.
func byUrgency(tests []*result.Test) (failures, reviews []*result.Test) {
	for _, t := range tests {
		switch {
		case t.Cause != "":
		case broken(t):
			failures = append(failures, t)
		case t.Status == result.NeedsReview:
			reviews = append(reviews, t)
		}
	}
	return failures, reviews
}
