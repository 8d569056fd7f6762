package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

type generateCmd struct {
	Source
	Out     config.Path `name:"out" placeholder:"DIR" help:"Where to write (default: baml_tests beside baml_src)."`
	Check   bool        `name:"check" help:"Write nothing, and exit 1 if the output is stale."`
	NoTests bool        `name:"no-tests" help:"Write to --out a copy of the sources without their test blocks, for production builds."`
}

func (*generateCmd) Help() string {
	return `Examples:
  bamltest generate && go test ./...
  bamltest generate --check
  bamltest generate --no-tests --out build/baml_src`
}

func (cmd *generateCmd) Run(a *app) error {
	p, c, err := a.load(cmd.Source)
	if err != nil {
		return err
	}
	if cmd.NoTests && cmd.Out == "" {
		return errors.New("--no-tests needs --out, the folder for the copy")
	}
	generate, content := codegen.Generate, text.Count(len(p.Tests), "test")
	if cmd.NoTests {
		generate, content = codegen.Strip, "the sources without tests"
	}
	generated, err := generate(p, string(c.Out))
	if err != nil {
		return err
	}
	if cmd.Check {
		stale, err := generated.Stale()
		if len(stale) > 0 {
			a.exit = result.ExitFailed
			say(a.stderr, fmt.Sprintf("%s is stale; run go generate ./... (or bamltest generate):\n  %s", relative(generated.Dir), strings.Join(stale, "\n  ")))
		}
		return err
	}
	changed, err := generated.Write()
	if len(changed) > 0 {
		say(a.stdout, fmt.Sprintf("%s: %s, %s changed", relative(generated.Dir), content, text.Count(len(changed), "file")))
		if !cmd.NoTests {
			a.mentionMissingSetup(p, generated.Dir)
		}
	}
	return err
}

// mentionMissingSetup says what would keep go test from building the package in dir, or bamltest test from finding it.
func (a *app) mentionMissingSetup(p *project.Project, dir string) {
	if m, err := codegen.FindModule(dir); err == nil && (m == nil || !m.IsOurs && !m.Requires) {
		say(a.stderr, "note: no go.mod here requires bamltest yet; bamltest init sets that up")
	}
	root := filepath.Dir(p.Dir)
	c, err := config.Load(".", nil, root)
	if err != nil {
		return
	}
	if out, err := filepath.Rel(root, dir); err == nil && !files.Same(dir, codegen.PackageDir(p, string(c.Out))) {
		say(a.stderr, fmt.Sprintf("note: for bamltest test to refresh this package and run its hooks, put out = %q in %s",
			filepath.ToSlash(out), relative(filepath.Join(root, config.FileName))))
	}
}
