package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/project"
)

// Source is the flag that names a project.
type Source struct {
	From string `name:"from" default:"." placeholder:"DIR" help:"baml_src, or the folder that holds it (default: the current folder)."`
}

// Filter is the flags that choose tests, for the commands that take no other setting.
type Filter struct {
	Include []string `name:"include" short:"i" placeholder:"PATTERN" help:"Only these tests: Function::Test, Function::, ::Test or a bare name; * is a wildcard."`
	Exclude []string `name:"exclude" short:"x" placeholder:"PATTERN" help:"Leave these tests out."`
}

// A target is a project that has been found but not read.
type target struct {
	dir    string // baml_src
	name   string // in a workspace, its root's path from the workspace's
	config *config.Config
}

func (t target) root() string { return filepath.Dir(t.dir) }

// target finds the one project that --from names.
func (a *app) target(from Source) (target, error) {
	dir, err := locate(from.From)
	if err != nil {
		return target{}, err
	}
	t := target{dir: dir}
	t.config, err = config.Load(".", a.flags, relative(t.root()))
	return t, err
}

func (a *app) load(from Source) (*project.Project, *config.Config, error) {
	t, err := a.target(from)
	if err != nil {
		return nil, nil, err
	}
	p, err := project.Load(t.dir)
	return p, t.config, err
}

// session opens the project that --from names, with the selection of the command line alone.
func (a *app) session(from Source, filter Filter) (*engine.Session, error) {
	p, c, err := a.load(from)
	if err != nil {
		return nil, err
	}
	c.Include, c.Exclude, c.Pattern = filter.Include, filter.Exclude, nil
	return engine.Open(p, c, engine.Options{})
}

// selected returns the tests that the session's filter chooses, and warns of each pattern that matches none.
func (a *app) selected(session *engine.Session) ([]*project.Test, error) {
	tests, unmatched, err := session.Select()
	for _, message := range unmatched {
		say(a.stderr, "warning: "+message)
	}
	return tests, err
}

// A workspace is the projects of one run. Its own settings decide the output and the exit code.
type workspace struct {
	root    string
	config  *config.Config
	targets []target
}

func (a *app) workspace(from Source) (*workspace, error) {
	w := &workspace{root: from.From}
	dir, notAProject := locate(from.From)
	if notAProject == nil {
		w.root = relative(filepath.Dir(dir))
	} else if info, err := os.Stat(from.From); err != nil || !info.IsDir() {
		return nil, notAProject
	}
	var err error
	if w.config, err = config.Load(".", a.flags, w.root); err != nil {
		return nil, err
	}
	if !w.config.All {
		w.targets = []target{{dir: dir, config: w.config}}
		return w, notAProject
	}
	roots, err := w.projectRoots()
	if err != nil {
		return nil, err
	}
	for _, name := range roots {
		root, workDir := filepath.Join(w.root, name), "."
		if _, err := os.Stat(filepath.Join(root, ".env")); err == nil {
			workDir = root
		}
		t := target{name: filepath.ToSlash(name)}
		if t.dir, err = project.Locate(root); err != nil {
			return nil, err
		}
		if t.config, err = config.Load(workDir, a.flags, w.root, root); err != nil {
			return nil, err
		}
		t.config.Shard = w.config.Shard
		// Projects that shared a Go package would replace each other's tests.
		if name != "." && len(roots) > 1 && t.config.Out == w.config.Out {
			t.config.Out = ""
		}
		w.targets = append(w.targets, t)
	}
	return w, nil
}

// projectRoots returns the folders that hold a baml_src, from the workspace's root, sorted.
func (w *workspace) projectRoots() (roots []string, err error) {
	for _, pattern := range w.config.Workspace {
		pattern = strings.TrimSuffix(filepath.Clean(pattern), string(filepath.Separator)+project.SourceFolder)
		found, err := doublestar.FilepathGlob(filepath.Join(w.root, pattern, project.SourceFolder))
		if err != nil || len(found) == 0 {
			return nil, fmt.Errorf("%s: the workspace package %q has no baml_src", filepath.Join(w.root, config.FileName), pattern)
		}
		roots = append(roots, found...)
	}
	if roots == nil {
		err = filepath.WalkDir(w.root, func(path string, d fs.DirEntry, err error) error {
			switch {
			case err != nil || !d.IsDir() || path == w.root:
				return err
			case d.Name() == project.SourceFolder:
				roots = append(roots, path)
				return fs.SkipDir
			case holdsNoOwnProject(d.Name()):
				return fs.SkipDir
			}
			return nil
		})
	}
	if err == nil && roots == nil {
		err = fmt.Errorf("there is no baml_src in or below %s", w.root)
	}
	for i, dir := range roots {
		roots[i], _ = filepath.Rel(w.root, filepath.Dir(dir)) // dir was found below the root
	}
	slices.Sort(roots)
	return slices.Compact(roots), err
}

// relative returns path from the current folder, which is how users type and read paths, if it can.
func relative(path string) string {
	if cwd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(cwd, path); err == nil {
			return rel
		}
	}
	return path
}
