package prompt_test

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

// mock is the client of the recordings.
var mock = prompt.Client{
	Name: "Mock", Provider: "openai", DefaultRole: "system", AllowedRoles: []string{"system", "user", "assistant"},
	Options: value.NewMap(1).Set("model", value.String("m")),
}

func load(t testing.TB, archive *txtar.Archive) *project.Project {
	t.Helper()
	var files []*diag.File
	for _, file := range archive.Files {
		if strings.HasSuffix(file.Name, ".baml") {
			files = append(files, &diag.File{Path: file.Name, Text: string(file.Data)})
		}
	}
	p, err := project.LoadFiles("baml_src", files)
	assert.NilError(t, err)
	return p
}

func inputOf(p *project.Project, test *project.Test) prompt.Input {
	return prompt.Input{Project: p, Function: test.Function, Schema: test.Schema, Test: test}
}

func render(in prompt.Input, client prompt.Client) ([]prompt.Message, error) {
	args, err := prompt.Arguments(in)
	if err != nil {
		return nil, err
	}
	return prompt.Render(in, args, client)
}

// TestRecorded compares with the requests that baml-cli sent. Each archive ends in a file of runs, one a line.
func TestRecorded(t *testing.T) {
	paths, _ := filepath.Glob("testdata/recorded/*.txtar")
	assert.Assert(t, len(paths) > 0)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		assert.NilError(t, err)
		p, cache := load(t, archive), new(prompt.Cache)
		for line := range strings.Lines(string(archive.Files[len(archive.Files)-1].Data)) {
			run := gjson.Parse(line)
			function, name, _ := strings.Cut(run.Get("test").Str, "::")
			t.Run(filepath.Base(path)+"/"+function+"/"+name, func(t *testing.T) {
				in := inputOf(p, p.Test(function, name))
				in.Cache = cache
				in.Env = func(name string) (string, bool) { return run.Get("env." + name).Str, run.Get("env." + name).Exists() }
				messages, err := render(in, mock)
				want := cmp.Or(run.Get("instead.requests.0.body.messages").Raw, run.Get("want.requests.0.body.messages").Raw)
				if want == "" {
					assert.Assert(t, err != nil, "baml-cli sent nothing")
					return
				}
				assert.NilError(t, err)
				assert.DeepEqual(t, pieces(messages), recordedPieces(want))
			})
		}
	}
}

// pieces lists each message's role, then the text or the URL of each of its parts.
func pieces(messages []prompt.Message) (all []string) {
	for _, message := range messages {
		all = append(all, message.Role)
		for _, part := range message.Parts {
			if all = append(all, part.Text); part.Media != nil {
				all[len(all)-1] = part.Media.URL
			}
		}
	}
	return all
}

func recordedPieces(messages string) (all []string) {
	for _, message := range gjson.Parse(messages).Array() {
		all = append(all, message.Get("role").Str)
		for _, part := range message.Get("content").Array() {
			all = append(all, part.Get("text").Str+part.Get("image_url.url").Str)
		}
	}
	return all
}
