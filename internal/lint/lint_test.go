package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/lint"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/project/wanttest"
)

func TestProject(t *testing.T) {
	wanttest.Run(t, "testdata/*.txtar", func(t *testing.T, dir string) diag.List {
		p, err := project.Load(dir)
		assert.NilError(t, err)
		return lint.Project(p)
	})
}

func TestTests(t *testing.T) {
	wanttest.Run(t, "testdata/selected/*.txtar", func(t *testing.T, dir string) diag.List {
		p, err := project.Load(dir)
		assert.NilError(t, err)
		return lint.Tests(p, []*project.Test{p.Test("F", "Selected")})
	})
}

func TestRepeatedFaultsAreCapped(t *testing.T) {
	source := `function F(n: int) -> int { client "openai/m" prompt #"` + strings.Repeat("{{ missing }}", 80) + `"# }
test T { functions [F] args {} }`
	p, err := project.Load(wanttest.Unpack(t, &txtar.Archive{Files: []txtar.File{
		{Name: "baml_src/a.baml", Data: []byte(source)},
		{Name: "baml_src/F.T.jsonl", Data: []byte(strings.Repeat(`{"n": "x"}`+"\n", 30))},
	}}))
	assert.NilError(t, err)
	findings := lint.Project(p).Error()
	assert.Equal(t, strings.Count(findings, "unknown variable"), 50)
	assert.Equal(t, strings.Count(findings, "is not of type int"), 10, findings)
}

func BenchmarkTests(b *testing.B) {
	var source strings.Builder
	source.WriteString("class R { name string }\nfunction F(text: string) -> R { client \"openai/m\" prompt #\"{{ text }}\"# }\n")
	for i := range 10_000 {
		fmt.Fprintf(&source, "test T%d { functions [F] args { text \"a\" } @@assert({{ this.name|length > 1 }}) }\n", i)
	}
	p, err := project.LoadFiles(b.TempDir(), []*diag.File{{Path: "baml_src/a.baml", Text: source.String()}})
	assert.NilError(b, err)
	for b.Loop() {
		assert.NilError(b, lint.Tests(p, p.Tests).Err())
	}
}
