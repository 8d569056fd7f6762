package jsonish

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// strictDepth is the nesting at which serde_json gives up, so that BAML goes on to the other stages.
const strictDepth = 128

// A strictParser reads RFC 8259 JSON as serde_json does. No Go library will do: this must keep duplicate keys,
// tell 1 from 1.0, and refuse lone surrogates and 1e999.
type strictParser struct {
	*reader
	rest string
}

// strict returns the one value that is all of text, or nil.
func (r *reader) strict(text string) []Node {
	first, values := len(r.pending), r.values
	p := strictParser{r, text}
	ok := p.value("", 1)
	if p.skipSpace(); !ok || p.rest != "" {
		r.pending, r.values = r.pending[:first], values
	}
	return r.take(first)
}

func (p *strictParser) skipSpace() {
	for p.rest != "" && (p.rest[0] == ' ' || p.rest[0] == '\n' || p.rest[0] == '\t' || p.rest[0] == '\r') {
		p.rest = p.rest[1:]
	}
}

func (p *strictParser) accept(c byte) bool {
	if p.skipSpace(); p.rest == "" || p.rest[0] != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// value = object | list | string | number | 'true' | 'false' | 'null'
func (p *strictParser) value(key string, depth int) (ok bool) {
	var n Node
	switch {
	case p.accept('"'):
		n.Kind = String
		n.Text, ok = p.string()
	case p.accept('{'):
		n, ok = p.container(Object, '}', depth)
	case p.accept('['):
		n, ok = p.container(List, ']', depth)
	default:
		n, ok = p.word()
	}
	n.Key = key
	p.push(n)
	return ok
}

// object = '{' [string ':' value {',' string ':' value}] '}'
// list = '[' [value {',' value}] ']'
func (p *strictParser) container(kind Kind, closer byte, depth int) (n Node, ok bool) {
	if depth >= strictDepth {
		return n, false
	}
	first := len(p.pending)
	for !p.accept(closer) {
		if len(p.pending) > first && !p.accept(',') {
			return n, false
		}
		key := ""
		if kind == Object {
			if !p.accept('"') {
				return n, false
			}
			if key, ok = p.string(); !ok || !p.accept(':') {
				return n, false
			}
		}
		if !p.value(key, depth+1) {
			return n, false
		}
	}
	return Node{Kind: kind, Items: p.take(first)}, true
}

func (p *strictParser) word() (Node, bool) {
	end := 0
	for end < len(p.rest) && p.rest[end] > ' ' && p.rest[end] != ',' && p.rest[end] != ']' && p.rest[end] != '}' {
		end++
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	if word == "-0" {
		return floatNode(math.Copysign(0, -1)), true
	}
	n, ok := scalar(word)
	if !ok || !n.IsNumber() {
		return n, ok
	}
	// JSON has no +1, .5, 01 or 1.
	digits := strings.TrimPrefix(word, "-")
	_, fraction, dotted := strings.Cut(digits, ".")
	leadingZero := len(digits) > 1 && digits[0] == '0' && isDigit(digits[1])
	return n, isDigit(digits[0]) && !leadingZero && (!dotted || fraction != "" && isDigit(fraction[0]))
}

// string reads on from after the opening quote.
func (p *strictParser) string() (string, bool) {
	var decoded []byte
	for i := 0; i < len(p.rest) && p.rest[i] >= ' '; i++ {
		switch p.rest[i] {
		case '"':
			s := joined(decoded, p.rest[:i])
			p.rest = p.rest[i+1:]
			return s, true
		case '\\':
			c, size := unescape(p.rest[i:])
			if size == 0 {
				return "", false
			}
			decoded = utf8.AppendRune(append(decoded, p.rest[:i]...), c)
			p.rest, i = p.rest[i+size:], -1
		}
	}
	return "", false
}

// joined spares a string with no escapes its copy.
func joined(decoded []byte, rest string) string {
	if decoded == nil {
		return rest
	}
	return string(decoded) + rest
}

// unescape decodes the escape that s starts with. The size is 0 if it is not valid.
func unescape(s string) (c rune, size int) {
	if b, ok := shortEscape(s); ok {
		return rune(b), 2
	}
	if strings.HasPrefix(s, `\/`) {
		return '/', 2
	}
	c, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(c) {
		return c, 6
	}
	low, _ := codeUnit(s[6:])
	if c = utf16.DecodeRune(c, low); c == utf8.RuneError {
		return 0, 0
	}
	return c, 12
}

// shortEscape decodes the escapes that both strict JSON and repair know.
func shortEscape(s string) (byte, bool) {
	if len(s) > 1 {
		if i := strings.IndexByte(`ntrbf\"`, s[1]); i >= 0 {
			return "\n\t\r\b\f\\\""[i], true
		}
	}
	return 0, false
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}
