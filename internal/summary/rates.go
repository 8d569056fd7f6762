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

// A Score counts the samples of some cases.
type Score struct {
	result.Samples
	cases  int // that have a sample
	Errors int // samples that gave no value
}

func (s *Score) add(samples result.Samples) {
	if samples.Total > 0 {
		s.Passed += samples.Passed
		s.Total += samples.Total
		s.cases++
	}
}

// ScoreOf adds up the samples of tests.
func ScoreOf(tests []*result.Test) Score {
	var s Score
	for _, t := range tests {
		s.add(t.Samples)
		for _, sample := range t.Runs() {
			if sample.Status == result.Error {
				s.Errors++
			}
		}
	}
	return s
}

// Fraction returns the passes out of the samples that gave a value, as in 9/10.
func (s Score) Fraction() string { return fmt.Sprintf("%d/%d", s.Passed, s.Total) }

// Percent returns the pass rate, or "-" if no sample gave a value.
func (s Score) Percent() string {
	if s.Total == 0 {
		return "-"
	}
	return Percent(s.Rate())
}

// interval counts each row of a dataset as one trial however often it was repeated:
// the repeats of a row say little about the inputs that the dataset does not hold.
func (s Score) interval() string {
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
	evals, table.Footer = lowest(evals, func(g Group) float64 { return ScoreOf(g.Tests).Rate() })
	for _, eval := range evals {
		s := ScoreOf(eval.Tests)
		table.Rows = append(table.Rows, []string{eval.Name, s.Fraction(), s.Percent(), s.interval(), strconv.Itoa(s.Errors)})
		checks := checkScores(eval.Tests)
		for _, name := range slices.Sorted(maps.Keys(checks)) {
			s := checks[name]
			table.Rows = append(table.Rows, []string{"  check " + name, s.Fraction(), s.Percent(), s.interval(), ""})
		}
	}
	return []Table{table}
}

// checkScores scores each check over the samples in which it was evaluated.
func checkScores(tests []*result.Test) map[string]Score {
	scores, ofCase := map[string]Score{}, map[string]result.Samples{}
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
		table.Rows = append(table.Rows, []string{t.Name(), Score{Samples: t.Samples}.Fraction(), string(t.Status)})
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
