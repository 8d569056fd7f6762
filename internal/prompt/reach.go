package prompt

import "github.com/bamltest/bamltest/internal/project"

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

func reachOf(schema *project.Schema, result *project.Type) *reach {
	r := &reach{}
	for _, t := range schema.Reach(result).Uses {
		switch {
		case t.Kind == project.EnumKind:
			r.enums.add(t.Name)
		case t.Kind == project.ClassKind:
			r.classes.add(t.Name)
			if !r.recursiveClasses.has[t.Name] {
				r.recursiveClasses.add(schema.Class(t.Name).Cycle...)
			}
		case !r.aliases.has[t.Name]:
			r.aliases.add(schema.Alias(t.Name).Cycle...)
		}
	}
	return r
}
