package reply

import (
	"cmp"
	"slices"

	"github.com/bamltest/bamltest/internal/project"
)

// uses are what BAML learns by walking a result type. They only matter if a use of a class or an enum has constraints.
type uses struct {
	known bool
	last  map[string]*project.Type // by class or enum
	built map[*project.Type]bool   // those written in a type_builder
}

// blockConstraints returns the @@assert and @@check of a class or an enum.
func (p *fitter) blockConstraints(t *project.Type) []*project.Constraint {
	switch t.Kind {
	case project.ClassKind:
		return p.schema.Class(t.Name).Constraints
	case project.EnumKind:
		return p.schema.Enum(t.Name).Constraints
	}
	return nil
}

// constraintsOf returns the constraints of a use of a type, and then those of its class or enum.
// In a type_builder, the first replace the second.
func (p *fitter) constraintsOf(t *project.Type) []*project.Constraint {
	block := p.blockConstraints(t)
	switch {
	case len(t.Constraints) == 0:
		return block
	case len(block) == 0 || p.findUses().built[t]:
		return t.Constraints
	}
	return slices.Concat(t.Constraints, block)
}

// looseConstraints returns what runs on every loose fit of the class or enum t.
// BAML keeps one copy of each for a result type, with the constraints of the last use that it met there.
// So with the fields `a Item @check(...)` and `b Item`, the check runs on b too.
func (p *fitter) looseConstraints(t *project.Type) []*project.Constraint {
	return p.constraintsOf(cmp.Or(p.findUses().last[t.Name], t))
}

func (p *fitter) findUses() *uses {
	if !p.uses.known {
		if p.uses.known = true; p.hasConstrainedUse(p.result, map[*project.Type]bool{}) {
			p.walkUses()
		}
	}
	return &p.uses
}

func isDeclared(t *project.Type) bool {
	return t.Kind == project.ClassKind || t.Kind == project.EnumKind
}

// hasConstrainedUse spares most result types the slower walk of walkUses.
func (p *fitter) hasConstrainedUse(t *project.Type, seen map[*project.Type]bool) (found bool) {
	if isDeclared(t) && len(t.Constraints) > 0 {
		return true
	}
	p.eachPart(t, func(part *project.Type, _ *project.Field) {
		if !found && part.Kind > project.LiteralKind && !seen[part] {
			seen[part] = true
			found = p.hasConstrainedUse(part, seen)
		}
	})
	return found
}

// walkUses walks the result type as BAML does: with a stack, passing over a type that it would print like an earlier one.
func (p *fitter) walkUses() {
	type use struct {
		*project.Type
		notNull bool // BAML puts @stream.not_null on the result, on lists and maps, and on their parts
		built   bool // and adds nothing to the types of a type_builder
	}
	p.uses.last, p.uses.built = map[string]*project.Type{}, map[*project.Type]bool{}
	seen, aliases, printed := map[use]bool{}, map[string]bool{}, typeSet{sameConstraints: p.printConstraintsAlike}
	for stack := []use{{Type: p.result, notNull: true}}; len(stack) > 0; {
		u := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		p.uses.built[u.Type] = u.built
		key := use{printed.canonical(u.Type), !u.built && (u.notNull || u.Elem != nil), u.built && p.hasBlockAttributes(u.Type)}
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
				p.uses.last[u.Name] = u.Type
			}
			p.eachPart(u.Type, func(part *project.Type, field *project.Field) {
				stack = append(stack, use{part, u.Elem != nil, field == nil && u.built || field != nil && field.Built})
			})
		}
	}
}

// hasBlockAttributes reports whether BAML adds something that it prints to each use of t outside a type_builder.
func (p *fitter) hasBlockAttributes(t *project.Type) bool {
	return len(p.blockConstraints(t)) > 0 || t.Kind == project.EnumKind && p.schema.Enum(t.Name).Dynamic
}

// printConstraintsAlike compares constraints as BAML prints them, with no expression.
// A use with none of its own has those of its class or enum in their place.
func (p *fitter) printConstraintsAlike(a, b *project.Type) bool {
	printed := func(t *project.Type) []*project.Constraint {
		if len(t.Constraints) == 0 {
			return p.blockConstraints(t)
		}
		return t.Constraints
	}
	return slices.EqualFunc(printed(a), printed(b), func(a, b *project.Constraint) bool { return a.Assert == b.Assert && a.Name == b.Name })
}

// eachPart visits the types that t leads to, with the field if t is a class.
func (p *fitter) eachPart(t *project.Type, visit func(*project.Type, *project.Field)) {
	switch t.Kind {
	case project.ClassKind:
		for _, field := range p.schema.Class(t.Name).Fields {
			if !field.Skip {
				visit(field.Type, field)
			}
		}
	case project.AliasKind:
		visit(p.schema.Alias(t.Name).Type, nil)
	case project.MapKind:
		visit(t.Key, nil)
		visit(t.Elem, nil)
	case project.ListKind:
		visit(t.Elem, nil)
	default:
		for _, member := range t.Members {
			visit(member, nil)
		}
	}
}
