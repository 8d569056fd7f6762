package diag_test

import (
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/diag"
)

func spanOf(file *diag.File, part string) diag.Span {
	start := strings.Index(file.Text, part)
	return diag.Span{File: file, Start: start, End: start + len(part)}
}

func TestListDrawsEachPlaceInOrder(t *testing.T) {
	file := &diag.File{Path: "a.baml", Text: "one\r\n\té two\rthree \x1b"}
	err := diag.List{diag.Warnf(spanOf(file, "three"), "late"), diag.Errorf(spanOf(file, "two"), "early")}.Err()
	assert.Error(t, err, `a.baml:2:4: early
  2 |   é two
    |     ^^^
a.baml:3:1: warning: late
  3 | three \x1b
    | ^^^^^`)
}

func TestSnippetFindsItsPlaceInAnIndentedFile(t *testing.T) {
	file := &diag.File{Path: "a.baml", Text: "prompt #\"\r\n    first\r\n  \r\n      {{ name }} last\r\n\"#"}
	snippet := diag.Snippet{Text: "first\n\n  {{ name }} last", Origin: spanOf(file, "first\r\n  \r\n      {{ name }} last")}
	at := strings.Index(snippet.Text, "name")
	span := snippet.Span(at, at+len("name"))
	assert.Equal(t, span.Text(), "name")
	assert.Equal(t, span.String(), "a.baml:4:10")
}

func TestColumnsOfLongLines(t *testing.T) {
	file := &diag.File{Text: strings.Repeat(strings.Repeat("aé日", 682)+"abc\n", 2)} // 8 KiB
	column := 1
	for at, c := range file.Text + " " {
		assert.Equal(t, diag.Span{File: file, Start: at}.Column(), column, "at %d", at)
		if column++; c == '\n' {
			column = 1
		}
	}
}

func TestNearest(t *testing.T) {
	candidates := slices.Values([]string{"resume", "name", "Email", "emails"})
	for name, want := range map[string]string{"resme": "resume", "anme": "name", "EMAIL": "Email", "address": "", "name": ""} {
		assert.Equal(t, diag.Nearest(name, candidates), want, name)
	}
}
