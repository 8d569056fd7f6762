package syntax

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/bamltest/bamltest/internal/diag"
)

// quotedEnd returns where the quoted string that starts here ends. As in BAML, \" never ends it, even in \\".
func (p *parser) quotedEnd() (end int, closed bool) {
	i := p.pos + 1
	for ; i < len(p.text) && !isNewline(p.text[i]); i++ {
		if p.text[i] == '"' && p.text[i-1] != '\\' {
			return i + 1, true
		}
	}
	return i, false
}

// quoted returns what is between the quotes, as written.
func (p *parser) quoted() string {
	start := p.pos
	end, closed := p.quotedEnd()
	if p.pos = end; !closed {
		p.fail(p.from(start), "this string has no closing quote on its line")
	}
	return p.text[start+1 : end-1]
}

func (p *parser) unescape(s string, start int) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	var b strings.Builder
	for {
		before, after, _ := strings.Cut(s, `\`)
		b.WriteString(before)
		if after == "" {
			return b.String()
		}
		if i := strings.IndexByte(`nrt0'"\`, after[0]); i >= 0 {
			b.WriteByte("\n\r\t\x00'\"\\"[i])
			s = after[1:]
		} else if after[0] == 'x' {
			code, err := strconv.ParseUint(after[1:min(3, len(after))], 16, 8)
			if err != nil || len(after) < 3 {
				p.fail(p.from(start), `\x takes two hexadecimal digits; write \\ for a backslash`)
			}
			b.WriteRune(rune(code))
			s = after[3:]
		} else {
			b.WriteByte('\\')
			s = after
		}
	}
}

// unquoted reads text up to a bracket, a comment or the like. After a quote mark, or in a call, a blank ends it too.
func (p *parser) unquoted(key string) *Value {
	start, oneWord := p.pos, p.inCall
	for ; p.pos < len(p.text); p.pos++ {
		c := p.text[p.pos]
		blank := c == ' ' || c == '\t'
		if strings.IndexByte("#@{}()[]<>,';\r\n", c) >= 0 || blank && oneWord || c == ' ' && strings.HasPrefix(p.text[p.pos:], " //") {
			break
		}
		oneWord = oneWord || c == '"' && p.pos > start
	}
	if p.pos == start {
		p.expected("a value for " + key)
	}
	v := &Value{Text: strings.TrimSpace(p.text[start:p.pos]), Span: p.from(start)}
	v.Span.End = start + len(strings.TrimRight(v.Span.Text(), " \t"))
	switch text := v.Text; {
	case text == "true" || text == "false":
		v.Kind = BoolValue
	case text == "null":
		v.Kind = NullValue
	case strings.HasPrefix(text, "env.") && !strings.Contains(text, " "):
		if v.Kind, v.Text = EnvValue, text[len("env."):]; p.inCall {
			p.report(diag.Warnf(v.Span, "baml-cli cannot pass %s to a template string, and fails this test", text))
		}
	case strings.HasPrefix(text, `"`):
		p.report(diag.Warnf(v.Span, `this string has no closing quote on its line, so BAML keeps its quote marks as text; use #"..."#`))
	case strings.HasPrefix(text, "//"):
		p.report(diag.Warnf(v.Span, "BAML reads this comment as a value of %s; move it", key))
	case len(text) > 1 && (text[0] == '=' || text[0] == ':'):
		p.report(diag.Warnf(v.Span, "BAML reads this %q as part of the value of %s", text[:1], key))
	}
	return v
}

// maxHashes is how many # may open a raw string.
const maxHashes = 5

func countHashes(s string) int {
	s = s[:min(len(s), maxHashes)]
	return len(s) - len(strings.TrimLeft(s, "#"))
}

func (p *parser) atRawString() bool {
	return p.peek() == '#' && p.byteAt(p.pos+countHashes(p.text[p.pos:])) == '"'
}

func (p *parser) rawStringEnd() (end int, closed bool) {
	closer := `"#####`[:1+countHashes(p.text[p.pos:])]
	length := strings.Index(p.text[p.pos+len(closer):], closer)
	if length < 0 {
		return len(p.text), false
	}
	return p.pos + length + 2*len(closer), true
}

func (p *parser) rawString() *Value {
	start := p.pos
	end, closed := p.rawStringEnd()
	if p.pos = end; !closed {
		p.fail(p.from(start), "this raw string is not closed")
	}
	v := &Value{Span: p.from(start)}
	v.Text = dedent(v.content().Text())
	return v
}

// IsRaw reports whether v was written as #"..."#.
func (v *Value) IsRaw() bool { return v.Span.Text()[0] == '#' }

// IsWord reports whether v is a string without quotes.
func (v *Value) IsWord() bool { return v.Kind == StringValue && !v.IsRaw() && v.Span.Text()[0] != '"' }

// IsName reports whether v can name a constraint: it has no quotes or blanks, and no dash unless it has a dot.
func (v *Value) IsName() bool {
	return (v.IsWord() || v.Kind == NullValue) && !strings.Contains(v.Text, " ") &&
		(!strings.Contains(v.Text, "-") || strings.Contains(v.Text, ".")) && v.Text != "env"
}

// Snippet returns the text of a raw string or, trimmed, of an expression, with its place.
func (v *Value) Snippet() diag.Snippet {
	if v.Kind != ExpressionValue {
		return diag.Snippet{Text: v.Text, Origin: v.content()}
	}
	text := strings.TrimSpace(v.Text)
	start := v.Span.Start + len("{{") + strings.Index(v.Text, text)
	return diag.Snippet{Text: text, Origin: diag.Span{File: v.Span.File, Start: start, End: start + len(text)}}
}

// content returns a raw string from its first line that is not blank to its last character that is not white space.
// BAML's grammar also drops the blanks that follow the opening quote.
func (v *Value) content() diag.Span {
	span := v.Span
	quote := countHashes(span.Text()) + 1
	span.Start, span.End = span.Start+quote, span.End-quote
	span.End = span.Start + len(strings.TrimRightFunc(span.Text(), unicode.IsSpace))
	span.Start = span.End - len(strings.TrimLeft(span.Text(), " \t"))
	text := span.Text()
	span.Start += strings.LastIndexAny(text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace))], "\r\n") + 1
	return span
}

// dedent removes the indent that all lines with text share, empties the others, and ends lines with LF.
func dedent(s string) string {
	indent := []rune(s[:len(s)-len(strings.TrimLeftFunc(s, unicode.IsSpace))])
	prefix := string(indent)
	for line := range strings.Lines(s) {
		if !strings.HasPrefix(line, prefix) && strings.TrimSpace(line) != "" {
			shared := 0
			for _, r := range line {
				if r != indent[shared] {
					break
				}
				shared++
			}
			prefix = string(indent[:shared])
		}
	}
	var b strings.Builder
	b.Grow(len(s))
	for line := range strings.Lines(s) {
		line, more := strings.CutSuffix(line, "\n")
		if strings.TrimSpace(line) != "" {
			b.WriteString(strings.TrimSuffix(line[len(prefix):], "\r"))
		}
		if more {
			b.WriteByte('\n')
		}
	}
	return b.String()
}
