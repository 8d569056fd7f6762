// Package notation writes nulls, bools, numbers, strings, lists and maps as YAML and as TOON,
// byte for byte as BAML's format filter does.
package notation

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/value"
)

// YAML returns v as serde_yaml 0.9 writes it, with a newline at the end.
// Go's YAML library would not do: it also quotes yes, no and dates, prefers double quotes and escapes emoji.
func YAML(v value.Value) string {
	var w yamlWriter
	w.node(v, 0)
	w.startLine(0)
	return w.String()
}

type yamlWriter struct{ strings.Builder }

const (
	yamlBreaks = "\n\r\u0085\u2028\u2029"
	longestKey = 128 // in bytes; a longer key goes on a line of its own, after "?"
)

// startLine ends the current line, unless a block of text has, and indents the next.
func (w *yamlWriter) startLine(indent int) {
	if last, _ := utf8.DecodeLastRuneInString(w.String()); !isBreak(last) {
		w.WriteByte('\n')
	}
	w.WriteString(strings.Repeat(" ", indent))
}

// node writes v from where the line stands. Its further lines get the indent.
func (w *yamlWriter) node(v value.Value, indent int) {
	switch v := v.(type) {
	case value.String:
		w.text(string(v), max(indent, 2))
	case value.List:
		if len(v) == 0 {
			w.WriteString("[]")
		}
		for i, item := range v {
			if i > 0 {
				w.startLine(indent)
			}
			w.WriteString("- ")
			w.node(item, indent+2)
		}
	case *value.Map:
		if v.Len() == 0 {
			w.WriteString("{}")
		}
		started := false
		for key, item := range v.All() {
			if started {
				w.startLine(indent)
			}
			started = true
			w.entry(key, item, indent)
		}
	default:
		w.Write(value.JSON(v))
	}
}

func (w *yamlWriter) entry(key string, v value.Value, indent int) {
	if len(key) > longestKey || strings.ContainsAny(key, yamlBreaks) {
		w.WriteString("? ")
		w.text(key, indent+2)
		w.startLine(indent)
		w.WriteString(": ")
		w.node(v, indent+2)
		return
	}
	w.text(key, indent+2)
	w.WriteByte(':')
	if list, _ := v.(value.List); len(list) > 0 {
		w.startLine(indent)
		w.node(v, indent)
		return
	}
	if m, _ := v.(*value.Map); m.Len() > 0 {
		w.startLine(indent + 2)
	} else {
		w.WriteByte(' ')
	}
	w.node(v, indent+2)
}

// text writes s in the plainest style that a reader would take for the same string.
func (w *yamlWriter) text(s string, indent int) {
	var spaceThenBreak, breakThenSpace bool
	var previous rune
	for _, r := range s {
		spaceThenBreak = spaceThenBreak || previous == ' ' && isBreak(r)
		breakThenSpace = breakThenSpace || isBreak(previous) && r == ' '
		previous = r
	}
	lines := strings.Contains(s, "\n")
	switch {
	case spaceThenBreak || strings.ContainsFunc(s, isUnprintable) || lines && previous == ' ' || !lines && breakThenSpace:
		w.escaped(s)
	case lines:
		w.WriteString(blockHeader(s))
		w.indented("\n"+s, indent)
	case looksLikeSyntax(s) || looksLikeOtherScalar(s):
		w.indented("'"+strings.ReplaceAll(s, "'", "''")+"'", indent)
	default:
		w.WriteString(s)
	}
}

// blockHeader says how far a block is indented, if its first line cannot show that, and which final breaks count.
func blockHeader(s string) string {
	header := "|"
	if first, _ := utf8.DecodeRuneInString(s); first == ' ' || isBreak(first) {
		header += "2"
	}
	body := strings.TrimRight(s, yamlBreaks)
	switch breaks := utf8.RuneCountInString(s[len(body):]); {
	case breaks == 0:
		header += "-"
	case breaks > 1 || body == "":
		header += "+"
	}
	return header
}

func (w *yamlWriter) indented(s string, indent int) {
	var previous rune
	for _, r := range s {
		if isBreak(previous) && !isBreak(r) {
			w.startLine(indent)
		}
		w.WriteRune(r)
		previous = r
	}
}

func (w *yamlWriter) escaped(s string) {
	named, names := []rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029"), `0abtnvfre"\NLP`
	w.WriteByte('"')
	for _, r := range s {
		switch i := slices.Index(named, r); {
		case i >= 0:
			w.WriteString(`\` + names[i:i+1])
		case !isUnprintable(r):
			w.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(w, `\x%02X`, r)
		default:
			fmt.Fprintf(w, `\u%04X`, r)
		}
	}
	w.WriteByte('"')
}

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func isUnprintable(r rune) bool {
	return r < ' ' && r != '\n' || 0x7f <= r && r < 0xa0 || r == 0xfeff || r == 0xfffe || r == 0xffff
}

func looksLikeSyntax(s string) bool {
	spaced := s + " "
	return strings.ContainsAny(spaced[:1], " #,[]{}&*!|>'\"%@`") || strings.HasSuffix(s, " ") ||
		strings.HasPrefix(spaced, "- ") || strings.HasPrefix(spaced, "? ") ||
		strings.HasPrefix(s, "---") || strings.HasPrefix(s, "...") ||
		strings.Contains(spaced, ": ") || strings.Contains(s, " #") || strings.ContainsAny(s, yamlBreaks)
}

var (
	yamlWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(~|null|Null|NULL|true|True|TRUE|false|False|FALSE|\.(nan|NaN|NAN)|` +
			`[-+]?(\.(inf|Inf|INF)|0x[[:xdigit:]]{1,32}|0o[0-7]{1,42}|0b[01]{1,128}))$`)
	})
	yamlDecimal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	})
)

func looksLikeOtherScalar(s string) bool {
	if yamlDecimal().MatchString(s) {
		_, tooLarge := strconv.ParseFloat(s, 64)
		return tooLarge == nil
	}
	return yamlWord().MatchString(s)
}
