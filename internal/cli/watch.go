package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/cover"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/watch"
)

// A watchLoop reruns what each change affects, and keeps the other results.
type watchLoop struct {
	*app
	*canceller
	cmd       *testCmd
	workspace *workspace
	outputs   *outputs
	watcher   *watch.Watcher
	keys      watch.Keys

	// known keeps the cases that have gone, too: a file may be missing for a moment while it is saved.
	known      map[caseInProject]knownResult
	lastTable  string // of coverage
	lastStatus string // what was last said of the whole suite
}

type caseInProject struct {
	project string
	id      result.ID
}

type knownResult struct {
	fingerprint string
	result      *result.Test
	project     *project.Project // the version that the result's covered places are in
}

// A rerunRule says whether a case that has not changed runs all the same.
type rerunRule func(last *result.Test) bool

func onlyChanged(*result.Test) bool    { return false }
func everything(*result.Test) bool     { return true }
func notPassed(last *result.Test) bool { return last.Status != result.Passed }
func endedInError(t *result.Test) bool { return t.Status == result.Error }

func (cmd *testCmd) watch(a *app, w *workspace, out *outputs, c *canceller) error {
	watcher, err := watch.New()
	if err != nil {
		return err
	}
	defer watcher.Close()
	loop := &watchLoop{
		app: a, canceller: c, cmd: cmd, workspace: w, outputs: out,
		watcher: watcher, keys: watch.NewKeys(a.stdin), known: map[caseInProject]knownResult{},
	}
	if err := loop.follow(); err != nil {
		return err
	}
	for rule := rerunRule(onlyChanged); rule != nil; rule = loop.wait() {
		loop.cycle(rule)
	}
	return nil
}

func (l *watchLoop) follow() error {
	var trees []string
	files := []string{filepath.Join(l.workspace.root, config.FileName)}
	for _, t := range l.workspace.targets {
		trees = append(trees, t.dir)
		files = append(files, filepath.Join(t.root(), config.FileName), t.config.DotenvFile)
	}
	files = slices.DeleteFunc(files, func(path string) bool { return path == "" })
	for i := range files {
		files[i], _ = filepath.Abs(files[i])
	}
	return l.watcher.Follow(trees, files)
}

// wait returns the rule for the next cycle, or nil to end.
func (l *watchLoop) wait() rerunRule {
	defer l.keys.Raw()()
	for l.stopped.Err() == nil {
		select {
		case <-l.watcher.Changed:
			return onlyChanged
		case key := <-l.keys.Pressed:
			switch key {
			case 'a':
				l.lastStatus = ""
				return everything
			case 'f':
				l.lastStatus = ""
				return notPassed
			case 'q':
				return nil
			case 3: // Ctrl+C
				l.stop()
			}
		case <-l.stopped.Done():
		}
	}
	l.exit = result.ExitCancelled
	return nil
}

func (l *watchLoop) cycle(again rerunRule) {
	w, err := l.app.workspace(l.cmd.Source)
	if err == nil {
		// A key or a limit is no part of a fingerprint, but a new one may mend an error.
		if !slices.EqualFunc(w.targets, l.workspace.targets, func(a, b target) bool { return a.config.Equal(b.config) }) {
			again = either(again, endedInError)
		}
		l.workspace = w
		var out *outputs
		if out, err = l.app.outputs(w.root, &w.config.Settings); err == nil {
			l.outputs = out
		}
	}
	if notFollowed := l.follow(); notFollowed != nil {
		l.complain(notFollowed)
	}
	if err != nil {
		l.complain(err)
		l.exit = result.ExitCannotRun
		l.status("Cannot run")
		return
	}

	r := l.cmd.newRunner(l.app, w, l.outputs, l.canceller)
	suites := r.load()
	running, standing := l.narrow(suites, again)
	ran := r.run(suites)
	for _, t := range ran.Tests {
		key := caseInProject{t.Project, t.ID}
		l.known[key] = knownResult{running[key].fingerprint, t, running[key].project}
	}
	eventful := len(ran.Tests) > 0 || ran.Error != ""
	if eventful {
		r.summarize(ran)
	}
	r.console.Close()
	l.report(r.outcome(slices.Concat(ran.Tests, standing), suites), suites, eventful)
}

// report brings the report files up to date, and prints the other reports only if there is news.
func (l *watchLoop) report(whole *result.Run, suites []*suite, eventful bool) {
	covered := l.outputs.measure(whole, suites)
	err := l.outputs.replaceFiles(whole, covered)
	if eventful = eventful || tally(whole) != l.lastStatus || covered.table != l.lastTable; eventful {
		err = errors.Join(err, l.outputs.publish(whole, covered))
	}
	if err != nil {
		l.complain(err)
	}
	l.exit, l.lastTable = whole.ExitCode, covered.table
	if eventful {
		l.status(tally(whole))
	}
}

func either(a, b rerunRule) rerunRule { return func(t *result.Test) bool { return a(t) || b(t) } }

// narrow leaves in the suites the cases that must run. It returns what is known of them, and the results of the others.
func (l *watchLoop) narrow(suites []*suite, again rerunRule) (running map[caseInProject]knownResult, standing []*result.Test) {
	running = map[caseInProject]knownResult{}
	for _, s := range suites {
		var changed []*engine.Case
		now, moves := s.session.Project, map[*project.Project]cover.Moves{}
		for i, fingerprint := range s.session.Fingerprints(s.cases) {
			c := s.cases[i]
			key := caseInProject{s.name, c.ID}
			last := l.known[key]
			if last.fingerprint != fingerprint || last.result.Status == result.Skipped || again(last.result) {
				changed, running[key] = append(changed, c), knownResult{fingerprint: fingerprint, project: now}
				continue
			}
			last.result.Order, last.result.File, last.result.Line = c.Order, c.Test.Span.File.Path, c.Test.Span.Line()
			if last.result.Covered != nil {
				if moves[last.project] == nil {
					moves[last.project] = cover.FindMoves(last.project, now)
				}
				last.result.Covered = moves[last.project].Apply(last.result.Covered)
			}
			l.known[key] = knownResult{fingerprint, last.result, now}
			if standing = append(standing, last.result); last.result.Status != result.Passed {
				s.standing = append(s.standing, last.result)
			}
		}
		s.cases = changed
	}
	return running, standing
}

func tally(run *result.Run) string {
	if run.Error != "" {
		return "Cannot run"
	}
	var open []string
	for _, t := range run.Tests {
		if t.Status != result.Passed {
			open = append(open, t.Name())
		}
	}
	const named = 3
	switch {
	case len(run.Tests) == 0:
		return "No test is selected"
	case open == nil:
		return fmt.Sprintf("%d of %s passed", len(run.Tests), text.Count(len(run.Tests), "test"))
	case len(open) > named:
		return fmt.Sprintf("%d of %d not passed: %s, …", len(open), len(run.Tests), strings.Join(open[:named], ", "))
	}
	return fmt.Sprintf("%d of %d not passed: %s", len(open), len(run.Tests), strings.Join(open, ", "))
}

// status says how the whole suite stands.
func (l *watchLoop) status(line string) {
	if l.stopped.Err() != nil {
		return
	}
	l.lastStatus = line
	keys := ""
	if l.keys.Pressed != nil {
		keys = " Press a to run all, f for the failed, q to quit."
	}
	say(l.outputs.people, fmt.Sprintf("[%s] %s. Watching for changes.%s", time.Now().Format(time.TimeOnly), line, keys))
}
