// Package text keeps what users and models wrote from acting on a terminal, a CI log or a shell.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var ciCommands = strings.NewReplacer("##[", `##\x5b`, "##vso[", `##vso\x5b`)

// Line returns s on one line, with control characters and invalid UTF-8 as Go escapes.
// Byte 0x16 would forge events in go test -json, and "##[" starts a CI command anywhere in a line.
func Line(s string) string {
	s = ciCommands.Replace(s)
	if utf8.ValidString(s) && !strings.ContainsFunc(s, acts) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if acts(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

func acts(r rune) bool {
	return unicode.IsControl(r) && r != '\t' || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// Block returns each line of s as Line does, after prefix, with no newline at the end.
// A line never starts with "::", which GitHub Actions would run as a command even when indented.
func Block(prefix, s string) string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(s, "\r\n", "\n"), "\n"), "\n")
	for i, line := range lines {
		line = prefix + Line(line)
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, "::", `\x3a:`, 1)
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// Clip returns s or, if it is longer than limit bytes, its two ends and how much lies between them.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := strings.ToValidUTF8(s[:limit*3/4], ""), strings.ToValidUTF8(s[len(s)-limit/4:], "")
	return fmt.Sprintf("%s … %d more bytes … %s", head, len(s)-len(head)-len(tail), tail)
}

// ShellWord quotes s as one word of a POSIX shell command.
func ShellWord(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Count returns n with its noun, as in "1 test" and "2 tests".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
