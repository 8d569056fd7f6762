package report_test

import (
	"encoding/json"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
)

func compared(t *testing.T, before, after *result.Run) string {
	t.Helper()
	var out strings.Builder
	assert.NilError(t, report.Compare(before, after).Write(&out, report.Style{}))
	return out.String()
}

func TestCompareGolden(t *testing.T) {
	golden.Assert(t, compared(t, load(t, "eval"), load(t, "eval-later")), "compare.txt")
}

func one(status result.Status, passed, total int) *result.Run {
	test := finished(status)
	test.Samples = result.Samples{Passed: passed, Total: total}
	return &result.Run{Tests: []*result.Test{test}}
}

func TestRegressed(t *testing.T) {
	pass, fail := one(result.Passed, 1, 1), one(result.Failed, 0, 1)
	review, fault := one(result.NeedsReview, 0, 1), one(result.Error, 0, 0)
	onClient := func(client string, run *result.Run) *result.Run {
		run.Tests[0].Client, run.Tests[0].ClientChosen = client, true
		return run
	}
	withValue := func(value string) *result.Run {
		run := one(result.Passed, 1, 1)
		run.Tests[0].Value = json.RawMessage(value)
		return run
	}
	for _, c := range []struct {
		before, after *result.Run
		regressed     bool
		says          string
	}{
		{pass, pass, false, "1 test compared: 0 regressed, 0 fixed, 0 changed"},
		{pass, fail, true, "passed → failed"},
		{pass, fault, true, "passed → error"},
		{pass, review, true, "passed → needs review"},
		{review, fail, true, "needs review → failed"},
		{fail, fault, false, "Other changes (1)"},
		{fail, pass, false, "Fixes (1)"},
		{pass, one(result.Skipped, 0, 0), false, "Skipped in the new run (1)"},
		{pass, &result.Run{}, false, "Gone (1)"},
		{&result.Run{}, fail, false, "Added (1)"},
		{pass, &result.Run{Error: "invalid BAML"}, true, "did not finish"},
		{one(result.Passed, 10, 10), one(result.Failed, 9, 10), true, "10/10 → 9/10, within noise (p = 1.000)"},
		{one(result.Failed, 9, 10), one(result.Failed, 7, 10), false, "within noise"},
		{one(result.Failed, 9, 10), one(result.Failed, 1, 10), true, "beyond noise (p = 0.001)"},
		{one(result.Failed, 1, 10), one(result.Failed, 9, 10), false, "Fixes (1)"},
		{onClient("A", one(result.Passed, 1, 1)), onClient("B", one(result.Failed, 0, 1)), true, "F::T/B: passed → failed"},
		{withValue(`{"a":[1],"b":2}`), withValue(`{"b":2,"a":[3]}`), false, "a[0]: 1 → 3\n\n"},
	} {
		assert.Check(t, is.Equal(report.Compare(c.before, c.after).Regressed(), c.regressed), c.says)
		assert.Check(t, is.Contains(compared(t, c.before, c.after), c.says))
	}
}

func TestCompareDataset(t *testing.T) {
	before, after := enlarge(one(result.Passed, 1, 1), 200), enlarge(one(result.Passed, 1, 1), 200)
	for i, test := range after.Tests[:150] {
		test.Status, test.Samples.Passed = result.Failed, 0
		if i == 4 {
			assert.Check(t, is.Contains(compared(t, before, after), "within noise (p = 0.06"))
		}
	}
	after.Tests[199].Status, after.Tests[199].Samples = result.Error, result.Samples{}
	out := compared(t, before, after)
	assert.Check(t, is.Regexp(`F::T +199/199 +49/199 +150 +0 +beyond noise \(p < 0.001\)`, out))
	assert.Check(t, is.Contains(out, "F::T/row-149: passed → failed"))
}
