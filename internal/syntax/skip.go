package syntax

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
)

// This file passes over text that is not parsed: what follows a syntax error, and the expression language.

// atDeclaration reports whether a line starts here that can only be the head of a declaration.
func (p *parser) atDeclaration() bool {
	start := p.pos
	if start > 0 && !isNewline(p.text[start-1]) {
		return false
	}
	defer func() { p.pos = start }()
	if word := p.text[start:p.wordEnd(start)]; word != "testset" && !slices.Contains(keywords, word) {
		return false
	}
	keyword := p.words("::").Text
	p.accept("<llm>")
	if p.words("::").Text == "" {
		return strings.HasPrefix(keyword, "test") && p.at(`"`)
	}
	return p.at("{") || p.at("(") || p.at("=") || p.at(`#"`)
}

// skipToDeclaration moves to the first declaration after the broken one that begins at start.
func (p *parser) skipToDeclaration(start int) {
	for p.pos = max(start+1, p.pos); p.pos < len(p.text) && !p.atDeclaration(); {
		p.skipToken()
	}
}

// skipMember moves from an error in a class or an enum to the end of its line, or to the closing brace.
func (p *parser) skipMember(from int) {
	depth := 0
	for p.pos = from; p.pos < len(p.text) && !p.atDeclaration(); p.skipToken() {
		switch c := p.text[p.pos]; {
		case c == '{':
			depth++
		case depth == 0 && (c == '}' || isNewline(c)):
			return
		case c == '}':
			depth--
		}
	}
}

// skipToken passes a string, a comment or a run of #, else one byte.
func (p *parser) skipToken() {
	switch start := p.pos; p.text[start] {
	case '#':
		if p.atRawString() {
			p.pos, _ = p.rawStringEnd()
		}
		for p.byteAt(p.pos) == '#' {
			p.pos++
		}
	case '"':
		p.pos, _ = p.quotedEnd()
	case '/':
		if !p.lineComment() {
			p.pos++
		}
	default:
		p.pos++
	}
}

func (p *parser) atMethod() bool {
	defer func(start int) { p.pos = start }(p.pos)
	return p.words("::").Text != "" && p.at("(")
}

// atExpressionBody reports whether the body of a function is empty or starts with a statement or an expression, rather than a key.
func (p *parser) atExpressionBody() bool {
	defer func(start int) { p.pos = start }(p.pos)
	if !p.accept("{") {
		return false
	}
	p.space()
	word := p.words("::").Text
	next := p.peek()
	switch word {
	case "":
		return next != '@' && next != 0
	case "let", "watch", "return", "if", "for", "while", "assert":
		return true
	case "client", "prompt", "type_builder":
		return next == '.' || next == '('
	}
	return p.at("instanceof") || !isLetter(next) && !isDigit(next) && !strings.ContainsRune(`"#:`, rune(next))
}

// skipExpression passes an item of the expression language: a body in braces, or else a statement.
func (p *parser) skipExpression(name Name, what string, body bool) {
	warning := diag.Warnf(name.Span, "%s is skipped: the experimental expression language is not supported", what)
	warning.Experimental = true
	p.report(warning)
	depth := 0
	for ; p.pos < len(p.text); p.skipToken() {
		switch p.text[p.pos] {
		case '{', '[', '(':
			depth++
		case '}', ']', ')':
			if depth--; depth <= 0 && body {
				p.pos++
				return
			}
		case '\n', '\r':
			if depth <= 0 {
				return
			}
		}
	}
	if depth > 0 {
		p.fail(name.Span, "%s has a bracket that is not closed", what)
	}
}

func (p *parser) atOperator() bool {
	return strings.IndexByte("+-*/%<>=!&|^[.", p.peek()) >= 0 && !p.at("//")
}

// skipOperand passes the rest of an expression that is an argument, an item or the value of an entry.
func (p *parser) skipOperand() {
	for depth := 0; p.pos < len(p.text); p.skipToken() {
		switch c := p.text[p.pos]; {
		case depth == 0 && strings.IndexByte(",)]}\r\n", c) >= 0:
			return
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
}
