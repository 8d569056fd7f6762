// Package summary adds results up: by client, by test over its repeats and rows, and into confusion matrices.
// Every report shows the same tables, and so does go test, so the package stays light to compile.
package summary

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
)

// Evals returns the Tables as text that is safe for a terminal, with no newline at the end. It is "" if there are none.
func Evals(tests []*result.Test) string {
	var tables []string
	for _, table := range Tables(tests) {
		tables = append(tables, table.String())
	}
	return strings.Join(tables, "\n\n")
}

// Tables returns what there is to say about chosen clients, repeats and rows.
func Tables(tests []*result.Test) []Table {
	evals := GroupBy(tests, func(t *result.Test) (string, bool) {
		if t.Row == "" && len(t.Repeats) < 2 {
			return "", false
		}
		return EvalName(t), true
	})
	return slices.Concat(clientTable(tests), passRates(evals), flaky(tests), matrices(evals))
}

// EvalName is the name of t without its row: what the rows of a dataset on one client share.
func EvalName(t *result.Test) string {
	whole := result.Test{ID: t.ID, Project: t.Project}
	whole.Row = ""
	return whole.Name()
}

// A Group is tests that share a name.
type Group struct {
	Name  string
	Tests []*result.Test
}

// GroupBy groups the tests for which name reports true, in the order of first appearance.
func GroupBy(tests []*result.Test, name func(*result.Test) (string, bool)) []Group {
	var groups []Group
	index := map[string]int{}
	for _, t := range tests {
		key, ok := name(t)
		if !ok {
			continue
		}
		i, seen := index[key]
		if !seen {
			i, index[key] = len(groups), len(groups)
			groups = append(groups, Group{Name: key})
		}
		groups[i].Tests = append(groups[i].Tests, t)
	}
	return groups
}
