package summary

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/stats"
)

// Calls adds up the calls that a model answered. The zero value is ready.
type Calls struct {
	result.Usage
	Count     int
	latencies []float64
	cost      float64
	unmetered int // calls whose usage the provider did not give
	unpriced  int
}

// Add counts call if it was answered. It may be nil.
func (c *Calls) Add(call *result.Call) {
	if !call.Answered() {
		return
	}
	c.Count++
	c.latencies = append(c.latencies, float64(call.LatencyMS))
	if call.Usage == nil {
		c.unmetered++
	} else {
		c.Input += call.Usage.Input
		c.Output += call.Usage.Output
	}
	if call.Cost == nil {
		c.unpriced++
	} else {
		c.cost += *call.Cost
	}
}

// AddTest counts the function's call in each sample of t, and no judge's.
func (c *Calls) AddTest(t *result.Test) {
	for _, sample := range t.Runs() {
		c.Add(sample.Call)
	}
}

// Latency returns a percentile of the latencies in milliseconds, or 0 without calls.
func (c *Calls) Latency(percentile float64) float64 {
	if c.Count == 0 {
		return 0
	}
	slices.Sort(c.latencies)
	return stats.Percentile(c.latencies, percentile)
}

// Metered reports whether there were calls and each came with its usage.
func (c *Calls) Metered() bool { return c.Count > 0 && c.unmetered == 0 }

// tokens returns n, a sum of the usage, marked as a lower bound if some usage is missing.
func (c *Calls) tokens(n int64) string {
	switch c.unmetered {
	case 0:
		return Number(n)
	case c.Count:
		return "unknown"
	}
	return "at least " + Number(n)
}

func (c *Calls) dollars() string {
	switch {
	case c.unpriced > 0:
		return "unknown"
	case c.cost > 0 && c.cost < 0.0001:
		return "<$0.0001"
	}
	return fmt.Sprintf("$%.4f", c.cost)
}

func (c *Calls) cells() []string {
	if c.Count == 0 {
		return []string{"-", "-", "-", "-", "-"}
	}
	return []string{Millis(c.Latency(50)), Millis(c.Latency(95)), c.tokens(c.Input), c.tokens(c.Output), c.dollars()}
}

func (c *Calls) total(verb string) string {
	if c.Count > 0 && c.unmetered == c.Count {
		return "tokens " + verb + " not reported by the provider"
	}
	total := c.tokens(c.Input+c.Output) + " tokens " + verb
	if c.Count > 0 && c.unpriced == 0 {
		total += " (" + c.dollars() + ")"
	}
	return total
}

// Spending says how many tests were live and how many replayed, with the tokens spent and saved.
// A test is live if any call of it was, a judge's included. It returns "" if no test got as far as a call.
func Spending(tests []*result.Test) string {
	var spent, saved Calls
	var live, replayed, judged int
	for _, t := range tests {
		var called, sent bool
		count := func(call *result.Call) {
			switch {
			case call == nil:
			case call.Replayed:
				called = true
				saved.Add(call)
			case call.Answered() || len(call.Attempts) > 0:
				sent = true
				spent.Add(call)
			}
		}
		for _, sample := range t.Runs() {
			count(sample.Call)
			for _, judge := range sample.Judges {
				count(judge)
				judged++
			}
		}
		if sent {
			live++
		} else if called {
			replayed++
		}
	}
	if live+replayed == 0 {
		return ""
	}
	line := fmt.Sprintf("%d live, %d replayed; %s, %s", live, replayed, spent.total("spent"), saved.total("saved"))
	if judged > 0 {
		line += "; judge calls: " + strconv.Itoa(judged)
	}
	return line
}

// ByClient groups the tests whose client --client chose.
func ByClient(tests []*result.Test) []Group {
	return GroupBy(tests, func(t *result.Test) (string, bool) { return t.Client, t.ClientChosen })
}

// clientTable compares the clients that --client chose. Judges get a row of their own, since no client replaces them.
func clientTable(tests []*result.Test) []Table {
	clients := ByClient(tests)
	if len(clients) == 0 {
		return nil
	}
	table := Table{
		Title:  "By client",
		Header: []string{"client", "passed", "pass rate", "errors", "median", "p95", "tokens in", "tokens out", "cost"},
	}
	var judges Calls
	for _, client := range clients {
		var calls Calls
		for _, t := range client.Tests {
			calls.AddTest(t)
			for _, sample := range t.Runs() {
				for _, judge := range sample.Judges {
					judges.Add(judge)
				}
			}
		}
		score := ScoreOf(client.Tests)
		row := []string{client.Name, score.Fraction(), score.Percent(), strconv.Itoa(score.Errors)}
		table.Rows = append(table.Rows, append(row, calls.cells()...))
	}
	if judges.Count > 0 {
		table.Rows = append(table.Rows, append([]string{"(judges)", "", "", ""}, judges.cells()...))
	}
	return []Table{table}
}
