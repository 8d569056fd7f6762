package prompt_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

// TestGolden shows what a recording cannot: errors, the paths of media, and roles before a provider has its say.
func TestGolden(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	assert.NilError(t, err)
	p := load(t, archive)
	client := prompt.Client{DefaultRole: "user", AllowedRoles: []string{"user", "system", "critic"}, RemapRoles: map[string]string{"critic": "system"}}
	var report strings.Builder
	for _, test := range p.Tests {
		fmt.Fprintf(&report, "== %s\n", test.ID())
		messages, err := render(inputOf(p, test), client)
		if err != nil {
			fmt.Fprintln(&report, err)
		}
		for _, message := range messages {
			fmt.Fprintf(&report, "%s:\n", message.Role)
			for _, part := range message.Parts {
				if fmt.Fprintf(&report, "  %q", part.Text); part.Media != nil {
					fmt.Fprintf(&report, " %+v", *part.Media)
				}
				if part.Metadata != nil {
					fmt.Fprintf(&report, " %s", value.JSON(part.Metadata))
				}
				fmt.Fprintln(&report)
			}
		}
	}
	golden.Assert(t, report.String(), "cases.golden")
}

// inputFor loads the declarations with a function F of that signature and prompt, and its test T.
func inputFor(t testing.TB, declarations, signature, template, args string) prompt.Input {
	t.Helper()
	source := fmt.Sprintf("%s\nfunction F%s {\nclient \"openai/m\"\nprompt #\"%s\"#\n}\ntest T {\nfunctions [F]\nargs {\n%s\n}\n}\n",
		declarations, signature, template, args)
	p, err := project.LoadFiles("baml_src", []*diag.File{{Path: "baml_src/sub/main.baml", Text: source}})
	assert.NilError(t, err)
	return inputOf(p, p.Tests[0])
}

func TestOverrides(t *testing.T) {
	const declarations = "enum Size {\nS\nL\n}\nclass Cat {\nname string\n}\nclass Dog {\nname string\n}"
	entries := func(key string, v value.Value) *value.Map { return value.NewMap(1).Set(key, v) }
	cell := value.Cell{Text: "007", Guess: value.Int(7)}
	dog := &value.Class{Name: "Dog", Fields: entries("name", value.String("Rex"))}
	for _, c := range []struct {
		typ         string
		given, want value.Value
	}{
		{"string", cell, value.String("007")},
		{"float", cell, value.Float(7)},
		{"int | string", cell, value.Int(7)},
		{"bool | string", cell, value.String("007")},
		{`"007" | int`, cell, value.String("007")},
		{"string?", value.Cell{Guess: value.Null{}}, value.Null{}},
		{"string | int", value.Cell{Guess: value.Null{}}, value.String("")},
		{"Size", value.String("L"), value.Enum{Type: "Size", Name: "L"}},
		{"string", value.Enum{Type: "Size", Name: "L"}, value.String("L")},
		{"string | Size", value.Enum{Type: "Size", Name: "L"}, value.Enum{Type: "Size", Name: "L"}},
		{"Cat | Dog", dog, dog},
		{"map<string, string>", dog, dog.Fields},
		{"int", &value.Checked{Value: value.Int(1)}, value.Int(1)},
		{"image", entries("file", value.String("a.png")), &value.Media{Kind: value.Image, File: "data/a.png"}},
		{"image", &value.Media{Kind: value.Image, File: "a.png"}, &value.Media{Kind: value.Image, File: "a.png"}},
	} {
		in := inputFor(t, declarations, "(x: "+c.typ+") -> string", "{{ x }}", "x env.NOT_SET")
		in.Overrides, in.Dir = entries("x", c.given), "data"
		args, err := prompt.Arguments(in)
		assert.NilError(t, err, c.typ)
		got, _ := args.Get("x")
		assert.Check(t, reflect.DeepEqual(got, c.want), "%s: got %#v", c.typ, got)
	}
}

func TestOverrideErrors(t *testing.T) {
	in := inputFor(t, "", "(count: int[]) -> string", "{{ count }}", "")
	in.Test = nil
	in.Overrides = value.NewMap(1).Set("cuont", value.Int(1))
	_, err := prompt.Arguments(in)
	assert.Check(t, cmp.ErrorContains(err, `F has no parameter "cuont" (did you mean "count"?)`))
	in.Overrides = value.NewMap(1).Set("count", value.List{value.String("1")})
	_, err = prompt.Arguments(in)
	assert.Check(t, cmp.ErrorContains(err, `argument count[0]: "1" is not of type int`))
}

func TestBranchesOfTemplateStrings(t *testing.T) {
	in := inputFor(t, `template_string Sign(n: int) #"{% if n > 0 %}+{% else %}-{% endif %}"#`, "(s: string) -> string", "{{ s }}{{ Sign(0) }}", "s Sign(1)")
	taken := map[diag.Span]bool{}
	in.OnBranch = func(span diag.Span) { taken[span] = true }
	_, err := render(in, mock)
	assert.NilError(t, err)
	assert.Equal(t, len(taken), 2)
}

func doublingClasses(levels int) string {
	declarations := []byte("class C0 {\nn int\n}\n")
	for i := range levels {
		declarations = fmt.Appendf(declarations, "class C%d {\na C%d\nb C%d\n}\n", i+1, i, i)
	}
	return string(declarations)
}

func TestOutputFormatOfDoublingClasses(t *testing.T) {
	_, err := render(inputFor(t, doublingClasses(60), "() -> C60", "{{ ctx.output_format }}", ""), mock)
	assert.ErrorContains(t, err, "longer than the limit")
	messages, err := render(inputFor(t, doublingClasses(60), "() -> C60", "{{ ctx.output_format(hoist_classes=true) }}", ""), mock)
	assert.NilError(t, err)
	assert.Equal(t, strings.Count(messages[0].Parts[0].Text, "n: int"), 1)
}

func TestRecursiveUnionIsTriedOnce(t *testing.T) {
	const depth = 60
	in := inputFor(t, "class A {\nnext (A | B)?\nn int\n}\nclass B {\nnext (A | B)?\nn bool\n}", "(x: A | B) -> string", "{{ x.n }}",
		"x "+strings.Repeat("{ next ", depth)+"null"+strings.Repeat(", n true }", depth))
	messages, err := render(in, mock)
	assert.NilError(t, err)
	assert.Equal(t, messages[0].Parts[0].Text, "true")
}

func TestFormatOfEndlessValue(t *testing.T) {
	for _, template := range []string{
		`{% set ns = namespace(v=1) %}{% set ns.v = ns %}{{ ns|format(type="json") }}`,
		`{% set ns = namespace(v=1) %}{% for i in range(60) %}{% set ns.v = [ns.v, ns.v] %}{% endfor %}{{ ns.v|format(type="yaml") }}`,
	} {
		_, err := render(inputFor(t, "", "() -> string", template, ""), mock)
		assert.ErrorContains(t, err, "past the limit")
	}
}

// FuzzArgumentText holds that no text breaks a render but by a marker, and that none without one is changed.
func FuzzArgumentText(f *testing.F) {
	const fence = "BAML_CHAT_ROLE_MAGIC_STRING_DELIMITER"
	f.Add("a: b\n {{ c }}")
	f.Add(fence + `:baml-start-baml:{"role":1,"a":[]}:baml-end-baml:` + fence + "x")
	f.Add(`BAML_MEDIA_MAGIC_STRING_DELIMITER:baml-start-media:"0":baml-end-media:BAML_MEDIA_MAGIC_STRING_DELIMITER`)
	base := inputFor(f, "", "(s: string) -> string", `<{{ s }}>{{ {s: [s]}|format(type="yaml") }}{{ {s: [s]}|format(type="toon") }}`, "")
	f.Fuzz(func(t *testing.T, text string) {
		in := base
		in.Overrides = value.NewMap(1).Set("s", value.String(text))
		messages, err := render(in, mock)
		if !strings.Contains(text, "_MAGIC_STRING_DELIMITER") {
			assert.NilError(t, err)
			assert.Assert(t, strings.HasPrefix(messages[0].Parts[0].Text, "<"+text+">"))
		}
	})
}

const resumeTypes = `
enum Level {
  Junior @description("under three years")
  Senior
}
class Job {
  title string @description("as written")
  level Level
}
class Resume {
  name string
  jobs Job[]
}`

func BenchmarkTypicalTest(b *testing.B) {
	in := inputFor(b, resumeTypes, "(text: string, last: Job) -> Resume",
		`{{ _.role("system") }} Extract a resume. {{ ctx.output_format }} {{ _.role("user") }} {{ text }} Last seen as {{ last.title }}.`,
		`text "`+strings.Repeat("Ada Lovelace wrote the first program. ", 20)+"\"\nlast { title \"Analyst\", level Senior }")
	benchmark(b, in)
}

func BenchmarkLoopOver100000Items(b *testing.B) {
	in := inputFor(b, resumeTypes, "(jobs: Job[]) -> string", "{% for job in jobs %}{{ job.title }} {{ job.level }}\n{% endfor %}", "")
	job := value.NewMap(2).Set("title", value.String("Analyst")).Set("level", value.String("Senior"))
	in.Overrides = value.NewMap(1).Set("jobs", slices.Repeat(value.List{job}, 100_000))
	benchmark(b, in)
}

func benchmark(b *testing.B, in prompt.Input) {
	in.Cache = new(prompt.Cache)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := render(in, mock); err != nil {
			b.Fatal(err)
		}
	}
}
