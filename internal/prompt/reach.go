package prompt

import (
	"encoding/binary"
	"slices"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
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
func reachOf(schema *project.Schema, result *project.Type) *reach {
	r := &reach{}
	shapes := shapes{ofType: map[*project.Type]int{}, ofText: map[string]int{}}
	visited := map[int]bool{}
	for stack := []*project.Type{result}; len(stack) > 0; {
		t := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		shape := shapes.of(t)
		if visited[shape] {
			continue
		}
		visited[shape] = t.Kind != project.ListKind
		stack = append(stack, r.visit(schema, t)...)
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

// shapes gives one number to types that are written alike. Their text would do,
// but expanded aliases can make it exponentially long.
type shapes struct {
	ofType map[*project.Type]int
	ofText map[string]int
}

func (s shapes) of(t *project.Type) int {
	if shape, known := s.ofType[t]; known {
		return shape
	}
	text := append([]byte{byte(t.Kind)}, t.Name...)
	if t.Literal != nil {
		text = value.AppendJSON(text, t.Literal)
	}
	for _, part := range partsOf(t) {
		text = binary.AppendVarint(text, int64(s.of(part)))
	}
	for _, constraint := range t.Constraints {
		text = value.AppendString(text, constraint.Name+" "+constraint.Source)
	}
	shape, known := s.ofText[string(text)]
	if !known {
		shape = len(s.ofText)
		s.ofText[string(text)] = shape
	}
	s.ofType[t] = shape
	return shape
}
