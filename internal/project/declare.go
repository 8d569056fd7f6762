package project

import (
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/syntax"
)

// defineTypes fills the schema of s. If a type_builder loads but cannot be applied, it returns why.
func (s *scope) defineTypes(decls []*syntax.TypeDecl) (unusable *diag.Diagnostic) {
	var aliases, bodies []*syntax.TypeDecl
	for _, d := range decls {
		switch {
		case d.Extends && !s.canExtend(d), !d.Extends && !s.declare(d.Keyword, d.Name):
		case d.Keyword == syntax.Alias:
			aliases = append(aliases, d)
		default:
			bodies = append(bodies, d)
			s.hashPlainUse(d)
		}
	}
	s.defineAliases(aliases)

	var nodes []*classNode
	for _, d := range bodies {
		if d.Keyword == syntax.Enum {
			s.defineEnum(d)
			continue
		}
		class := s.class(d)
		nodes = append(nodes, s.addNode(class, d))
		if d.Extends {
			var clash *diag.Diagnostic
			if class, clash = extendClass(s.parent.schema.Class(class.Name), class.Fields); clash != nil {
				unusable = clash
			}
		}
		s.schema.addClass(class)
	}
	s.findClassCycles(nodes)
	return unusable
}

// hashPlainUse runs before any type is expanded, since a union compares its members with the constraints that they inherit.
func (s *scope) hashPlainUse(d *syntax.TypeDecl) {
	var constraints []*Constraint
	for _, a := range d.Attributes {
		if c, _ := parseConstraint(a); c != nil { // heading reports its faults
			constraints = append(constraints, c)
		}
	}
	if d.Extends || constraints == nil {
		return
	}
	use, declared := &Type{Kind: ClassKind, Name: d.Name.Text}, s.names[d.Name.Text]
	if d.Keyword == syntax.Enum {
		use.Kind = EnumKind
	}
	declared.plain = mixConstraints(use.headHash(), constraints)
	s.names[d.Name.Text] = declared
}

func (s *scope) class(d *syntax.TypeDecl) *Class {
	class := &Class{}
	class.Decl, class.Constraints, class.Dynamic = s.heading(d)
	s.checkForms(d.Attributes, len(d.Attributes))
	for _, m := range s.members(d) {
		s.checkName("field", m.Name, false)
		if listed(reservedFields, m.Name.Text) {
			s.errorf(m.Name.Span, "a field cannot be named %q, which BAML reserves; rename it and add @alias(%[1]q)", m.Name.Text)
		} else {
			s.checkPythonName(pythonKeywords, m.Name)
		}
		if m.Type == nil {
			s.errorf(m.Name.Span, "field %s has no type", m.Name.Text)
			continue
		}
		field := &Field{Decl: s.decl(m.Name, m.Attributes, false), Type: s.use(m.Type)}
		if s.python && m.Type.Kind == syntax.NamedType && m.Type.Text == field.Name {
			s.errorf(m.Name.Span, "with a Python generator, a field cannot have the name of its type")
		}
		if field.Skip && !writtenOptional(m.Type) {
			s.errorf(m.Name.Span, "field %s has @skip, so its type must be optional", field.Name)
		}
		if field.Skip && field.Built {
			s.warnf(m.Name.Span, "BAML ignores @skip on a field in a type_builder")
			field.Skip = false
		}
		class.Fields = append(class.Fields, field)
	}
	return class
}

func writtenOptional(t *syntax.Type) bool {
	return t.Optional || t.Kind == syntax.NamedType && t.Text == "null" || t.Kind == syntax.UnionType && slices.ContainsFunc(t.Items, writtenOptional)
}

func (s *scope) defineEnum(d *syntax.TypeDecl) {
	enum := &Enum{}
	enum.Decl, enum.Constraints, enum.Dynamic = s.heading(d)
	s.checkForms(d.Attributes, 1)
	for _, m := range s.members(d) {
		s.checkName("enum value", m.Name, true)
		s.checkPythonName(pythonKeywords, m.Name)
		if m.Type != nil {
			s.errorf(m.Type.Span, "an enum value has no type, and stands on a line of its own")
		}
		s.checkForms(m.Attributes, 1) // they have no effect
		enum.Values = append(enum.Values, new(s.decl(m.Name, m.Attributes, false)))
	}
	if d.Extends {
		enum = extendEnum(s.parent.schema.Enum(enum.Name), enum.Values)
	}
	s.schema.addEnum(enum)
}

// members returns those of d, without repeats.
func (s *scope) members(d *syntax.TypeDecl) []*syntax.Member {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(d.Members), func(m *syntax.Member) bool {
		repeated := seen[m.Name.Text]
		if seen[m.Name.Text] = true; repeated {
			s.errorf(m.Name.Span, "%s %s already has %s", d.Keyword, d.Name.Text, m.Name.Text)
		}
		return repeated
	})
}

// heading reads the name and the @@ attributes of a class or an enum.
func (s *scope) heading(d *syntax.TypeDecl) (decl Decl, constraints []*Constraint, dynamic bool) {
	decl = s.decl(d.Name, d.Attributes, true)
	i := slices.IndexFunc(d.Attributes, func(a *syntax.Attribute) bool { return a.Name == "dynamic" })
	if decl.Built {
		// BAML's type_builder keeps only the members' aliases and descriptions.
		decl = Decl{Name: decl.Name, Label: decl.Name, Built: true, Span: decl.Span}
		if i >= 0 {
			s.errorf(d.Attributes[i].Span, "@@dynamic is not allowed in a type_builder")
		}
	}
	return decl, s.looseConstraints(d.Attributes), i >= 0
}

var attributeNames = []string{"alias", "description", "skip", "assert", "check", "stream.done", "stream.not_null", "stream.with_state", "dynamic"}

// decl reads the attributes of a block or a member, other than constraints.
func (s *scope) decl(name syntax.Name, attributes []*syntax.Attribute, block bool) Decl {
	decl := Decl{Name: name.Text, Label: name.Text, Built: s.parent != nil, Span: name.Span}
	var seen uint
	for _, a := range attributes {
		i := slices.Index(attributeNames, a.Name)
		switch {
		case a.IsConstraint():
			continue
		case i < 0:
			s.errorf(a.Span, "unknown attribute %q%s", a.Name, s.suggest(a.Name, slices.Values(attributeNames)))
			continue
		case seen&(1<<i) != 0:
			s.errorf(a.Span, "%s already has %s", name.Text, a.Span.Text())
		case a.Name == "alias":
			decl.Label, decl.LabelErr = s.attributeText(a)
		case a.Name == "description":
			decl.Description, decl.DescriptionErr = s.attributeText(a)
			decl.Described = true
		case a.Name == "dynamic" && !block:
			s.errorf(a.Span, "write @@dynamic, with two @, for the whole class or enum")
		case len(a.Args) > 0:
			s.errorf(a.Args[0].Span, "%s takes no argument", a.Span.Text())
		case a.Name == "skip":
			decl.Skip = true
		}
		seen |= 1 << i
	}
	return decl
}

func (s *scope) attributeText(a *syntax.Attribute) (text string, unsupported *diag.Diagnostic) {
	if len(a.Args) != 1 {
		s.errorf(a.Span, "%s takes one string", a.Span.Text())
		return "", nil
	}
	v := a.Args[0]
	if s.isText("the argument of "+a.Span.Text(), v) && v.Kind != syntax.StringValue {
		unsupported = diag.Errorf(v.Span, "only a plain string is supported in %s; write the text in place of %s", a.Span.Text(), v.Span.Text())
		s.warnf(v.Span, "%s, or the tests that need it cannot run", unsupported.Message)
		s.schema.hasUnsupportedText = true
		return v.Span.Text(), unsupported
	}
	return v.Text, nil
}
