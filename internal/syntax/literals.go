package syntax

import (
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
)

// value reads the value of key. In a call it may be any expression, but BAML keeps only a literal.
func (p *parser) value(key string) *Value {
	if !p.inCall {
		return p.literal(key)
	}
	c, start := p.peek(), p.pos
	if strings.IndexByte("!-(", c) < 0 && p.text[start:p.wordEnd(start)] != "if" {
		v := p.literal(key)
		if !p.atOperator() && (!v.IsWord() || !strings.ContainsAny(v.Text, ".+*/%=!&|^")) {
			return v
		}
	}
	p.skipOperand()
	v := &Value{Kind: ExpressionValue, Span: p.from(start), dropped: true}
	p.report(diag.Warnf(v.Span, "BAML drops this expression, and a call that has it as an argument; write a string, a number with no sign, a list or a map"))
	return v
}

// literal tries the forms in this order:
//
//	value = '{{' expression '}}' | map | list | number | rawString | quoted | call | unquoted
func (p *parser) literal(key string) *Value {
	c, start := p.peek(), p.pos
	switch {
	case c == '{' && p.byteAt(start+1) == '{':
		return p.expression()
	case c == '{':
		return p.mapValue()
	case c == '[':
		return p.list(key)
	case p.atRawString():
		return p.rawString()
	case c == '"':
		if _, closed := p.quotedEnd(); closed {
			text := p.quoted()
			return &Value{Text: p.unescape(text, start), Span: p.from(start)}
		}
	case c == '\'':
		p.fail(p.here(), "a string takes double quotes")
	}
	if p.pos = p.numberEnd(); p.pos > start {
		if next := p.byteAt(p.pos); isLetter(next) || strings.IndexByte("_-.:", next) >= 0 && (!p.inCall || !p.atOperator()) {
			p.fail(p.from(start), "a value that starts with a digit must be a plain number; put quotes around text")
		}
		return &Value{Kind: NumberValue, Text: p.text[start:p.pos], Span: p.from(start)}
	}
	name := p.words("::")
	switch {
	case name.Text != "" && p.at("("):
		return p.call(name)
	case name.Text != "" && p.inCall && p.at("{"): // Class { field: value }
		return p.mapValue()
	}
	p.pos = start
	return p.unquoted(key)
}

// numberEnd returns the end of the number that starts here, which is here if there is none.
//
//	number = ['-'] digits ['.' digits]
func (p *parser) numberEnd() int {
	digitsEnd := func(i int) int {
		for isDigit(p.byteAt(i)) {
			i++
		}
		return i
	}
	i := p.pos
	if p.byteAt(i) == '-' {
		i++
	}
	if !isDigit(p.byteAt(i)) {
		return p.pos
	}
	if i = digitsEnd(i); p.byteAt(i) == '.' && isDigit(p.byteAt(i+1)) {
		return digitsEnd(i + 1)
	}
	return i
}

// expression ends at the first }}, even that of a nested map.
func (p *parser) expression() *Value {
	start := p.pos
	for p.pos += 2; p.pos+1 < len(p.text); p.pos++ {
		c := p.text[p.pos]
		if c != p.text[p.pos+1] {
			continue
		}
		if c == '{' {
			break
		}
		if c == '}' {
			p.pos += 2
			return &Value{Kind: ExpressionValue, Text: p.text[start+2 : p.pos-2], Span: p.from(start)}
		}
	}
	p.pos = start + 2
	p.fail(p.from(start), `this "{{" has no "}}" before the next "{{" or the end of the file`)
	return nil
}

// map = '{' [key [':'] value {(',' | newline) key [':'] value}] '}'
func (p *parser) mapValue() *Value {
	p.nest()
	v := &Value{Kind: MapValue}
	start := p.pos
	p.pos++
	for p.space(); !p.accept("}"); {
		p.mapEntry(v)
		p.lineComment()
		comma := p.accept(",")
		at := p.from(p.pos - 1)
		separated := comma || p.newline()
		p.space()
		switch closed := p.at("}"); {
		case p.inCall:
		case closed && comma:
			p.fail(at, "a map takes no comma after its last entry")
		case !closed && !separated:
			p.expected(`",", a new line or "}"`)
		}
	}
	p.depth--
	v.Span = p.from(start)
	return v
}

func (p *parser) mapEntry(m *Value) {
	var key Name
	quoted := p.at(`"`)
	if start := p.pos; quoted {
		key = Name{p.quoted(), p.from(start)}
	} else {
		key = p.name(`a key or "}"`)
	}
	p.accept(":")
	v := p.value(key.Text)
	if !quoted && (key.Text == "true" || key.Text == "false" || key.Text == "null") {
		p.report(diag.Warnf(key.Span, "BAML drops an entry whose key is %s; put quotes around the key", key.Text))
	} else if !v.dropped {
		m.Entries = append(m.Entries, Entry{key.Text, key.Span, v})
	}
}

// list = '[' [value {(',' | newline) value}] [','] ']'
func (p *parser) list(key string) *Value {
	p.nest()
	v := &Value{Kind: ListValue}
	start := p.pos
	// A comment is not skipped here: BAML reads it as the first item.
	for p.pos++; isNewline(p.peek()); {
		p.pos++
	}
	for !p.accept("]") {
		if item := p.value(key); !item.dropped {
			v.Items = append(v.Items, item)
		}
		p.lineComment()
		comma := p.accept(",")
		at := p.from(p.pos - 1)
		separated := p.newline() || comma
		adjacent := p.at("]")
		p.space()
		switch closed := p.at("]"); {
		case closed && comma && !adjacent:
			p.fail(at, `no comment or blank line may stand between a list's last comma and its "]"; remove the comma`)
		case !closed && !separated:
			p.expected(`",", a new line or "]"`)
		}
	}
	p.depth--
	v.Span = p.from(start)
	return v
}

// call = name '(' [value {',' value}] ')'
func (p *parser) call(name Name) *Value {
	p.nest()
	v := &Value{Kind: CallValue, Text: name.Text}
	outer := p.inCall
	p.inCall = true
	p.expect("(")
	for more := !p.at(")"); more; more = p.accept(",") {
		item := p.value(name.Text)
		v.Items, v.dropped = append(v.Items, item), v.dropped || item.dropped
	}
	p.expect(")")
	p.depth, p.inCall = p.depth-1, outer
	v.Span = p.from(name.Span.Start)
	return v
}
