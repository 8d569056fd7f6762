package cli

import (
	"fmt"
	"slices"

	"github.com/bamltest/bamltest/internal/scaffold"
)

type initCmd struct {
	Source
	CI    string `name:"ci" placeholder:"SERVICE" help:"Also write a sharded CI job: github or kubernetes."`
	Clone string `name:"source" placeholder:"DIR" help:"A clone of bamltest for go.mod to use (default: the one that this binary was built from)."`
}

func (*initCmd) Help() string {
	return `It overwrites nothing.

Examples:
  bamltest init && go generate ./... && go test ./...
  bamltest init --ci github`
}

func (cmd *initCmd) Run(a *app) error {
	dir, notAProject := locate(cmd.From)
	if notAProject != nil {
		dir = cmd.From
		_, chosen := a.flags["from"]
		if near := slices.DeleteFunc(sourcesNear(dir), scaffold.InClone); len(near) > 0 && !chosen {
			return fmt.Errorf("this folder has no baml_src, but there is %s\n%s\ngive --from . to start another project here", near[0], offer(near))
		}
	}
	return scaffold.Init(scaffold.Options{Dir: dir, CI: cmd.CI, Source: cmd.Clone, Out: a.stdout})
}

type newCmd struct {
	Function string `arg:"" help:"The function to test."`
	Name     string `arg:"" optional:"" help:"The test's name (default: Example)."`
	Source
	Append bool `name:"append" short:"a" help:"Add the block to the function's file, and do not print it."`
}

func (*newCmd) Help() string {
	return `Example:
  bamltest new ExtractResume NoEmail --append`
}

func (cmd *newCmd) Run(a *app) error {
	p, _, err := a.load(cmd.Source)
	if err != nil {
		return err
	}
	var said string
	if cmd.Append {
		said, err = scaffold.AppendTest(p, cmd.Function, cmd.Name)
		said = "Added a test to " + said
	} else {
		said, err = scaffold.NewTest(p, cmd.Function, cmd.Name)
	}
	if err == nil {
		say(a.stdout, said)
	}
	return err
}
