package syntax

import "slices"

// typeChain joins the types that a ? kept from being one union. As in BAML, the attributes
// of the last member are also those of the whole.
//
//	typeChain = attributedType {'|' attributedType}
func (p *parser) typeChain() *Type {
	first := p.attributedType()
	items := []*Type{first}
	for p.accept("|") {
		items = append(items, p.attributedType())
	}
	if len(items) == 1 {
		return first
	}
	last := items[len(items)-1]
	return &Type{Kind: UnionType, Items: items, Attributes: slices.Clone(last.Attributes), Span: p.from(first.Span.Start)}
}

// bar reads a |, which may end a line or start one.
func (p *parser) bar() bool {
	start := p.pos
	if p.newline(); !p.accept("|") {
		p.pos = start
		return false
	}
	p.newline()
	return true
}

// attributedType = unionType {attribute}
func (p *parser) attributedType() *Type {
	t := p.unionType()
	t.Attributes = append(t.Attributes, p.attributes(true)...)
	return t
}

// unionType = (baseType | baseType {attribute} '|' baseType {attribute} {'|' ...}) ['?']
func (p *parser) unionType() *Type {
	t := p.baseType()
	end := p.pos
	if attributes := p.attributes(false); p.bar() {
		t.Attributes = append(t.Attributes, attributes...)
		t = p.restOfUnion(t)
	} else {
		p.pos = end
	}
	p.optional(t)
	return t
}

func (p *parser) restOfUnion(first *Type) *Type {
	union := &Type{Kind: UnionType, Items: []*Type{first}}
	var last *Type
	for more := true; more; more = p.bar() {
		last = p.baseType()
		union.Span = p.from(first.Span.Start)
		last.Attributes = append(last.Attributes, p.attributes(false)...)
		union.Items = append(union.Items, last)
	}
	// What follows the last member is about the whole union, unless parentheses bind it.
	last.Attributes = slices.DeleteFunc(last.Attributes, func(a *Attribute) bool {
		if !a.parenthesized {
			union.Attributes = append(union.Attributes, a)
		}
		return !a.parenthesized
	})
	return union
}

func (p *parser) optional(t *Type) {
	if end := p.pos; p.accept("?") {
		t.Optional = true
	} else {
		p.pos = end
	}
}

func (p *parser) atType() bool {
	c := p.peek()
	return p.wordEnd(p.pos) > p.pos || c == '(' || c == '"' || p.numberEnd() > p.pos
}

// baseType = quoted | number | (name | map | group) {'[]'}
func (p *parser) baseType() *Type {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.nest()
	c, start := p.peek(), p.pos
	var t *Type
	switch end := p.numberEnd(); {
	case end > start:
		p.pos = end
		return &Type{Kind: NumberType, Text: p.text[start:end], Span: p.from(start)}
	case c == '"':
		return &Type{Kind: StringType, Text: p.quoted(), Span: p.from(start)}
	case c == '(':
		t = p.group()
	default:
		t = p.namedType()
	}
	element := t
	for p.accept("[]") {
		p.nest()
		t = &Type{Kind: ListType, Items: []*Type{t}, Span: p.from(start)}
	}
	if t != element {
		p.optional(t)
	}
	return t
}

// namedType = name | 'map' '<' unionType ',' unionType '>' ['?']
func (p *parser) namedType() *Type {
	name := p.name("a type")
	if name.Text != "map" || !p.accept("<") {
		return &Type{Text: name.Text, Span: name.Span}
	}
	key := p.unionType()
	p.expect(",")
	element := p.unionType()
	p.expect(">")
	t := &Type{Kind: MapType, Items: []*Type{key, element}, Span: p.from(name.Span.Start)}
	p.optional(t)
	return t
}

// group = '(' attributedType {',' attributedType} ')'
func (p *parser) group() *Type {
	start := p.pos
	p.expect("(")
	t := p.unionType()
	own := p.attributes(true)
	t.Attributes = append(t.Attributes, own...)
	if p.accept(")") {
		for _, a := range own {
			a.parenthesized = true
		}
		return t
	}
	items := []*Type{t}
	for p.accept(",") {
		items = append(items, p.attributedType())
	}
	p.expect(")")
	return &Type{Kind: TupleType, Items: items, Span: p.from(start)}
}
