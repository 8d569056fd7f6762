// Package wanttest checks diagnostics against comments in the BAML source that causes them:
//
//	skills Skil[] // want `unknown type "Skil"`
//
// Each text in backquotes must be part of one message about that line, and every message must be wanted.
// A warning's message starts with "warning: ". Those with no place are wanted in the archive's comment.
package wanttest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/bamltest/bamltest/internal/diag"
)

// Run unpacks each txtar archive that matches glob, and compares what find returns for its baml_src with its comments.
func Run(t *testing.T, glob string, find func(t *testing.T, dir string) diag.List) {
	t.Helper()
	paths, _ := filepath.Glob(glob)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", glob)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			compare(t, wanted(archive), find(t, Unpack(t, archive)))
		})
	}
}

// Unpack writes the archive's files to a temporary folder, and returns the path of baml_src in it.
func Unpack(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	root := t.TempDir()
	tree, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(root, tree)
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(root, "baml_src")
}

// wanted returns the wanted texts by file:line.
func wanted(archive *txtar.Archive) map[string][]string {
	wants := map[string][]string{}
	for _, file := range append(archive.Files, txtar.File{Data: archive.Comment}) {
		for i, line := range strings.Split(string(file.Data), "\n") {
			place := ""
			if file.Name != "" {
				place = fmt.Sprintf("%s:%d", file.Name, i+1)
			}
			_, comment, _ := strings.Cut(line, "// want ")
			for i, piece := range strings.Split(comment, "`") {
				if i%2 == 1 {
					wants[place] = append(wants[place], piece)
				}
			}
		}
	}
	return wants
}

func compare(t *testing.T, wants map[string][]string, found diag.List) {
	t.Helper()
	for _, d := range found {
		place, message := "", d.Message
		if d.Span.File != nil {
			place = fmt.Sprintf("%s:%d", d.Span.File.Path, d.Span.Line())
		}
		i := slices.IndexFunc(wants[place], func(want string) bool {
			text, warning := strings.CutPrefix(want, "warning: ")
			return warning == d.Warning && strings.Contains(message, text)
		})
		if i < 0 {
			t.Errorf("not wanted: %v", d)
		} else {
			wants[place] = slices.Delete(wants[place], i, i+1)
		}
	}
	for place, texts := range wants {
		for _, text := range texts {
			t.Errorf("%s: no message has %q", place, text)
		}
	}
}
