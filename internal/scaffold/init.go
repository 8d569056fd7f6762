// Package scaffold writes what a user would otherwise type: the setup of a project, and new test blocks.
package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/templates"
)

// Options say what [Init] sets up.
type Options struct {
	Dir    string    // baml_src or the folder that holds it, or will; "" is the current folder
	CI     string    // "github", "kubernetes", or "" for no CI files
	Source string    // a clone of bamltest for go.mod to point at; "" is the one that this program was built from
	Out    io.Writer // told what was done and what to run next
}

// A setup is one run of Init.
type setup struct {
	root   string // the folder that holds baml_src, absolute
	out    io.Writer
	config *config.Config
}

// Init sets up the project in a folder, or a starter project if it has none, so that go generate and go test work.
// It overwrites nothing, but adds to go.mod. Without Go or bamltest's source, it sets up all but the Go package.
func Init(options Options) error {
	writeCI, known := ciServices[options.CI]
	if !known && options.CI != "" {
		return fmt.Errorf("--ci %q is neither github nor kubernetes", options.CI)
	}
	clone, err := findClone(options.Source)
	if err != nil {
		return err
	}
	root, err := filepath.Abs(options.Dir)
	if err != nil {
		return err
	}
	if filepath.Base(root) == project.SourceFolder {
		root = filepath.Dir(root)
	}
	s := &setup{root: root, out: cmp.Or(options.Out, io.Discard)}

	source := filepath.Join(root, project.SourceFolder)
	starter := !hasBAML(source)
	if starter {
		if err := s.createStarter(); err != nil {
			return err
		}
	}
	p, err := project.Load(source)
	if err != nil {
		return err
	}
	if !starter {
		if err := s.create(filepath.Join(root, config.FileName), []byte(templates.Config)); err != nil {
			return err
		}
	}
	if s.config, err = config.Load(root, nil, root); err != nil {
		return err
	}
	tests, err := s.addGo(p, clone)
	if err != nil {
		return err
	}
	if writeCI != nil {
		if err := writeCI(s, newCIValues(p, tests.missing == "")); err != nil {
			return err
		}
	}
	s.advise(p, tests, starter)
	return nil
}

// hasBAML reports whether dir holds a .baml file. A folder that cannot be read may, so it counts.
func hasBAML(dir string) bool {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".baml") {
			return fs.ErrExist
		}
		return err
	})
	return err != nil && !errors.Is(err, fs.ErrNotExist)
}

func (s *setup) createStarter() error {
	return fs.WalkDir(templates.Starter, "starter", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := templates.Starter.ReadFile(name)
		if err != nil {
			return err
		}
		return s.create(filepath.Join(s.root, strings.TrimPrefix(name, "starter/")), content)
	})
}

// create writes a file, unless something of that name exists.
func (s *setup) create(path string, content []byte) error {
	if _, err := os.Lstat(path); err == nil {
		s.report("kept", path, "")
		return nil
	}
	if err := files.Write(path, content); err != nil {
		return err
	}
	s.report("created", path, "")
	return nil
}

// report says what was done to a file.
func (s *setup) report(verb, path, detail string) {
	fmt.Fprintf(s.out, "%-8s %s%s\n", verb, text.Line(fromHere(path)), text.Line(detail))
}

// fromHere returns an absolute path as the user would type it.
func fromHere(path string) string {
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil && !strings.HasPrefix(filepath.ToSlash(relative), "../../") {
			return filepath.ToSlash(relative)
		}
	}
	return path
}

func (s *setup) advise(p *project.Project, tests goTests, starter bool) {
	if tests.missing != "" {
		fmt.Fprintf(s.out, "\nThere is no Go package of tests, and `bamltest test` works without one.\nTo use `go test` too, %s.\n", tests.missing)
	}
	if starter {
		fmt.Fprint(s.out, "\nThe starter's recordings are scripted, so it needs no key until you change a request.\n")
		if s.config.Mode == config.Live {
			fmt.Fprintf(s.out, "To use them, set mode = \"auto\" in %s.\n", config.FileName)
		}
	}
	fmt.Fprint(s.out, "\nNext:\n")
	if dir := fromHere(s.root); dir != "." {
		fmt.Fprintf(s.out, "  cd %s\n", text.Line(text.ShellWord(dir)))
	}
	if len(p.Tests) == 0 {
		fmt.Fprint(s.out, "  bamltest new FUNCTION    # the project has no test block yet\n")
	}
	if tests.vendored {
		fmt.Fprint(s.out, "  go mod vendor    # go.mod has changed, so nothing builds until then\n")
	}
	fmt.Fprint(s.out, "  bamltest test\n")
	if tests.away != "" {
		dir, _ := filepath.Rel(s.root, tests.away)
		fmt.Fprintf(s.out, "  cd %s && go generate && go test\n", text.Line(text.ShellWord(dir)))
	} else if tests.missing == "" {
		fmt.Fprint(s.out, "  go generate ./... && go test ./...\n")
	}
}
