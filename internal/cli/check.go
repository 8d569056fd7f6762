package cli

import (
	"fmt"
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/lint"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

type checkCmd struct {
	Source
}

func (*checkCmd) Help() string {
	return "Exit codes: 0 nothing found but experimental syntax, 1 something found, 5 the project does not load."
}

func (cmd *checkCmd) Run(a *app) error {
	session, err := a.session(cmd.Source, Filter{})
	if err != nil {
		return err
	}
	found := lint.Project(session.Project)
	tests := text.Count(len(session.Project.Tests), "test")
	if len(found) == 0 {
		say(a.stdout, "No problems in "+tests+".")
		return nil
	}
	if slices.ContainsFunc(found, func(d *diag.Diagnostic) bool { return !d.Experimental }) {
		a.exit = result.ExitFailed
	}
	say(a.stdout, fmt.Sprintf("%s\n%s in a project of %s.", session.Mask(found.Error()), text.Count(len(found), "problem"), tests))
	return nil
}
