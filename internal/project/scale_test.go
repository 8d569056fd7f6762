package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// repeat formats n copies, with the number of each and of the next as arguments 1 and 2.
func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i, i+1)
	}
	return b.String()
}

// large holds sources that would take minutes if loading were quadratic or worse, each with its error, if any.
var large = []struct {
	name   string
	source func(n int) string
	err    string
}{
	{"tests", func(n int) string {
		return echo + repeat(n, "test T%d {\n  functions [Echo]\n  args { text \"case %d\" }\n  @@assert({{ this == \"ok\" }})\n}")
	}, ""},
	{"alias chain", func(n int) string { return repeat(n, "type A%d = A%d") + fmt.Sprintf("type A%d = int", n) }, ""},
	{"class ring", func(n int) string {
		return repeat(n, "class C%d { next C%d? }") + fmt.Sprintf("class C%d { first C0? }", n)
	}, ""},
	{"builders", func(n int) string {
		return echo + repeat(n, "class C%d { next C%d? }") + fmt.Sprintf("class C%d {}\nclass Open { @@dynamic }\n", n) +
			repeat(n, "test T%d { functions [Echo] args {} type_builder { dynamic class Open { c%d C0 } } }")
	}, ""},
	{"unknown names", func(n int) string { return repeat(n, "class C%d { a Missing%d }") }, "unknown type"},
	{"doubling aliases", func(int) string { return repeat(99, "type A%[1]d = A%[2]d[] | map<string, A%[2]d>") + "type A99 = int" }, "more than 100000 parts"},
	{"many large types", func(int) string {
		return repeat(14, "type A%[1]d = A%[2]d[] | map<string, A%[2]d>") + "type A14 = int\n" + repeat(200, "class C%d { a%d A0 }")
	}, "more than 10000000 parts"},
	{"many names", func(int) string { return repeat(200_001, "enum E%d_%d {}") }, "200000 declarations"},
	{"comments that open maps", func(n int) string {
		return echo + "test T { functions [Echo] args { a [1\n" + strings.Repeat("{// note\n}\n", 20*n) + "] } }"
	}, ""},
	{"one line", func(n int) string { return strings.Repeat("class A {} ", n) }, "already used"},
	{"deep aliases", func(n int) string { return repeat(n, "type A%d = A%d[]") + fmt.Sprintf("type A%d = int", n) }, "more than 500 levels"},
	{"endless chain", func(int) string { return repeat(20_001, "type A%d = A%d") }, "more than 20000 types"},
	{"deep value", func(n int) string { return "test T { args { a " + strings.Repeat("[", n) }, "more than 200 levels"},
	{"deep type", func(n int) string { return "type T = " + strings.Repeat("(", n) }, "more than 200 levels"},
	{"garbage", func(n int) string { return strings.Repeat("class A {\n?\n", n) }, "too many errors"},
}

func TestLarge(t *testing.T) {
	for _, c := range large {
		t.Run(c.name, func(t *testing.T) {
			if _, err := load(c.source(5000)); c.err == "" {
				assert.NilError(t, err)
			} else {
				assert.ErrorContains(t, err, c.err)
			}
		})
	}
}

func TestManyMembersAreFoundByName(t *testing.T) {
	p, err := load("class Wide {\n" + repeat(40, "f%d_%d int") + "}\nenum Long {\n" + repeat(40, "V%d_%d") + "}")
	assert.NilError(t, err)
	class, enum := p.Schema.Class("Wide"), p.Schema.Enum("Long")
	assert.Equal(t, class.Field("f39_40"), class.Fields[39])
	assert.Equal(t, enum.Value("V0_1"), enum.Values[0])
	assert.Assert(t, class.Field("f") == nil && enum.Value("V") == nil)
}

func BenchmarkLoad(b *testing.B) {
	for _, c := range large {
		source := c.source(10_000)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = load(source)
			}
		})
	}
}

func FuzzLoad(f *testing.F) {
	seeds, _ := filepath.Glob("testdata/*/*.txtar")
	for _, path := range seeds {
		data, err := os.ReadFile(path)
		assert.NilError(f, err)
		_, source, _ := strings.Cut(string(data), ".baml --\n")
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		p, err := load(source)
		if err != nil {
			assert.Assert(t, strings.HasPrefix(err.Error(), "baml_src/main.baml:"), err)
			return
		}
		for _, test := range p.Tests {
			assert.Equal(t, p.Test(test.FunctionName, test.Name), test)
			assert.Equal(t, test.Function == nil, test.Unrunnable != nil)
		}
		for _, function := range p.Functions {
			assert.Assert(t, function.Client != nil && function.Prompt != nil && p.Schema.Resolve(function.Result).String() != "")
		}
	})
}
