package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
	"github.com/bamltest/bamltest/internal/text"
)

// maxSummaryBytes leaves room below 1 MiB, past which GitHub drops the whole summary of a step.
const maxSummaryBytes = 900 << 10

// StepSummary writes the run as Markdown for $GITHUB_STEP_SUMMARY. What does not fit is left out, and counted.
func StepSummary(w io.Writer, run *result.Run) error {
	var m markdown
	m.add("## bamltest: " + headline(run, Style{}))
	if spending := summary.Spending(run.Tests); spending != "" {
		m.add(spending)
	}
	if run.Error != "" {
		m.add(fold("Could not run", text.Block("", run.Error), true))
	}
	for _, cause := range byCause(run.Tests) {
		m.add(fold(text.Count(len(cause.Tests), "test")+" could not run", explainCause(cause, false), true))
	}
	for _, table := range summary.Tables(run.Tests) {
		m.add(markdownTable(table))
	}
	failures, reviews := byUrgency(run.Tests)
	m.tests("### Failures and errors", failures)
	m.tests("### Needs review\n\n"+reviewAdvice(""), reviews)
	if m.omitted > 0 {
		fmt.Fprintf(&m, "%d more entries did not fit in a step summary; the JSON and HTML reports have them all.\n", m.omitted)
	}
	_, err := io.WriteString(w, m.String())
	return err
}

type markdown struct {
	strings.Builder
	omitted int
}

// add appends a block, unless it or an earlier one did not fit.
func (m *markdown) add(block string) {
	if m.omitted > 0 || m.Len()+len(block) > maxSummaryBytes {
		m.omitted++
		return
	}
	m.WriteString(block + "\n\n")
}

func (m *markdown) tests(heading string, tests []*result.Test) {
	if len(tests) > 0 && m.omitted == 0 {
		m.WriteString(heading + "\n\n")
	}
	for i, t := range tests {
		if m.omitted > 0 {
			m.omitted += len(tests) - i
			return
		}
		m.add(fold(verdict(t), t.Explain(false), broken(t) && len(tests) <= 5))
	}
}

// fold returns a section that opens to show body. No line of an indented code block can end the block.
func fold(title, body string, open bool) string {
	tag := "<details>"
	if open {
		tag = "<details open>"
	}
	body = text.Clip(body, 4*maxAnnotationBytes)
	return tag + "<summary>" + literal(title) + "</summary>\n\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n\n</details>"
}

// literal returns s on one line, with entities for all that Markdown or HTML could read as markup.
func literal(s string) string {
	var b strings.Builder
	for _, r := range text.Line(text.Clip(s, 300)) {
		if strings.ContainsRune("\\`*_[]<>&|~!@#", r) {
			fmt.Fprintf(&b, "&#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func markdownTable(table summary.Table) string {
	var b strings.Builder
	row := func(cells []string) {
		b.WriteString("\n|")
		for _, cell := range cells {
			b.WriteString(" " + literal(cell) + " |")
		}
	}
	b.WriteString("### " + literal(table.Title) + "\n")
	row(table.Header)
	b.WriteString("\n| --- |" + strings.Repeat(" ---: |", len(table.Header)-1))
	for _, cells := range table.Rows {
		row(cells)
	}
	if table.Footer != "" {
		b.WriteString("\n\n" + table.Footer)
	}
	return b.String()
}
