package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bamltest/bamltest/internal/jsondiff"
	"github.com/bamltest/bamltest/internal/stats"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// How much an explanation shows unless it is verbose.
const (
	messageBytes = 4000
	blockBytes   = 1500 // of a value or a reply
	itemBytes    = 400  // of an item of a list
	listItems    = 20
)

// lineBytes is the longest value or reply that stays on the line of its heading.
const lineBytes = 90

// Explain returns the place, the verdict and the expression, then a line for each operand.
// Like a Message, it has not been made safe for a terminal.
func (a Assertion) Explain() string {
	var b strings.Builder
	kind := "@@check"
	if a.Assert {
		kind = "@@assert"
	}
	if a.Name != "" {
		kind += " " + a.Name
	}
	if a.Error != "" {
		fmt.Fprintf(&b, "%s: %s cannot be evaluated: %s\n    %s", a.At, kind, strings.TrimSpace(a.Expression), a.Error)
	} else {
		fmt.Fprintf(&b, "%s: %s is %t: %s", a.At, kind, a.Passed, strings.TrimSpace(a.Expression))
	}
	for _, o := range a.Operands {
		fmt.Fprintf(&b, "\n    %s = %s", o.Expression, o.Value)
	}
	return b.String()
}

// Explain says why the test has its status, in lines that are safe for a terminal, with no newline at the end.
// Of a test that passed it gives only the notes, so it may be empty.
// If verbose, it clips nothing and adds the arguments, the prompts and what a passing test saw.
func (t *Test) Explain(verbose bool) string {
	e := explanation{verbose: verbose}
	switch {
	case t.Status == Skipped:
		e.line(t.Message)
	case t.Status == Passed && !verbose:
		e.list("note: ", t.Notes)
	default:
		e.verdict(t)
		e.value(t)
		e.list("note: ", t.Notes)
		e.calls(t)
		e.samples(t)
		if t.Rerun != "" {
			e.line("rerun: " + t.Rerun)
		}
	}
	return strings.Join(e.lines, "\n")
}

type explanation struct {
	verbose bool
	lines   []string
}

func (e *explanation) line(s string) {
	if s != "" {
		e.lines = append(e.lines, text.Block("", s))
	}
}

func (e *explanation) clip(s string, limit int) string {
	if e.verbose {
		return s
	}
	return text.Clip(s, limit)
}

// block puts a bar before each line of a long body, so that none can pass for a line of ours.
func (e *explanation) block(heading, body string) {
	heading = text.Line(heading) + ":"
	switch {
	case body == "":
		e.line(heading + " (empty)")
	case len(body) <= lineBytes && !strings.Contains(body, "\n"):
		e.line(heading + " " + body)
	default:
		e.lines = append(e.lines, heading, text.Block("  | ", body))
	}
}

func (e *explanation) list(prefix string, items []string) {
	for i, item := range items {
		if i == listItems && !e.verbose {
			e.line(fmt.Sprintf("%s… and %d more", prefix, len(items)-i))
			return
		}
		e.line(prefix + text.Line(e.clip(item, itemBytes)))
	}
}

func (e *explanation) verdict(t *Test) {
	e.line(e.clip(t.Message, messageBytes))
	for _, a := range t.Assertions {
		if a.Passed && !e.verbose {
			continue
		}
		if told := a.Explain(); !strings.Contains(t.Message, told) {
			e.line(e.clip(told, messageBytes))
		}
	}
	var checks []string
	for _, name := range slices.Sorted(maps.Keys(t.Checks)) {
		checks = append(checks, fmt.Sprintf("%s %t", name, t.Checks[name]))
	}
	if len(checks) > 0 {
		e.line("checks: " + strings.Join(checks, ", "))
	}
}

func (e *explanation) value(t *Test) {
	if len(t.Args) > 0 && (e.verbose || t.Row != "") {
		e.block("arguments", e.clip(Indent(t.Args), itemBytes))
	}
	if len(t.Value) == 0 {
		return
	}
	// A long reply that is its own value is shown once, as the reply.
	if t.Status == Failed && !e.verbose && t.Call != nil && len(t.Value) > lineBytes && bytes.Equal(t.Value, value.AppendString(nil, t.Call.Reply)) {
		return
	}
	shown := Indent(t.Value)
	// Whoever reviews a value has to see all of it.
	if t.Status != NeedsReview {
		shown = e.clip(shown, blockBytes)
	}
	e.block("value", shown)
	if len(t.Approved) > 0 {
		e.line("changes from the approved value:")
		e.list("  ", Changes(t.Approved, t.Value))
	}
}

// Indent returns a value on one line if it is short, else with a line for each field. Numbers stay as written.
// A string of several lines is given as those lines.
func Indent(value json.RawMessage) string {
	var prose string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &prose) == nil && strings.Contains(strings.TrimSpace(prose), "\n") {
		return prose
	}
	var b bytes.Buffer
	if len(value) <= lineBytes || json.Indent(&b, value, "", "  ") != nil {
		return string(value)
	}
	return b.String()
}

// Changes describes each field in which two values differ.
func Changes(before, after json.RawMessage) []string {
	var changes []string
	for _, change := range jsondiff.Diff(before, after) {
		changes = append(changes, change.String())
	}
	return changes
}

func (e *explanation) calls(t *Test) {
	// A value that was read from the reply without loss says all that the reply would.
	if t.Status == NeedsReview && len(t.Notes) == 0 && !e.verbose {
		return
	}
	e.call("", t.Call)
	for _, judge := range t.Judges {
		if judge != nil {
			e.call("judge "+judge.Function+": ", judge)
		}
	}
}

func (e *explanation) call(prefix string, c *Call) {
	if c == nil {
		return
	}
	if e.verbose {
		for _, m := range c.Prompt {
			e.block(prefix+"prompt ("+m.Role+")", m.text())
		}
	}
	if len(c.Attempts) > 1 {
		attempts := make([]string, len(c.Attempts))
		for i, a := range c.Attempts {
			attempts[i] = fmt.Sprintf("%d. %s", i+1, a)
		}
		e.line(prefix + "attempts:")
		e.list("  ", attempts)
	}
	if c.Answered() {
		e.block(prefix+"reply from "+c.Source(), e.clip(c.Reply, blockBytes))
	}
}

// Source names the client that answered, with the model and what the call took.
func (c *Call) Source() string {
	var facts []string
	if c.Model != "" && !strings.HasSuffix(c.Client, "/"+c.Model) {
		facts = append(facts, c.Model)
	}
	facts = append(facts, millis(c.LatencyMS))
	if c.WaitedMS > 0 {
		facts = append(facts, "waited "+millis(c.WaitedMS))
	}
	if c.Usage != nil {
		facts = append(facts, fmt.Sprintf("%d+%d tokens", c.Usage.Input, c.Usage.Output))
	}
	if c.Replayed {
		facts = append(facts, "replayed")
	}
	return c.Client + " (" + strings.Join(facts, ", ") + ")"
}

func (a Attempt) String() string {
	status := ""
	if a.Status != 0 && a.Error != "" && !strings.Contains(a.Error, fmt.Sprint(a.Status)) {
		status = fmt.Sprintf("HTTP %d: ", a.Status)
	}
	return fmt.Sprintf("%s (%s): %s%s", a.Client, millis(a.LatencyMS), status, cmp.Or(a.Error, "answered"))
}

func millis(ms int64) string { return (time.Duration(ms) * time.Millisecond).String() }

func (m Message) text() string {
	parts := make([]string, len(m.Parts))
	for i, part := range m.Parts {
		parts[i] = part.Text
		if part.Media != nil {
			parts[i] = "[" + part.Media.Kind + " " + cmp.Or(part.Media.File, part.Media.URL, "given inline") + "]"
		}
	}
	return strings.Join(parts, "\n")
}

func (e *explanation) samples(t *Test) {
	if len(t.Repeats) < 2 {
		return
	}
	line := fmt.Sprintf("samples: %d of %d passed", t.Samples.Passed, t.Samples.Total)
	if t.Samples.Total > 0 {
		low, high := stats.Wilson(t.Samples.Rate(), t.Samples.Total)
		line += fmt.Sprintf(" (95%% interval %.1f%% to %.1f%%)", 100*low, 100*high)
	}
	if missing := len(t.Repeats) - t.Samples.Total; missing > 0 {
		line += fmt.Sprintf("; %d gave no value", missing)
	}
	e.line(line)
}
