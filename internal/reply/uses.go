package reply

import (
	"cmp"
	"slices"

	"github.com/bamltest/bamltest/internal/project"
)

// constraintsOf returns the constraints of a use of a type, and then those of its class or enum.
func (p *fitter) constraintsOf(t *project.Type) []*project.Constraint {
	var own []*project.Constraint
	switch t.Kind {
	case project.ClassKind:
		own = p.schema.Class(t.Name).Constraints
	case project.EnumKind:
		own = p.schema.Enum(t.Name).Constraints
	}
	if len(own) == 0 {
		return t.Constraints
	}
	return slices.Concat(t.Constraints, own)
}

// looseConstraints returns what runs on every loose fit of the class or enum t.
// BAML keeps one copy of each for a result type, with the constraints of the last use that it met there.
// So with fields `a Item` and `b Item @check(...)`, the check may run on a too.
func (p *fitter) looseConstraints(t *project.Type) []*project.Constraint {
	if !p.walked {
		p.walked = true
		if p.hasConstrainedUse(p.result, map[*project.Type]bool{}) {
			p.lastUses = p.findLastUses()
		}
	}
	return p.constraintsOf(cmp.Or(p.lastUses[t.Name], t))
}

func isDeclared(t *project.Type) bool {
	return t.Kind == project.ClassKind || t.Kind == project.EnumKind
}

// hasConstrainedUse spares most result types the slower walk of findLastUses.
func (p *fitter) hasConstrainedUse(t *project.Type, seen map[*project.Type]bool) (found bool) {
	if isDeclared(t) && len(t.Constraints) > 0 {
		return true
	}
	p.eachPart(t, func(part *project.Type) {
		if !found && part.Kind > project.LiteralKind && !seen[part] {
			seen[part] = true
			found = p.hasConstrainedUse(part, seen)
		}
	})
	return found
}

// findLastUses walks the result type as BAML does: with a stack, passing over a type that it would print like an earlier one.
func (p *fitter) findLastUses() map[string]*project.Type {
	type use struct {
		*project.Type
		notNull bool // BAML puts @stream.not_null on the result, on lists and maps, and on their parts
	}
	var (
		last    = map[string]*project.Type{}
		seen    = map[use]bool{}
		aliases = map[string]bool{}
		printed = typeSet{ignoreExpressions: true}
	)
	for stack := []use{{p.result, true}}; len(stack) > 0; {
		u := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		key := use{printed.canonical(u.Type), u.notNull || u.Elem != nil}
		switch {
		case seen[key]:
		case u.Kind == project.AliasKind:
			for _, name := range p.schema.Alias(u.Name).Cycle {
				if !aliases[name] {
					aliases[name] = true
					stack = append(stack, use{Type: p.schema.Alias(name).Type})
				}
			}
		default:
			seen[key] = u.Kind != project.ListKind
			if isDeclared(u.Type) {
				last[u.Name] = u.Type
			}
			p.eachPart(u.Type, func(part *project.Type) { stack = append(stack, use{part, u.Elem != nil}) })
		}
	}
	return last
}

func (p *fitter) eachPart(t *project.Type, visit func(*project.Type)) {
	switch t.Kind {
	case project.ClassKind:
		for _, field := range p.schema.Class(t.Name).Fields {
			if !field.Skip {
				visit(field.Type)
			}
		}
	case project.AliasKind:
		visit(p.schema.Alias(t.Name).Type)
	case project.MapKind:
		visit(t.Key)
		visit(t.Elem)
	case project.ListKind:
		visit(t.Elem)
	default:
		for _, member := range t.Members {
			visit(member)
		}
	}
}
