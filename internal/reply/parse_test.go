package reply_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/reply"
	"github.com/bamltest/bamltest/internal/value"
)

// TestRecorded holds Parse to what baml-cli 0.226.2 made of the same scripted replies.
func TestRecorded(t *testing.T) {
	paths, err := filepath.Glob("testdata/recorded/*.txtar")
	assert.NilError(t, err)
	assert.Assert(t, len(paths) > 0)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			assert.NilError(t, err)
			var files []*diag.File
			last := len(archive.Files) - 1 // runs.jsonl
			for _, file := range archive.Files[:last] {
				files = append(files, &diag.File{Path: file.Name, Text: string(file.Data)})
			}
			p, err := project.LoadFiles("baml_src", files)
			assert.NilError(t, err)
			for line := range strings.Lines(string(archive.Files[last].Data)) {
				replay(t, p, line)
			}
		})
	}
}

func replay(t *testing.T, p *project.Project, line string) {
	var run struct {
		Name, Test string
		Replies    []string
		Want       struct {
			Outcome string
			Value   json.RawMessage
		}
	}
	assert.NilError(t, json.Unmarshal([]byte(line), &run))
	function, name, _ := strings.Cut(run.Test, "::")
	test := p.Test(function, name)
	v, _, err := reply.Parse(test.Schema, test.Function.Result, run.Replies[0])
	got, want := "an error", "an error"
	if err == nil {
		got = sortedJSON(t, value.JSON(v))
	}
	if run.Want.Outcome != "error" {
		want = sortedJSON(t, run.Want.Value)
	}
	if got != want {
		t.Errorf("%s: %q as %s\n got %s (%v)\nwant %s", run.Name, run.Replies[0], test.Function.Result, got, err, want)
	}
}

// sortedJSON sorts the keys of a document, and keeps 1 and 1.0 apart.
func sortedJSON(t *testing.T, document []byte) string {
	v, err := value.ParseJSON(string(document))
	assert.NilError(t, err)
	decoder := json.NewDecoder(strings.NewReader(string(value.JSON(v))))
	decoder.UseNumber()
	var tree any
	assert.NilError(t, decoder.Decode(&tree))
	sorted, err := json.Marshal(tree)
	assert.NilError(t, err)
	return string(sorted)
}

// A parser parses replies as one type.
type parser func(text string) (value.Value, []string, error)

func parserFor(t testing.TB, declarations, result string) parser {
	t.Helper()
	source := fmt.Sprintf("%s\nfunction F() -> %s {\n  client \"openai/gpt-4o\"\n  prompt #\"Answer.\"#\n}\n", declarations, result)
	p, err := project.LoadFiles("baml_src", []*diag.File{{Path: "baml_src/main.baml", Text: source}})
	assert.NilError(t, err)
	return func(text string) (value.Value, []string, error) {
		return reply.Parse(p.Schema, p.Functions["F"].Result, text)
	}
}

// TestWording shows the notes or the error of each reply. In the archives, the comment declares types,
// and each file is named after a type and holds a reply.
func TestWording(t *testing.T) {
	for _, name := range []string{"lossy", "harmless", "errors"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		assert.NilError(t, err)
		var out strings.Builder
		for _, file := range archive.Files {
			text := strings.TrimSuffix(string(file.Data), "\n")
			v, notes, err := parserFor(t, string(archive.Comment), file.Name)(text)
			assert.Check(t, (err != nil) == (name == "errors") && (notes != nil) == (name == "lossy"), "%s: %q gave %q, %v", name, text, notes, err)
			fmt.Fprintf(&out, "%s <- %q\n", file.Name, text)
			if err != nil {
				fmt.Fprintf(&out, "  error: %v\n", err)
			} else {
				fmt.Fprintf(&out, "  %s\n", value.JSON(v))
			}
			for _, note := range notes {
				fmt.Fprintf(&out, "  note: %s\n", note)
			}
		}
		golden.Assert(t, out.String(), name+".golden")
	}
}
