// Package syntax turns BAML source into trees with positions. It accepts what baml-cli accepts, accidents included.
package syntax

import (
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
)

// Parse returns the declarations of file, with its errors and warnings. After an error it goes on from the next field or
// declaration, and keeps the name of the broken one so that its uses raise no more errors.
func Parse(file *diag.File) (*File, diag.List) {
	p := &parser{file: file, text: file.Text, unclosedFrom: len(file.Text)}
	tree := &File{}
	for p.space(); p.pos < len(p.text); p.space() {
		if p.errors >= maxProblems {
			p.report(diag.Errorf(p.here(), "too many errors: the rest of this file was not read"))
			break
		}
		start := p.pos
		if err := p.attempt(func() { p.declaration(tree) }); err != nil {
			p.report(err)
			p.skipToDeclaration(start)
		}
	}
	return tree, p.problems
}

var keywords = []string{
	string(Class), string(Enum), string(Alias), string(Function), string(Test), string(Client),
	string(RetryPolicy), string(Generator), string(TemplateString), "string_template",
}

// declaration = typeDecl | block | template | rawString
func (p *parser) declaration(tree *File) {
	if p.atRawString() {
		p.rawString()
		return
	}
	word := p.name("a declaration, such as class, function or test")
	switch keyword := Keyword(word.Text); keyword {
	case Class, Enum, Alias:
		p.typeDecl(tree, keyword)
	case Test, Function, Client, RetryPolicy, Generator:
		p.block(tree, word)
	case TemplateString, "string_template":
		p.template(tree)
	case "let", "watch":
		p.skipExpression(word, "this statement", false)
	case "testset":
		p.refuseNewTests(word)
	case "dynamic":
		p.fail(word.Span, "a dynamic class or enum belongs in the type_builder block of a test")
	default:
		p.fail(word.Span, "%q does not start a declaration%s", word.Text, diag.Suggest(word.Text, slices.Values(keywords)))
	}
}

func (p *parser) refuseNewTests(keyword Name) {
	p.fail(keyword.Span, `the newer test dialect (test "name" and testset) is not supported; write test Name { functions [F] args { ... } }`)
}

// template = 'template_string' name ['='] [params] rawString
func (p *parser) template(tree *File) {
	t := &Template{Name: p.name("the name of the template string")}
	tree.Templates = append(tree.Templates, t)
	p.accept("=")
	t.Params = p.params()
	if !p.atRawString() {
		p.expected(`a raw string, #"..."#`)
	}
	t.Body = p.rawString()
}

// params = '(' [name ':' type {',' name ':' type}] [','] ')'
func (p *parser) params() (params []Param) {
	if !p.accept("(") {
		return nil
	}
	for p.space(); !p.accept(")"); p.space() {
		param := Param{Name: p.name(`a parameter or ")"`)}
		if p.accept(":") {
			param.Type = p.typeChain()
		} else if param.Name.Text != "self" {
			p.expected(`":" and the type of ` + param.Name.Text)
		}
		params = append(params, param)
		if !p.accept(",") {
			if p.space(); !p.at(")") {
				p.expected(`"," straight after a parameter, or ")"`)
			}
		}
	}
	return params
}

// block = keyword name [params] ['->' type] '{' {entry | blockAttribute | typeBuilder} '}'
func (p *parser) block(tree *File, keyword Name) {
	b := &Block{Keyword: Keyword(keyword.Text), Broken: true}
	if b.Keyword == Client && p.byteAt(p.pos) == '<' {
		p.expect("<llm>")
	}
	if b.Keyword == Test && p.at(`"`) {
		p.refuseNewTests(keyword)
	}
	if b.Name = p.words("::"); b.Name.Text == "" {
		p.expected("the name of the " + keyword.Text)
	}
	tree.Blocks = append(tree.Blocks, b)
	p.signature(b)
	if b.Keyword == Function && p.atExpressionBody() {
		tree.Blocks = tree.Blocks[:len(tree.Blocks)-1]
		tree.Skipped = append(tree.Skipped, b.Name)
		p.skipExpression(b.Name, "function "+b.Name.Text, true)
		return
	}
	p.expect("{")
	b.Entries = make([]Entry, 0, 2)
	for p.space(); !p.accept("}"); p.space() {
		p.requireOpen(b.Keyword, b.Name)
		p.blockItem(b)
	}
	b.Span, b.Broken = p.from(keyword.Span.Start), false
}

func (p *parser) signature(b *Block) {
	hasParams := p.at("(")
	b.Params = p.params()
	hasResult := hasParams && p.atType()
	if p.space(); p.at("->") {
		if !hasParams {
			p.expected("a parameter list")
		}
		p.expect("->")
		p.space()
		hasResult = true
	}
	if hasResult {
		b.Result = p.typeChain()
		p.space()
	}
}

// requireOpen fails if a block's closing brace is missing.
func (p *parser) requireOpen(keyword Keyword, name Name) {
	if p.pos == len(p.text) || p.atDeclaration() {
		p.fail(name.Span, `%s %s has no closing "}"`, keyword, name.Text)
	}
}

// entry = name value {attribute}
func (p *parser) blockItem(b *Block) {
	if p.at("@@") {
		a := p.attribute()
		switch {
		case b.Keyword != Test:
			p.report(diag.Errorf(a.Span, "a %s takes no @@ attributes", b.Keyword))
		case !a.IsConstraint():
			p.report(diag.Errorf(a.Span, "a test takes only @@assert and @@check, not @@%s", a.Name))
		default:
			b.Attributes = append(b.Attributes, a)
		}
		return
	}
	if p.at("@") {
		p.fail(p.here(), "an attribute of a block starts with @@")
	}
	key := p.name(`a key or "}"`)
	if key.Text == "type_builder" && p.at("{") {
		p.typeBuilder(b, key)
		return
	}
	v := p.value(key.Text)
	if v.IsWord() && (v.Text == ":" || v.Text == "=") {
		p.fail(v.Span, "write the value of %s straight after it, with no %q", key.Text, v.Text)
	}
	b.Entries = append(b.Entries, Entry{key.Text, key.Span, v})
	for _, a := range p.attributes(false) {
		if b.Keyword == Test && a.IsConstraint() {
			p.report(diag.Errorf(a.Span, "in a test, write @@%s with two @", a.Name))
		}
	}
}

// typeBuilder = 'type_builder' '{' {['dynamic'] typeDecl} '}'
func (p *parser) typeBuilder(b *Block, keyword Name) {
	if b.Keyword != Test {
		p.report(diag.Errorf(keyword.Span, "only a test can have a type_builder"))
	} else if b.Builder != nil {
		p.report(diag.Errorf(keyword.Span, "test %s already has a type_builder", b.Name.Text))
	}
	b.Builder = &File{}
	p.expect("{")
	for p.space(); !p.accept("}"); p.space() {
		word := p.name(`class, enum, type, dynamic or "}"`)
		extends := word.Text == "dynamic"
		if extends {
			word = p.name("class or enum")
		}
		kind := Keyword(word.Text)
		if kind != Class && kind != Enum && (kind != Alias || extends) {
			p.fail(word.Span, "a type_builder holds only class, enum, type, dynamic class and dynamic enum")
		}
		p.typeDecl(b.Builder, kind).Extends = extends
	}
}

// typeDecl = 'type' name '=' type | ('class' | 'enum') name '{' {member | blockAttribute} '}'
func (p *parser) typeDecl(tree *File, keyword Keyword) *TypeDecl {
	d := &TypeDecl{Keyword: keyword, Name: p.name("the name of the type")}
	tree.Types = append(tree.Types, d)
	if keyword == Alias {
		p.expect("=")
		d.Target = p.attributedType()
		return d
	}
	p.params() // allowed, and without meaning
	p.expect("{")
	for p.space(); !p.accept("}") && p.errors < maxProblems; p.space() {
		start := p.pos
		var err *diag.Diagnostic
		if p.pos < len(p.text) {
			if err = p.attempt(func() { p.member(d) }); err == nil {
				continue
			}
		}
		p.pos = start
		p.requireOpen(keyword, d.Name)
		p.report(err)
		p.skipMember(max(start, err.Span.Start))
	}
	return d
}

// member = name [type] {attribute}
func (p *parser) member(d *TypeDecl) {
	if p.at("@@") {
		d.Attributes = append(d.Attributes, p.attribute())
		return
	}
	m := &Member{Name: p.name(`a name or "}"`)}
	if m.Name.Text == "function" && p.atMethod() {
		p.signature(&Block{Name: p.name("")})
		p.skipExpression(m.Name, "this method", true)
		return
	}
	if p.atType() {
		m.Type = p.typeChain()
		var own []*Attribute
		for _, a := range m.Type.Attributes {
			if a.IsConstraint() || a.IsStreaming() {
				own = append(own, a)
			} else {
				m.Attributes = append(m.Attributes, a)
			}
		}
		m.Type.Attributes = own
	} else {
		m.Attributes = p.attributes(true)
	}
	switch c := p.peek(); {
	case c == ':' || c == ',' || c == ';':
		p.fail(p.here(), "the members of %s %s take no %q", d.Keyword, d.Name.Text, string(c))
	case c == '{' && !p.at("{//"):
		p.expected("the end of the line")
	}
	d.Members = append(d.Members, m)
}

// attributes reads @ attributes. Each may start a new line, and with comments set, follow a comment.
func (p *parser) attributes(comments bool) (list []*Attribute) {
	for {
		end := p.pos
		p.newline()
		switch {
		case p.at("@") && !p.at("@@"):
			list = append(list, p.attribute())
		case comments && p.lineComment():
		default:
			p.pos = end
			return list
		}
	}
}

// attribute = ('@' | '@@') word {'.' word} ['(' [value {',' value}] ')']
func (p *parser) attribute() *Attribute {
	start := p.pos
	p.expect("@")
	p.accept("@")
	a := &Attribute{Name: p.words(".").Text, Span: p.from(start)}
	if a.Name == "" {
		p.expected("the name of an attribute")
	}
	if end := p.pos; !p.accept("(") {
		p.pos = end
		return a
	}
	p.newline()
	if !p.at(")") {
		a.Args = append(a.Args, p.value(a.Name))
	}
	if p.accept(",") {
		p.newline()
		a.Args = append(a.Args, p.value(a.Name))
	}
	p.newline()
	p.expect(")")
	return a
}
