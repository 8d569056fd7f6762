package scaffold_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/scaffold"
)

func function(params string) string {
	return "function F(" + params + ") -> string {\n  client \"openai/gpt-4o\"\n  prompt #\"hi\"#\n}"
}

// save returns a new folder with source as baml_src/main.baml.
func save(t *testing.T, source string) (root string) {
	t.Helper()
	root = t.TempDir()
	assert.NilError(t, files.Write(filepath.Join(root, "baml_src", "main.baml"), []byte(source)))
	return root
}

func load(t *testing.T, root string) *project.Project {
	t.Helper()
	p, err := project.Load(filepath.Join(root, "baml_src"))
	assert.NilError(t, err)
	return p
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	assert.NilError(t, err)
	return string(content)
}

// newTests returns a new block for each function of source, having checked that its arguments fit.
func newTests(t *testing.T, source string) (blocks string) {
	t.Helper()
	p := load(t, save(t, source))
	for _, name := range slices.Sorted(maps.Keys(p.Functions)) {
		block, err := scaffold.NewTest(p, name, "")
		assert.NilError(t, err)
		blocks += "\n" + block
	}
	extended := load(t, save(t, source+blocks))
	assert.NilError(t, extended.Warnings.Err())
	assert.Equal(t, len(extended.Tests), len(p.Tests)+len(p.Functions))
	for _, test := range extended.Tests {
		_, err := prompt.Arguments(prompt.Input{Project: extended, Function: test.Function, Schema: test.Schema, Test: test})
		assert.NilError(t, err)
	}
	return blocks
}

func TestNewTestFitsTheSignature(t *testing.T) {
	golden.Assert(t, newTests(t, string(golden.Get(t, "signatures.baml"))), "signatures.golden")
}

func TestNewTestOfTypesThatDoubleAtEachLevel(t *testing.T) {
	doubling := func(suffix string) string {
		var source strings.Builder
		for i := range 40 {
			fmt.Fprintf(&source, "class C%d {\n  a C%d%s\n  b C%[2]d%[3]s\n}\n", i, i+1, suffix)
		}
		return source.String() + "class C40 {\n  a int\n}\n" + function("c: C0")
	}
	assert.Assert(t, strings.Count(newTests(t, doubling("?")), "\n") < 500)
	assert.Assert(t, strings.Count(newTests(t, doubling("[]")), "\n") < 1000)
	_, err := scaffold.NewTest(load(t, save(t, doubling(""))), "F", "")
	assert.ErrorContains(t, err, "fewer than 10000 parts")
}

func TestNewTestRefusals(t *testing.T) {
	p := load(t, save(t, function("")))
	for _, c := range []struct{ function, name, want string }{
		{"f", "", `did you mean "F"?`},
		{"F", "two words", "cannot be the name of a test"},
		{"F", "String", "String"},
	} {
		_, err := scaffold.NewTest(p, c.function, c.name)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAppendTestKeepsLineEndings(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n", "\r"} {
		source := "\ufeff" + strings.ReplaceAll(function("a: int")+" // no newline", "\n", newline)
		root := save(t, source)
		for _, want := range []string{"Mine", "Mine2"} {
			block, err := scaffold.NewTest(load(t, root), "F", "Mine")
			assert.NilError(t, err)
			path, err := scaffold.AppendTest(load(t, root), "F", "Mine")
			assert.NilError(t, err)
			source = strings.TrimSuffix(source, newline) + strings.ReplaceAll("\n\n"+block, "\n", newline)
			assert.Equal(t, read(t, root, path), source)
			assert.Assert(t, load(t, root).Test("F", want) != nil)
		}
	}
}
