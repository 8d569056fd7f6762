package jinja

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/text"
)

type parser struct {
	scanner
	nesting   int
	operators int // in the current tag
	arms      []arm
}

func newParser(source diag.Snippet) *parser {
	return &parser{scanner: scanner{source: source, text: source.Text}}
}

// is reports whether the current token is the given word or symbol. A string's text has its quotes, so it is neither.
func (p *parser) is(text string) bool { return p.token.text == text }

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(strconv.Quote(text))
	}
}

func (p *parser) unexpected(wanted string) {
	found := "the end"
	if p.token.text != "" {
		found = strconv.Quote(text.Clip(p.token.text, 60))
	}
	p.fail(p.token.Range, "expected %s, found %s", wanted, found)
}

func (p *parser) parseName() token {
	name := p.token
	if name.kind != nameToken {
		p.unexpected("a name")
	}
	p.advance()
	return name
}

func (p *parser) descend() {
	if p.nesting++; p.nesting > maxNesting {
		p.fail(p.token.Range, "blocks and brackets are nested more than %d deep", maxNesting)
	}
}

// closeTag expects the end of the open tag, and returns the range of the whole tag.
func (p *parser) closeTag() Range {
	if p.token.kind != endToken {
		p.unexpected(strconv.Quote(p.closer))
	}
	p.leaveTag(p.token.End)
	p.operators = 0
	return Range{p.tagStart, p.token.End}
}

func (p *parser) addArm(at Range, kind string) int {
	p.arms = append(p.arms, arm{at, kind})
	return len(p.arms) - 1
}

// parseBody reads the block that the tag at opening began, through the keyword of a tag that ends it, which it returns.
// Without such keywords, it reads to the end of the template.
func (p *parser) parseBody(opening Range, enders ...string) (body []Node, ender string) {
	p.descend()
	defer func() { p.nesting-- }()
	for {
		tag := p.nextTag()
		if text := p.textBefore(tag); text != nil {
			body = append(body, text)
		}
		switch {
		case tag == len(p.text):
			if len(enders) > 0 {
				p.fail(opening, `this block is never closed with "{%% %s %%}"`, enders[0])
			}
			return body, ""
		case p.text[tag+1] == '#':
			p.skipComment(tag)
		case p.text[tag+1] == '{':
			p.openTag(tag, "}}")
			value := p.parseExpr()
			body = append(body, &Output{p.closeTag(), value})
		default:
			p.openTag(tag, "%}")
			keyword := p.parseName()
			if slices.Contains(enders, keyword.text) {
				return body, keyword.text
			}
			if statement := p.parseStatement(keyword, enders); statement != nil {
				body = append(body, statement)
			}
		}
	}
}

// parseBlock closes the open tag, and reads its body through the tag that ends it.
func (p *parser) parseBlock(ender string) (opening Range, body []Node) {
	opening = p.closeTag()
	body, _ = p.parseBody(opening, ender)
	p.closeTag()
	return opening, body
}

var statementNames = []string{"if", "for", "set", "macro", "raw", "with", "filter", "call", "autoescape", "do"}

// parseStatement reads on from the keyword of a tag. It returns nil for an empty raw block.
func (p *parser) parseStatement(keyword token, enders []string) Node {
	switch keyword.text {
	case "if":
		return p.parseIf()
	case "for":
		return p.parseFor()
	case "set":
		return p.parseSet()
	case "with":
		return p.parseWith()
	case "macro":
		m := &MacroDef{Name: p.parseName().text}
		p.parseParams(m)
		m.Range, m.Body = p.parseBlock("endmacro")
		return m
	case "call":
		caller := &MacroDef{Name: "caller"}
		if p.is("(") {
			p.parseParams(caller)
		}
		call := p.parseCallOnly()
		caller.Range, caller.Body = p.parseBlock("endcall")
		return &CallBlock{caller.Range, call, caller}
	case "do":
		call := p.parseCallOnly()
		return &Do{p.closeTag(), call}
	case "filter":
		capture := p.parseCapture(true, "endfilter")
		return &Output{capture.Range, capture}
	case "autoescape":
		block := &AutoEscape{Enabled: p.parseExpr()}
		block.Range, block.Body = p.parseBlock("endautoescape")
		return block
	case "raw":
		if text := p.rawText(p.closeTag()); text != nil {
			return text
		}
		return nil
	}
	if len(enders) > 0 && strings.HasPrefix(keyword.text, "end") {
		p.fail(keyword.Range, "expected %q, found %q", enders[0], keyword.text)
	}
	if strings.HasPrefix(keyword.text, "end") || keyword.text == "else" || keyword.text == "elif" {
		p.fail(keyword.Range, "%q belongs to no open block", keyword.text)
	}
	p.fail(keyword.Range, "unknown statement %q%s", keyword.text, diag.Suggest(keyword.text, slices.Values(slices.Concat(statementNames, enders))))
	return nil
}

// if = 'if' or body {'elif' or body} ['else' body] 'endif'
func (p *parser) parseIf() *If {
	statement := &If{}
	keyword := "if"
	for keyword == "if" || keyword == "elif" {
		a := IfArm{Condition: p.parseBinary(orLevel)}
		tag := p.closeTag()
		if keyword == "if" {
			statement.Range = tag
		}
		a.branch = p.addArm(tag, keyword)
		a.Body, keyword = p.parseBody(statement.Range, "endif", "elif", "else")
		statement.Arms = append(statement.Arms, a)
	}
	var last IfArm
	if keyword == "else" {
		last.branch = p.addArm(p.closeTag(), "else")
		last.Body, _ = p.parseBody(statement.Range, "endif")
		p.closeTag()
	} else {
		last.branch = p.addArm(p.closeTag(), "implicit else")
	}
	statement.Arms = append(statement.Arms, last)
	return statement
}

// for = 'for' targets 'in' or ['if' expr] ['recursive'] body ['else' body] 'endfor'
func (p *parser) parseFor() *For {
	loop := &For{Target: p.parseTargets(false)}
	p.expect("in")
	loop.Items = p.parseBinary(orLevel)
	if p.accept("if") {
		loop.Condition = p.parseExpr()
	}
	loop.Recursive = p.accept("recursive")
	loop.Range = p.closeTag()
	loop.branch = p.addArm(loop.Range, "for")
	var ender string
	if loop.Body, ender = p.parseBody(loop.Range, "endfor", "else"); ender == "else" {
		loop.elseBranch = p.addArm(p.closeTag(), "for else")
		loop.Else, _ = p.parseBody(loop.Range, "endfor")
	}
	p.closeTag()
	return loop
}

// set = 'set' targets ('=' expr {',' expr} | ['|' filters] body 'endset')
func (p *parser) parseSet() *Set {
	target := p.parseTargets(true)
	if !p.accept("=") {
		capture := p.parseCapture(p.accept("|"), "endset")
		return &Set{capture.Range, target, capture}
	}
	start := p.token.Start
	value := p.parseExpr()
	if p.is(",") {
		items := []Expr{value}
		for p.accept(",") && p.token.kind != endToken {
			items = append(items, p.parseExpr())
		}
		value = &ListLiteral{p.since(start), items}
	}
	return &Set{p.closeTag(), target, value}
}

// filters = filter {'|' filter}
func (p *parser) parseCapture(filtered bool, ender string) *Capture {
	capture := &Capture{}
	for start := p.token.Start; filtered; filtered = p.accept("|") {
		capture.Filter = p.parseFilter(start, capture.Filter)
	}
	capture.Range, capture.Body = p.parseBlock(ender)
	return capture
}

// with = 'with' [target '=' expr {',' target '=' expr}] body 'endwith'
func (p *parser) parseWith() *With {
	var bindings []Node
	for p.token.kind != endToken {
		if len(bindings) > 0 {
			p.expect(",")
		}
		target := p.parseTarget(false)
		p.expect("=")
		bindings = append(bindings, &Set{target.Where(), target, p.parseExpr()})
	}
	opening, body := p.parseBlock("endwith")
	return &With{opening, append(bindings, body...)}
}

// params = '(' [name ['=' expr] {',' name ['=' expr]}] ')'
func (p *parser) parseParams(m *MacroDef) {
	p.expect("(")
	for first := true; p.more(first, ")"); first = false {
		m.Params = append(m.Params, p.parseVariable().Name)
		if len(m.Defaults) > 0 || p.is("=") {
			p.expect("=")
			m.Defaults = append(m.Defaults, p.parseExpr())
		}
	}
}

func (p *parser) parseCallOnly() *Call {
	e := p.parseExpr()
	call, ok := e.(*Call)
	if !ok {
		p.fail(e.Where(), "expected a call")
	}
	return call
}

// targets = target {',' target} [',']
func (p *parser) parseTargets(dotted bool) Expr {
	start := p.token.Start
	first := p.parseTarget(dotted)
	if !p.is(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && !p.is(")") && !p.is("in") && !p.is("=") {
		items = append(items, p.parseTarget(dotted))
	}
	return &ListLiteral{p.since(start), items}
}

// target = '(' targets ')' | name {'.' name}
func (p *parser) parseTarget(dotted bool) Expr {
	if p.accept("(") {
		p.descend()
		target := p.parseTargets(dotted)
		p.nesting--
		p.expect(")")
		return target
	}
	var target Expr = p.parseVariable()
	for dotted && p.accept(".") {
		name := p.parseName()
		target = &Attr{p.since(target.Where().Start), target, name.text, name.Range}
	}
	return target
}

func (p *parser) parseVariable() *Name {
	name := p.parseName()
	if _, reserved := constant(name.text); reserved || name.text == "loop" || name.text == "self" {
		p.fail(name.Range, "%q is reserved, and cannot be assigned", name.text)
	}
	return &Name{expr{name.Range}, name.text}
}
