package cover

import (
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/text"
)

// wording has, for each kind, its row of the table and what is said of a point that no case reached.
var wording = [kinds]struct{ row, missed string }{
	function:    {"functions with tests", "no test ran function"},
	branch:      {"branches and loops rendered", "never rendered:"},
	enumValue:   {"enum values returned", "never returned: enum value"},
	unionMember: {"union members returned", "never returned: member"},
	field:       {"result fields asserted on", "no assertion reads"},
}

// Table says how much of each kind was reached, and then each place that was not. It is safe for a terminal.
func (r *Report) Table() string {
	var covered, total [kinds]int
	for _, p := range r.points {
		total[p.kind]++
		covered[p.kind] += min(p.cases, 1)
	}
	out := &strings.Builder{}
	fmt.Fprintf(out, "%-30s %7s %7s\n", "Coverage", "covered", "total")
	row := func(name string, covered, total int) {
		percent := "-"
		if total > 0 {
			percent = fmt.Sprintf("%d%%", 100*covered/total) // rounded down, so 100% means all
		}
		fmt.Fprintf(out, "  %-28s %7d %7d %5s\n", name, covered, total, percent)
	}
	for kind := range kinds {
		row(wording[kind].row, covered[kind], total[kind])
	}
	reached := countReached(r.points)
	row("all", reached, len(r.points))

	if reached < len(r.points) {
		fmt.Fprint(out, "\nNot covered\n")
	}
	for _, p := range r.points {
		if p.cases == 0 {
			fmt.Fprintf(out, "  %s: %s %s\n", text.Line(p.at.String()), wording[p.kind].missed, text.Line(p.name))
		}
	}
	return out.String()
}

// LCOV returns the report as an LCOV tracefile, with pathPrefix, a folder, before each file's path.
// A line counts as hit if any point on it was reached, and each point but a function is also a branch.
func (r *Report) LCOV(pathPrefix string) string {
	out := &strings.Builder{}
	for points := range runs(r.points, func(a, b point) bool { return a.at.File == b.at.File }) {
		fmt.Fprintf(out, "TN:\nSF:%s\n", text.Line(path.Join(pathPrefix, points[0].at.File)))
		writeFunctions(out, points)
		writeLines(out, points)
		fmt.Fprint(out, "end_of_record\n")
	}
	return out.String()
}

func writeFunctions(out io.Writer, points []point) {
	functions := slices.DeleteFunc(slices.Clone(points), func(p point) bool { return p.kind != function })
	for _, f := range functions {
		fmt.Fprintf(out, "FN:%d,%s\nFNDA:%d,%[2]s\n", f.at.Line, f.name, f.cases)
	}
	fmt.Fprintf(out, "FNF:%d\nFNH:%d\n", len(functions), countReached(functions))
}

func writeLines(out io.Writer, points []point) {
	var lines, linesHit, branches, branchesHit int
	for line := range runs(points, func(a, b point) bool { return a.at.Line == b.at.Line }) {
		number, cases := line[0].at.Line, 0
		for _, p := range line {
			cases = max(cases, p.cases)
		}
		lines, linesHit = lines+1, linesHit+min(cases, 1)
		fmt.Fprintf(out, "DA:%d,%d\n", number, cases)
		for i, p := range line {
			if p.kind == function {
				continue
			}
			branches, branchesHit = branches+1, branchesHit+min(p.cases, 1)
			if cases == 0 {
				fmt.Fprintf(out, "BRDA:%d,0,%d,-\n", number, i)
			} else {
				fmt.Fprintf(out, "BRDA:%d,0,%d,%d\n", number, i, p.cases)
			}
		}
	}
	fmt.Fprintf(out, "BRF:%d\nBRH:%d\nLF:%d\nLH:%d\n", branches, branchesHit, lines, linesHit)
}

func countReached(points []point) (n int) {
	for _, p := range points {
		n += min(p.cases, 1)
	}
	return n
}

// runs yields the stretches of points that belong together.
func runs(points []point, together func(a, b point) bool) iter.Seq[[]point] {
	return func(yield func([]point) bool) {
		for start, end := 0, 0; start < len(points); start = end {
			for end < len(points) && together(points[start], points[end]) {
				end++
			}
			if !yield(points[start:end]) {
				return
			}
		}
	}
}
