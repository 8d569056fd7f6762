package cli

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/gotest"
	"github.com/bamltest/bamltest/internal/lastrun"
	"github.com/bamltest/bamltest/internal/lint"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

// A suite is one project's part of a run.
type suite struct {
	target
	runner    *runner
	session   *engine.Session
	tests     []*project.Test // the selected ones
	unmatched []string
	cases     []*engine.Case // those that are to run
	shard     *result.Shard
	standing  []*result.Test  // in watch mode, the results that no change has touched
	lastRun   *lastrun.Writer // nil if it cannot be written
}

// load reads every project before any call is made.
func (r *runner) load() (suites []*suite) {
	for _, t := range r.workspace.targets {
		s := &suite{target: t, runner: r}
		if err := s.load(); err != nil {
			r.problem(t, err)
			continue
		}
		suites = append(suites, s)
	}
	for _, message := range unmatchedEverywhere(suites) {
		say(r.stderr, "warning: "+message)
	}
	return suites
}

// unmatchedEverywhere drops a workspace's complaints about filters once some project has a test to run.
func unmatchedEverywhere(suites []*suite) (messages []string) {
	for _, s := range suites {
		if len(suites) > 1 && len(s.tests) > 0 {
			return nil
		}
		messages = append(messages, s.unmatched...)
	}
	return slices.Compact(messages)
}

func (s *suite) load() error {
	p, err := project.Load(s.dir)
	if err != nil {
		return err
	}
	c := *s.config // watch mode compares the original with the next one
	c.Pattern = s.fromRoot(c.Pattern)
	if s.runner.cmd.Failed && len(c.Client) == 0 {
		c.Client = s.clientsThatFailed(p, engine.Filter(&c))
	}
	if s.session, err = engine.Open(p, &c, engine.Options{Control: &s.runner.control, Events: s}); err != nil {
		return err
	}
	if s.tests, s.unmatched, err = s.session.Select(); err != nil {
		return err
	}
	if s.runner.cmd.List && s.config.Shard.Count == 0 && !s.runner.cmd.Failed {
		return nil
	}
	s.cases = s.session.Cases(s.tests...)
	for _, row := range s.config.Row {
		if !slices.ContainsFunc(s.cases, func(c *engine.Case) bool { return c.ID.Row == row }) {
			s.unmatched = append(s.unmatched, fmt.Sprintf("no selected test has a row %q", row))
		}
	}
	if s.runner.cmd.Failed {
		notPassed, err := lastrun.NotPassed(s.root())
		if err != nil {
			return err
		}
		s.cases = slices.DeleteFunc(s.cases, func(c *engine.Case) bool {
			whole := c.ID.Stored()
			whole.Row = "" // what an unreadable dataset was reported as
			return !notPassed[c.ID.Stored()] && !notPassed[whole]
		})
	}
	s.cases, s.shard = s.session.Shard(s.cases)
	return nil
}

// clientsThatFailed returns the clients that the last run chose, and on which a selected test did not pass.
// The errors that it passes over are met again, and reported, when the cases are selected.
func (s *suite) clientsThatFailed(p *project.Project, filter project.Filter) (names []string) {
	tests, _, _ := p.Select(filter)
	selected := make(map[*project.Test]bool, len(tests))
	for _, test := range tests {
		selected[test] = true
	}
	last, _ := lastrun.Read(s.root())
	for _, t := range last {
		if !t.ClientChosen || !selected[p.Test(t.Function, t.Test)] || slices.Contains(names, t.Client) {
			continue
		}
		if _, err := p.Client(t.Client); err == nil {
			names = append(names, t.Client)
		}
	}
	return names
}

func joinShards(suites []*suite) *result.Shard {
	if len(suites) == 0 || suites[0].shard == nil {
		return nil
	}
	joined, plans := result.Shard{Index: suites[0].shard.Index, Count: suites[0].shard.Count}, sha256.New()
	for _, s := range suites {
		joined.Cases += s.shard.Cases
		_, _ = fmt.Fprintln(plans, s.name, s.shard.Plan)
	}
	joined.Plan = fmt.Sprintf("%x", plans.Sum(nil))
	return &joined
}

// slowBuild is how long a build may go on before it is mentioned.
const slowBuild = 2 * time.Second

func (s *suite) run(stopping <-chan struct{}) error {
	defer s.session.Close()
	r := s.runner
	binary, err := s.prepareGoPackage()
	if err != nil || len(s.cases) == 0 {
		return err
	}
	// The tests need not wait for the warnings, but on a terminal those would break the progress line.
	var warning sync.WaitGroup
	defer warning.Wait()
	if warning.Go(s.warn); isTerminal(r.stderr) {
		warning.Wait()
	}
	if s.lastRun, err = lastrun.Start(s.root()); err != nil {
		s.warnOfLastRun(err)
	} else {
		defer func() { s.warnOfLastRun(s.lastRun.Close()) }()
		for _, t := range s.standing {
			s.lastRun.Add(t)
		}
	}
	if binary != nil && s.lastRun == nil { // the checkout is read-only
		scratch, err := os.MkdirTemp("", "bamltest")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		binary.Path = filepath.Join(scratch, filepath.Base(binary.Path))
	}
	if binary != nil && r.control.Stopped() == "" {
		notice := time.AfterFunc(slowBuild, func() { r.console.Println("Building the Go hooks in " + text.Line(relative(binary.Dir))) })
		err := binary.Build(r.stopped)
		if notice.Stop(); err != nil && r.stopped.Err() == nil {
			return err
		}
	}
	if r.stopped.Err() != nil {
		<-stopping
	}
	if binary == nil || r.control.Stopped() != "" {
		s.session.RunAll(r.aborted, s.cases)
		return nil
	}
	return binary.Run(r.aborted, gotest.Job{
		Session: s.session, Cases: s.cases, Control: &r.control, Events: s, Stop: stopping,
		Print: func(line string) { r.console.Println(text.Block("", line)) },
	})
}

func (s *suite) warnOfLastRun(err error) {
	if err != nil {
		say(s.runner.stderr, fmt.Sprintf("warning: review and --failed will not know of this run: %v", err))
	}
}

// prepareGoPackage refreshes the generated package, if there is one. It returns the package's binary if the user has
// put Go files there. Without those there is no hook, so building it would only cost time.
func (s *suite) prepareGoPackage() (*gotest.Binary, error) {
	p, out := s.session.Project, string(s.config.Out)
	state, err := codegen.Inspect(p, out)
	if err != nil || !state.Exists && !state.HasUserFiles {
		return nil, err
	}
	if !state.Current {
		if err := s.refreshGoPackage(); err != nil && state.HasUserFiles {
			return nil, err
		} else if err != nil {
			say(s.runner.stderr, fmt.Sprintf("warning: the Go tests are stale, and cannot be refreshed: %v", err))
		}
		if state, err = codegen.Inspect(p, out); err != nil {
			return nil, err
		}
	}
	if !state.HasUserFiles {
		return nil, nil
	}
	return &gotest.Binary{
		Dir:      codegen.PackageDir(p, out),
		Path:     filepath.Join(s.root(), lastrun.Folder, "tests.exe"),
		HostTest: state.AnyTest,
	}, nil
}

func (s *suite) refreshGoPackage() error {
	generated, err := codegen.Generate(s.session.Project, string(s.config.Out))
	if err == nil {
		_, err = generated.Write()
	}
	if err == nil {
		say(s.runner.stderr, "Refreshed the Go tests in "+relative(generated.Dir))
	}
	return err
}

// shownWarnings is how many warnings may come before the results, unless all are asked for.
const shownWarnings = 10

func (s *suite) warn() {
	var found diag.List
	all := slices.Contains(s.config.Features, config.AllWarnings)
	if all {
		found = lint.Project(s.session.Project)
	} else {
		found = lint.Tests(s.session.Project, testsOf(s.cases))
	}
	if slices.Contains(s.config.Features, config.Beta) {
		found = slices.DeleteFunc(found, func(d *diag.Diagnostic) bool { return d.Experimental })
	}
	for i, d := range found {
		if i == shownWarnings && !all {
			say(s.runner.stderr, fmt.Sprintf("and %d more warnings: run bamltest check", len(found)-i))
			break
		}
		say(s.runner.stderr, s.session.Mask(diag.Warnf(d.Span, "%s", d.Message).Error()))
	}
}

func testsOf(cases []*engine.Case) []*project.Test {
	tests := make([]*project.Test, len(cases))
	for i, c := range cases {
		tests[i] = c.Test
	}
	return slices.Compact(tests)
}

// Started implements [engine.Events].
func (s *suite) Started() { s.runner.console.Started() }

// Waiting implements [engine.Events].
func (s *suite) Waiting(delta int) { s.runner.console.Waiting(delta) }

// Finished implements [engine.Events].
func (s *suite) Finished(t *result.Test) {
	if t.Status != result.Passed {
		t.Rerun = s.rerunCommand(t)
	}
	if s.lastRun != nil {
		s.lastRun.Add(t)
	}
	t.Project = s.name
	r := s.runner
	r.console.Finished(t)
	if t.Status == result.Passed && !r.keepsText {
		t.DropText()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results = append(r.results, t)
}

// rerunCommand returns the command that gives one case's result again.
func (s *suite) rerunCommand(t *result.Test) string {
	id := t.ID
	words := []string{"bamltest", "test"}
	if from := relative(s.root()); from != "." {
		words = append(words, "--from", from)
	}
	words = append(words, "-i", id.Function+"::"+id.Test)
	if id.ClientChosen {
		words = append(words, "--client", id.Client)
	}
	if id.Row != "" {
		words = append(words, "--row="+id.Row)
	}
	recorded := s.config.Mode == config.Record && (t.Status == result.Failed || t.Status == result.NeedsReview)
	for _, name := range append(config.Decisive(), "out") {
		given := os.Getenv(config.Variable(name))
		if flag, ok := s.runner.flags[name]; ok {
			given = fmt.Sprint(flag)
		}
		if name == "mode" && recorded {
			given = string(config.Auto) // the same reply again, at no cost
		}
		if given != "" {
			words = append(words, "--"+name+"="+given)
		}
	}
	for i, word := range words {
		words[i] = text.ShellWord(word)
	}
	return strings.Join(words, " ")
}
