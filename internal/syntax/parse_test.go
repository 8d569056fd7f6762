package syntax_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/syntax"
)

// The messages for bad syntax are tested with those of the checker, in ../project/testdata/problems.

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

func parseValue(t assert.TestingT, source string) *syntax.Value {
	tree, problems := syntax.Parse(&diag.File{Path: "a.baml", Text: "test T {\nkey " + source + "\n}"})
	for _, d := range problems {
		assert.Assert(t, d.Warning, d.Error())
	}
	return tree.Blocks[0].Entries[0].Value
}

func show(v *syntax.Value) string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, show(item))
	}
	for _, e := range v.Entries {
		parts = append(parts, e.Key+":"+show(e.Value))
	}
	switch inner := strings.Join(parts, " "); v.Kind {
	case syntax.StringValue:
		return "<" + v.Text + ">"
	case syntax.EnvValue:
		return "$" + v.Text
	case syntax.ExpressionValue:
		return "{{" + v.Snippet().Text + "}}"
	case syntax.CallValue:
		return v.Text + "(" + inner + ")"
	case syntax.ListValue:
		return "[" + inner + "]"
	case syntax.MapValue:
		return "{" + inner + "}"
	default:
		return v.Text
	}
}

func TestValues(t *testing.T) {
	for source, want := range map[string]string{
		`-1.50// note`:                        `-1.50`,
		`[true, null, env.KEY, env.A B]`:      `[true null $KEY <env.A B>]`,
		`http://host/a b  // note`:            `<http://host/a b>`,
		`say "hi"`:                            `<say "hi">`,
		`"a\n\t\"\\ \xe9 \u00e9"`:             "<a\n\t\"\\ é \\u00e9>",
		`"C:\\"`:                              `<"C:\\">`,
		`##"a "# b"##`:                        `<a "# b>`,
		"#\"  a\n    b \"#":                   "<a\n    b>",
		"#\"\r\n\r\n    a\r\n \r\n  b\r\n\"#": "<  a\n\nb>",
		"#\"\n\t a\n\t\tb\n\"#":               "< a\n\tb>",
		"[1,\n// note\n2\n3,\n]":              `[1 2 3]`,
		"{ a: 1, \"b c\" {}\n{// x //} a 2 }": `{a:1 b c:{} a:2}`,
		`{{ "\d" in this }}`:                  `{{"\d" in this}}`,
		`Greet("a", Name(), {x 1 y 2,})`:      `Greet(<a> Name() {x:1 y:2})`,
	} {
		assert.Equal(t, show(parseValue(t, source)), want, source)
	}
}

func TestRawStringKeepsItsPlaces(t *testing.T) {
	snippet := parseValue(t, "#\"\r\n\r\n    one\r\n\r\n      two\r\n  \"#").Snippet()
	at := strings.Index(snippet.Text, "two")
	assert.Equal(t, snippet.Span(at, at+3).String(), "a.baml:6:7")
}

type written struct{ source, shown string }

func drawValue(t *rapid.T, depth int) written {
	form := rapid.IntRange(0, min(4, 2+depth*2)).Draw(t, "form")
	switch text := rapid.StringMatching(`[a-z{}\[\],/#@é ]{0,8}`).Draw(t, "text"); form {
	case 0:
		n := fmt.Sprint(rapid.Int().Draw(t, "number"))
		return written{n, n}
	case 1:
		return written{`"` + text + `"`, "<" + text + ">"}
	case 2:
		return written{`##"` + strings.ReplaceAll(text, "#", "") + `"##`, "<" + strings.TrimSpace(strings.ReplaceAll(text, "#", "")) + ">"}
	}
	var sources, shown []string
	for i := range rapid.IntRange(0, 3).Draw(t, "length") {
		item := drawValue(t, depth-1)
		if form == 4 {
			item = written{fmt.Sprintf("k%d %s", i, item.source), fmt.Sprintf("k%d:%s", i, item.shown)}
		}
		sources, shown = append(sources, item.source), append(shown, item.shown)
	}
	separator := rapid.SampledFrom([]string{",", "\n", "\r\n\t", " , // note\n\n"}).Draw(t, "separator")
	brackets := map[int]string{3: "[%s]", 4: "{%s}"}[form]
	return written{fmt.Sprintf(brackets, strings.Join(sources, separator)), fmt.Sprintf(brackets, strings.Join(shown, " "))}
}

func TestWrittenValuesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawValue(t, 3)
		got := parseValue(t, want.source)
		assert.Equal(t, show(got), want.shown)
		assert.Equal(t, got.Span.Text(), want.source)
	})
}

func FuzzParse(f *testing.F) {
	f.Add("class A { a (int | \"x\")[]? @check(c, {{ this }})\n@@dynamic }\ntype B = map<string, A>")
	f.Add("test F::T { args { a [1, \"\\x41\", #\"\n b\"#, G(env.X)] } type_builder { dynamic enum E { X } } }")
	f.Add("function F(a: int,) -> int { let x = 1; }\n{// note //}\ntemplate_string S #\"x\"#")
	f.Fuzz(func(t *testing.T, source string) {
		_, problems := syntax.Parse(&diag.File{Path: "a.baml", Text: source})
		for _, d := range problems {
			assert.Assert(t, d.Span.Start <= d.Span.End && d.Span.End <= len(source), d.Message)
			assert.Assert(t, strings.HasPrefix(d.Error(), "a.baml:"))
		}
	})
}
