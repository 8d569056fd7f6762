package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/cover"
	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

// outputs says where the views of a run go.
type outputs struct {
	app      *app
	root     string // of the project or the workspace
	settings *config.Settings
	people   *os.File // standard output, unless a JSON document has that to itself

	junit, html, lcov, stepSummary string // "" if not wanted
}

// outputs refuses a report that cannot be written, before a call is paid for.
func (a *app) outputs(root string, s *config.Settings) (*outputs, error) {
	o := &outputs{app: a, root: root, settings: s, people: a.stdout, html: string(s.HTML)}
	if s.JUnit || s.JUnitPath != "" {
		o.junit = cmp.Or(string(s.JUnitPath), "junit-report.xml")
	}
	if s.Covering() {
		o.lcov = cmp.Or(string(s.CoveragePath), "lcov.info")
	}
	switch s.OutputFormat {
	case config.JSON:
		o.people = a.stderr
	case config.GitHub:
		o.stepSummary = os.Getenv("GITHUB_STEP_SUMMARY")
	}
	for _, path := range []string{o.junit, o.html, o.lcov, o.stepSummary} {
		if path == "" {
			continue
		}
		_, missing := os.Lstat(path)
		if err := writeReport(path, os.O_APPEND, func(io.Writer) error { return nil }); err != nil {
			return nil, err
		}
		if errors.Is(missing, fs.ErrNotExist) {
			_ = os.Remove(path) // an empty report would look like a finished one
		}
	}
	return o, nil
}

// newConsole returns a console that calls closed when it finds that nobody reads it any more.
func (o *outputs) newConsole(closed func()) *report.Console {
	style := styleFor(o.people, o.settings.Verbose)
	if o.settings.All {
		style.ProjectFlags = " --from PROJECT"
	} else if o.root != "." {
		style.ProjectFlags = " --from " + text.ShellWord(o.root)
	}
	return report.NewConsole(pipe{o.people, closed}, style)
}

// A pipe is an output whose reader may leave early, as head does. That is no fault of the run's.
type pipe struct {
	file   *os.File
	closed func()
}

func (p pipe) Write(data []byte) (int, error) {
	n, err := p.file.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		p.closed()
		return len(data), nil
	}
	return n, err
}

// afterRun returns f for writing once there is no test left to stop.
func afterRun(f *os.File) io.Writer { return pipe{f, func() {}} }

// write writes every report but the console's. One that fails does not keep the others from being written.
func (o *outputs) write(run *result.Run, c coverage) error {
	unwritten := o.replaceFiles(run, c)
	return errors.Join(unwritten, o.publish(run, c))
}

// replaceFiles writes the reports that replace their earlier selves. A failure becomes the run's.
func (o *outputs) replaceFiles(run *result.Run, c coverage) error {
	errs := []error{
		writeReport(o.junit, os.O_TRUNC, func(w io.Writer) error { return report.JUnit(w, run) }),
		writeReport(o.html, os.O_TRUNC, func(w io.Writer) error { return report.HTML(w, run, o.root) }),
	}
	if c.table != "" {
		errs = append(errs, writeReport(o.lcov, os.O_TRUNC, func(w io.Writer) error {
			_, err := io.WriteString(w, c.lcov)
			return err
		}))
	}
	return blame(run, errors.Join(errs...))
}

// publish writes the reports that are added to a stream, where a reader would see a repeat.
func (o *outputs) publish(run *result.Run, c coverage) error {
	_, unprinted := io.WriteString(afterRun(o.people), c.table)
	unwritten := writeReport(o.stepSummary, os.O_APPEND, func(w io.Writer) error { return report.StepSummary(w, run) })
	err := blame(run, errors.Join(unprinted, unwritten))
	switch o.settings.OutputFormat {
	case config.JSON:
		return errors.Join(err, report.JSON(afterRun(o.app.stdout), run))
	case config.GitHub:
		return errors.Join(err, report.GitHub(afterRun(o.app.stdout), run, o.rootInRepository()))
	}
	return err
}

// blame makes err, if there is one, the run's, so that the reports still to come have the true exit code.
func blame(run *result.Run, err error) error {
	if err != nil {
		run.Error, run.ExitCode = cmp.Or(run.Error, err.Error()), result.ExitCannotRun
	}
	return err
}

// A coverage is both views of what a run reached. It is zero if nothing was measured.
type coverage struct{ table, lcov string }

func (o *outputs) measure(run *result.Run, suites []*suite) coverage {
	if o.lcov == "" {
		return coverage{}
	}
	var table, lcov strings.Builder
	for _, s := range suites {
		tests := slices.DeleteFunc(slices.Clone(run.Tests), func(t *result.Test) bool { return t.Project != s.name })
		measured := cover.Measure(s.session.Project, tests)
		say(&table, s.name)
		table.WriteString(measured.Table())
		lcov.WriteString(measured.LCOV(filepath.ToSlash(relative(s.root()))))
	}
	return coverage{table.String(), lcov.String()}
}

// rootInRepository returns the root's path as GitHub needs it for an annotation.
func (o *outputs) rootInRepository() string {
	root, _ := filepath.Abs(o.root)
	inRepository, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), root)
	if err != nil || !filepath.IsLocal(inRepository) {
		inRepository = relative(root)
	}
	return filepath.ToSlash(inRepository)
}

// writeReport does nothing if path is "".
func writeReport(path string, mode int, view func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	var f *os.File
	if err == nil {
		f, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	}
	if err == nil {
		buffered := bufio.NewWriterSize(f, 64<<10)
		err = cmp.Or(view(buffered), buffered.Flush(), f.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write the report %s: %w", path, err)
	}
	return nil
}
