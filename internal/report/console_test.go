package report_test

import (
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
)

// A screen keeps what was written to it.
type screen struct {
	mu     sync.Mutex
	writes []string
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writes = append(s.writes, string(p))
	return len(p), nil
}

// after lets time pass, and returns the writes since it was last called.
func (s *screen) after(d time.Duration) []string {
	time.Sleep(d)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	writes := s.writes
	s.writes = nil
	return writes
}

func finished(status result.Status) *result.Test {
	return &result.Test{ID: result.ID{Function: "F", Test: "T"}, Sample: result.Sample{Status: status, DurationMS: 5}}
}

func TestColour(t *testing.T) {
	run := load(t, "plain")
	run.Tests = run.Tests[1:4]
	golden.Assert(t, strings.ReplaceAll(render(t, console(report.Style{Color: true}), run), "\x1b", "␛"), "plain.colour.txt")
}

func TestPipeIsBufferedButPrompt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		c := report.NewConsole(&s, report.Style{})
		defer c.Close()
		c.Plan(1000)
		var workers sync.WaitGroup
		for range 1000 {
			workers.Go(func() { c.Finished(finished(result.Passed)) })
		}
		workers.Wait()
		assert.DeepEqual(t, s.after(100*time.Millisecond), []string{strings.Repeat("PASS   F::T (5ms)\n", 1000)})

		c.Waiting(1)
		c.Waiting(1)
		assert.DeepEqual(t, s.after(time.Minute), []string{"WAIT   waiting on a rate limit (1000 of 1000 done)\n"})
	})
}

func TestProgressLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		c := report.NewConsole(&s, report.Style{Live: true})
		c.Plan(100)
		for range 5 {
			c.Started()
		}
		c.Finished(finished(result.Passed))
		c.Finished(finished(result.Failed))
		c.Waiting(2)
		const progress = "2/100 done, 3 running, 1 failed, 2 waiting on a rate limit, "
		assert.DeepEqual(t, s.after(100*time.Millisecond), []string{"FAIL   F::T (5ms)\n", progress + "0s"})

		redraws := s.after(1900 * time.Millisecond)
		assert.Check(t, is.Len(redraws, 24))
		assert.Equal(t, redraws[len(redraws)-1], "\r\x1b[K"+progress+"2s")

		c.Println("warning")
		assert.DeepEqual(t, s.after(0), []string{"\r\x1b[Kwarning\n"})
		s.after(100 * time.Millisecond)
		c.Close()
		assert.DeepEqual(t, s.after(time.Minute), []string{"\r\x1b[K"})
	})
}

func TestProgressLineNeverWraps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s screen
		c := report.NewConsole(&s, report.Style{Live: true, Width: 15})
		defer c.Close()
		c.Plan(100)
		assert.DeepEqual(t, s.after(100*time.Millisecond), []string{"0/100 done, 0 "})
	})
}

func TestLongRunRepeatsWhatBroke(t *testing.T) {
	out := render(t, formats["txt"], enlarge(load(t, "plain"), 110))
	assert.Check(t, is.Regexp(`Failures and errors\n  ExtractResume::Basic/row-10\n(  .*\n){19}  … and 10 more\n\n110 tests`, out))
	assert.Equal(t, strings.Count(out, "ANTHROPIC_API_KEY"), 1)
}
