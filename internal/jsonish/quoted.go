package jsonish

import (
	"strings"
	"unicode"
)

// quoted reads a string in any kind of quotes.
func (p *repairer) quoted(at position) Node {
	switch {
	case strings.HasPrefix(p.rest, `"""`):
		return p.tripleQuoted()
	case strings.HasPrefix(p.rest, "```"):
		return p.codeBlock()
	case p.rest[0] == '"':
		return p.doubleQuoted(at)
	}
	quote, s := p.rest[0], p.rest[1:]
	for i := range len(s) {
		if s[i] == quote && closesString(quote, s[i+1:], at) {
			p.rest = s[i+1:]
			return Node{Kind: String, Text: s[:i]}
		}
	}
	p.rest = ""
	return Node{Kind: String, Flaw: Cut, Text: s}
}

// closesString reports whether a quote that stands before rest ends its string.
func closesString(quote byte, rest string, at position) bool {
	next := 0
	for next < len(rest) && (rest[next] == ' ' || rest[next] == '\t' || rest[next] == '\n') {
		next++
	}
	if next == len(rest) || next > 0 && startsComment(rest[next:]) {
		return true
	}
	switch c := rest[next]; at {
	case atKey:
		return c == ':' || c == '}'
	case atValue:
		return c == ',' || c == '}' || c == ']'
	case atItem:
		return c == ',' || c == ']'
	default:
		return next == 0 && c != quote && strings.IndexByte(`{["'`, c) >= 0
	}
}

// A quoteBalance tells whether the decoded content of a string has an inner quotation open.
type quoteBalance struct{ open, escaped bool }

func (q *quoteBalance) add(c byte) {
	q.open = q.open != (c == '"' && !q.escaped)
	q.escaped = c == '\\' && !q.escaped
}

func (p *repairer) doubleQuoted(at position) Node {
	var (
		n       = Node{Kind: String}
		decoded []byte
		balance quoteBalance
	)
	s := p.rest[1:]
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '"' && closesString(c, s[i+1:], at) && (!balance.open || !strings.HasPrefix(s[i+1:], ",")) {
			n.Text, p.rest = joined(decoded, s[:i]), s[i+1:]
			return n
		}
		if c != '\\' {
			balance.add(c)
			continue
		}
		// The escape stands for content, and takes up size bytes.
		content, size := s[i:i+1], 1
		if b, ok := shortEscape(s[i:]); ok {
			content, size = string(rune(b)), 2
		} else if strings.HasPrefix(s[i:], `\u`) {
			content, size, n.Flaw = s[i:i+charsEnd(s[i:], 5)], charsEnd(s[i:], 6), Undecoded
		}
		for j := range len(content) {
			balance.add(content[j])
		}
		decoded = append(append(decoded, s[:i]...), content...)
		s, i = s[i+size:], -1
	}
	n.Text, n.Flaw, p.rest = joined(decoded, s), Cut, ""
	return n
}

// tripleQuoted ends at the first two quotes, and skips four characters from there.
func (p *repairer) tripleQuoted() Node {
	s := p.rest[3:]
	end := strings.Index(s, `""`)
	if end < 0 {
		p.rest = ""
		return Node{Kind: String, Flaw: Cut, Text: dedent(strings.TrimSuffix(s, `"`))}
	}
	n := Node{Kind: String, Text: dedent(s[:end])}
	p.rest = s[end:]
	p.skipTo(charsEnd(p.rest, 4), len(p.rest)-len(strings.TrimPrefix(p.rest[2:], `"`)), &n)
	return n
}

func (p *repairer) codeBlock() Node {
	n := Node{Kind: String}
	var closed bool
	if n.Text, p.rest, closed = strings.Cut(p.rest[3:], "```"); !closed {
		n.Flaw = Cut
	}
	if _, code, ok := strings.Cut(n.Text, "\n"); ok {
		n.Text = dedent(code)
	}
	return n
}

// dedent removes the indent that the lines with text share, empties the others, and drops those at the start.
func dedent(s string) string {
	var (
		lines  []string
		indent string
	)
	for line := range strings.Lines(s) {
		if body, ok := strings.CutSuffix(line, "\n"); ok {
			line = strings.TrimSuffix(body, "\r")
		}
		text := strings.TrimLeftFunc(line, unicode.IsSpace)
		switch {
		case text == "" && lines == nil:
			continue
		case text == "":
			// Even a blank line shortens the indent, if it differs from it and is not merely shorter.
			if shared := sharedPrefix(indent, line); shared != line {
				indent = shared
			}
			line = ""
		case lines == nil:
			indent = line[:len(line)-len(text)]
		default:
			indent = sharedPrefix(indent, line)
		}
		lines = append(lines, line)
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, indent)
	}
	if strings.HasSuffix(s, "\n") {
		return strings.Join(lines, "\n")
	}
	return strings.TrimSuffix(strings.Join(lines, "\n"), "\n")
}

func sharedPrefix(a, b string) string {
	for i, c := range a {
		if !strings.HasPrefix(b[i:], string(c)) {
			return a[:i]
		}
	}
	return a
}
