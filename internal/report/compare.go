package report

import (
	"fmt"
	"slices"

	"github.com/bamltest/bamltest/internal/jsondiff"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/stats"
	"github.com/bamltest/bamltest/internal/summary"
)

// A Comparison is what changed between two runs.
type Comparison struct {
	unfinished string // why the new run did not get to its end

	pairs                       []pair // the cases that ran in both
	regressions, fixes, changed []pair
	added, gone, skipped        []*result.Test
}

// A pair is one case in both runs.
type pair struct{ before, after *result.Test }

// Compare pairs the cases of two runs by project, function, test and row. The client counts only if a run chose
// several, so a run on one model can be compared with a run on another.
func Compare(before, after *result.Run) *Comparison {
	type key struct{ project, function, test, client, row string }
	byClient := severalClients(before) || severalClients(after)
	keyOf := func(t *result.Test) key {
		k := key{project: t.Project, function: t.Function, test: t.Test, row: t.Row}
		if byClient {
			k.client = t.Client
		}
		return k
	}
	unpaired := make(map[key]*result.Test, len(before.Tests))
	// A dataset that can no longer be read is one error with no row. It stands against a row, one that passed if any did.
	someRow := map[key]*result.Test{}
	for _, t := range before.Tests {
		k := keyOf(t)
		unpaired[k] = t
		if k.row = ""; t.Row != "" && (someRow[k] == nil || t.Status == result.Passed) {
			someRow[k] = t
		}
	}
	c := &Comparison{unfinished: unfinished(after)}
	for _, t := range after.Tests {
		old := unpaired[keyOf(t)]
		delete(unpaired, keyOf(t))
		if old == nil && t.Status == result.Error {
			old = someRow[keyOf(t)]
		}
		switch {
		case t.Status == result.Skipped:
			c.skipped = append(c.skipped, t)
		case old == nil || old.Status == result.Skipped:
			c.added = append(c.added, t)
		default:
			c.add(pair{old, t})
		}
	}
	for _, t := range before.Tests {
		if unpaired[keyOf(t)] != nil {
			c.gone = append(c.gone, t)
		}
	}
	return c
}

func severalClients(run *result.Run) bool {
	first := slices.IndexFunc(run.Tests, func(t *result.Test) bool { return t.ClientChosen })
	return first >= 0 && slices.ContainsFunc(run.Tests, func(t *result.Test) bool {
		return t.ClientChosen && t.Client != run.Tests[first].Client
	})
}

func (c *Comparison) add(p pair) {
	c.pairs = append(c.pairs, p)
	switch direction := p.direction(); {
	case direction < 0:
		c.regressions = append(c.regressions, p)
	case direction > 0:
		c.fixes = append(c.fixes, p)
	case p.before.Status != p.after.Status || p.before.Samples.Rate() != p.after.Samples.Rate() || p.valueChanged():
		c.changed = append(c.changed, p)
	}
}

// Regressed reports whether a case got a worse verdict, or kept its verdict while its pass rate fell beyond noise,
// or the new run did not get to its end.
func (c *Comparison) Regressed() bool { return len(c.regressions) > 0 || c.unfinished != "" }

// direction is negative for a regression and positive for a fix.
func (p pair) direction() float64 {
	rank := func(t *result.Test) float64 {
		switch t.Status {
		case result.Passed:
			return 2
		case result.NeedsReview:
			return 1
		}
		return 0
	}
	if change := rank(p.after) - rank(p.before); change != 0 || !p.repeated() || p.fisher() >= stats.Significance {
		return change
	}
	return p.after.Samples.Rate() - p.before.Samples.Rate()
}

// scored reports whether both runs gave a value. A provider's error is not a wrong answer.
func (p pair) scored() bool { return p.before.Samples.Total > 0 && p.after.Samples.Total > 0 }

func (p pair) repeated() bool {
	return p.scored() && max(p.before.Samples.Total, p.after.Samples.Total) > 1
}

func (p pair) fisher() float64 {
	a, b := p.before.Samples, p.after.Samples
	return stats.Fisher(a.Passed, a.Total-a.Passed, b.Passed, b.Total-b.Passed)
}

func (p pair) valueChanged() bool {
	return len(p.before.Value) > 0 && len(p.after.Value) > 0 && !jsondiff.Equal(p.before.Value, p.after.Value)
}

func noise(p float64) string {
	words, figure := "within noise", fmt.Sprintf("p = %.3f", p)
	if p < stats.Significance {
		words = "beyond noise"
	}
	if p < 0.001 {
		figure = "p < 0.001"
	}
	return words + " (" + figure + ")"
}

// datasets tests each dataset as a whole. A row is a pair of trials, which differ if its pass rate does.
func (c *Comparison) datasets() summary.Table {
	table := summary.Table{Title: "Datasets", Header: []string{"test", "old", "new", "rows worse", "rows better", "change"}}
	old := map[*result.Test]*result.Test{}
	var rows []*result.Test
	for _, p := range c.pairs {
		if p.after.Row != "" && p.scored() {
			old[p.after] = p.before
			rows = append(rows, p.after)
		}
	}
	for _, dataset := range summary.GroupBy(rows, func(t *result.Test) (string, bool) { return summary.EvalName(t), true }) {
		var before []*result.Test
		var worse, better int
		for _, t := range dataset.Tests {
			before = append(before, old[t])
			if change := t.Samples.Rate() - old[t].Samples.Rate(); change < 0 {
				worse++
			} else if change > 0 {
				better++
			}
		}
		change := "none"
		if worse+better > 0 {
			change = noise(stats.McNemar(worse, better))
		}
		table.Rows = append(table.Rows, []string{
			dataset.Name, summary.ScoreOf(before).Fraction(), summary.ScoreOf(dataset.Tests).Fraction(),
			summary.Number(worse), summary.Number(better), change,
		})
	}
	return table
}

// effort compares the calls of the cases that a model answered in both runs, so that a change of suite does not show.
func (c *Comparison) effort() summary.Table {
	table := summary.Table{Title: "Latency and tokens", Header: []string{"", "old", "new", "change"}}
	var paired []*result.Test
	old := map[*result.Test]*result.Test{}
	for _, p := range c.pairs {
		if p.before.Call.Answered() && p.after.Call.Answered() {
			old[p.after] = p.before
			paired = append(paired, p.after)
		}
	}
	clients := summary.GroupBy(paired, func(t *result.Test) (string, bool) {
		if t.ClientChosen {
			return t.Client + ": ", true
		}
		return "", true
	})
	for _, client := range clients {
		var before, after summary.Calls
		for _, t := range client.Tests {
			before.AddTest(old[t])
			after.AddTest(t)
		}
		row := func(name string, format func(float64) string, a, b float64) {
			change := "-"
			if a > 0 {
				change = fmt.Sprintf("%+.1f%%", 100*(b-a)/a)
			}
			table.Rows = append(table.Rows, []string{client.Name + name, format(a), format(b), change})
		}
		row("median latency", summary.Millis, before.Latency(50), after.Latency(50))
		row("p95 latency", summary.Millis, before.Latency(95), after.Latency(95))
		if before.Metered() && after.Metered() {
			mean := func(tokens int64, calls summary.Calls) float64 { return float64(tokens) / float64(calls.Count) }
			decimal := func(f float64) string { return fmt.Sprintf("%.1f", f) }
			row("input tokens a call", decimal, mean(before.Input, before), mean(after.Input, after))
			row("output tokens a call", decimal, mean(before.Output, before), mean(after.Output, after))
		}
	}
	return table
}
