// Package config resolves each setting from its flag, else BAMLTEST_<NAME>, else bamltest.toml, else its default.
package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bamltest/bamltest/internal/diag"
)

// FileName is the name of the config file, which lies beside baml_src.
const FileName = "bamltest.toml"

// Settings is the one list of settings. The name tag gives the flag, the key in the file and the variable.
// A path in the file is relative to the file; any other is relative to the current folder.
type Settings struct {
	Include       []string `name:"include" short:"i" group:"Selection" placeholder:"PATTERN" help:"Run only these tests: Function::Test, Function::, ::Test or a bare name; * is a wildcard."`
	Exclude       []string `name:"exclude" short:"x" group:"Selection" placeholder:"PATTERN" help:"Leave these tests out, even if included."`
	Pattern       []string `name:"pattern" short:"p" group:"Selection" sep:"none" placeholder:"GLOB" help:"Run only the tests in these .baml files; ** spans folders."`
	Row           []string `name:"row" group:"Selection" sep:"none" placeholder:"ID" help:"Run only these dataset rows."`
	All           bool     `name:"all" group:"Selection" help:"Run every BAML project of the workspace."`
	Shard         Shard    `name:"shard" group:"Selection" placeholder:"I/N" help:"Run part I of N; join the JSON reports with merge."`
	PassIfNoTests bool     `name:"pass-if-no-tests" group:"Selection" help:"Exit 0, not 4, when no test is selected."`

	Mode             Mode     `name:"mode" group:"Running" placeholder:"MODE" help:"live (default), record, replay or auto."`
	Parallel         int      `name:"parallel" group:"Running" placeholder:"N" help:"Tests to run at once (default 10)."`
	Timeout          Duration `name:"timeout" group:"Running" placeholder:"TIME" help:"Limit for each test, in milliseconds or as a duration such as 30s."`
	Bail             bool     `name:"bail" short:"b" group:"Running" help:"Start no more tests after a failure."`
	Watch            bool     `name:"watch" short:"w" group:"Running" help:"Rerun the tests that a change affects."`
	RequireHumanEval *bool    `name:"require-human-eval" group:"Running" negatable:"" help:"Exit 2 when a test needs review (default)."`
	Dotenv           bool     `name:"dotenv" group:"Running" negatable:"" help:"Read variables from .env (default)."`
	DotenvPath       Path     `name:"dotenv-path" group:"Running" placeholder:"FILE" help:"Read this file in place of .env."`
	Out              Path     `name:"out" group:"Running" placeholder:"DIR" help:"The generated Go package (default: baml_tests beside baml_src)."`

	Client      []string `name:"client" group:"Evals" placeholder:"NAME" help:"Run each test on each of these: a declared client or provider/model."`
	Repeat      int      `name:"repeat" group:"Evals" placeholder:"N" help:"Run each test N times."`
	MinPassRate float64  `name:"min-pass-rate" group:"Evals" placeholder:"RATE" help:"The share of repeats that must pass (default 1)."`
	MaxTokens   int      `name:"max-tokens" group:"Evals" placeholder:"N" help:"Start no more tests once the run has spent N tokens."`

	OutputFormat Format    `name:"output-format" group:"Output" placeholder:"FORMAT" help:"pretty (default), json or github."`
	Verbose      bool      `name:"verbose" short:"v" group:"Output" help:"Show prompts and replies."`
	JUnit        bool      `name:"junit" group:"Output" help:"Write a JUnit report to junit-report.xml."`
	JUnitPath    Path      `name:"junit-path" group:"Output" placeholder:"FILE" help:"Write a JUnit report here."`
	HTML         Path      `name:"html" group:"Output" placeholder:"FILE" help:"Write a self-contained HTML report here."`
	Coverage     bool      `name:"coverage" short:"c" group:"Output" help:"Show what the tests cover, and write lcov.info."`
	CoveragePath Path      `name:"coverage-path" group:"Output" placeholder:"FILE" help:"Measure coverage, and write the LCOV file here."`
	Features     []Feature `name:"features" group:"Output" placeholder:"NAME" help:"display_all_warnings shows the warnings of the whole project; beta hides those on experimental syntax."`

	Prices    map[string]Price `kong:"-"` // by client name, provider/model or model
	Workspace []string         `kong:"-"` // globs of the folders that hold a baml_src
}

func defaults() Settings {
	return Settings{Mode: Live, Parallel: 10, Dotenv: true, Repeat: 1, MinPassRate: 1, OutputFormat: Pretty}
}

// maxRepeat and maxParallel keep a slip of the finger from exhausting memory or sockets.
const (
	maxRepeat   = 10_000
	maxParallel = 10_000
)

// outOfRange says what the named number must be, or "" if it is that.
func (s *Settings) outOfRange(name string) string {
	switch {
	case name == "parallel" && (s.Parallel < 1 || s.Parallel > maxParallel):
		return fmt.Sprintf("from 1 to %d", maxParallel)
	case name == "repeat" && (s.Repeat < 1 || s.Repeat > maxRepeat):
		return fmt.Sprintf("from 1 to %d", maxRepeat)
	case name == "min-pass-rate" && !(s.MinPassRate >= 0 && s.MinPassRate <= 1):
		return "from 0 to 1"
	case name == "max-tokens" && s.MaxTokens < 0:
		return "0 (no limit) or more"
	}
	return ""
}

// Covering reports whether coverage is measured.
func (s *Settings) Covering() bool { return s.Coverage || s.CoveragePath != "" }

// A Price is in dollars for a million tokens.
type Price struct{ Input, Output float64 }

// A Path names a file or a folder.
type Path string

// A Mode says what is done with recordings.
type Mode string

// The modes.
const (
	Live   Mode = "live"
	Record Mode = "record"
	Replay Mode = "replay"
	Auto   Mode = "auto"
)

// UnmarshalText reads a mode's name.
func (m *Mode) UnmarshalText(name []byte) error {
	return choose(m, name, Live, Record, Replay, Auto)
}

// A Format is a form of standard output.
type Format string

// The formats.
const (
	Pretty Format = "pretty"
	JSON   Format = "json"
	GitHub Format = "github"
)

// UnmarshalText reads a format's name.
func (f *Format) UnmarshalText(name []byte) error { return choose(f, name, Pretty, JSON, GitHub) }

// A Feature is a value of --features.
type Feature string

// The features.
const (
	Beta        Feature = "beta"
	AllWarnings Feature = "display_all_warnings"
)

// UnmarshalText reads a feature's name.
func (f *Feature) UnmarshalText(name []byte) error { return choose(f, name, Beta, AllWarnings) }

func choose[T ~string](into *T, typed []byte, choices ...T) error {
	name := strings.ToLower(string(typed))
	if slices.Contains(choices, T(name)) {
		*into = T(name)
		return nil
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return fmt.Errorf("%q is not one of %s%s", typed, strings.Join(names, ", "), diag.Suggest(name, slices.Values(names)))
}

// A Duration is a time limit; 0 is none.
type Duration time.Duration

// UnmarshalText reads milliseconds or a Go duration.
func (d *Duration) UnmarshalText(typed []byte) error {
	parsed, err := time.ParseDuration(string(typed))
	if err != nil {
		parsed, err = time.ParseDuration(string(typed) + "ms")
	}
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is neither milliseconds nor a duration such as 30s", typed)
	}
	*d = Duration(parsed)
	return nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText writes what UnmarshalText reads.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// A Shard is part Index of Count, from 1. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// maxShards is far above what any CI service runs at once.
const maxShards = 10_000

// UnmarshalText reads I/N, or "" for the whole.
func (s *Shard) UnmarshalText(typed []byte) error {
	if len(typed) == 0 {
		return nil
	}
	before, after, _ := strings.Cut(string(typed), "/")
	index, badIndex := strconv.Atoi(before)
	count, badCount := strconv.Atoi(after)
	if cmp.Or(badIndex, badCount) != nil || index < 1 || index > count || count > maxShards {
		return fmt.Errorf("%q is not I/N with I from 1 to N, such as 2/4", typed)
	}
	*s = Shard{index, count}
	return nil
}

// MarshalText writes what UnmarshalText reads.
func (s Shard) MarshalText() ([]byte, error) {
	if s.Count == 0 {
		return nil, nil
	}
	return fmt.Appendf(nil, "%d/%d", s.Index, s.Count), nil
}
