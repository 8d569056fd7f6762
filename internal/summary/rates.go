package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/stats"
)

// maxListed is how many tests a table lists. Past it, those with the lowest rates are kept.
const maxListed = 50

// A score counts the samples of some cases.
type score struct {
	result.Samples
	cases  int // that have a sample
	errors int
}

func (s *score) add(samples result.Samples) {
	if samples.Total > 0 {
		s.Passed += samples.Passed
		s.Total += samples.Total
		s.cases++
	}
}

func scoreOf(tests []*result.Test) score {
	var s score
	for _, t := range tests {
		s.add(t.Samples)
		for _, sample := range t.Runs() {
			if sample.Status == result.Error {
				s.errors++
			}
		}
	}
	return s
}

func (s score) fraction() string { return fmt.Sprintf("%d/%d", s.Passed, s.Total) }

func (s score) percent() string {
	if s.Total == 0 {
		return "-"
	}
	return Percent(s.Rate())
}

// interval counts each row of a dataset as one trial however often it was repeated:
// the repeats of a row say little about the inputs that the dataset does not hold.
func (s score) interval() string {
	trials := s.cases
	switch s.cases {
	case 0:
		return "-"
	case 1:
		trials = s.Total
	}
	low, high := stats.Wilson(s.Rate(), trials)
	return Percent(low) + " to " + Percent(high)
}

func passRates(evals []Group) []Table {
	if len(evals) == 0 {
		return nil
	}
	table := Table{Title: "Pass rates", Header: []string{"test", "passed", "rate", "95% interval", "errors"}}
	evals, table.Footer = lowest(evals, func(g Group) float64 { return scoreOf(g.Tests).Rate() })
	for _, eval := range evals {
		s := scoreOf(eval.Tests)
		table.Rows = append(table.Rows, []string{eval.Name, s.fraction(), s.percent(), s.interval(), strconv.Itoa(s.errors)})
		checks := checkScores(eval.Tests)
		for _, name := range slices.Sorted(maps.Keys(checks)) {
			s := checks[name]
			table.Rows = append(table.Rows, []string{"  check " + name, s.fraction(), s.percent(), s.interval(), ""})
		}
	}
	return []Table{table}
}

// checkScores scores each check over the samples in which it was evaluated.
func checkScores(tests []*result.Test) map[string]score {
	scores, ofCase := map[string]score{}, map[string]result.Samples{}
	for _, t := range tests {
		clear(ofCase)
		for _, sample := range t.Runs() {
			for name, held := range sample.Checks {
				samples := ofCase[name]
				samples.Total++
				if held {
					samples.Passed++
				}
				ofCase[name] = samples
			}
		}
		for name, samples := range ofCase {
			s := scores[name]
			s.add(samples)
			scores[name] = s
		}
	}
	return scores
}

func flaky(tests []*result.Test) []Table {
	tests = slices.DeleteFunc(slices.Clone(tests), func(t *result.Test) bool { return !t.Samples.Flaky() })
	if len(tests) == 0 {
		return nil
	}
	table := Table{Title: "Flaky tests", Header: []string{"test", "passed", "status"}}
	tests, table.Footer = lowest(tests, func(t *result.Test) float64 { return t.Samples.Rate() })
	for _, t := range tests {
		table.Rows = append(table.Rows, []string{t.Name(), score{Samples: t.Samples}.fraction(), string(t.Status)})
	}
	return []Table{table}
}

// lowest returns the items or, if they are too many to list, those of the lowest rates and a line about the rest.
func lowest[T any](items []T, rate func(T) float64) ([]T, string) {
	if len(items) <= maxListed {
		return items, ""
	}
	rates, order := make([]float64, len(items)), make([]int, len(items))
	for i, item := range items {
		rates[i], order[i] = rate(item), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(rates[a], rates[b]), a-b) })
	kept := make([]T, maxListed)
	for i := range kept {
		kept[i] = items[order[i]]
	}
	return kept, fmt.Sprintf("… and %d more at %s or above", len(items)-maxListed, Percent(rates[order[maxListed]]))
}
