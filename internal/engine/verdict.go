package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
)

// readAssertions sets a sample's checks, status and message from its assertions.
func readAssertions(sample *result.Sample) {
	sample.Checks = map[string]bool{}
	var failure *result.Assertion
	var falseChecks []string
	asserted := false
	for i, a := range sample.Assertions {
		asserted = asserted || a.Assert
		if !a.Assert {
			soFar, seen := sample.Checks[a.Name]
			sample.Checks[a.Name] = a.Passed && (soFar || !seen)
		}
		switch {
		case a.Passed:
		case a.Assert || a.Error != "":
			failure = &sample.Assertions[i]
		default:
			if falseChecks = append(falseChecks, a.Explain()); sample.At == nil {
				sample.At = &sample.Assertions[i].At
			}
		}
	}
	switch {
	case failure != nil:
		sample.Status, sample.Message, sample.At = result.Failed, failure.Explain(), &failure.At
	case falseChecks != nil:
		sample.Status, sample.Message = result.NeedsReview, strings.Join(falseChecks, "\n")
	case !asserted:
		sample.Status, sample.Message = result.NeedsReview, "the test has no @@assert"
	default:
		sample.Status = result.Passed
	}
}

// decide gives t the verdict that its samples earn. No pass rate outweighs an error or a sample that never ran.
func decide(t *result.Test, samples []result.Sample, minPassRate float64) {
	count := func(status result.Status) (n int) {
		for i := range samples {
			if samples[i].Status == status {
				n++
			}
		}
		return n
	}
	passed, unreviewed, failed := count(result.Passed), count(result.NeedsReview), count(result.Failed)
	t.Samples = result.Samples{Passed: passed, Total: passed + unreviewed + failed}
	// The margin keeps 7 of 100 from missing a rate of 0.07.
	enough := func(n int) bool { return float64(n) >= minPassRate*float64(len(samples))-1e-9 }

	var status result.Status
	switch {
	case count(result.Error) > 0:
		status = result.Error
	case !enough(len(samples) - failed):
		status = result.Failed
	case count(result.Skipped) > 0:
		status = result.Skipped
	case passed > 0 && enough(passed):
		status = result.Passed
	case unreviewed > 0:
		status = result.NeedsReview
	default:
		status = result.Failed
	}
	t.Sample = samples[slices.IndexFunc(samples, func(s result.Sample) bool { return s.Status == status })]
	if len(samples) == 1 {
		return
	}
	t.Repeats = samples
	if status == result.Failed && minPassRate < 1 {
		t.Message += fmt.Sprintf("\n%d of %d repeats passed, and min-pass-rate is %v", passed, len(samples), minPassRate)
	}
}
