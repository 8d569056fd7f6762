package reply

import (
	"slices"

	"github.com/bamltest/bamltest/internal/project"
)

// A typeSet gives types that are written alike one pointer.
type typeSet struct {
	sameConstraints func(a, b *project.Type) bool
	first           map[*project.Type]*project.Type // each type to the first like it
	distinct        map[string][]*project.Type      // those first ones, by name
}

func (s *typeSet) canonical(t *project.Type) *project.Type {
	if first, ok := s.first[t]; ok || t == nil {
		return first
	}
	if s.first == nil {
		s.first, s.distinct = map[*project.Type]*project.Type{}, map[string][]*project.Type{}
	}
	// The parts come first, so that the search below adds nothing to the set.
	s.canonical(t.Key)
	s.canonical(t.Elem)
	for _, member := range t.Members {
		s.canonical(member)
	}
	first := t
	if i := slices.IndexFunc(s.distinct[t.Name], func(other *project.Type) bool { return s.alike(t, other) }); i >= 0 {
		first = s.distinct[t.Name][i]
	} else {
		s.distinct[t.Name] = append(s.distinct[t.Name], t)
	}
	s.first[t] = first
	return first
}

func (s *typeSet) same(a, b *project.Type) bool { return a == b || s.canonical(a) == s.canonical(b) }

func (s *typeSet) alike(a, b *project.Type) bool {
	return a.Kind == b.Kind && a.Literal == b.Literal && s.sameConstraints(a, b) &&
		s.same(a.Key, b.Key) && s.same(a.Elem, b.Elem) && slices.EqualFunc(a.Members, b.Members, s.same)
}

func haveSameConstraints(a, b *project.Type) bool {
	return slices.EqualFunc(a.Constraints, b.Constraints, func(a, b *project.Constraint) bool {
		return a.Assert == b.Assert && a.Name == b.Name && a.Source == b.Source
	})
}
