package project

import (
	"slices"

	"github.com/bamltest/bamltest/internal/syntax"
)

// An aliasState is an alias while its scope is checked.
type aliasState struct {
	*Alias
	scope *scope
	body  *syntax.Type
	ready *Type
}

func (s *scope) alias(name string) *aliasState {
	if a := s.aliases[name]; a != nil || s.parent == nil {
		return a
	}
	return s.parent.alias(name)
}

// expanded returns what a use of the alias is replaced by.
func (a *aliasState) expanded() *Type {
	if a.ready == nil {
		// The placeholder ends a cycle that expanding ready recursive aliases could enter.
		a.ready = measured(&Type{Kind: AliasKind, Name: a.Name, Span: a.Span})
		a.ready = a.scope.expand(a.body, a)
	}
	return a.ready
}

func (s *scope) defineAliases(decls []*syntax.TypeDecl) {
	states := make([]*aliasState, len(decls))
	for i, d := range decls {
		a := &aliasState{Alias: &Alias{Name: d.Name.Text, Built: s.parent != nil, Span: d.Name.Span}, scope: s, body: d.Target}
		if a.body == nil {
			a.body = &syntax.Type{Text: "string", Span: a.Span}
		}
		for _, attribute := range a.body.Attributes {
			if !attribute.IsConstraint() && !attribute.IsStreaming() {
				s.errorf(attribute.Span, "a type alias takes only @check and @assert, not %s", attribute.Span.Text())
			}
		}
		s.checkForms(a.body.Attributes, len(a.body.Attributes))
		states[i], s.aliases[a.Name], s.schema.aliases[a.Name] = a, a, a.Alias
	}
	name := func(a *aliasState) string { return a.Name }
	for _, cycle := range cycles(states, func(a *aliasState) []*aliasState { return s.aliasesIn(nil, a.body, false) }) {
		s.errorf(cycle[0].Span, "these aliases stand for each other, with no list, map or class between: %s", cycleText(cycle, name))
	}
	for _, cycle := range cycles(states, func(a *aliasState) []*aliasState { return s.aliasesIn(nil, a.body, true) }) {
		names := namesOf(cycle, name)
		for _, a := range cycle {
			a.Cycle = names
		}
	}
	for _, a := range states {
		if a.Cycle == nil {
			a.Type = a.expanded()
		} else {
			a.Type = s.expand(a.body, nil)
		}
	}
}

// aliasesIn appends the aliases of this scope that t names, with deep also those inside lists and maps.
func (s *scope) aliasesIn(found []*aliasState, t *syntax.Type, deep bool) []*aliasState {
	if a := s.aliases[t.Text]; a != nil && t.Kind == syntax.NamedType {
		return append(found, a)
	}
	if deep || !slices.Contains([]syntax.TypeKind{syntax.ListType, syntax.MapType}, t.Kind) {
		for _, item := range t.Items {
			found = s.aliasesIn(found, item, deep)
		}
	}
	return found
}
