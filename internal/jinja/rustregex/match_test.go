package rustregex_test

import (
	"flag"
	"math"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/jinja/rustregex"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

// Where Rust differs from Go, the cases are among the recordings of package jinja.
func TestAgreesWithGoOnASCII(t *testing.T) {
	parts := []string{"a", "B", "1", " ", ".", `\d`, `\w`, `\W`, `\s`, `\b`, `\B`, "^", "$", "[a-b]", `[^a\d]`, "(", "(?i:", "(?m:", ")", "|", "*", "+", "?", "{2}", "{1,2}"}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 6).Draw(t, "pattern"), "")
		want, err := regexp.Compile(source)
		if err != nil {
			t.Skip()
		}
		got, err := rustregex.Compile(source)
		assert.NilError(t, err)
		for _, text := range rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("aAbB1 \n")), 0, 5, -1), 20, 20).Draw(t, "texts") {
			matched, _ := got.Match(text, math.MaxInt)
			assert.Equal(t, matched, want.MatchString(text), "%q on %q", source, text)
		}
	})
}

func TestRefusals(t *testing.T) {
	for source, want := range map[string]string{
		"(?=a)":                     "look-ahead",
		`(a)\1`:                     `\1 is not supported`,
		"a{":                        `"}" is missing`,
		`\p{Nope}`:                  "unknown Unicode property",
		"((a{99}){99}){99}":         "too large",
		"a{2000000000}":             "too large",
		strings.Repeat(`\w`, 5_000): "too large",
		strings.Repeat("(", 5_000):  "nested",
		strings.Repeat("[", 5_000):  "nested",
	} {
		_, err := rustregex.Compile(source)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?ix) ^ [\w&&[^a-c][:digit:]]{1,3} \b (?P<n>\p{Greek}|\x{41})* $`, "dA")
	f.Fuzz(func(t *testing.T, source, text string) {
		if p, err := rustregex.Compile(source); err == nil {
			_, work := p.Match(text, math.MaxInt)
			assert.Assert(t, work <= 3*p.Size()*(len(text)+1))
		}
	})
}
