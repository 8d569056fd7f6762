package report

import (
	"fmt"
	"io"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
	"github.com/bamltest/bamltest/internal/text"
)

// Unless it is verbose, a comparison shows this much. It names every regression.
const (
	maxDetailed = 100 // cases of a section
	maxFields   = 10  // changes of a value
)

// Write lists the regressions, then the fixes and all else that changed, and ends with a line of totals.
func (c *Comparison) Write(w io.Writer, style Style) error {
	out := comparisonWriter{newOutput(w), style}
	if c.unfinished != "" {
		fmt.Fprintf(out, "%s\n%s\n\n", style.paint(text.Red, "The new run did not finish"), text.Block("  ", c.unfinished))
	}
	out.pairs("Regressions", text.Red, c.regressions, true)
	out.pairs("Fixes", text.Green, c.fixes, false)
	out.tests("Added", c.added)
	out.tests("Gone", c.gone)
	out.tests("Skipped in the new run", c.skipped)
	out.pairs("Other changes", text.Yellow, c.changed, false)
	for _, table := range []summary.Table{c.datasets(), c.effort()} {
		if len(table.Rows) > 0 {
			fmt.Fprintf(out, "%s\n\n", style.table(table))
		}
	}
	fmt.Fprintf(out, "%s compared: %d regressed, %d fixed, %d changed otherwise; %d added, %d gone\n",
		text.Count(len(c.pairs), "test"), len(c.regressions), len(c.fixes), len(c.changed), len(c.added), len(c.gone))
	return out.Flush()
}

type comparisonWriter struct {
	output
	style Style
}

func (out comparisonWriter) tests(title string, tests []*result.Test) {
	if len(tests) > 0 {
		fmt.Fprintf(out, "%s (%d)\n%s\n\n", out.style.paint(text.Bold, title), len(tests), nameList(tests, out.style.Verbose))
	}
}

func (out comparisonWriter) pairs(title string, c text.Colour, pairs []pair, nameAll bool) {
	if len(pairs) == 0 {
		return
	}
	fmt.Fprintf(out, "%s (%d)\n", out.style.paint(text.Bold+";"+c, title), len(pairs))
	for i, p := range pairs {
		detailed := i < maxDetailed || out.style.Verbose
		if !detailed && !nameAll {
			fmt.Fprintf(out, "  … and %d more\n", len(pairs)-i)
			break
		}
		line := text.Line(p.after.Name()) + ": " + lookOf(p.before.Status).one
		if p.before.Status != p.after.Status {
			line += " → " + lookOf(p.after.Status).one
		}
		if a, b := p.before.Samples, p.after.Samples; p.repeated() && a != b {
			line += fmt.Sprintf("; %d/%d → %d/%d, %s", a.Passed, a.Total, b.Passed, b.Total, noise(p.fisher()))
		}
		fmt.Fprintln(out, text.Block("  ", line))
		if detailed {
			out.detail(p)
		}
	}
	out.put("\n")
}

func (out comparisonWriter) detail(p pair) {
	const indent = "      "
	if p.after.Status != result.Passed && p.after.Status != p.before.Status && p.after.Message != "" {
		fmt.Fprintln(out, text.Block(indent, gist(p.after)))
	}
	if !p.valueChanged() {
		return
	}
	changes := result.Changes(p.before.Value, p.after.Value)
	for i, change := range changes {
		if !out.style.Verbose {
			if i == maxFields {
				fmt.Fprintf(out, "%s… and %d more fields\n", indent, len(changes)-i)
				return
			}
			change = text.Clip(change, 400)
		}
		fmt.Fprintln(out, text.Block(indent, text.Line(change)))
	}
}
