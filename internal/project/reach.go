package project

import (
	"cmp"

	"github.com/bamltest/bamltest/internal/diag"
)

// A Reach is what BAML learns by walking a result type. The order of that walk decides the order of ctx.output_format,
// and whose constraints a class or an enum has when a reply is parsed.
type Reach struct {
	// Uses are the uses of classes, enums and recursive aliases, in the order met. A use that BAML would print like
	// an earlier one is left out. Others are not, so a name can come again, and bring a recursive class's earlier fields forward.
	Uses []*Type
	// Built holds the types with constraints that are written in a type_builder.
	Built map[*Type]bool
}

// Reach walks from result with a stack, as BAML does, so a class's later fields come first.
func (s *Schema) Reach(result *Type) Reach {
	type use struct {
		*Type
		notNull bool // BAML puts @stream.not_null on the result, on lists and maps, and on their parts
		built   bool // and adds nothing to the types of a type_builder
	}
	type printed struct {
		hash                uint64
		notNull, lacksBlock bool
	}
	reach := Reach{Built: map[*Type]bool{}}
	seen, aliases, hashes := map[printed]bool{}, map[string]bool{}, map[*Type]uint64{}
	for stack := []use{{Type: result, notNull: true}}; len(stack) > 0; {
		u := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if len(u.Constraints) > 0 {
			reach.Built[u.Type] = u.built
		}
		key := printed{s.printedHash(u.Type, hashes), !u.built && (u.notNull || u.Elem != nil), u.built && s.hasBlockAttributes(u.Type)}
		if seen[key] {
			continue
		}
		seen[key] = u.Kind != ListKind
		if u.Kind == ClassKind || u.Kind == EnumKind || u.Kind == AliasKind {
			reach.Uses = append(reach.Uses, u.Type)
		}
		switch {
		case u.Kind == ClassKind:
			for _, field := range s.Class(u.Name).Fields {
				if !field.Skip {
					stack = append(stack, use{Type: field.Type, built: field.Built})
				}
			}
		case u.Kind == AliasKind && !aliases[u.Name]:
			for _, name := range s.Alias(u.Name).Cycle {
				aliases[name] = true
				stack = append(stack, use{Type: s.Alias(name).Type})
			}
		default:
			for part := range u.Parts {
				stack = append(stack, use{part, u.Elem != nil, u.built})
			}
		}
	}
	return reach
}

// UnsupportedText returns the first LabelErr or DescriptionErr that the prompt or the parser would meet in result, or nil.
func (s *Schema) UnsupportedText(result *Type) (first *diag.Diagnostic) {
	if !s.hasUnsupportedText && (s.parent == nil || !s.parent.hasUnsupportedText) {
		return nil
	}
	meet := func(d *Decl) {
		if !d.Skip {
			first = cmp.Or(first, d.LabelErr, d.DescriptionErr)
		}
	}
	for _, t := range s.Reach(result).Uses {
		switch t.Kind {
		case ClassKind:
			meet(&s.Class(t.Name).Decl)
			for _, field := range s.Class(t.Name).Fields {
				meet(&field.Decl)
			}
		case EnumKind:
			first = cmp.Or(first, s.Enum(t.Name).LabelErr) // its own description is never shown
			for _, v := range s.Enum(t.Name).Values {
				meet(v)
			}
		}
	}
	return first
}

// hasBlockAttributes reports whether BAML adds something that it prints to each use of t outside a type_builder.
func (s *Schema) hasBlockAttributes(t *Type) bool {
	return len(s.BlockConstraints(t)) > 0 || t.Kind == EnumKind && s.Enum(t.Name).Dynamic
}

// printedHash is the same for types that BAML prints alike: it prints a constraint with no expression,
// and for a use with none of its own, those of its class or enum.
func (s *Schema) printedHash(t *Type, known map[*Type]uint64) uint64 {
	if hash, ok := known[t]; ok {
		return hash
	}
	hash := t.headHash()
	for part := range t.Parts {
		hash = mix(hash, "", s.printedHash(part, known))
	}
	constraints := t.Constraints
	if len(constraints) == 0 {
		constraints = s.BlockConstraints(t)
	}
	for _, c := range constraints {
		hash = c.mixHead(hash)
	}
	known[t] = hash
	return hash
}
