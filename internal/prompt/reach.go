package prompt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bamltest/bamltest/internal/project"
)

// A nameSet keeps names in the order they were first added.
type nameSet struct {
	names []string
	has   map[string]bool
}

func (s *nameSet) add(names ...string) {
	if s.has == nil {
		s.has = map[string]bool{}
	}
	for _, name := range names {
		if !s.has[name] {
			s.has[name] = true
			s.names = append(s.names, name)
		}
	}
}

// reach is the declared types that a result type leads to, each kind in the order of ctx.output_format.
type reach struct {
	enums, classes, recursiveClasses, aliases nameSet
}

// reachOf walks with a stack as BAML does, so a class's later fields come first.
//
// BAML visits a type again if it is marked in another way, which can bring a recursive class's earlier fields forward.
// The marks are constraints, and a @stream.not_null that it puts on the result and on what a list or a map holds.
func reachOf(schema *project.Schema, result *project.Type) *reach {
	type use struct {
		typ     *project.Type
		notNull bool
	}
	r := &reach{}
	shapes := shapes{ofType: map[*project.Type]*project.Type{}, ofText: map[string]*project.Type{}}
	visited := map[use]bool{}
	for stack := []use{{result, true}}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if top.typ = shapes.of(top.typ); visited[top] {
			continue
		}
		visited[top] = top.typ.Kind != project.ListKind
		for _, next := range r.visit(schema, top.typ) {
			stack = append(stack, use{next, top.typ.Elem != nil})
		}
	}
	return r
}

// visit records t, and returns the types that it leads to.
func (r *reach) visit(schema *project.Schema, t *project.Type) (next []*project.Type) {
	switch t.Kind {
	case project.EnumKind:
		r.enums.add(t.Name)
	case project.ClassKind:
		class := schema.Class(t.Name)
		r.classes.add(t.Name)
		if !r.recursiveClasses.has[t.Name] {
			r.recursiveClasses.add(class.Cycle...)
		}
		for _, field := range class.Fields {
			if !field.Skip {
				next = append(next, field.Type)
			}
		}
	case project.AliasKind:
		if r.aliases.has[t.Name] {
			break
		}
		for _, name := range schema.Alias(t.Name).Cycle {
			r.aliases.add(name)
			next = append(next, schema.Alias(name).Type)
		}
	default:
		return partsOf(t)
	}
	return next
}

func partsOf(t *project.Type) []*project.Type {
	if t.Elem == nil {
		return t.Members
	}
	return slices.DeleteFunc([]*project.Type{t.Key, t.Elem}, func(part *project.Type) bool { return part == nil })
}

// shapes picks one type to stand for all that are written alike. Their text would do,
// but expanded aliases can make it exponentially long.
type shapes struct {
	ofType map[*project.Type]*project.Type
	ofText map[string]*project.Type
}

func (s shapes) of(t *project.Type) *project.Type {
	if s.ofType[t] != nil {
		return s.ofType[t]
	}
	text := fmt.Appendf(nil, "%d %s %#v", t.Kind, t.Name, t.Literal)
	for _, part := range partsOf(t) {
		text = fmt.Appendf(text, " %p", s.of(part))
	}
	for _, constraint := range t.Constraints {
		text = fmt.Appendf(text, " %t %q", constraint.Assert, constraint.Name)
	}
	shape := cmp.Or(s.ofText[string(text)], t)
	s.ofText[string(text)], s.ofType[t] = shape, shape
	return shape
}
