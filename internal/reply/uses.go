package reply

import (
	"cmp"
	"slices"

	"github.com/bamltest/bamltest/internal/project"
)

// uses come from the [project.Reach] of the result type. They only matter if a use of a class or an enum has constraints.
type uses struct {
	known bool
	last  map[string]*project.Type // by class or enum
	built map[*project.Type]bool   // those written in a type_builder
}

// constraintsOf returns the constraints of a use of a type, and then those of its class or enum.
// In a type_builder, the first replace the second.
func (p *fitter) constraintsOf(t *project.Type) []*project.Constraint {
	block := p.schema.BlockConstraints(t)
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
	if p.uses.known {
		return &p.uses
	}
	if p.uses.known = true; p.hasConstrainedUse(p.result, map[*project.Type]bool{}) {
		reach := p.schema.Reach(p.result)
		p.uses.last, p.uses.built = map[string]*project.Type{}, reach.Built
		for _, t := range reach.Uses {
			p.uses.last[t.Name] = t
		}
	}
	return &p.uses
}

// hasConstrainedUse spares most result types the slower walk of Reach.
func (p *fitter) hasConstrainedUse(t *project.Type, seen map[*project.Type]bool) bool {
	if t.Kind <= project.LiteralKind || seen[t] {
		return false
	}
	switch seen[t] = true; t.Kind {
	case project.EnumKind:
		return len(t.Constraints) > 0
	case project.ClassKind:
		inField := func(f *project.Field) bool { return !f.Skip && p.hasConstrainedUse(f.Type, seen) }
		return len(t.Constraints) > 0 || slices.ContainsFunc(p.schema.Class(t.Name).Fields, inField)
	case project.AliasKind:
		return p.hasConstrainedUse(p.schema.Alias(t.Name).Type, seen)
	}
	for part := range t.Parts {
		if p.hasConstrainedUse(part, seen) {
			return true
		}
	}
	return false
}
