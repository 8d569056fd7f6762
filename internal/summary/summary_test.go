package summary_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
)

// The golden files of package report show whole tables.

func scored(name, row string, passed, total int) *result.Test {
	return &result.Test{ID: result.ID{Function: "F", Test: name, Row: row}, Samples: result.Samples{Passed: passed, Total: total}}
}

func TestNothingToSay(t *testing.T) {
	tests := []*result.Test{scored("T", "", 1, 1)}
	assert.Equal(t, summary.Evals(tests), "")
	assert.Equal(t, summary.Spending(tests), "")
}

func TestUnknownIsNeverZero(t *testing.T) {
	usage := &result.Usage{Input: 1200, Output: 5}
	priced := &result.Call{Reply: "x", Usage: usage, Cost: new(0.5)}
	for want, calls := range map[string][]*result.Call{
		"2,400 10 $1.0000":                  {priced, priced},
		"2,400 10 unknown":                  {priced, {Reply: "x", Usage: usage}},
		"at least 1,200 at least 5 unknown": {priced, {Reply: "x"}},
		"unknown unknown unknown":           {{Reply: "x"}},
		"1,200 5 $0.5000":                   {priced, {Attempts: []result.Attempt{{Error: "reset"}}}},
		"1,200 5 <$0.0001":                  {{Reply: "x", Usage: usage, Cost: new(1e-6)}},
		"- - -":                             {nil},
	} {
		var tests []*result.Test
		for _, call := range calls {
			tests = append(tests, &result.Test{ID: result.ID{Client: "C", ClientChosen: true}, Sample: result.Sample{Call: call}})
		}
		assert.Check(t, is.Equal(strings.Join(summary.Tables(tests)[0].Rows[0][6:], " "), want))
	}
}

func TestSpendingCountsEachCallOnce(t *testing.T) {
	call := func(tokens int64, replayed bool) *result.Call {
		return &result.Call{Usage: &result.Usage{Input: tokens}, Replayed: replayed}
	}
	first := result.Sample{Call: call(1, true)}
	tests := []*result.Test{
		{Sample: first, Repeats: []result.Sample{first, {Call: call(10, true)}}},
		{Sample: result.Sample{Call: call(100, true), Judges: []*result.Call{call(1000, false)}}},
	}
	assert.Equal(t, summary.Spending(tests), "1 live, 1 replayed; 1,000 tokens spent, 111 tokens saved; judge calls: 1")
}

func TestRepeatsOfARowDoNotNarrowTheInterval(t *testing.T) {
	var tests []*result.Test
	for row := range 10 {
		tests = append(tests, scored("T", fmt.Sprint(row), 50, 50))
	}
	assert.DeepEqual(t, summary.Tables(tests)[0].Rows, [][]string{{"F::T", "500/500", "100.0%", "72.2% to 100.0%", "0"}})
}

func TestLongTablesKeepTheLowestRates(t *testing.T) {
	var tests []*result.Test
	for i := range 60 {
		tests = append(tests, scored(fmt.Sprint(i), "", 60-i, 100))
	}
	table := summary.Tables(tests)[0]
	assert.Equal(t, table.Rows[0][0], "F::59")
	assert.Equal(t, table.Footer, "… and 10 more at 51.0% or above")
}

func TestManyLabelsGiveAListOfMistakes(t *testing.T) {
	var tests []*result.Test
	for i := range 40 {
		test := scored("T", fmt.Sprint(i), 0, 1)
		label := &result.Label{Column: "want", Expected: fmt.Sprint(min(i, 30)), Actual: "0"}
		test.Assertions = []result.Assertion{{Label: label}, {Label: label, Assert: true}}
		tests = append(tests, test)
	}
	table := summary.Tables(tests)[1]
	assert.DeepEqual(t, table.Rows[:2], [][]string{{"(any)", "(the same)", "1"}, {"30", "0", "10"}})
	assert.Equal(t, table.Footer, "… and 14 more kinds of mistake, none more common")
}

func TestPercentDoesNotRoundToAllOrNone(t *testing.T) {
	for rate, want := range map[float64]string{0: "0.0%", 0.00001: "0.1%", 0.5: "50.0%", 0.99999: "99.9%", 1: "100.0%"} {
		assert.Check(t, is.Equal(summary.Percent(rate), want))
	}
}
