package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bamltest/bamltest/internal/result"
)

// maxLabels is the side of the largest matrix. Past it, the commonest mistakes are listed instead.
const maxLabels = 16

type cell struct{ expected, actual string }

// matrices returns a confusion matrix for each column of a dataset that an assertion compared with an enum or a bool.
func matrices(evals []Group) []Table {
	var tables []Table
	for _, eval := range evals {
		columns := countLabels(eval.Tests)
		for _, column := range slices.Sorted(maps.Keys(columns)) {
			table := matrix(columns[column])
			table.Title = fmt.Sprintf("Confusion matrix of %s, column %s", eval.Name, column)
			tables = append(tables, table)
		}
	}
	return tables
}

// countLabels counts each sample once for a column, even if both a check and an assertion compare it.
func countLabels(tests []*result.Test) map[string]map[cell]int {
	columns := map[string]map[cell]int{}
	var counted []string
	for _, t := range tests {
		for _, sample := range t.Runs() {
			counted = counted[:0]
			for _, a := range sample.Assertions {
				if a.Label == nil || slices.Contains(counted, a.Label.Column) {
					continue
				}
				counted = append(counted, a.Label.Column)
				if columns[a.Label.Column] == nil {
					columns[a.Label.Column] = map[cell]int{}
				}
				columns[a.Label.Column][cell{a.Label.Expected, a.Label.Actual}]++
			}
		}
	}
	return columns
}

func matrix(counts map[cell]int) Table {
	totals := map[string]int{} // by expected label, with every actual label present
	for c, n := range counts {
		totals[c.expected] += n
		totals[c.actual] += 0
	}
	if len(totals) > maxLabels {
		return mistakes(counts)
	}
	labels := slices.Sorted(maps.Keys(totals))
	table := Table{Matrix: true, Header: slices.Concat([]string{`expected \ actual`}, labels, []string{"recall"})}
	for _, expected := range labels {
		row := []string{expected}
		for _, actual := range labels {
			row = append(row, strconv.Itoa(counts[cell{expected, actual}]))
		}
		recall := Score{Samples: result.Samples{Passed: counts[cell{expected, expected}], Total: totals[expected]}}
		table.Rows = append(table.Rows, append(row, recall.Percent()))
	}
	return table
}

func mistakes(counts map[cell]int) Table {
	var wrong []cell
	right := 0
	for c, n := range counts {
		if c.expected == c.actual {
			right += n
		} else {
			wrong = append(wrong, c)
		}
	}
	slices.SortFunc(wrong, func(a, b cell) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.expected, b.expected), cmp.Compare(a.actual, b.actual))
	})
	table := Table{Header: []string{"expected", "actual", "count"}, Rows: [][]string{{"(any)", "(the same)", strconv.Itoa(right)}}}
	if len(wrong) > maxLabels {
		table.Footer = fmt.Sprintf("… and %d more kinds of mistake, none more common", len(wrong)-maxLabels)
		wrong = wrong[:maxLabels]
	}
	for _, c := range wrong {
		table.Rows = append(table.Rows, []string{c.expected, c.actual, strconv.Itoa(counts[c])})
	}
	return table
}
