package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/module"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/text"
)

// unreleased is the version that the go command gives a module that it knows only through a replace directive.
const unreleased = "v0.0.0-00010101000000-000000000000"

// goTests is what came of setting up the Go package.
type goTests struct {
	missing  string // if there is no package, what the user can do about it
	vendored bool   // the module's vendor folder must be refreshed
}

// findClone returns the folder of bamltest's source: the given one, else the one this program was built from, else "".
func findClone(given string) (string, error) {
	if given == "" {
		_, file, _, _ := runtime.Caller(0)
		if !filepath.IsAbs(file) { // built with -trimpath
			return "", nil
		}
		return cloneAt(filepath.Dir(file)), nil
	}
	dir, err := filepath.Abs(given)
	if err == nil && cloneAt(dir) != dir {
		err = fmt.Errorf("%s is not a clone of bamltest: it has no go.mod of %s", given, codegen.ModulePath)
	}
	return dir, err
}

// cloneAt returns the root of the clone that dir is in, or "".
func cloneAt(dir string) string {
	if found, _ := codegen.FindModule(dir); found != nil && found.IsOurs {
		return found.Dir
	}
	return ""
}

// addGo makes the Go package of p's tests, and a module in which it builds. If that fails, it leaves neither.
func (s *setup) addGo(p *project.Project, clone string) (goTests, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return goTests{missing: "install Go and run `bamltest init` again"}, nil
	}
	found, err := codegen.FindModule(s.root)
	if err != nil {
		return goTests{}, err
	}
	m := codegen.Module{Dir: s.root}
	if found != nil {
		m = *found
	}
	if clone == "" && needsClone(m) {
		return goTests{missing: "clone bamltest, which is not published, and run `bamltest init --source CLONE`"}, nil
	}

	var undo backup
	undo.save(m.Dir, "go.mod", "go.sum")
	dir, changed, err := s.buildModule(p, m, found == nil, moduleEdits(m, clone), &undo)
	if err != nil {
		return goTests{}, errors.Join(
			fmt.Errorf("%w\nThe Go setup was undone; `bamltest test` works without it", err), undo.restore())
	}

	goMod, detail := filepath.Join(m.Dir, "go.mod"), ""
	if needsClone(m) {
		detail = " (bamltest is not published, so it points at " + clone + ")"
	}
	switch {
	case found == nil:
		s.report("created", goMod, detail)
	case undo.differs(goMod):
		s.report("updated", goMod, detail)
	}
	verb := "kept"
	if changed {
		verb = "wrote"
	}
	s.report(verb, dir, " ("+text.Count(len(p.Tests), "test")+")")
	_, err = os.Stat(filepath.Join(m.Dir, "vendor", "modules.txt"))
	return goTests{vendored: err == nil}, nil
}

// needsClone reports whether m does not yet say where bamltest comes from.
func needsClone(m codegen.Module) bool { return !m.IsOurs && !m.Requires && !m.Replaces }

// moduleEdits returns the flags of "go mod edit" that make bamltest a tool of m.
func moduleEdits(m codegen.Module, clone string) (flags []string) {
	if m.IsOurs {
		return nil
	}
	if !m.Requires {
		flags = append(flags, "-require="+codegen.ModulePath+"@"+unreleased)
	}
	if needsClone(m) {
		if inside, err := filepath.Rel(m.Dir, clone); err == nil && filepath.IsLocal(inside) {
			clone = "./" + inside
		}
		flags = append(flags, "-replace="+codegen.ModulePath+"="+filepath.ToSlash(clone))
	}
	if !m.HasTool {
		flags = append(flags, "-tool="+codegen.CommandPath)
	}
	return flags
}

// buildModule edits go.mod and writes the package. It returns the package's folder, and whether it changed.
func (s *setup) buildModule(p *project.Project, m codegen.Module, isNew bool, edits []string, undo *backup) (string, bool, error) {
	if isNew {
		if err := runGo(m.Dir, "mod", "init", moduleName(m.Dir)); err != nil {
			return "", false, err
		}
	}
	if len(edits) > 0 {
		if err := runGo(m.Dir, append([]string{"mod", "edit"}, edits...)...); err != nil {
			return "", false, err
		}
	}
	output, err := codegen.Generate(p, string(s.config.Out))
	if err != nil {
		return "", false, err
	}
	stale, err := output.Stale()
	if err != nil {
		return "", false, err
	}
	undo.save(output.Dir, stale...)
	if _, err := output.Write(); err != nil {
		return "", false, err
	}
	builds := func() error {
		return runGo(output.Dir, "list", "-mod=readonly", "-deps", "-test", ".", codegen.CommandPath)
	}
	if len(edits) == 0 && builds() == nil {
		return output.Dir, len(stale) > 0, nil
	}
	// With -e, a package of the user's that does not build yet, for want of baml_client, is no obstacle.
	if err := runGo(m.Dir, "mod", "tidy", "-e"); err != nil {
		return "", false, err
	}
	return output.Dir, len(stale) > 0, builds()
}

// moduleName returns a path for a new module that no package of the standard library has.
func moduleName(dir string) string {
	if name := "example.com/" + filepath.Base(dir); module.CheckPath(name) == nil {
		return name
	}
	return "example.com/app"
}

func runGo(dir string, args ...string) error {
	var stderr bytes.Buffer
	command := exec.Command("go", args...)
	command.Dir, command.Stderr = dir, &stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, text.Block("  ", stderr.String()))
	}
	return nil
}
