package text_test

import (
	"os/exec"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"gotest.tools/v3/assert"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/text"
)

func TestBlock(t *testing.T) {
	for input, want := range map[string]string{
		"é\t日本\r\nb\n":             "  é\t日本\n  b",
		"\x16--- PASS\x1b[2J\r":    `  \x16--- PASS\x1b[2J\r`,
		"a\xffb\u009b\u202e":       `  a\xffb\u009b\u202e`,
		"a::b\n ::error::x":        "  a::b\n   " + `\x3a:error::x`,
		"see ##[error]x ##vso[y]z": `  see ##\x5berror]x ##vso\x5by]z`,
	} {
		assert.Equal(t, text.Block("  ", input), want)
	}
}

func TestBlockLeavesNothingThatActs(t *testing.T) {
	for seed := range 500 {
		input := string(rapid.SliceOf(rapid.SampledFrom([]byte("\x00\x16\x1b\r\n :#[a\xc2\x9b\xff"))).Example(seed))
		got := text.Block("", input)
		assert.Assert(t, utf8.ValidString(got), "%q", got)
		assert.Equal(t, text.Block("", got), got, "escaping twice changes nothing")
		for line := range strings.SplitSeq(got, "\n") {
			assert.Assert(t, !strings.ContainsFunc(line, unicode.IsControl) && !strings.HasPrefix(strings.TrimSpace(line), "::"), "%q", got)
		}
	}
}

func TestClipKeepsWholeCharacters(t *testing.T) {
	assert.Equal(t, text.Clip("short", 8), "short")
	assert.Equal(t, text.Clip("aéééééééz", 8), "aéé … 10 more bytes … z")
}

func TestShellWord(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no POSIX shell")
	}
	for _, word := range []string{"F::T", "", "it's $(echo x) `y` *; \\ \"z\"", "a b", "~"} {
		echoed, err := exec.Command("sh", "-c", "printf %s "+text.ShellWord(word)).Output()
		assert.NilError(t, err)
		assert.Equal(t, string(echoed), word)
	}
}
