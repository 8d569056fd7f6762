package constraint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A closedMap has all the keys that it could have, so reading another is a mistake.
type closedMap struct {
	entries *jinja.Map
	message string // with verbs for the key and a hint
}

func closed(m *jinja.Map, message string) jinja.Value { return m.Value().From(closedMap{m, message}) }

func (m closedMap) Read(name string, found bool) error {
	if found {
		return nil
	}
	return fmt.Errorf(m.message, name, diag.Suggest(name, m.entries.Keys()))
}

// underscore is the origin of _.
type underscore struct{ entries *jinja.Map }

func (u underscore) Read(name string, found bool) error {
	if !found && name == "row" {
		return errors.New("there is no _.row, because this test has no .csv or .jsonl file")
	}
	return closedMap{u.entries, "_ has no field %q%s"}.Read(name, found)
}

// columns is the origin of _.row.
type columns struct{ entries *jinja.Map }

func (c columns) Read(name string, found bool) error {
	return closedMap{c.entries, "the row has no column %q%s"}.Read(name, found)
}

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
	return place{root: &root{e.Test.Schema, t, onField}}.convert(v)
}

// convert returns v as it appears at p.
func (p place) convert(v value.Value) jinja.Value {
	p.data = v
	switch v := v.(type) {
	case value.List:
		items := make([]jinja.Value, len(v))
		for i, item := range v {
			items[i] = place{root: p.root, parent: &p}.convert(item)
		}
		return jinja.List(items).From(&p)
	case *value.Map:
		return p.entries(v).Value().From(&p)
	case *value.Class:
		return p.entries(v.Fields).Value().From(&p)
	case *value.Checked:
		inner := p.convert(v.Value)
		m := inner.Map()
		if _, isMap := v.Value.(*value.Map); !isMap { // a map gains a key, where all else is wrapped
			m = jinja.NewMap(2).Set("value", inner)
		}
		return m.Set("checks", checksOf(v)).Value().From(&p)
	}
	return jinja.Plain(v).From(&p)
}

func (p *place) entries(m *value.Map) *jinja.Map {
	converted := jinja.NewMap(m.Len())
	for key, item := range m.All() {
		converted.Set(key, place{root: p.root, parent: p, key: key}.convert(item))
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
	constraints := t.Constraints
	switch t.Kind {
	case project.StringKind, project.ListKind, project.LiteralKind:
		names = append(names, "length")
	case project.EnumKind:
		constraints = slices.Concat(constraints, p.schema.Enum(t.Name).Constraints)
		names = append(names, "length")
	case project.ClassKind:
		class := p.schema.Class(t.Name)
		constraints = slices.Concat(constraints, class.Constraints)
		for _, field := range class.Fields {
			names = append(names, field.Name)
		}
	}
	if slices.ContainsFunc(constraints, func(c *project.Constraint) bool { return !c.Assert }) {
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
