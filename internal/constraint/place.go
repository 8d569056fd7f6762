package constraint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A root is a value with a declared type: the result, an argument or a judge's verdict.
type root struct {
	schema   *project.Schema
	declared *project.Type
	onField  func(*project.Field)
}

// A place is a part of a root. Its types are worked out only when a read finds nothing.
type place struct {
	*root
	parent *place // nil at the root
	key    string // in the parent, unless that is a list
	data   value.Value
}

func (e *evaluation) typed(v value.Value, t *project.Type, onField func(*project.Field)) jinja.Value {
	return (&place{root: &root{e.Test.Schema, t, onField}, data: v}).value()
}

// value returns the data at p as an assertion sees it. What that holds is converted when it is first read.
func (p *place) value() jinja.Value {
	switch p.data.(type) {
	case value.List:
		return jinja.DeferredList(p.items).From(p)
	case *value.Map, *value.Class, *value.Checked:
		return jinja.DeferredMap(p.entries).From(p)
	}
	return jinja.Plain(p.data).From(p)
}

func (p *place) items() []jinja.Value {
	list := p.data.(value.List)
	items, places := make([]jinja.Value, len(list)), make([]place, len(list))
	for i, item := range list {
		places[i] = place{root: p.root, parent: p, data: item}
		items[i] = places[i].value()
	}
	return items
}

func (p *place) entries() *jinja.Map {
	switch data := p.data.(type) {
	case *value.Class:
		return p.convert(data.Fields)
	case *value.Checked:
		if entries, isMap := data.Value.(*value.Map); isMap { // a map gains a key, where all else is wrapped
			return p.convert(entries).Set("checks", checksOf(data))
		}
		inner := *p
		inner.data = data.Value
		return jinja.NewMap(2).Set("value", inner.value()).Set("checks", checksOf(data))
	}
	return p.convert(p.data.(*value.Map))
}

func (p *place) convert(entries *value.Map) *jinja.Map {
	converted, places := jinja.NewMap(entries.Len()), make([]place, 0, entries.Len())
	for key, item := range entries.All() {
		places = append(places, place{p.root, p, key, item})
		converted.Set(key, places[len(places)-1].value())
	}
	return converted
}

func checksOf(v *value.Checked) jinja.Value {
	checks := jinja.Plain(v.ChecksByName()).Map()
	for _, check := range checks.All() {
		closed(check.Map(), "a check has no field %q%s")
	}
	return closed(checks, "the value has no @check named %q%s")
}

// bare returns the value at p without its checks.
func (p *place) bare() value.Value {
	if checked, ok := p.data.(*value.Checked); ok {
		return checked.Value
	}
	return p.data
}

// types returns every type that a value at p could have: each union, and its members. It is empty if nothing declares p.
func (p *place) types() []*project.Type {
	if p.parent == nil {
		return p.spread(nil, p.declared)
	}
	_, inList := p.parent.bare().(value.List)
	var types []*project.Type
	for _, t := range p.parent.types() {
		switch {
		case t.Kind == project.ListKind && inList, t.Kind == project.MapKind && !inList:
			types = p.spread(types, t.Elem)
		case t.Kind == project.ClassKind && !inList:
			if field := p.schema.Class(t.Name).Field(p.key); field != nil {
				types = p.spread(types, field.Type)
			}
		}
	}
	return types
}

func (p *place) spread(types []*project.Type, t *project.Type) []*project.Type {
	if slices.Contains(types, t) {
		return types
	}
	types = append(types, t)
	switch t.Kind {
	case project.AliasKind:
		return p.spread(types, p.schema.Resolve(t))
	case project.UnionKind:
		for _, member := range t.Members {
			types = p.spread(types, member)
		}
	}
	return types
}

// Read reports a field to coverage, and refuses a name that no type of p has.
func (p *place) Read(name string, found bool) error {
	if found {
		p.cover(name)
		return nil
	}
	if _, isMap := p.bare().(*value.Map); isMap {
		return nil
	}
	if _, wrapped := p.data.(*value.Checked); wrapped {
		return fmt.Errorf(`a value with checks has only "value" and "checks", and no %q (what was checked is under .value)`, name)
	}
	types := p.types()
	var fields []string
	for _, t := range types {
		if t.Kind == project.MapKind || t.Kind == project.MediaKind {
			return nil
		}
		fields = append(fields, p.attributes(t)...)
	}
	if len(types) == 0 || slices.Contains(fields, name) {
		return nil
	}
	return fmt.Errorf("%s has no field %q%s", types[0], name, p.hint(name, types, fields))
}

func (p *place) cover(name string) {
	if instance, ok := p.data.(*value.Class); ok && p.onField != nil {
		if class := p.schema.Class(instance.Name); class != nil && class.Field(name) != nil {
			p.onField(class.Field(name))
		}
	}
}

// attributes returns the names that can be read from a value of type t, apart from those of a union's members.
func (p *place) attributes(t *project.Type) []string {
	var names []string
	switch t.Kind {
	case project.StringKind, project.ListKind, project.LiteralKind, project.EnumKind:
		names = append(names, "length")
	case project.ClassKind:
		for _, field := range p.schema.Class(t.Name).Fields {
			names = append(names, field.Name)
		}
	}
	if project.HasCheck(t.Constraints) || project.HasCheck(p.schema.BlockConstraints(t)) {
		names = append(names, "value", "checks")
	}
	return names
}

// hint names the field whose alias was used, or else the nearest.
func (p *place) hint(name string, types []*project.Type, fields []string) string {
	for _, t := range types {
		if t.Kind != project.ClassKind {
			continue
		}
		for _, field := range p.schema.Class(t.Name).Fields {
			if strings.EqualFold(field.Label, name) {
				return fmt.Sprintf(" (did you mean %q?)", field.Name)
			}
		}
	}
	return diag.Suggest(name, slices.Values(fields))
}
