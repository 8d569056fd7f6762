// Package cli is the bamltest command: it reads the command line, joins the stages, and prints.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/bamltest/bamltest/internal/config"
	"github.com/bamltest/bamltest/internal/report"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

// version is set when a release is linked. Other builds take it from the go command.
var version string

type commands struct {
	Version kong.VersionFlag `short:"V" help:"Print the version."`

	Test       testCmd       `cmd:"" help:"Run tests."`
	Generate   generateCmd   `cmd:"" help:"Write the Go tests of a project."`
	Check      checkCmd      `cmd:"" help:"Find what would make a test lie, with no request."`
	Render     renderCmd     `cmd:"" help:"Print the prompt or the request of a test, and send nothing."`
	Review     reviewCmd     `cmd:"" help:"Judge the last run's values that need review, one key each."`
	Approve    approveCmd    `cmd:"" help:"Approve the last run's values that need review."`
	Prune      pruneCmd      `cmd:"" help:"Remove the recordings and approvals of tests that no longer exist."`
	Compare    compareCmd    `cmd:"" help:"Show what changed between two JSON reports."`
	Merge      mergeCmd      `cmd:"" help:"Join the JSON reports of shards into one report."`
	Init       initCmd       `cmd:"" help:"Set up a project, or start one."`
	New        newCmd        `cmd:"" help:"Write a test block that fits a function."`
	Completion completionCmd `cmd:"" help:"Print a completion script for a shell."`
}

const description = `Test BAML functions, from here or as Go tests.

Examples:
  bamltest init                        set up this folder
  bamltest test                        run every test
  bamltest test -i ExtractResume::     run one function's tests
  bamltest test --mode auto --watch    call the model only for what changes`

// An app is what every command works with.
type app struct {
	stdin          *os.File
	stdout, stderr *os.File
	flags          config.Flags // those that the command line gave
	model          *kong.Application
	exit           int
}

// helpShown unwinds the parser, which would otherwise go on after --help or --version.
type helpShown struct{}

// Main runs the command and returns its exit code.
func Main(args []string, stdin, stdout, stderr *os.File) int {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < fewestThreads {
		runtime.GOMAXPROCS(fewestThreads)
	}
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	if err := a.run(args); err != nil {
		a.complain(err)
		return result.ExitCannotRun
	}
	return a.exit
}

// fewestThreads keeps a small machine's connections moving. Go polls the network mostly from an idle thread,
// so with one thread a core, requests and replies wait behind parsing.
const fewestThreads = 4

// gcPercent trades a little memory for time: a run is short, and most of what it allocates is garbage at once.
const gcPercent = 300

func (a *app) run(args []string) error {
	defer func() {
		if cause := recover(); cause != nil && cause != (helpShown{}) {
			panic(cause)
		}
	}()
	parser := kong.Must(&commands{}, kong.Name("bamltest"), kong.Description(description),
		kong.Writers(a.stdout, a.stderr), kong.Exit(func(int) { panic(helpShown{}) }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 120}),
		kong.Vars{"version": "bamltest " + buildVersion()})
	args = respell(args, parser.Model)
	ctx, err := parser.Parse(args)
	if bad, ok := errors.AsType[*kong.ParseError](err); ok {
		command := "bamltest"
		if selected := bad.Context.Selected(); selected != nil {
			command += " " + selected.Name
		}
		return a.cannotRun(formatIn(args), fmt.Errorf("%w\nrun %s --help for usage", err, command))
	} else if err != nil {
		return err
	}
	a.model, a.flags = parser.Model, config.Flags{}
	for _, step := range ctx.Path {
		if step.Flag != nil {
			a.flags[step.Flag.Name] = step.Flag.Target
		}
	}
	return ctx.Run(a)
}

// formatIn finds out whether a command line that cannot be parsed asks for JSON.
func formatIn(args []string) config.Format {
	const flag = "--output-format"
	for i, arg := range args {
		if arg == flag+"="+string(config.JSON) || arg == string(config.JSON) && i > 0 && args[i-1] == flag {
			return config.JSON
		}
	}
	return ""
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return version
}

// complain prints an error. One that starts with a place keeps the start of the line, where editors look for it.
func (a *app) complain(err error) {
	message := err.Error()
	if first, _, _ := strings.Cut(message, " "); !strings.HasSuffix(first, ":") {
		message = "bamltest: " + message
	}
	say(a.stderr, message)
}

// say prints lines that may hold the user's or a model's text.
func say(w io.Writer, lines string) { _, _ = fmt.Fprintln(w, text.Block("", lines)) }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func styleFor(f *os.File, verbose bool) report.Style {
	style := report.Style{Verbose: verbose}
	if isTerminal(f) && os.Getenv("TERM") != "dumb" {
		style.Live, style.Color = true, os.Getenv("NO_COLOR") == ""
		style.Width, _, _ = term.GetSize(int(f.Fd()))
	}
	return style
}
