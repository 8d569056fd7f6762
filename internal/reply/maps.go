package reply

import (
	"slices"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A placed type knows whether it is part of a type_builder. BAML marks the key of every other map with @stream.not_null,
// so two keys that are written alike can differ.
type placed struct {
	*project.Type
	built bool
}

func (t placed) members() []placed {
	members := make([]placed, len(t.Members))
	for i, m := range t.Members {
		members[i] = placed{m, t.built}
	}
	return members
}

func (p *fitter) resolve(t placed) placed {
	for t.Kind == project.AliasKind {
		alias := p.schema.Alias(t.Name)
		t = placed{alias.Type, alias.Built}
	}
	return t
}

// untypedMap returns the failure that BAML meets once it has a value, when it gives each part its type again:
// it cannot do so for a map whose union has maps with different types of key. It returns nil if there is none.
// The value is of one of the types, and like BAML, the walk does not know which.
func (p *fitter) untypedMap(v value.Value, types []placed) *remark {
	switch v := v.(type) {
	case *value.Checked:
		return p.untypedMap(v.Value, types)
	case *value.Class:
		for _, field := range p.schema.Class(v.Name).Fields {
			item, _ := v.Fields.Get(field.Name)
			if r := p.untypedMap(item, []placed{{field.Type, field.Built}}); r != nil {
				return &remark{fact: within, step: step{kind: fieldStep, name: field.Name}, inner: r}
			}
		}
	case value.List:
		elems := elemsOf(p.collections(nil, types, map[placed]bool{}))
		for i, item := range v {
			if r := p.untypedMap(item, elems); r != nil {
				return &remark{fact: within, step: step{kind: itemStep, index: i}, inner: r}
			}
		}
	case *value.Map:
		maps := p.mapsWithOneKey(types, map[placed][]placed{})
		if maps == nil {
			want := &project.Type{Kind: project.UnionKind}
			for _, t := range types {
				want.Members = append(want.Members, t.Type)
			}
			return &remark{fact: mixedKeys, want: want}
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
func (p *fitter) collections(found, types []placed, entered map[placed]bool) []placed {
	for _, t := range types {
		switch t = p.resolve(t); {
		case t.Kind == project.UnionKind && !entered[t]:
			entered[t] = true
			found = p.collections(found, t.members(), entered)
		case t.Elem != nil:
			found = append(found, t)
		}
	}
	return found
}

// mapsWithOneKey returns the maps that a value of one of the types can be, or nil if their keys differ.
// So a union nested in another, by its constraints or a recursive alias, does not count if its own keys differ.
func (p *fitter) mapsWithOneKey(types []placed, ofUnion map[placed][]placed) (maps []placed) {
	for _, t := range types {
		switch t = p.resolve(t); t.Kind {
		case project.UnionKind:
			if _, known := ofUnion[t]; !known {
				ofUnion[t] = p.mapsWithOneKey(t.members(), ofUnion)
			}
			for _, m := range ofUnion[t] {
				maps = appendNew(maps, m)
			}
		case project.MapKind:
			maps = append(maps, t)
		}
	}
	if slices.ContainsFunc(maps, func(t placed) bool { return t.Key.Hash() != maps[0].Key.Hash() || t.built != maps[0].built }) {
		return nil
	}
	return maps
}

func elemsOf(collections []placed) (elems []placed) {
	for _, t := range collections {
		elems = appendNew(elems, placed{t.Elem, t.built})
	}
	return elems
}

func appendNew(types []placed, t placed) []placed {
	if slices.Contains(types, t) {
		return types
	}
	return append(types, t)
}
