package jinja

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/diag"
)

type tokenKind uint8

const (
	endToken tokenKind = iota // the end of the tag, or of a bare expression
	nameToken
	stringToken
	numberToken
	symbolToken
)

type token struct {
	Range
	kind tokenKind
	text string // as written
}

// A scanner reads the text between tags, and the tokens inside them, as the parser asks for one or the other.
type scanner struct {
	source   diag.Snippet
	text     string
	offset   int
	bare     bool   // a constraint: no tags, and no escapes in strings
	closer   string // of the open tag: "}}" or "%}"
	tagStart int
	brackets int // open ones, inside which closer is not special
	token    token
	lastEnd  int // of the token before
}

func (s *scanner) fail(at Range, format string, args ...any) {
	panic(failure{diag.Errorf(at.in(&s.source), format, args...)})
}

// nextTag returns the offset of the next "{{", "{%" or "{#", or the end of the text.
func (s *scanner) nextTag() int {
	for at := s.offset; ; at++ {
		brace := strings.IndexByte(s.text[at:], '{')
		if at += brace; brace < 0 || at+1 == len(s.text) {
			return len(s.text)
		}
		if c := s.text[at+1]; c == '{' || c == '%' || c == '#' {
			return at
		}
	}
}

// textBefore returns the text up to the tag at offset, less the whitespace that the tag strips.
func (s *scanner) textBefore(tag int) *Text {
	text := s.text[s.offset:tag]
	switch opener := s.text[tag:]; {
	case opener == "":
	case strings.HasPrefix(opener[2:], "-"):
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	case opener[1] != '{' && !strings.HasPrefix(opener[2:], "+"):
		before := strings.TrimRightFunc(s.text[:tag], func(r rune) bool { return r != '\n' && r != '\r' && unicode.IsSpace(r) })
		if before == "" || before[len(before)-1] == '\n' || before[len(before)-1] == '\r' {
			text = s.text[s.offset:max(s.offset, len(before))]
		}
	}
	if text == "" {
		return nil
	}
	return &Text{Range{s.offset, s.offset + len(text)}, text}
}

// openTag moves to the first token of the tag at offset.
func (s *scanner) openTag(tag int, closer string) {
	s.tagStart, s.closer, s.brackets = tag, closer, 0
	s.offset = len(s.text) - len(trimSign(s.text[tag+2:]))
	s.advance()
}

func trimSign(s string) string {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:]
	}
	return s
}

// leaveTag moves past a tag that ends at end, and past the whitespace that it strips.
func (s *scanner) leaveTag(end int) {
	rest := s.text[end:]
	switch sign := s.text[end-3]; {
	case sign == '-':
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
	case sign != '+' && s.text[end-2] != '}':
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
	}
	s.offset = len(s.text) - len(rest)
}

func (s *scanner) skipComment(tag int) {
	length := strings.Index(s.text[tag+2:], "#}")
	if length < 0 {
		s.fail(Range{tag, tag + 2}, `this comment is never closed with "#}"`)
	}
	if end := tag + length + 4; s.text[tag:end] == "{#-#}" { // its one sign belongs to the opening
		s.offset = end
	} else {
		s.leaveTag(end)
	}
}

// rawText reads on from a raw tag through its endraw.
func (s *scanner) rawText(opening Range) *Text {
	for at := s.offset; ; at += 2 {
		length := strings.Index(s.text[at:], "{%")
		if length < 0 {
			s.fail(opening, `this block is never closed with "{%% endraw %%}"`)
		}
		at += length
		rest, named := strings.CutPrefix(strings.TrimLeft(trimSign(s.text[at+2:]), spaces), "endraw")
		if rest, closed := strings.CutPrefix(trimSign(strings.TrimLeft(rest, spaces)), "%}"); named && closed {
			text := s.textBefore(at)
			s.leaveTag(len(s.text) - len(rest))
			return text
		}
	}
}

const spaces = " \t\n\r\f"

// advance reads the next token inside a tag.
func (s *scanner) advance() {
	for s.offset < len(s.text) && strings.IndexByte(spaces, s.text[s.offset]) >= 0 {
		s.offset++
	}
	kind, length := s.measure(s.text[s.offset:])
	s.lastEnd = s.token.End
	s.token = token{Range{s.offset, s.offset + length}, kind, s.text[s.offset : s.offset+length]}
	s.offset += length
}

func (s *scanner) measure(rest string) (tokenKind, int) {
	if rest == "" {
		if !s.bare {
			s.fail(Range{s.tagStart, s.tagStart + 2}, "this tag is never closed with %q", s.closer)
		}
		return endToken, 0
	}
	if unsigned := trimSign(rest); !s.bare && s.brackets == 0 && strings.HasPrefix(unsigned, s.closer) {
		return endToken, len(rest) - len(unsigned) + 2
	}
	switch c := rest[0]; c {
	case '"', '\'':
		return stringToken, s.stringLength(rest)
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return numberToken, numberLength(rest)
	case '(', '[', '{':
		s.brackets++
		return symbolToken, 1
	case ')', ']', '}':
		s.brackets--
		return symbolToken, 1
	case '+', '-', '%', '.', ',', ':', '~', '|':
		return symbolToken, 1
	case '*', '/':
		if len(rest) > 1 && rest[1] == c {
			return symbolToken, 2
		}
		return symbolToken, 1
	case '=', '<', '>', '!':
		if strings.HasPrefix(rest[1:], "=") {
			return symbolToken, 2
		}
		if c != '!' {
			return symbolToken, 1
		}
	}
	first, size := utf8.DecodeRuneInString(rest)
	if first != '_' && !unicode.IsLetter(first) {
		s.fail(Range{s.offset, s.offset + size}, "unexpected character %q%s", first, operatorHint(first))
	}
	return nameToken, len(rest) - len(strings.TrimLeftFunc(rest, continuesName))
}

func operatorHint(c rune) string {
	switch c {
	case '!':
		return ` (write "not")`
	case '&':
		return ` (write "and")`
	}
	return ""
}

func continuesName(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

func (s *scanner) stringLength(rest string) int {
	for i := 1; i < len(rest); i++ {
		if rest[i] == rest[0] {
			return i + 1
		}
		if rest[i] == '\\' && !s.bare {
			i++
		}
	}
	s.fail(Range{s.offset, s.offset + 1}, "this string is never closed")
	return 0
}

// radix returns the base that the prefix of a number gives it.
func radix(number string) int {
	if len(number) > 1 && number[0] == '0' {
		switch number[1] | 0x20 {
		case 'b':
			return 2
		case 'o':
			return 8
		case 'x':
			return 16
		}
	}
	return 10
}

func numberLength(s string) int {
	const digits = "0123456789_"
	if radix(s) != 10 {
		return len(s) - len(strings.TrimLeft(s[2:], digits+"abcdefABCDEF"))
	}
	rest := strings.TrimLeft(s, digits)
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = strings.TrimLeft(fraction, digits)
	}
	if rest != "" && rest[0]|0x20 == 'e' {
		rest = strings.TrimLeft(trimSign(rest[1:]), digits)
	}
	return len(s) - len(rest)
}

func (s *scanner) numberValue() Value {
	digits, base := strings.ReplaceAll(s.token.text, "_", ""), radix(s.token.text)
	if base != 10 {
		digits = digits[2:]
	}
	switch {
	case strings.HasSuffix(s.token.text, "_"):
	case base == 10 && strings.ContainsAny(digits, ".eE"):
		if f, ok := parseFloat(digits); ok {
			return Float(f)
		}
	default:
		if n, ok := parseInt(digits, base); ok {
			return n
		}
	}
	s.fail(s.token.Range, "invalid number")
	return Value{}
}

// parseInt reads an integer of up to 128 bits.
func parseInt(digits string, base int) (Value, bool) {
	if n, err := strconv.ParseInt(digits, base, 64); err == nil {
		return Int(n), true
	}
	if len(digits) <= maxIntBits+1 {
		if n, ok := new(big.Int).SetString(digits, base); ok && n.BitLen() <= maxIntBits+1 {
			return wideInt(n), true
		}
	}
	return Value{}, false
}

// parseFloat reads a float as Rust does: decimal only, and infinite if it is too large.
func parseFloat(s string) (float64, bool) {
	f, err := strconv.ParseFloat(s, 64)
	return f, (err == nil || f != 0) && !strings.ContainsAny(s, "xX_")
}

// stringValue returns the text that the current string token stands for.
func (s *scanner) stringValue() string {
	rest := s.token.text[1 : len(s.token.text)-1]
	if s.bare || !strings.Contains(rest, `\`) {
		return rest
	}
	var b strings.Builder
	for {
		plain, escape, found := strings.Cut(rest, `\`)
		b.WriteString(plain)
		if !found {
			return b.String()
		}
		r, length := unescape(escape)
		if length == 0 {
			at := s.token.End - len(escape) - 2
			s.fail(Range{at, at + 2}, `invalid escape in a string; write "\\" for a backslash`)
		}
		b.WriteRune(r)
		rest = escape[length:]
	}
}

// unescape reads what follows a backslash. The length is 0 if that is no escape.
func unescape(s string) (r rune, length int) {
	if i := strings.IndexByte(`"'\/bfnrt`, s[0]); i >= 0 {
		return rune("\"'\\/\b\f\n\r\t"[i]), 1
	}
	code := func(from, to, base int) (rune, int) {
		if to <= len(s) {
			if n, err := strconv.ParseUint(s[from:to], base, 16); err == nil {
				return rune(n), to
			}
		}
		return 0, 0
	}
	switch s[0] {
	case 'x':
		return code(1, 3, 16)
	case 'u':
		if r, length = code(1, 5, 16); !utf16.IsSurrogate(r) {
			return r, length
		}
		low, length := code(7, 11, 16)
		if r = utf16.DecodeRune(r, low); r != utf8.RuneError && s[5:7] == `\u` {
			return r, length
		}
		return 0, 0
	}
	if r, length = code(0, min(3, len(s)-len(strings.TrimLeft(s, "01234567"))), 8); r > 0xff {
		return 0, 0
	}
	return r, length
}
