package bamltest

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/summary"
	"github.com/bamltest/bamltest/internal/text"
)

// runAsSubtests runs each case that go test's filters let through as t/client/row.
// The subtests are not parallel ones, which would all wait in memory: a few goroutines call t.Run.
func (s *suite) runAsSubtests(t *testing.T, cases []*engine.Case) {
	outcomes := make([]*result.Test, len(cases))
	runRows := func(t *testing.T, first, end int) {
		if cases[first].ID.Row == "" {
			outcomes[first] = s.runCase(t, cases[first])
			s.report(t, outcomes[first])
			return
		}
		s.session.Each(end-first, func(i int) {
			i += first
			t.Run(text.Line(cases[i].ID.Row), func(t *testing.T) {
				outcomes[i] = s.runCase(t, cases[i])
				s.report(t, outcomes[i])
			})
		})
	}
	if cases[0].ID.ClientChosen {
		var starts []int
		for i, c := range cases {
			if i == 0 || c.ID.Client != cases[i-1].ID.Client {
				starts = append(starts, i)
			}
		}
		starts = append(starts, len(cases))
		s.session.Each(len(starts)-1, func(i int) {
			t.Run(cases[starts[i]].ID.Client, func(t *testing.T) { runRows(t, starts[i], starts[i+1]) })
		})
	} else {
		runRows(t, 0, len(cases))
	}

	ran := slices.DeleteFunc(outcomes, func(o *result.Test) bool { return o == nil })
	if t.Failed() || testing.Verbose() {
		say(t, summary.Evals(ran))
	}
	switch {
	case t.Failed():
	case s.control.Stopped() != "" && len(ran) < len(cases):
		t.Skip("not finished: " + s.control.Stopped())
	case len(ran) == 0 && s.sharded != nil && s.selectsElsewhere(t, cases):
		t.SkipNow()
	case len(ran) == 0:
		first := strings.TrimPrefix(cases[0].ID.String(), cases[0].Test.ID())
		fail(t, fmt.Sprintf("-run and -skip leave none of this test's %s, such as %s%s", text.Count(len(cases), "case"), t.Name(), first))
	case !slices.ContainsFunc(ran, func(o *result.Test) bool { return o.Status == result.Passed }):
		t.SkipNow()
	}
}

// selectsElsewhere reports whether go test's filters, which let none of ours through, select a case of another shard.
func (s *suite) selectsElsewhere(t *testing.T, ours []*engine.Case) (selected bool) {
	tried := make(map[result.ID]bool, len(ours))
	for _, c := range ours {
		tried[c.ID] = true
	}
	for _, c := range s.session.Cases(ours[0].Test) {
		if tried[c.ID] {
			continue
		}
		name := text.Line(c.ID.Row)
		if c.ID.ClientChosen {
			name = strings.TrimSuffix(c.ID.Client+"/"+name, "/")
		}
		t.Run(name, func(t *testing.T) {
			selected = true
			t.Skip("in another shard")
		})
	}
	return selected
}

// report gives t the outcome's verdict. The subtests only show each assertion, so no filter on them can change it.
func (s *suite) report(t *testing.T, outcome *result.Test) {
	c := s.session.Config
	failed := outcome.Status == result.Failed || outcome.Status == result.Error ||
		outcome.Status == result.NeedsReview && c.RequireHumanEval != nil && *c.RequireHumanEval
	if failed || testing.Verbose() {
		say(t, outcome.Explain(c.Verbose))
	}
	for i, a := range outcome.Assertions {
		t.Run(cmp.Or(a.Name, fmt.Sprint("assert_", i+1)), func(t *testing.T) {
			switch {
			case a.Passed:
			case a.Assert || a.Error != "":
				fail(t, a.At.String()+": "+a.Expression)
			default:
				t.SkipNow()
			}
		})
	}
	switch {
	case failed:
		// Go's -failfast does not stop parallel tests that are already waiting.
		if t.Fail(); testFlag("failfast") == "true" {
			s.control.Stop("an earlier test failed, and -failfast is set")
		}
	case outcome.Status == result.Skipped && s.interrupted.Swap(false):
		fail(t, "the run was interrupted") // or else the binary would print PASS
	case outcome.Status != result.Passed:
		t.SkipNow()
	}
}

// say writes to the test's output with no Go location, since the place that matters is in a .baml file.
func say(t testing.TB, message string) {
	if message != "" {
		_, _ = fmt.Fprintln(t.Output(), text.Block("", message))
	}
}

func fail(t testing.TB, message string) {
	say(t, message)
	t.Fail()
}

var packagePath = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Path != "" {
		return strings.TrimSuffix(info.Path, ".test")
	}
	return "./..."
})

func rerunCommand(testName string) string {
	levels := strings.Split(testName, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	// Without its mode, the rerun of a replay would call the model.
	var variables strings.Builder
	for _, setting := range append(config.Decisive(), "client", "require-human-eval") {
		if given := os.Getenv(config.Variable(setting)); given != "" {
			fmt.Fprintf(&variables, "%s=%s ", config.Variable(setting), text.ShellWord(given))
		}
	}
	return fmt.Sprintf("%sgo test -run %s %s", &variables, text.ShellWord(strings.Join(levels, "/")), text.ShellWord(packagePath()))
}
