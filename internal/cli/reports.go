package cli

import (
	"errors"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
)

func readReports(paths ...string) ([]*result.Run, error) {
	runs, errs := make([]*result.Run, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		runs[i], errs[i] = report.ReadJSON(path)
	}
	return runs, errors.Join(errs...)
}

type compareCmd struct {
	Old     string `arg:"" name:"old.json" help:"The earlier report."`
	New     string `arg:"" name:"new.json" help:"The later report."`
	Verbose bool   `name:"verbose" short:"v" help:"Clip nothing."`
}

func (*compareCmd) Help() string {
	return `It exits 1 on a regression.

Example:
  bamltest test --output-format json > new.json; bamltest compare old.json new.json`
}

func (cmd *compareCmd) Run(a *app) error {
	runs, err := readReports(cmd.Old, cmd.New)
	if err != nil {
		return err
	}
	comparison := report.Compare(runs[0], runs[1])
	if comparison.Regressed() {
		a.exit = result.ExitFailed
	}
	return comparison.Write(a.stdout, styleFor(a.stdout, cmd.Verbose))
}

type mergeCmd struct {
	Reports []string `arg:"" name:"report.json" sep:"none" help:"The report of each shard."`

	From         string        `name:"from" default:"." placeholder:"DIR" help:"The folder that holds baml_src, for images and annotations."`
	OutputFormat config.Format `name:"output-format" placeholder:"FORMAT" help:"pretty (default), json or github."`
	Verbose      bool          `name:"verbose" short:"v" help:"Show prompts and replies."`
	JUnit        bool          `name:"junit" help:"Write a JUnit report to junit-report.xml."`
	JUnitPath    config.Path   `name:"junit-path" placeholder:"FILE" help:"Write a JUnit report here."`
	HTML         config.Path   `name:"html" placeholder:"FILE" help:"Write a self-contained HTML report here."`
}

func (*mergeCmd) Help() string {
	return `It exits as one unsharded run would have, or with 5 if a shard is missing or repeated.

Example:
  bamltest merge shard-*.json --junit --html report.html`
}

func (cmd *mergeCmd) Run(a *app) error {
	settings := &config.Settings{OutputFormat: cmd.OutputFormat, Verbose: cmd.Verbose, JUnit: cmd.JUnit, JUnitPath: cmd.JUnitPath, HTML: cmd.HTML}
	out, unwritable := a.outputs(cmd.From, settings)
	runs, unreadable := readReports(cmd.Reports...)
	if err := errors.Join(unwritable, unreadable); err != nil {
		return a.cannotRun(cmd.OutputFormat, err)
	}
	run, err := report.Merge(cmd.Reports, runs)
	if err != nil {
		return a.cannotRun(cmd.OutputFormat, err)
	}
	console := out.newConsole(func() {})
	for _, t := range run.Tests {
		console.Finished(t)
	}
	console.Summary(run)
	if run.Error != "" {
		a.complain(errors.New(run.Error))
	}
	a.exit = run.ExitCode
	return out.write(run, coverage{})
}
