package jinja_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
	"gotest.tools/v3/golden"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

// arguments are those that testdata/recorded.jsonl was recorded with.
func arguments() *jinja.Map {
	red, green := jinja.Enum("Red", "rouge"), jinja.Enum("Green", "Green")
	list := func(items ...jinja.Value) jinja.Value { return jinja.DataList(items) }
	person := func(name string, age int64, color jinja.Value, tags ...jinja.Value) jinja.Value {
		return jinja.NewClass(4).SetField("name", "who", jinja.String(name)).SetField("age", "age", jinja.Int(age)).
			SetField("tags", "tags", list(tags...)).SetField("color", "color", color).Value()
	}
	return jinja.NewMap(10).
		Set("s", jinja.String("Hello wide World")).
		Set("u", jinja.String("naïve café ☕")).
		Set("n", jinja.Int(7)).
		Set("f", jinja.Float(2.5)).
		Set("xs", list(jinja.Int(3), jinja.Int(1), jinja.Int(2))).
		Set("gaps", list(jinja.Int(1), jinja.None())).
		Set("m", jinja.NewMap(2).Set("b", jinja.Int(2)).Set("a", jinja.Int(1)).Value()).
		Set("nothing", jinja.None()).
		Set("color", red).
		Set("people", list(person("bo", 30, red, jinja.String("x")), person("Al", 25, green), person("Cy", 30, red, jinja.String("y"), jinja.String("z"))))
}

func render(source string) (string, error) {
	t, err := jinja.Parse(diag.NewSnippet("t.baml", source))
	if err != nil {
		return "", err
	}
	return t.Render(jinja.Options{Globals: arguments().Get})
}

// A recording is a template and what BAML 0.226.2 made of it.
type recording struct {
	Template, Want string
	Error          bool
}

func recordings(t testing.TB) []recording {
	data, err := os.ReadFile("testdata/recorded.jsonl")
	assert.NilError(t, err)
	var all []recording
	for line := range strings.Lines(string(data)) {
		var r recording
		assert.NilError(t, json.Unmarshal([]byte(line), &r))
		all = append(all, r)
	}
	return all
}

func TestRendersAsBAMLDoes(t *testing.T) {
	for _, r := range recordings(t) {
		got, err := render(r.Template)
		if (err != nil) != r.Error || got != r.Want {
			t.Errorf("%s: got %q (error: %v), want %q (error: %t)", r.Template, got, err, r.Want, r.Error)
		}
	}
}

// Each line of errors.txt is a template, with ⏎ for a newline.
func TestErrorsPointAtTheMistake(t *testing.T) {
	var b strings.Builder
	for line := range strings.Lines(string(golden.Get(t, "errors.txt"))) {
		_, err := render(strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
		fmt.Fprintf(&b, "%v\n\n", err)
	}
	golden.Assert(t, b.String(), "errors.golden")
}

func parse(t testing.TB, path, source string) *jinja.Template {
	t.Helper()
	template, err := jinja.Parse(diag.NewSnippet(path, source))
	assert.NilError(t, err)
	return template
}

func TestErrorInAnIndentedPromptIsPlacedInItsFile(t *testing.T) {
	file := &diag.File{Path: "a.baml", Text: "prompt #\"\r\n    one\r\n    two {{ 1|uper }}\r\n\"#"}
	origin := diag.Span{File: file, Start: strings.Index(file.Text, "one"), End: strings.LastIndex(file.Text, "\r")}
	template, err := jinja.Parse(diag.Snippet{Text: "one\ntwo {{ 1|uper }}", Origin: origin})
	assert.NilError(t, err)
	_, err = template.Render(jinja.Options{})
	assert.ErrorContains(t, err, `a.baml:3:14: unknown filter "uper" (did you mean "upper"?)`)
}

func TestBackslashIsLiteralInAnExpression(t *testing.T) {
	e, err := jinja.ParseExpression(diag.NewSnippet("e", `["\n"|length, "\"|length, "7"|regex_match("^\d$")]`))
	assert.NilError(t, err)
	v, err := e.Evaluate(jinja.Options{})
	assert.NilError(t, err)
	assert.Equal(t, v.String(), "[2, 1, true]")

	_, err = jinja.ParseExpression(diag.NewSnippet("e", "this this"))
	assert.ErrorContains(t, err, `e:1:6: expected the end of the expression, found "this"`)
}

func TestBranches(t *testing.T) {
	template := parse(t, "t", "{% if n > 9 %}\n{% elif n %}\n{% for x in [] %}\n{% else %}\n{% if 0 %}\n{% endif %}\n{% endfor %}\n{% else %}\n{% endif %}")
	taken := map[diag.Span]bool{}
	_, err := template.Render(jinja.Options{Globals: arguments().Get, OnBranch: func(s diag.Span) { taken[s] = true }})
	assert.NilError(t, err)
	var got []string
	for _, b := range template.Branches() {
		got = append(got, fmt.Sprint(b.Span.Line(), " ", b.Kind, " ", taken[b.Span]))
	}
	assert.DeepEqual(t, got, []string{"1 if false", "2 elif true", "3 for false", "4 for else true", "5 if false", "6 implicit else true", "8 else false"})
}

func TestWalkVisitsEveryNameThatIsRead(t *testing.T) {
	template := parse(t, "t", `{% for x in a if b %}{{ c.y[d][e:f:g] if not h else i(j, y=k) }}{% else %}{% set l.y = [m, {n: -o}] %}{% endfor %}
{% if p is eq(q) %}{% set x | f(r) %}{{ s + t }}{% endset %}{% endif %}{% macro x(y=u) %}{% with y = v %}{% do w() %}{% endwith %}{% endmacro %}
{% autoescape x %}{% call y() %}{{ z }}{% endcall %}{% endautoescape %}`)
	var names strings.Builder
	for _, statement := range template.Body {
		jinja.Walk(statement, func(n jinja.Node) bool {
			if _, ok := n.(*jinja.Name); ok {
				names.WriteString(template.Span(n).Text())
			}
			return true
		})
	}
	assert.Equal(t, names.String(), "abcdefghijklmnopqrstuvwxyz")
}

// A note is an object that prints on two lines, and has one method.
type note struct{}

func (note) String() string { return "one\ntwo" }
func (note) Truth() bool    { return false }

func (note) Attr(name string) jinja.Value {
	if name != "echo" {
		return jinja.Value{}
	}
	return jinja.Func(name, func(args jinja.Args) (jinja.Value, error) {
		if len(args.Positional) == 0 {
			return jinja.Value{}, errors.New("nothing to echo")
		}
		return jinja.List([]jinja.Value{args.Positional[0], args.Keywords.Value()}), nil
	})
}

func TestHost(t *testing.T) {
	globals := jinja.NewMap(2).Set("note", jinja.Host(note{})).
		Set("Greet", jinja.Macro("Greet", []string{"who"}, parse(t, "greet", "{{ who|twice }}{{ mark }}{{ note.echo() if not who }}")))
	options := jinja.Options{Globals: globals.Get, Filters: map[string]jinja.FilterFunc{
		"twice": func(v jinja.Value, _ jinja.Args) (jinja.Value, error) {
			return jinja.String(v.String() + v.String()), nil
		},
	}}
	got, err := parse(t, "t", `{% set mark = "!" %}{{ Greet(who="a") }} {{ note.echo(1, k=2) }} {{ note or note|length }} {{ [note]|pprint }}`).Render(options)
	assert.NilError(t, err)
	assert.Equal(t, got, "aa! [1, {\"k\": 2}] 0 [\n    one\n    two,\n]")

	_, err = parse(t, "t", "{{ Greet() }}").Render(options)
	assert.ErrorContains(t, err, "greet:1:34: nothing to echo")
}

func TestTextWithoutTagsAndQuotedStringsSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		plain := strings.ReplaceAll(text, "{", "(")
		quoted, err := json.Marshal(text)
		assert.NilError(t, err)
		got, err := render(plain + "{{ " + string(quoted) + " }}")
		assert.NilError(t, err)
		assert.Equal(t, got, plain+text)
	})
}

func TestDivisionAndRemainderAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Int64().Draw(t, "a"), rapid.Int64().Filter(func(n int64) bool { return n != 0 }).Draw(t, "b")
		got, err := render(fmt.Sprintf("{%% set a, b = %d, %d %%}{{ a // b * b + a %% b }} {{ a %% b >= 0 and a %% b < b|abs }}", a, b))
		assert.NilError(t, err)
		assert.Equal(t, got, fmt.Sprint(a, true))
	})
}

// Whatever a filter, a test, a method or an operator is given, the outcome is text or a placed error, never a panic.
func TestAnyOperandsAreSurvived(t *testing.T) {
	operand := rapid.SampledFrom([]string{
		"x", "none", "true", "0", "2", "(-3)", "(2**63 - 1)", "(-(2**63))", "(2**100)", "2.5", "(0/0)", "(1/0)", `""`, `"a"`, "u", `"age"`, `"odd"`, `"upper"`,
		`"{:+#08,.2} {0[a].b:é^5x}"`, `"%(a)-5s %+.2e %"`, "[]", "xs", "gaps", "people", "people[0]", "{}", "m", "color", "(s|split)", "range(3)", "range",
	})
	named := func(names iter.Seq[string]) *rapid.Generator[string] { return rapid.SampledFrom(slices.Sorted(names)) }
	methods := strings.Fields("count find format get items join replace split splitlines startswith strip")
	operators := strings.Fields("== < in + - ~ * / // % **")
	rapid.Check(t, func(t *rapid.T) {
		for range 40 {
			a, b, c, d := operand.Draw(t, "a"), operand.Draw(t, "b"), operand.Draw(t, "c"), operand.Draw(t, "d")
			args := "(" + rapid.SampledFrom([]string{"", b, b + "," + c, b + "," + c + "," + d, "attribute=" + b, "*" + b}).Draw(t, "args") + ")"
			_, err := render("{{ " + rapid.SampledFrom([]string{
				a + "|" + named(jinja.FilterNames()).Draw(t, "filter") + args,
				a + " is " + named(jinja.TestNames()).Draw(t, "test") + args,
				named(jinja.FunctionNames()).Draw(t, "function") + args,
				"(" + a + ")." + rapid.SampledFrom(methods).Draw(t, "method") + args,
				a + " " + rapid.SampledFrom(operators).Draw(t, "operator") + " " + b,
				"(" + a + ")[" + b + ":" + c + ":" + d + "]",
				"(" + a + ")[" + b + "]",
			}).Draw(t, "expression") + " }}")
			if err != nil {
				assert.ErrorContains(t, err, "t.baml:1:")
			}
		}
	})
}

func FuzzRender(f *testing.F) {
	for _, r := range recordings(f) {
		f.Add(r.Template)
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, renderErr := render(source)
		e, err := jinja.ParseExpression(diag.NewSnippet("e", strings.Trim(source, "{}")))
		if err == nil {
			_, err = e.Evaluate(jinja.Options{Globals: arguments().Get, Documented: true})
		}
		for _, err := range []error{renderErr, err} {
			if err != nil {
				assert.Assert(t, cmp.Regexp(`^(t.baml|e):\d+:\d+: `, err.Error()))
			}
		}
	})
}

func BenchmarkRender(b *testing.B) {
	template := parse(b, "t", "Summarise {{ s|lower }}.\n{% for p in people %}\n{{ loop.index }}. {{ p.name }}{% if p.tags %} ({{ p.tags|join(', ') }}){% endif %}\n{% endfor %}\n{{ people[0] }}")
	options := jinja.Options{Globals: arguments().Get}
	for b.Loop() {
		if _, err := template.Render(options); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	source := diag.NewSnippet("e", `this.name == "Ada" and this.skills|length > 2`)
	for b.Loop() {
		if _, err := jinja.ParseExpression(source); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLongLoop(b *testing.B) {
	template := parse(b, "t", "{% for i in range(100000) %}{{ loop.index }}: {{ i * 2 }}\n{% endfor %}")
	for b.Loop() {
		if _, err := template.Render(jinja.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
