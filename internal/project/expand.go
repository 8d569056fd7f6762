package project

import (
	"slices"
	"strconv"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/value"
)

// This file turns types as written into Types. Aliases are expanded once each and then shared, so a Type is never changed
// after it is made. A few aliases can still stand for a huge tree, which those who walk it would pay for: hence the limits.
const (
	maxAliasChain = 20_000
	maxTypeDepth  = 500
	maxTypeSize   = 100_000    // nodes in one type
	maxExpansion  = 10_000_000 // nodes in all the types of a project
)

// use returns the type of a field, a parameter or a result.
func (s *scope) use(t *syntax.Type) *Type {
	s.checkMapKeys(t)
	s.constraints(t.Attributes) // BAML is strict only with these, not with those deeper in the type
	return s.expand(t, nil)
}

// expand returns the Type for t. within is the alias whose body t is, or is a union member of; else nil. There, constraints
// on a use of an alias add to the alias's own. Anywhere else they replace them, and so does a streaming attribute.
func (s *scope) expand(t *syntax.Type, within *aliasState) *Type {
	if s.expanding++; s.expanding > maxAliasChain && s.expansion <= maxExpansion {
		s.errorf(t.Span, "aliases lead here through more than %d types", maxAliasChain)
		s.expansion = maxExpansion + 1
	}
	defer func() { s.expanding-- }()
	if s.expansion > maxExpansion {
		return invalidType(t.Span)
	}
	own := s.looseConstraints(t.Attributes)
	expanded := s.bare(t, within)
	if within != nil && t.Kind == syntax.NamedType {
		own, expanded = slices.Concat(own, expanded.Constraints), expanded.at(t.Span, nil)
	}
	if t.Optional {
		expanded = union(t.Span, []*Type{expanded, measured(&Type{Kind: NullKind, Span: t.Span})})
	}
	if len(own) > 0 || slices.ContainsFunc(t.Attributes, (*syntax.Attribute).IsStreaming) {
		expanded = expanded.at(t.Span, own)
	}
	return s.limit(expanded)
}

func (c *checker) limit(t *Type) *Type {
	size := t.size + len(t.Constraints)
	if c.expansion <= maxExpansion {
		switch c.expansion += size; {
		case t.depth > maxTypeDepth:
			c.errorf(t.Span, "with its aliases expanded, this type is nested more than %d levels deep", maxTypeDepth)
		case size > maxTypeSize:
			c.errorf(t.Span, "with its aliases expanded, this type has more than %d parts", maxTypeSize)
		case c.expansion > maxExpansion:
			c.errorf(t.Span, "with their aliases expanded, the project's types have more than %d parts", maxExpansion)
		default:
			return t
		}
		c.expansion = maxExpansion + 1 // one such error is enough
	}
	return invalidType(t.Span)
}

// invalidType stands in for a type that had an error, and causes no more.
func invalidType(span diag.Span) *Type { return measured(&Type{Kind: StringKind, Span: span}) }

// at returns a copy of t with another place and other constraints.
func (t *Type) at(span diag.Span, constraints []*Constraint) *Type {
	moved := *t
	moved.Span, moved.Constraints = span, constraints
	return &moved
}

// bare expands t without its ? and its attributes.
func (s *scope) bare(t *syntax.Type, within *aliasState) *Type {
	made := &Type{Span: t.Span}
	switch t.Kind {
	case syntax.NamedType:
		return s.named(t, within)
	case syntax.StringType:
		made.Kind, made.Literal = LiteralKind, value.String(t.Text)
	case syntax.NumberType:
		n, err := strconv.ParseInt(t.Text, 10, 64)
		if err != nil {
			s.errorf(t.Span, "a number as a type must be a 64-bit integer")
		}
		made.Kind, made.Literal = LiteralKind, value.Int(n)
	case syntax.ListType:
		made.Kind, made.Elem = ListKind, s.expand(t.Items[0], nil)
	case syntax.MapType:
		made.Kind, made.Key, made.Elem = MapKind, s.expand(t.Items[0], nil), s.expand(t.Items[1], nil)
	case syntax.TupleType, syntax.UnionType:
		made.Kind = TupleKind
		for _, item := range t.Items {
			made.Members = append(made.Members, s.expand(item, within))
		}
		if t.Kind == syntax.UnionType {
			return union(t.Span, made.Members)
		}
	}
	return measured(made)
}

var builtinTypes = []string{"string", "int", "float", "bool", "null", "image", "audio", "pdf", "video", "true", "false"}

func (s *scope) named(t *syntax.Type, within *aliasState) *Type {
	made := &Type{Name: t.Text, Span: t.Span}
	switch declared, _ := s.lookup(t.Text); {
	case slices.Contains(primitiveNames[:], t.Text):
		made.Kind, made.Name = Kind(slices.Index(primitiveNames[:], t.Text)), ""
	case t.Text == "true" || t.Text == "false":
		made.Kind, made.Name, made.Literal = LiteralKind, "", value.Bool(t.Text == "true")
	case slices.Contains(builtinTypes, t.Text):
		made.Kind = MediaKind
	case declared.keyword == syntax.Class:
		made.Kind, made.plain = ClassKind, declared.plain
	case declared.keyword == syntax.Enum:
		made.Kind, made.plain = EnumKind, declared.plain
	case declared.keyword == syntax.Alias:
		alias := s.alias(t.Text)
		// BAML expands the bodies of aliases in the order of their names, and takes in one that is ready even if it is recursive.
		if alias.Cycle == nil || within != nil && alias.Name < within.Name {
			body := alias.expanded()
			return body.at(t.Span, body.Constraints)
		}
		made.Kind = AliasKind
	default:
		s.unknownType(t)
		return invalidType(t.Span)
	}
	return measured(made)
}

func (s *scope) unknownType(t *syntax.Type) {
	// The names are gathered only if suggest, which has a limit, asks for them.
	s.errorf(t.Span, "unknown type %q%s", t.Text, s.suggest(t.Text, func(yield func(string) bool) {
		slices.Values(slices.AppendSeq(slices.Clone(builtinTypes), s.declaredAs(syntax.Class, syntax.Enum, syntax.Alias)))(yield)
	}))
}

// union joins types as BAML does. A nested union is taken apart, and so loses its asserts, unless it has a check; then it stays
// whole and absorbs its own members. Repeats go, null comes last, and a union of one is that one.
func union(span diag.Span, types []*Type) *Type {
	var members []*Type
	var null *Type
	seen, absorbed := map[uint64]bool{}, map[uint64]bool{}
	for _, t := range types {
		flat := []*Type{t}
		if t.Kind == UnionKind && !HasCheck(t.Constraints) {
			flat = t.Members
		}
		for _, m := range flat {
			if id := m.Hash(); m.Kind == NullKind {
				null = m.at(m.Span, nil)
			} else if !seen[id] {
				seen[id] = true
				members = append(members, m)
			}
			if m.Kind == UnionKind {
				for _, inner := range m.Members {
					absorbed[inner.shape] = true
				}
			}
		}
	}
	if null != nil {
		members = append(members, null)
	}
	if members = slices.DeleteFunc(members, func(m *Type) bool { return absorbed[m.shape] }); len(members) == 1 {
		return members[0]
	}
	return measured(&Type{Kind: UnionKind, Members: members, Span: span})
}

// checkMapKeys works on the type as written, because BAML allows no alias as a key.
func (s *scope) checkMapKeys(t *syntax.Type) {
	for _, item := range t.Items {
		s.checkMapKeys(item)
	}
	if t.Kind != syntax.MapType {
		return
	}
	key := t.Items[0]
	declared, known := s.lookup(key.Text)
	// An unknown name has its own error.
	named := key.Kind == syntax.NamedType && !key.Optional &&
		(key.Text == "string" || declared.keyword == syntax.Enum || !known && !slices.Contains(builtinTypes, key.Text))
	if !named && !onlyStringLiterals(key) {
		s.errorf(key.Span, "the key of a map must be string, an enum or string literals")
	}
}

func onlyStringLiterals(t *syntax.Type) bool {
	other := func(t *syntax.Type) bool { return !onlyStringLiterals(t) }
	return !t.Optional && (t.Kind == syntax.StringType || t.Kind == syntax.UnionType && !slices.ContainsFunc(t.Items, other))
}
