package jinja

import "strings"

// since returns the range from start through the last token read, for a node that is built on others.
func (p *parser) since(start int) expr {
	if p.operators++; p.operators > maxOperators {
		p.fail(p.token.Range, "this expression has more than %d operators", maxOperators)
	}
	return expr{Range{start, p.lastEnd}}
}

// more moves to the next item of a list with commas, or past its closing bracket.
func (p *parser) more(first bool, closing string) bool {
	if !first && !p.is(closing) && !p.accept(",") {
		p.unexpected(`"," or "` + closing + `"`)
	}
	return !p.accept(closing)
}

// expr = or {'if' or ['else' expr]}
func (p *parser) parseExpr() Expr {
	p.descend()
	start := p.token.Start
	e := p.parseBinary(orLevel)
	for p.accept("if") {
		conditional := &Conditional{Then: e, Condition: p.parseBinary(orLevel)}
		if p.accept("else") {
			conditional.Else = p.parseExpr()
		}
		conditional.expr = p.since(start)
		e = conditional
	}
	p.nesting--
	return e
}

// How tightly operators bind. All of them group to the left, even **.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	compareLevel
	sumLevel
	concatLevel
	productLevel
	powerLevel
)

func level(op string) int {
	switch op {
	case "or":
		return orLevel
	case "and":
		return andLevel
	case "==", "!=", "<", "<=", ">", ">=", "in", "not":
		return compareLevel
	case "+", "-":
		return sumLevel
	case "~":
		return concatLevel
	case "*", "/", "//", "%":
		return productLevel
	case "**":
		return powerLevel
	}
	return 0
}

// parseBinary reads the operators that bind at least as tightly as lowest.
func (p *parser) parseBinary(lowest int) Expr {
	start := p.token.Start
	var left Expr
	if lowest <= notLevel && p.accept("not") {
		p.descend()
		operand := p.parseBinary(notLevel)
		p.nesting--
		left = &Unary{p.since(start), "not", operand}
	} else {
		left = p.parseFiltered()
	}
	for level(p.token.text) >= lowest {
		op, binding := p.token.text, level(p.token.text)
		p.advance()
		if op == "not" {
			p.expect("in")
			op = "not in"
		}
		right := p.parseBinary(binding + 1)
		left = &Binary{p.since(start), op, left, right}
	}
	return left
}

// filtered = postfix {'|' filter | 'is' test}
func (p *parser) parseFiltered() Expr {
	start := p.token.Start
	e := p.parsePostfix()
	for {
		switch {
		case p.accept("|"):
			e = p.parseFilter(start, e)
		case p.accept("is"):
			e = p.parseTest(start, e)
		default:
			return e
		}
	}
}

// filter = name [args]
func (p *parser) parseFilter(start int, operand Expr) Expr {
	if p.is("|") {
		p.fail(Range{p.lastEnd - 1, p.token.End}, `unexpected "||" (write "or")`)
	}
	name := p.parseName()
	var args []Arg
	if p.accept("(") {
		args = p.parseArgs()
	}
	return &Filter{p.since(start), operand, name.text, name.Range, args}
}

// test = ['not'] name [args | postfix]
func (p *parser) parseTest(start int, operand Expr) Expr {
	negated := p.accept("not")
	name := p.parseName()
	var args []Arg
	switch {
	case p.accept("("):
		args = p.parseArgs()
	case p.token.kind == endToken, p.is("and"), p.is("or"), p.is("else"), p.is("is"):
	case p.token.kind != symbolToken, p.is("-"), p.is("+"), p.is("["), p.is("{"):
		args = []Arg{{Value: p.parsePostfix()}}
	}
	return &Test{p.since(start), operand, name.text, name.Range, args, negated}
}

// args = '(' [arg {',' arg}] ')'
// arg = ['*' | '**' | name '='] expr
func (p *parser) parseArgs() []Arg {
	var args []Arg
	keywords := false
	for p.more(args == nil, ")") {
		var arg Arg
		if p.is("*") || p.is("**") {
			arg.Spread = p.token.text
			p.advance()
		}
		arg.Value = p.parseExpr()
		if name, ok := arg.Value.(*Name); ok && arg.Spread == "" && p.accept("=") {
			arg.Name, arg.Value = name.Name, p.parseExpr()
		}
		if keywords && arg.Name == "" && arg.Spread == "" {
			p.fail(arg.Value.Where(), "a positional argument cannot follow a keyword argument")
		}
		keywords = keywords || arg.Name != "" || arg.Spread == "**"
		args = append(args, arg)
	}
	return args
}

// postfix = signed {'.' name | '[' subscript ']' | args}
func (p *parser) parsePostfix() Expr {
	start := p.token.Start
	e := p.parseSigned()
	for {
		switch {
		case p.accept("."):
			name := p.parseName()
			e = &Attr{p.since(start), e, name.text, name.Range}
		case p.accept("["):
			e = p.parseSubscript(start, e)
		case p.accept("("):
			args := p.parseArgs()
			e = &Call{p.since(start), e, args}
		default:
			return e
		}
	}
}

// subscript = expr | [expr] ':' [expr] [':' [expr]]
func (p *parser) parseSubscript(start int, owner Expr) Expr {
	var from, to, step Expr
	if !p.is(":") {
		from = p.parseExpr()
	}
	if !p.accept(":") {
		p.expect("]")
		return &Index{p.since(start), owner, from}
	}
	if !p.is("]") && !p.is(":") {
		to = p.parseExpr()
	}
	if p.accept(":") && !p.is("]") {
		step = p.parseExpr()
	}
	p.expect("]")
	return &Slice{p.since(start), owner, from, to, step}
}

// signed = '-' signed | primary
//
// As in MiniJinja, the sign binds more tightly than what follows: -a.b is (-a).b.
func (p *parser) parseSigned() Expr {
	start := p.token.Start
	if !p.accept("-") {
		return p.parsePrimary()
	}
	p.descend()
	operand := p.parseSigned()
	p.nesting--
	return &Unary{p.since(start), "-", operand}
}

func constant(name string) (Value, bool) {
	switch name {
	case "true", "True":
		return Bool(true), true
	case "false", "False":
		return Bool(false), true
	case "none", "None":
		return None(), true
	}
	return Value{}, false
}

// primary = name | number | string {string} | '(' [expr {',' expr}] ')' | '[' [expr {',' expr}] ']' | map
func (p *parser) parsePrimary() Expr {
	first := p.token
	switch {
	case first.kind == nameToken:
		p.advance()
		if v, ok := constant(first.text); ok {
			return &Literal{expr{first.Range}, v}
		}
		return &Name{expr{first.Range}, first.text}
	case first.kind == numberToken:
		v := p.numberValue()
		p.advance()
		return &Literal{expr{first.Range}, v}
	case first.kind == stringToken:
		parts := make([]string, 0, 1)
		for ; p.token.kind == stringToken; p.advance() {
			parts = append(parts, p.stringValue())
		}
		return &Literal{expr{Range{first.Start, p.lastEnd}}, String(strings.Join(parts, ""))}
	case p.accept("("):
		var items []Expr
		if !p.is(")") {
			items = append(items, p.parseExpr())
			if p.accept(")") {
				return items[0]
			}
		}
		return p.parseItems(first.Start, items, ")")
	case p.accept("["):
		return p.parseItems(first.Start, nil, "]")
	case p.accept("{"):
		m := &MapLiteral{}
		for p.more(m.Keys == nil, "}") {
			m.Keys = append(m.Keys, p.parseExpr())
			p.expect(":")
			m.Values = append(m.Values, p.parseExpr())
		}
		m.Range = Range{first.Start, p.lastEnd}
		return m
	}
	p.unexpected("a value")
	return nil
}

func (p *parser) parseItems(start int, items []Expr, closing string) Expr {
	for p.more(items == nil, closing) {
		items = append(items, p.parseExpr())
	}
	return &ListLiteral{expr{Range{start, p.lastEnd}}, items}
}
