package codegen_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/codegen"
	"github.com/bamltest/bamltest/internal/project"
)

func TestCopyHasAllButTheTests(t *testing.T) {
	root := t.TempDir()
	p := load(t, root, archive(t, "strip.txtar"))
	output, err := codegen.Strip(p, filepath.Join(root, "dist"))
	assert.NilError(t, err)
	assertGolden(t, output, "strip.golden")

	assert.NilError(t, writeStripped(p, filepath.Join(root, "dist")))
	copied := load(t, root, snapshot(t, filepath.Join(root, "dist", "baml_src")))
	assert.Equal(t, len(copied.Tests), 0)
	assert.Equal(t, len(copied.Functions), len(p.Functions))
}

func TestCopyRemovesOnlyItsOwnFiles(t *testing.T) {
	root := t.TempDir()
	out := filepath.Join(root, "dist", "baml_src")
	put(t, out, tree{"mine.baml": "// mine\n"})
	assert.NilError(t, writeStripped(load(t, root, tree{"old/a.baml": function}), out))
	assert.NilError(t, writeStripped(load(t, root, tree{"new/a.baml": function}), out))
	before := snapshot(t, out)
	assert.DeepEqual(t, slices.Sorted(maps.Keys(before)), []string{"mine.baml", "new/a.baml"})

	assert.ErrorContains(t, writeStripped(load(t, root, tree{"mine.baml": function}), out), "was not written by bamltest")
	assert.DeepEqual(t, snapshot(t, out), before)
}

func TestCopyStaysOutOfTheSources(t *testing.T) {
	root := filepath.Join(t.TempDir(), "baml_src", "app")
	sources := tree{"sub/a.baml": function}
	put(t, filepath.Join(root, "baml_src"), sources)
	p := load(t, root, sources)
	overlapping := []string{".", "..", "baml_src", "baml_src/sub", "baml_src/new/deeper"}
	if os.Symlink(p.Dir, filepath.Join(root, "link")) == nil {
		overlapping = append(overlapping, "link", "link/new")
		assert.NilError(t, os.MkdirAll(filepath.Join(root, "dist", "baml_src"), 0o777))
		assert.NilError(t, os.Symlink(p.Dir, filepath.Join(root, "dist", "baml_src", "sub")))
		assert.ErrorContains(t, writeStripped(p, filepath.Join(root, "dist")), "is in the way")
	}
	for _, out := range overlapping {
		assert.ErrorContains(t, writeStripped(p, filepath.Join(root, out)), "would overlap", out)
	}
	assert.DeepEqual(t, snapshot(t, p.Dir), sources)
}

func writeStripped(p *project.Project, outDir string) error {
	stripped, err := codegen.Strip(p, outDir)
	if err == nil {
		_, err = stripped.Write()
	}
	return err
}
