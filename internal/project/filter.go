package project

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bamltest/bamltest/internal/diag"
)

// A Filter picks tests. The zero Filter picks them all.
type Filter struct {
	// Include and Exclude hold patterns: Function::Test, where either side may be empty, or one name for either.
	// Only * is special. A test is picked if an Include matches it, or there is none, and no Exclude does.
	Include, Exclude []string
	// Files holds globs, one of which must match the test's file or a folder above it: by its path from the project's root
	// or from baml_src, by its absolute path, or by its name alone.
	Files []string
}

// Select returns the tests that f picks, in order, and a message for each of its Include and Files that matches no test.
func (p *Project) Select(f Filter) (tests []*Test, unmatched []string, err error) {
	inFiles, unmatched, err := p.matchFiles(f.Files)
	if err != nil {
		return nil, nil, err
	}
	included := make(map[*Test]bool)
	for _, pattern := range f.Include {
		matches := p.matching(pattern)
		for _, t := range matches {
			included[t] = true
		}
		if len(matches) == 0 {
			unmatched = append(unmatched, fmt.Sprintf("no test matches %q%s", pattern, p.suggestPattern(pattern)))
		}
	}
	excluded := make(map[*Test]bool)
	for _, pattern := range f.Exclude {
		for _, t := range p.matching(pattern) {
			excluded[t] = true
		}
	}
	for _, t := range p.Tests {
		if (len(f.Include) == 0 || included[t]) && !excluded[t] && (len(f.Files) == 0 || inFiles[t.Span.File]) {
			tests = append(tests, t)
		}
	}
	return tests, unmatched, nil
}

func (p *Project) matching(pattern string) (tests []*Test) {
	function, name, qualified := strings.Cut(pattern, "::")
	if t := p.Test(function, name); t != nil && !strings.Contains(pattern, "*") {
		return []*Test{t}
	}
	for _, t := range p.Tests {
		if qualified && matches(function, t.FunctionName) && matches(name, t.Name) ||
			!qualified && (matches(pattern, t.FunctionName) || matches(pattern, t.Name)) {
			tests = append(tests, t)
		}
	}
	return tests
}

// matches reports whether name fits pattern, in which * stands for any text. The empty pattern fits every name.
func matches(pattern, name string) bool {
	piece, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == "" || pattern == name
	}
	name, ok := strings.CutPrefix(name, piece)
	for ok {
		if piece, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(name, piece)
		}
		_, name, ok = strings.Cut(name, piece)
	}
	return false
}

// suggestPattern offers the nearest pattern of the same form that names a test.
func (p *Project) suggestPattern(pattern string) string {
	var candidates []string
	for _, t := range p.Tests {
		switch {
		case !strings.Contains(pattern, "::"):
			candidates = append(candidates, t.FunctionName, t.Name)
		case strings.HasPrefix(pattern, "::"):
			candidates = append(candidates, "::"+t.Name)
		case strings.HasSuffix(pattern, "::"), strings.HasSuffix(pattern, "::*"):
			candidates = append(candidates, t.FunctionName+pattern[strings.LastIndex(pattern, "::"):])
		default:
			candidates = append(candidates, t.ID())
		}
	}
	return diag.Suggest(pattern, slices.Values(slices.Compact(candidates)))
}

// matchFiles returns the files with tests that match one of the globs.
func (p *Project) matchFiles(globs []string) (matched map[*diag.File]bool, unmatched []string, err error) {
	if len(globs) == 0 {
		return nil, nil, nil
	}
	spellings := map[*diag.File][]string{}
	var all []string
	for _, t := range p.Tests {
		if file := t.Span.File; spellings[file] == nil {
			spellings[file] = p.spellings(file.Path)
			all = append(all, spellings[file]...)
		}
	}
	matched = map[*diag.File]bool{}
	for _, written := range globs {
		glob, found := path.Clean(filepath.ToSlash(written)), false
		for file, names := range spellings {
			if slices.ContainsFunc(names, func(name string) bool { return name == glob || doublestar.MatchUnvalidated(glob, name) }) {
				matched[file], found = true, true
			}
		}
		if !found && !doublestar.ValidatePattern(glob) {
			return nil, nil, fmt.Errorf("%q is not a valid glob: a bracket or a brace is not closed", written)
		}
		if !found {
			unmatched = append(unmatched, fmt.Sprintf("no file with tests matches %q%s", written, diag.Suggest(glob, slices.Values(all))))
		}
	}
	return matched, unmatched, nil
}

// spellings returns all the ways to name a file or a folder above it.
func (p *Project) spellings(file string) []string {
	root := filepath.ToSlash(filepath.Dir(p.Dir))
	names := []string{".", root}
	for at := file; at != "." && at != "/"; at = path.Dir(at) {
		names = append(names, at, strings.TrimPrefix(at, SourceFolder+"/"), path.Base(at), path.Join(root, at))
	}
	return names
}
