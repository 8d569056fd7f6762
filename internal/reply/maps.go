package reply

import (
	"slices"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// untypedMap returns the failure that BAML meets once it has a value, when it gives each part its type again:
// it cannot do so for a map whose union has maps with different types of key. It returns nil if there is none.
// The value is of one of the types, and like BAML, the walk does not know which.
func (p *fitter) untypedMap(v value.Value, types []*project.Type) *remark {
	switch v := v.(type) {
	case *value.Checked:
		return p.untypedMap(v.Value, types)
	case *value.Class:
		for _, field := range p.schema.Class(v.Name).Fields {
			item, _ := v.Fields.Get(field.Name)
			if r := p.untypedMap(item, []*project.Type{field.Type}); r != nil {
				return &remark{fact: within, step: step{kind: fieldStep, name: field.Name}, inner: r}
			}
		}
	case value.List:
		elems := elemsOf(p.collections(nil, types, map[*project.Type]bool{}))
		for i, item := range v {
			if r := p.untypedMap(item, elems); r != nil {
				return &remark{fact: within, step: step{kind: itemStep, index: i}, inner: r}
			}
		}
	case *value.Map:
		maps := p.mapsWithOneKey(types, map[*project.Type][]*project.Type{})
		if maps == nil {
			return &remark{fact: mixedKeys, want: &project.Type{Kind: project.UnionKind, Members: types}}
		}
		elems := elemsOf(maps)
		for key, item := range v.All() {
			if r := p.untypedMap(item, elems); r != nil {
				return &remark{fact: within, step: step{kind: keyStep, name: key}, inner: r}
			}
		}
	}
	return nil
}

// collections adds to found the lists and maps that a value of one of the types can be.
// It enters each union once, though many recursive aliases may lead to it.
func (p *fitter) collections(found, types []*project.Type, entered map[*project.Type]bool) []*project.Type {
	for _, t := range types {
		switch t = p.schema.Resolve(t); {
		case t.Kind == project.UnionKind && !entered[t]:
			entered[t] = true
			found = p.collections(found, t.Members, entered)
		case t.Elem != nil:
			found = append(found, t)
		}
	}
	return found
}

// mapsWithOneKey returns the maps that a value of one of the types can be, or nil if their keys differ.
// So a union nested in another, by its constraints or a recursive alias, does not count if its own keys differ.
func (p *fitter) mapsWithOneKey(types []*project.Type, ofUnion map[*project.Type][]*project.Type) (maps []*project.Type) {
	for _, t := range types {
		switch t = p.schema.Resolve(t); t.Kind {
		case project.UnionKind:
			if _, known := ofUnion[t]; !known {
				ofUnion[t] = p.mapsWithOneKey(t.Members, ofUnion)
			}
			for _, m := range ofUnion[t] {
				maps = appendNew(maps, m)
			}
		case project.MapKind:
			maps = append(maps, t)
		}
	}
	if slices.ContainsFunc(maps, func(t *project.Type) bool { return t.Key.Hash() != maps[0].Key.Hash() }) {
		return nil
	}
	return maps
}

func elemsOf(collections []*project.Type) (elems []*project.Type) {
	for _, t := range collections {
		elems = appendNew(elems, t.Elem)
	}
	return elems
}

func appendNew(types []*project.Type, t *project.Type) []*project.Type {
	if slices.Contains(types, t) {
		return types
	}
	return append(types, t)
}
