package stats_test

import (
	"math"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/stats"
)

func near(t *testing.T, got, want, relative float64) {
	t.Helper()
	assert.Check(t, math.Abs(got-want) <= relative*want+1e-15, "got %v, want %v", got, want)
}

// The values are those of test_ci_wilson_method in SciPy's test suite.
func TestWilson(t *testing.T) {
	for _, c := range []struct {
		passed, n int
		low, high float64
	}{
		{3, 10, 0.1077913, 0.6032219},
		{0, 10, 0, 0.2775328},
		{10, 10, 0.7224672, 1},
	} {
		low, high := stats.Wilson(float64(c.passed)/float64(c.n), c.n)
		near(t, low, c.low, 1e-6)
		near(t, high, c.high, 1e-6)
	}
}

// The values are those of TestFisherExact in SciPy's test suite.
func TestFisher(t *testing.T) {
	for _, c := range []struct {
		a, b, c, d   int
		p, tolerance float64
	}{
		{14500, 20000, 30000, 40000, 0.01106, 1e-3},
		{100, 2, 1000, 5, 0.1301, 1e-3},
		{2, 7, 8, 2, 0.0230141, 1e-5},
		{5, 1, 10, 10, 0.1973244, 1e-5},
		{5, 15, 20, 20, 0.0958044, 1e-5},
		{5, 16, 20, 25, 0.1725862, 1e-5},
		{10, 5, 10, 1, 0.1973244, 1e-5},
		{5, 0, 1, 4, 0.04761904, 1e-5},
	} {
		near(t, stats.Fisher(c.a, c.b, c.c, c.d), c.p, c.tolerance)
	}
}

func TestMcNemar(t *testing.T) {
	// From test_exact in mlxtend/evaluate/tests/test_mcnemar_test.py.
	near(t, stats.McNemar(121, 59), 4.4344492637555101e-06, 1e-9)
	near(t, stats.McNemar(59, 121), 4.4344492637555101e-06, 1e-9)
	// Six tosses of a coin that all fall one way.
	near(t, stats.McNemar(6, 0), 2.0/64, 1e-9)
	near(t, stats.McNemar(5000, 5000), 1, 1e-9)
	near(t, stats.McNemar(0, 0), 1, 0)
}

func TestPercentile(t *testing.T) {
	values := []float64{1, 2, 3, 4, 7, 10}
	for p, want := range map[float64]float64{0: 1, 50: 3.5, 95: 9.25, 100: 10} {
		near(t, stats.Percentile(values, p), want, 1e-12)
	}
	near(t, stats.Percentile([]float64{7}, 95), 7, 0)
}
