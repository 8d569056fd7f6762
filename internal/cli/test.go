package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/interrupt"
	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

type testCmd struct {
	Source
	List   bool `name:"list" help:"Print the selected tests, and run none."`
	Failed bool `name:"failed" help:"Run only the tests that did not pass last time."`
	config.Settings

	Files []string `arg:"" optional:"" name:"glob" sep:"none" help:"The same as --pattern."`
}

func (*testCmd) Help() string {
	return `Each flag under a heading can also be set as BAMLTEST_<NAME> or in bamltest.toml.

Exit codes: 0 passed, 1 failed, 2 needs review, 3 cancelled, 4 no tests, 5 could not run.

Examples:
  bamltest test -i 'Extract*::' -x '::Slow*'
  bamltest test 'billing/**' --mode replay --junit
  bamltest test --client Fast --client openai/gpt-4o --repeat 5 --html report.html`
}

func (cmd *testCmd) Run(a *app) error {
	if cmd.Files != nil {
		a.flags["pattern"] = reflect.ValueOf(slices.Concat(cmd.Pattern, cmd.Files))
	}
	w, err := a.workspace(cmd.Source)
	if err != nil {
		return a.cannotRun(cmd.OutputFormat, err)
	}
	if cmd.List {
		return a.cannotRun(w.config.OutputFormat, cmd.list(a, w))
	}
	outputs, err := a.outputs(w.root, &w.config.Settings)
	if err != nil {
		return a.cannotRun(w.config.OutputFormat, err)
	}
	c := newCanceller()
	defer interrupt.Handle(c.stop, func() { c.abort(engine.Aborted) })()
	defer interrupt.SurviveClosedPipe()()
	if w.config.Watch {
		return cmd.watch(a, w, outputs, c)
	}
	r := cmd.newRunner(a, w, outputs, c)
	suites := r.load()
	run := r.run(suites)
	r.summarize(run)
	a.exit = run.ExitCode
	return outputs.write(run, outputs.measure(run, suites))
}

// cannotRun returns err, if there is one, after printing the document that a reader of JSON is owed.
func (a *app) cannotRun(format config.Format, err error) error {
	if err != nil && format == config.JSON {
		run := &result.Run{Version: result.Version, ExitCode: result.ExitCannotRun, Error: err.Error()}
		return errors.Join(err, report.JSON(a.stdout, run))
	}
	return err
}

// A canceller carries Ctrl+C and SIGTERM to whatever is running.
type canceller struct {
	stopped context.Context // done after the first signal: nothing more may start
	stop    func()
	aborted context.Context // done after the second: what is in flight must end
	abort   context.CancelCauseFunc
}

func newCanceller() *canceller {
	c := &canceller{}
	c.stopped, c.stop = context.WithCancel(context.Background())
	c.aborted, c.abort = context.WithCancelCause(context.Background())
	return c
}

// A runner makes one run over a workspace.
type runner struct {
	*app
	*canceller
	cmd       *testCmd
	workspace *workspace
	console   *report.Console
	control   engine.Control
	started   time.Time
	keepsText bool    // a report will show what the tests that passed sent and got
	problems  []error // why projects could not run

	mu      sync.Mutex
	results []*result.Test
}

func (cmd *testCmd) newRunner(a *app, w *workspace, out *outputs, c *canceller) *runner {
	return &runner{
		app: a, canceller: c, cmd: cmd, workspace: w, console: out.newConsole(c.stop), started: time.Now(),
		keepsText: w.config.Watch || w.config.OutputFormat == config.JSON || out.html != "",
	}
}

func (r *runner) problem(t target, err error) {
	if t.name != "" {
		err = errors.Join(errors.New("in "+t.name+":"), err)
	}
	r.problems = append(r.problems, err)
	if t.config.Bail {
		r.control.Stop("a project could not run, and bail is set")
	}
}

// run runs the suites in turn.
func (r *runner) run(suites []*suite) *result.Run {
	stopping := make(chan struct{})
	defer context.AfterFunc(r.stopped, func() {
		r.control.Stop("the run was interrupted")
		close(stopping)
		r.console.Println("Stopping: waiting for the running tests. Press Ctrl+C again to abort them.")
	})()
	for _, s := range suites {
		r.console.Plan(len(s.cases))
	}
	for _, s := range suites {
		if err := s.run(stopping); err != nil {
			r.problem(s.target, err)
		}
	}
	return r.outcome(r.results, suites)
}

func (r *runner) outcome(tests []*result.Test, suites []*suite) *result.Run {
	c := r.workspace.config
	run := &result.Run{
		Version: result.Version, Tests: tests, Cancelled: r.stopped.Err() != nil, Shard: joinShards(suites),
		RequireHumanEval: c.RequireHumanEval == nil || *c.RequireHumanEval, PassIfNoTests: c.PassIfNoTests,
		DurationMS: float64(time.Since(r.started).Microseconds()) / 1000,
	}
	if err := errors.Join(r.problems...); err != nil {
		run.Error = err.Error()
	}
	slices.SortFunc(run.Tests, result.Compare)
	run.ExitCode = run.Exit()
	return run
}

func (r *runner) summarize(run *result.Run) {
	switch {
	case len(run.Tests) > 0 || run.Error == "" && !r.cmd.Failed:
		r.console.Summary(run)
	case run.Error == "":
		r.console.Println("No selected test failed last time.")
	}
	r.console.Close()
	for _, err := range r.problems {
		r.complain(err)
	}
	r.mentionUnreadDotenv(run)
}

// mentionUnreadDotenv explains a variable that is missing although the project's own .env may have it.
func (r *runner) mentionUnreadDotenv(run *result.Run) {
	c, beside := r.workspace.config, filepath.Join(r.workspace.root, ".env")
	if c.All || !c.Dotenv || c.DotenvPath != "" || beside == c.DotenvFile ||
		!slices.ContainsFunc(run.Tests, func(t *result.Test) bool { return t.Cause != "" }) {
		return
	}
	if info, err := os.Stat(beside); err == nil && !info.IsDir() {
		say(r.stderr, "note: only the current folder's .env is read; for the project's, add --dotenv-path "+text.ShellWord(beside))
	}
}
