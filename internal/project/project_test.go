package project_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/project/wanttest"
)

func TestProblems(t *testing.T) {
	wanttest.Run(t, "testdata/problems/*.txtar", func(t *testing.T, dir string) diag.List {
		p, err := project.Load(dir)
		if err == nil {
			return p.Warnings
		}
		list, ok := errors.AsType[diag.List](err)
		assert.Assert(t, ok, err)
		return list
	})
}

func TestModels(t *testing.T) {
	wanttest.Run(t, "testdata/models/*.txtar", func(t *testing.T, dir string) diag.List {
		p, err := project.Load(dir)
		assert.NilError(t, err)
		golden.Assert(t, describe(p), "models/"+filepath.Base(t.Name())+".golden")
		return nil
	})
}

func describe(p *project.Project) string {
	var b strings.Builder
	describeSchema(&b, p.Schema)
	for _, name := range slices.Sorted(maps.Keys(p.Clients)) {
		c := p.Clients[name]
		fmt.Fprintf(&b, "client %s: %s %+v", name, c.Provider, *c.Retry)
		for _, member := range c.Members {
			fmt.Fprintf(&b, " %s", member.Name)
		}
		b.WriteString("\n")
	}
	fmt.Fprintln(&b, "providers", p.Providers())
	for _, test := range p.Tests {
		fmt.Fprintln(&b, "test", test.ID())
		if test.Function == nil {
			fmt.Fprintln(&b, "  cannot run:", test.Unrunnable.Message, "; experimental:", test.Unrunnable.Experimental)
		} else if test.Schema != p.Schema {
			describeSchema(&b, test.Schema)
		}
	}
	return b.String()
}

func describeSchema(b *strings.Builder, s *project.Schema) {
	for class := range s.Classes() {
		fmt.Fprintf(b, "class %s, cycle %v\n", describeDecl(&class.Decl), class.Cycle)
		for _, f := range class.Fields {
			fmt.Fprintf(b, "  %s: %s%s\n", describeDecl(&f.Decl), f.Type, describeConstraints(f.Type))
			if f.Type.Kind == project.AliasKind {
				fmt.Fprintf(b, "    = %s, cycle %v\n", s.Resolve(f.Type), s.Alias(f.Type.Name).Cycle)
			}
		}
	}
	for enum := range s.Enums() {
		fmt.Fprintln(b, "enum", describeDecl(&enum.Decl))
		for _, v := range enum.Values {
			fmt.Fprintln(b, " ", describeDecl(v))
		}
	}
}

func describeDecl(d *project.Decl) string {
	s := d.Name
	if d.Label != d.Name {
		s += " as " + d.Label
	}
	if d.Described {
		s += fmt.Sprintf(" %q", d.Description)
	}
	if d.Skip {
		s += " skipped"
	}
	if d.Built {
		s += " built"
	}
	return s
}

func describeConstraints(t *project.Type) (s string) {
	for _, c := range t.Constraints {
		s += " @" + c.Name
	}
	for _, member := range t.Members {
		if inner := describeConstraints(member); inner != "" {
			s += fmt.Sprintf(" (%s%s)", member, inner)
		}
	}
	return s
}

func load(source string) (*project.Project, error) {
	return project.LoadFiles("/app/baml_src", []*diag.File{{Path: "baml_src/main.baml", Text: source}})
}

const echo = "function Echo(text: string) -> string {\n  client \"openai/m\"\n  prompt #\"{{ text }}\"#\n}\n"

func TestFiles(t *testing.T) {
	dir := wanttest.Unpack(t, &txtar.Archive{Files: []txtar.File{
		{Name: "baml_src/z.baml", Data: []byte("\ufeff" + strings.ReplaceAll(echo, "\n", "\r\n"))},
		{Name: "baml_src/.hidden/a.baml", Data: []byte("test Echo::A {}")},
		{Name: "baml_src/sub/Echo.A.CSV"},
		{Name: "baml_src/ignored.BAML", Data: []byte("?")},
	}})
	for _, from := range []string{dir, filepath.Dir(dir)} {
		located, err := project.Locate(from)
		assert.NilError(t, err)
		assert.Equal(t, located, dir)
	}
	_, err := project.Locate(filepath.Join(dir, "sub"))
	assert.ErrorContains(t, err, "--from")

	p, err := project.Load(dir)
	assert.NilError(t, err)
	assert.DeepEqual(t, p.DataFiles, []string{"sub/Echo.A.CSV"})
	assert.Equal(t, p.Test("Echo", "A").Span.String(), "baml_src/.hidden/a.baml:1:6")
	assert.Equal(t, p.Functions["Echo"].Span.String(), "baml_src/z.baml:1:10")
	assert.ErrorContains(t, p.Warnings, "byte order mark")

	assert.NilError(t, os.WriteFile(filepath.Join(dir, "latin1.baml"), []byte("\n// caf\xe9"), 0o666))
	_, err = project.Load(dir)
	assert.ErrorContains(t, err, "baml_src/latin1.baml:2:7: this file is not UTF-8")
	_, err = project.Load(filepath.Join(dir, "sub"))
	assert.ErrorContains(t, err, "no .baml file")
}

func TestLookups(t *testing.T) {
	p, err := load(echo + "client<llm> Fast { provider openai }\nclass A { a int @alias(\"b\") }\nenum E { X @alias(\"y\") }")
	assert.NilError(t, err)
	shorthand, err := p.Client("ollama/org/model")
	assert.NilError(t, err)
	assert.Equal(t, shorthand.Provider+" "+shorthand.Options[0].Value.Text, "ollama org/model")
	_, err = p.Client("Fsat")
	assert.Error(t, err, `unknown client "Fsat" (did you mean "Fast"?)`)
	_, err = p.Function("Ehco")
	assert.Error(t, err, `unknown function "Ehco" (did you mean "Echo"?)`)

	plain := p.Schema.WithoutAliases()
	assert.Equal(t, plain.Class("A").Field("a").Label+plain.Enum("E").Value("X").Label, "aX")
	assert.Equal(t, p.Schema.Class("A").Field("a").Label+p.Schema.Enum("E").Value("X").Label, "by")
}

func TestSelect(t *testing.T) {
	p, err := project.LoadFiles("/app/baml_src", []*diag.File{
		{Path: "baml_src/a.baml", Text: "test Basic { functions [Extract, Classify] args {} }"},
		{Path: "baml_src/slow/b.baml", Text: "test SlowCase { functions [Extract, ExtractAll] args {} }"},
	})
	assert.NilError(t, err)
	const slow = "Extract::SlowCase ExtractAll::SlowCase"
	for _, c := range []struct{ include, exclude, files, want string }{
		{include: "Extract::", want: "Extract::Basic Extract::SlowCase"},
		{include: "::Basic", want: "Classify::Basic Extract::Basic"},
		{include: "Extract::Basic Classify", want: "Classify::Basic Extract::Basic"},
		{include: "SlowCase", want: slow},
		{include: "E*t*::*w*", want: slow},
		{include: "Extract*::", exclude: "*::Slow*", want: "Extract::Basic"},
		{exclude: "Basic Nothing", want: slow},
		{include: "Extract::Basci", want: `no test matches "Extract::Basci" (did you mean "Extract::Basic"?)`},
		{include: "Extrac.::", want: `no test matches "Extrac.::" (did you mean "Extract::"?)`},
		{include: "Basic*Basic", want: `no test matches "Basic*Basic"`},
		{files: "slow", want: slow},
		{files: "b.baml", want: slow},
		{files: "./baml_src/**/b.*", want: slow},
		{files: "/app/baml_src/slow/", want: slow},
		{files: "slow/*.baml", include: "ExtractAll", want: "ExtractAll::SlowCase"},
		{files: "slwo", want: `no file with tests matches "slwo" (did you mean "slow"?)`},
	} {
		tests, got, err := p.Select(project.Filter{Include: strings.Fields(c.include), Exclude: strings.Fields(c.exclude), Files: strings.Fields(c.files)})
		assert.NilError(t, err)
		for _, test := range tests {
			got = append(got, test.ID())
		}
		assert.Equal(t, strings.Join(got, " "), c.want, "%+v", c)
	}
	_, _, err = p.Select(project.Filter{Files: []string{"[a"}})
	assert.ErrorContains(t, err, "not a valid glob")
}
