package bamltest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/interrupt"
	"github.com/bamltest/bamltest/internal/lastrun"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
)

// A suite is the state that the generated tests share under go test.
type suite struct {
	session *engine.Session
	control engine.Control
	ctx     context.Context
	hooks   boundHooks
	lastRun *lastrun.Writer // nil if it cannot be written

	selected map[*project.Test]bool
	sharded  map[*project.Test][]*engine.Case // nil without a shard

	interrupted atomic.Bool // and no test has said so yet
}

var shared struct {
	once  sync.Once
	suite *suite
	err   error
}

// sharedSuite starts the suite in the first test, and not in init, so that a TestMain can set variables first.
func sharedSuite(t *testing.T) (*suite, error) {
	shared.once.Do(func() {
		shared.suite = &suite{}
		shared.err = shared.suite.start(t)
	})
	return shared.suite, shared.err
}

func (s *suite) start(t *testing.T) error {
	p := generated.project
	c, err := loadConfig(p)
	if err != nil {
		return err
	}
	if c.Parallel, err = strconv.Atoi(testFlag("parallel")); err != nil {
		return err
	}
	if s.session, err = engine.Open(p, c, engine.Options{Control: &s.control, Events: &waitNotice{}, Short: testing.Short()}); err != nil {
		return err
	}
	if s.hooks, err = generated.hooks.bind(s.session); err != nil {
		return err
	}
	if err := s.plan(); err != nil {
		return err
	}
	// A read-only checkout only loses review and --failed.
	s.lastRun, _ = lastrun.Start(filepath.Dir(p.Dir))

	ctx, abort := context.WithCancelCause(context.Background())
	s.ctx = ctx
	abortBeforeDeadline(t, abort)
	interrupt.Handle(func() {
		s.interrupted.Store(true)
		s.control.Stop("the run was interrupted")
	}, func() { abort(engine.Aborted) })
	return nil
}

// A waitNotice says now and then that calls wait on a rate limit, or else the tests would only seem slow.
type waitNotice struct {
	mu   sync.Mutex
	told time.Time
}

func (*waitNotice) Started()              {}
func (*waitNotice) Finished(*result.Test) {}

func (w *waitNotice) Waiting(delta int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if delta > 0 && time.Since(w.told) >= waitNoticeInterval {
		w.told = time.Now()
		fmt.Fprintln(os.Stderr, "bamltest: waiting on a rate limit")
	}
}

const waitNoticeInterval = 10 * time.Second

func (s *suite) plan() error {
	tests, unmatched, err := s.session.Select()
	if err != nil {
		return err
	}
	switch c := s.session.Config; {
	case c.PassIfNoTests:
	case len(tests) == 0:
		return fmt.Errorf("the settings select no test\n%s", strings.Join(unmatched, "\n"))
	case len(c.Row) > 0 && len(s.session.Cases(tests...)) == 0:
		return fmt.Errorf("the settings select no test: none has a row of %q", c.Row)
	}
	s.selected = make(map[*project.Test]bool, len(tests))
	for _, test := range tests {
		s.selected[test] = true
	}
	if s.session.Config.Shard.Count > 0 {
		s.sharded = map[*project.Test][]*engine.Case{}
		ours, _ := s.session.Shard(s.session.Cases(tests...))
		for _, c := range ours {
			s.sharded[c.Test] = append(s.sharded[c.Test], c)
		}
	}
	return nil
}

// longestMargin is the most time that is set aside to report before go test's deadline.
const longestMargin = 10 * time.Second

var errDeadline = errors.New("go test's deadline is near; raise it with -timeout, such as -timeout 1h")

// abortBeforeDeadline ends the calls early enough for each test to fail with a message, not with a dump of goroutines.
func abortBeforeDeadline(t testing.TB, abort context.CancelCauseFunc) (cancel func() bool) {
	if timed, ok := t.(interface{ Deadline() (time.Time, bool) }); ok {
		if deadline, ok := timed.Deadline(); ok {
			left := time.Until(deadline)
			return time.AfterFunc(left-min(left/5, longestMargin), func() { abort(errDeadline) }).Stop
		}
	}
	return func() bool { return false }
}

func (s *suite) run(t *testing.T, function, name string) {
	test := s.session.Project.Test(function, name)
	var cases []*engine.Case
	switch {
	case test == nil:
		fail(t, fmt.Sprintf("%s::%s is not in baml_src: run go generate", function, name))
		return
	case s.sharded != nil:
		cases = s.sharded[test]
	case s.selected[test]:
		cases = s.session.Cases(test)
	}
	switch {
	case len(cases) == 0:
		t.Skip("not selected by the settings, or in another shard")
	case cases[0].ID.ClientChosen || cases[0].ID.Row != "":
		s.runAsSubtests(t, cases)
	default:
		s.report(t, s.runCase(t, cases[0]))
	}
}

func (s *suite) runCase(t *testing.T, planned *engine.Case) *result.Test {
	c := *planned
	c.Hooks = s.hooks.of(t, &c)
	outcome := s.session.Run(s.ctx, &c)
	if outcome.Status != result.Passed {
		outcome.Rerun = rerunCommand(t.Name())
	}
	if s.lastRun != nil {
		s.lastRun.Add(outcome)
	}
	return outcome
}
