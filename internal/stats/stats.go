// Package stats holds the statistics that reports show. The tests are exact and two-sided.
package stats

import "math"

// Significance is the p-value below which a change counts as beyond noise.
const Significance = 0.05

// z is the 97.5th percentile of the standard normal distribution.
const z = 1.959963984540054

// Wilson returns the 95% score interval, without continuity correction, of a rate seen in n trials.
func Wilson(rate float64, n int) (low, high float64) {
	if n == 0 {
		return 0, 1
	}
	trials := float64(n)
	centre := trials*rate + z*z/2
	spread := z * math.Sqrt(trials*rate*(1-rate)+z*z/4)
	return max(0, (centre-spread)/(trials+z*z)), min(1, (centre+spread)/(trials+z*z))
}

// Fisher returns the p-value of Fisher's exact test of the table [[a, b], [c, d]]:
// the chance of all the tables with its margins that are no likelier than it is.
func Fisher(a, b, c, d int) float64 {
	logChance := func(x int) float64 {
		return logChoose(a+b, x) + logChoose(c+d, a+c-x) - logChoose(a+b+c+d, a+c)
	}
	// Tables that are equally likely differ by rounding.
	limit := logChance(a) + 1e-7
	p := 0.0
	for x := max(0, a-d); x <= a+min(b, c); x++ {
		if chance := logChance(x); chance <= limit {
			p += math.Exp(chance)
		}
	}
	return min(1, p)
}

// McNemar returns the p-value of McNemar's exact test, from the numbers of pairs that changed in each direction.
func McNemar(worse, better int) float64 {
	n, tail := worse+better, 0.0
	for k := range min(worse, better) + 1 {
		tail += math.Exp(logChoose(n, k) - float64(n)*math.Ln2)
	}
	return min(1, 2*tail)
}

func logChoose(n, k int) float64 { return logFactorial(n) - logFactorial(k) - logFactorial(n-k) }

func logFactorial(n int) float64 {
	log, _ := math.Lgamma(float64(n + 1))
	return log
}

// Percentile returns the p-th percentile of values that are sorted and not empty.
// It interpolates between neighbours, as NumPy and R do by default.
func Percentile(sorted []float64, p float64) float64 {
	whole, fraction := math.Modf(p / 100 * float64(len(sorted)-1))
	below := int(whole)
	return sorted[below] + fraction*(sorted[min(below+1, len(sorted)-1)]-sorted[below])
}
