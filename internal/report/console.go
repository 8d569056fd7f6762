package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
	"github.com/bamltest/bamltest/internal/text"
)

const (
	refresh    = 80 * time.Millisecond // the longest that output is held back, and the shortest between redraws
	maxPending = 64 << 10              // bytes held back
	waitNotice = 10 * time.Second      // between lines about a rate limit, in a pipe

	// In a run of more cases than this, a terminal leaves passes to the progress line, and the summary repeats what broke.
	screenful = 40

	eraseLine = "\r\x1b[K"
)

// A Console reports a run while it goes on. It is safe for concurrent use.
// It holds output back for a moment, so it must end with Summary or Close.
type Console struct {
	w     io.Writer
	style Style
	start time.Time

	mu                                      sync.Mutex
	planned, running, done, failed, waiting int
	pending                                 []byte
	timer                                   *time.Timer // set while a flush is due
	drawn                                   bool        // the progress line is on the screen
	spaced                                  bool        // the last line was blank, or there was none
	closed                                  bool
	toldOfWait                              time.Time
}

// NewConsole returns a Console that writes to w. Errors of w are ignored: a closed pipe should not end a paid run.
func NewConsole(w io.Writer, style Style) *Console {
	return &Console{w: w, style: style, start: time.Now(), spaced: true}
}

// Plan adds to the number of cases that will be reported.
func (c *Console) Plan(cases int) { c.update(func() { c.planned += cases }) }

// Started counts a case as running until it has Finished.
func (c *Console) Started() { c.update(func() { c.running++ }) }

// Waiting changes the number of calls that wait on a rate limit.
func (c *Console) Waiting(delta int) {
	c.update(func() {
		c.waiting += delta
		if delta > 0 && !c.style.Live && time.Since(c.toldOfWait) >= waitNotice {
			c.toldOfWait = time.Now()
			c.print(c.style.paint(text.Yellow, "WAIT  ") + fmt.Sprintf(" waiting on a rate limit (%d of %d done)", c.done, c.planned))
		}
	})
}

// Finished reports a case. A fault that it shares with others is left for the summary.
func (c *Console) Finished(t *result.Test) {
	heading, detail := c.heading(t), ""
	if t.Cause == "" && (t.Status != result.Skipped || c.style.Verbose) {
		detail = c.indent(t.Explain(c.style.Verbose))
	}
	c.update(func() {
		c.done++
		c.running = max(0, c.running-1)
		if broken(t) {
			c.failed++
		}
		switch {
		case detail != "" && t.Status == result.Passed && !c.style.Verbose:
			c.print(heading + "\n" + detail)
		case detail != "":
			c.paragraph(heading + "\n" + detail)
		case broken(t) && t.Cause == "" || t.Status == result.NeedsReview || !c.style.Live || max(c.planned, c.done) <= screenful:
			c.print(heading)
		}
	})
}

func (c *Console) heading(t *result.Test) string {
	l := lookOf(t.Status)
	name := text.Line(t.Name())
	if broken(t) {
		name = c.style.paint(text.Bold, name)
	}
	var facts string
	switch {
	case t.Status == result.Skipped:
		facts = gist(t)
	case t.Cause != "":
		facts = "see below"
	case len(t.Repeats) > 1:
		facts = fmt.Sprintf("%d/%d", t.Samples.Passed, t.Samples.Total)
		if t.Samples.Flaky() {
			facts += ", flaky"
		}
	case t.Call != nil && t.Call.Replayed:
		facts = "replayed"
	default:
		facts = summary.Millis(t.DurationMS)
	}
	return c.style.paint(l.colour, l.label) + " " + name + " " + c.style.paint(text.Dim, "("+facts+")")
}

// indent sets an explanation under its heading, and dims its own words so that the values stand out.
func (c *Console) indent(explanation string) string {
	if explanation == "" {
		return ""
	}
	lines := strings.Split(explanation, "\n")
	for i, line := range lines {
		for _, lead := range [...]string{"  |", "value:", "arguments:", "checks:", "attempts:", "samples:", "rerun:", "reply from"} {
			if rest, ok := strings.CutPrefix(line, lead); ok {
				line = c.style.paint(text.Dim, lead) + rest
			}
		}
		if rest, ok := strings.CutPrefix(line, "note:"); ok {
			line = c.style.paint(text.Yellow, "note:") + rest
		}
		lines[i] = "    " + line
	}
	return strings.Join(lines, "\n")
}

// Println writes a line at once, above the progress line. The caller has made it safe for a terminal.
func (c *Console) Println(line string) {
	c.update(func() {
		c.print(line)
		c.flush()
	})
}

// Summary writes the shared faults, the tables and the totals, and closes the console.
// It leaves run.Error to the caller, who knows where errors go.
func (c *Console) Summary(run *result.Run) {
	c.update(func() {
		for _, cause := range byCause(run.Tests) {
			l := lookOf(cause.Tests[0].Status)
			first, rest, _ := strings.Cut(explainCause(cause, c.style.Verbose), "\n")
			c.paragraph(c.style.paint(l.colour, l.label) + " " + c.style.paint(text.Bold, first) + "\n" + c.indent(rest))
		}
		for _, table := range summary.Tables(run.Tests) {
			c.paragraph(c.style.table(table))
		}
		if failures, _ := byUrgency(run.Tests); len(failures) > 0 && len(run.Tests) > screenful {
			c.paragraph(c.style.paint(text.Bold, "Failures and errors") + "\n" + nameList(failures, false))
		}
		c.space()
		c.print(headline(run, c.style))
		if spending := summary.Spending(run.Tests); spending != "" {
			c.print(c.style.paint(text.Dim, spending))
		}
		if countStatuses(run.Tests)[result.NeedsReview] > 0 {
			c.print(reviewAdvice(c.style.ProjectFlags))
		}
		c.closed = true
	})
}

func reviewAdvice(projectFlags string) string {
	return "Next: run `bamltest review" + text.Line(projectFlags) + "` to approve or reject the values that need review, or add an @@assert."
}

// Close writes what was held back and removes the progress line. Whatever is reported later is written at once.
func (c *Console) Close() { c.update(func() { c.closed = true }) }

// update makes a change under the lock, and sees to it that the change will be shown.
func (c *Console) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	if c.closed || len(c.pending) >= maxPending {
		c.flush()
	}
	switch {
	case c.closed && c.timer != nil:
		c.timer.Stop()
	case !c.closed && c.timer == nil && (c.style.Live || len(c.pending) > 0):
		c.timer = time.AfterFunc(refresh, c.tick)
	}
}

func (c *Console) tick() {
	c.update(func() {
		c.timer = nil
		c.flush()
		if c.style.Live && !c.closed {
			_, _ = io.WriteString(c.w, c.erase()+c.progress())
			c.drawn = true
		}
	})
}

func (c *Console) erase() string {
	if !c.drawn {
		return ""
	}
	c.drawn = false
	return eraseLine
}

func (c *Console) flush() {
	if len(c.pending) == 0 && !c.closed {
		return
	}
	if c.pending = slices.Insert(c.pending, 0, []byte(c.erase())...); len(c.pending) > 0 {
		_, _ = c.w.Write(c.pending)
		c.pending = c.pending[:0]
	}
}

func (c *Console) print(lines string) {
	c.pending = append(append(c.pending, lines...), '\n')
	c.spaced = lines == ""
}

func (c *Console) space() {
	if !c.spaced {
		c.print("")
	}
}

func (c *Console) paragraph(lines string) {
	c.space()
	c.print(lines)
	c.space()
}

// progress returns as much of the progress line as fits, since a line that wraps cannot be erased.
func (c *Console) progress() string {
	parts := [...]struct {
		shown  bool
		colour text.Colour
		words  string
	}{
		{true, text.Bold, fmt.Sprintf("%d/%d done", c.done, c.planned)},
		{true, "", fmt.Sprintf(", %d running", c.running)},
		{c.failed > 0, text.Red, fmt.Sprintf(", %d failed", c.failed)},
		{c.waiting > 0, text.Yellow, fmt.Sprintf(", %d waiting on a rate limit", c.waiting)},
		{true, text.Dim, ", " + time.Since(c.start).Truncate(100*time.Millisecond).String()},
	}
	room := 80
	if c.style.Width > 0 {
		room = c.style.Width
	}
	var line strings.Builder
	for _, part := range parts {
		if part.shown {
			words := part.words[:min(len(part.words), room-1)]
			room -= len(words)
			line.WriteString(c.style.paint(part.colour, words))
		}
	}
	return line.String()
}
