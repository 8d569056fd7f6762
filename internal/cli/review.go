package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/approval"
	"github.com/bamltest/bamltest/internal/lastrun"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/review"
	"github.com/bamltest/bamltest/internal/text"
)

// pending is the selected results of the last run that need review.
type pending struct {
	project   *project.Project
	approvals *approval.Store
	tests     []*result.Test
}

// pending sets the exit code if the filter selects no test at all.
func (a *app) pending(from Source, filter Filter) (pending, error) {
	session, err := a.session(from, filter)
	if err != nil {
		return pending{}, err
	}
	tests, err := a.selected(session)
	if err != nil {
		return pending{}, err
	}
	if len(tests) == 0 {
		a.exit = result.ExitNoTests
	}
	selected := map[*project.Test]bool{}
	for _, test := range tests {
		selected[test] = true
	}
	p := session.Project
	root := filepath.Dir(p.Dir)
	last, err := lastrun.Read(root)
	last = slices.DeleteFunc(last, func(t *result.Test) bool {
		return t.Status != result.NeedsReview || !selected[p.Test(t.Function, t.Test)]
	})
	if err == nil && len(last) == 0 {
		say(a.stdout, "No selected test of the last run needs review. To review a test of an earlier run, run it again: bamltest test --failed")
	}
	return pending{p, approval.NewStore(root), last}, err
}

type reviewCmd struct {
	Source
	Filter
	Suggest bool `name:"suggest" help:"Print @@assert lines that hold for each value, ready to paste."`
}

func (*reviewCmd) Help() string {
	return "It calls no model: what is approved is what the last run gave. It exits 2 if a test still needs review."
}

func (cmd *reviewCmd) Run(a *app) error {
	p, err := a.pending(cmd.Source, cmd.Filter)
	if err != nil || len(p.tests) == 0 {
		return err
	}
	if cmd.Suggest {
		for _, t := range p.tests {
			lines := review.Suggest(p.project, t)
			say(a.stdout, fmt.Sprintf("// %s, %s:%d\n%s", text.Line(t.Name()), text.Line(t.File), t.Line, strings.Join(lines, "\n")))
		}
		return nil
	}
	if !isTerminal(a.stdin) {
		say(a.stderr, "Reading keys from standard input, which is no terminal; bamltest approve needs none.")
	}
	tally, err := review.Walk(a.stdin, a.stdout, p.tests, p.approvals, styleFor(a.stdout, false).Color)
	say(a.stdout, tally.String())
	if tally.Interrupted {
		a.exit = result.ExitCancelled
	} else if tally.Open() > 0 {
		a.exit = result.ExitNeedsReview
	}
	return err
}

type approveCmd struct {
	Source
	Filter
}

func (*approveCmd) Help() string {
	return `It calls no model: what is approved is what the last run showed.

Examples:
  bamltest approve
  bamltest approve -i Summarize:: -x ::Draft`
}

func (cmd *approveCmd) Run(a *app) error {
	p, err := a.pending(cmd.Source, cmd.Filter)
	if err != nil {
		return err
	}
	for _, t := range p.tests {
		if err := review.Approve(p.approvals, t); err != nil {
			return err
		}
		say(a.stdout, "approved "+text.Line(t.Name()))
	}
	return nil
}
