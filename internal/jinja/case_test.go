package jinja_test

import (
	"testing"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
)

func TestCaseFollowsUnicode(t *testing.T) {
	for filter, reference := range map[string]cases.Caser{"upper": cases.Upper(language.Und), "lower": cases.Lower(language.Und)} {
		template, err := jinja.Parse(diag.NewSnippet("case", "{{ text|"+filter+" }}"))
		assert.NilError(t, err)
		for r := range rune(0x20000) { // no later character has a case
			if !unicode.IsGraphic(r) || unicode.In(r, unicode.Han, unicode.Hangul) {
				continue
			}
			text := "AΣ" + string(r) + "A" // r also decides whether the sigma is final
			got, err := template.Render(jinja.Options{Globals: func(string) (jinja.Value, bool) { return jinja.String(text), true }})
			if want := reference.String(text); err != nil || got != want {
				t.Errorf("%+q|%s = %+q, %v; want %+q", text, filter, got, err, want)
			}
		}
	}
}
