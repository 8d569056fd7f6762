package scaffold

import (
	"bytes"
	"cmp"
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
	away     string // the package's folder, if the project is outside its module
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

// InClone reports whether dir is part of bamltest's own source, as its example and its starter are.
func InClone(dir string) bool {
	dir, err := filepath.Abs(dir)
	return err == nil && cloneAt(dir) != ""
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
	found, err := codegen.FindModule(cmp.Or(string(s.config.Out), s.root))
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
	goWork := workFile(m.Dir)
	if goWork != "" {
		undo.save(filepath.Dir(goWork), filepath.Base(goWork))
	}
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
		if now, _ := codegen.FindModule(m.Dir); now != nil && now.Go != m.Go {
			s.report("raised", goMod, " to go "+now.Go+", which bamltest needs")
		}
	}
	if goWork != "" && undo.differs(goWork) {
		s.report("updated", goWork, "")
	}
	verb := "kept"
	if changed {
		verb = "wrote"
	}
	s.report(verb, dir, " ("+text.Count(len(p.Tests), "test")+")")
	_, err = os.Stat(filepath.Join(m.Dir, "vendor", "modules.txt"))
	tests := goTests{vendored: err == nil && undo.differs(goMod)}
	if inside, _ := filepath.Rel(m.Dir, s.root); !filepath.IsLocal(inside) {
		tests.away = dir
	}
	return tests, nil
}

// workFile returns the go.work that the go command uses in dir, or "".
func workFile(dir string) string {
	printed, _ := goCommand(dir, "env", "GOWORK").Output() // a go command that fails does so again, with a message
	if path := strings.TrimSpace(string(printed)); path != "off" {
		return path
	}
	return ""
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
		if err := run(goCommand(m.Dir, "mod", "init", moduleName(m.Dir))); err != nil {
			return "", false, err
		}
	}
	if len(edits) > 0 {
		if err := run(goCommand(m.Dir, append([]string{"mod", "edit"}, edits...)...)); err != nil {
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
	if len(edits) == 0 && loadTests(output.Dir, "-mod=readonly").Run() == nil {
		return output.Dir, len(stale) > 0, nil
	}
	return output.Dir, len(stale) > 0, addRequirements(m.Dir, output.Dir, isNew)
}

// loadTests returns a command that loads all that go generate and go test need for the package in dir.
func loadTests(dir, mode string) *exec.Cmd {
	return goCommand(dir, "list", mode, "-deps", "-test", ".", codegen.CommandPath)
}

// addRequirements completes go.mod, go.sum and any go.work for the package in dir.
func addRequirements(moduleDir, dir string, isNew bool) error {
	// Tidying a user's module would drop what only a baml_client that is not generated yet imports.
	add := loadTests(dir, "-mod=mod")
	if isNew {
		add = goCommand(moduleDir, "mod", "tidy", "-e")
	}
	add.Env = append(add.Environ(), "GOWORK=off")
	err := run(add)
	if err == nil && workFile(moduleDir) != "" {
		err = run(goCommand(moduleDir, "work", "use", "."))
	}
	if err != nil {
		return err
	}
	return run(loadTests(dir, "-mod=readonly"))
}

// moduleName returns a path for a new module that no package of the standard library has.
func moduleName(dir string) string {
	if name := "example.com/" + filepath.Base(dir); module.CheckPath(name) == nil {
		return name
	}
	return "example.com/app"
}

func goCommand(dir string, args ...string) *exec.Cmd {
	command := exec.Command("go", args...)
	command.Dir = dir
	return command
}

func run(command *exec.Cmd) error {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command.Args, " "), err, text.Block("  ", stderr.String()))
	}
	return nil
}
