package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/diag"
)

const (
	// maxNesting is how deep values and types may nest.
	maxNesting = 200
	// maxProblems is how many errors and warnings one file may have before only errors count, and then before the rest goes unread.
	maxProblems = 200
)

// A parser reads straight from the text, with no tokens: what a character means depends on where it stands.
// Methods skip the blanks before what they read, but never a line's end unless they say so.
type parser struct {
	file     *diag.File
	text     string
	pos      int
	depth    int
	inCall   bool // the arguments of a call have a grammar of their own
	problems diag.List
	errors   int

	unclosedFrom int // no block comment that opens from here on is closed, so none is searched again
}

// A bailout unwinds the parser to the nearest call of attempt.
type bailout struct{ *diag.Diagnostic }

// attempt runs parse, and returns the syntax error that stopped it, if any.
func (p *parser) attempt(parse func()) (err *diag.Diagnostic) {
	depth := p.depth
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			err, p.depth, p.inCall = r.Diagnostic, depth, false
		default:
			panic(r)
		}
	}()
	parse()
	return nil
}

func (p *parser) report(d *diag.Diagnostic) {
	if !d.Warning {
		p.errors++
	} else if len(p.problems) >= maxProblems {
		return
	}
	p.problems = append(p.problems, d)
}

func (p *parser) fail(at diag.Span, format string, args ...any) {
	panic(bailout{diag.Errorf(at, format, args...)})
}

// expected fails at the next character.
func (p *parser) expected(what string) {
	found := "the end of the line"
	if p.peek(); p.pos == len(p.text) {
		found = "the end of the file"
	} else if word := p.text[p.pos:p.wordEnd(p.pos)]; word != "" {
		found = fmt.Sprintf("%.40q", word)
	} else if r, _ := utf8.DecodeRuneInString(p.text[p.pos:]); r != '\n' && r != '\r' && !p.at("//") {
		found = fmt.Sprintf("%q", string(r))
	}
	if p.at("/*") || p.at("# ") {
		found += "; a comment starts with //"
	}
	p.fail(p.here(), "expected %s, found %s", what, found)
}

func (p *parser) nest() {
	if p.depth++; p.depth > maxNesting {
		p.fail(p.here(), "this is nested more than %d levels deep", maxNesting)
	}
}

func (p *parser) here() diag.Span { return p.from(p.pos) }

func (p *parser) from(start int) diag.Span { return diag.Span{File: p.file, Start: start, End: p.pos} }

func (p *parser) byteAt(i int) byte {
	if i < len(p.text) {
		return p.text[i]
	}
	return 0
}

// peek skips blanks and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.pos < len(p.text); p.pos++ {
		if c := p.text[p.pos]; c != ' ' && c != '\t' {
			return c
		}
	}
	return 0
}

func (p *parser) at(s string) bool { return p.peek() == s[0] && strings.HasPrefix(p.text[p.pos:], s) }

func (p *parser) accept(s string) bool {
	if !p.at(s) {
		return false
	}
	p.pos += len(s)
	return true
}

func (p *parser) expect(s string) {
	if !p.accept(s) {
		p.expected(`"` + s + `"`)
	}
}

func (p *parser) newline() bool { return p.accept("\n") || p.accept("\r\n") || p.accept("\r") }

func isNewline(c byte) bool { return c == '\n' || c == '\r' }

func (p *parser) skipToLineEnd() {
	for p.pos < len(p.text) && !isNewline(p.text[p.pos]) {
		p.pos++
	}
}

func (p *parser) lineComment() bool {
	if !p.at("//") {
		return false
	}
	p.skipToLineEnd()
	return true
}

func (p *parser) blockComment() bool {
	if !p.at("{//") || p.pos >= p.unclosedFrom {
		return false
	}
	length := strings.Index(p.text[p.pos+3:], "//}")
	if length < 0 {
		p.unclosedFrom = p.pos
		return false
	}
	p.pos += length + 6
	return true
}

// space skips line ends and comments.
func (p *parser) space() {
	for {
		switch c := p.peek(); {
		case isNewline(c):
			p.pos++
		case c == '/' && p.lineComment(), c == '{' && p.blockComment():
		default:
			return
		}
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// wordEnd returns the end of the word that starts at start, which is start if there is none.
//
//	word = ['$'] letter {letter | digit | '_' | '-'}
func (p *parser) wordEnd(start int) int {
	i := start
	if p.byteAt(i) == '$' {
		i++
	}
	if !isLetter(p.byteAt(i)) {
		return start
	}
	for c := p.byteAt(i); isLetter(c) || isDigit(c) || c == '_' || c == '-'; c = p.byteAt(i) {
		i++
	}
	return i
}

// words reads words joined by separator. The name is empty if there is none.
func (p *parser) words(separator string) Name {
	p.peek()
	start := p.pos
	p.pos = p.wordEnd(start)
	for p.pos > start && strings.HasPrefix(p.text[p.pos:], separator) {
		next := p.pos + len(separator)
		if p.wordEnd(next) == next {
			break
		}
		p.pos = p.wordEnd(next)
	}
	return Name{p.text[start:p.pos], p.from(start)}
}

// name = word {'::' word}
func (p *parser) name(what string) Name {
	name := p.words("::")
	if name.Text == "" {
		p.expected(what)
	}
	return name
}
