package project

import (
	"iter"
	"maps"
	"slices"
)

// A Schema is the set of declared types that one test sees.
type Schema struct {
	classes map[string]*Class
	enums   map[string]*Enum
	aliases map[string]*Alias
	parent  *Schema // the project's schema, if this one comes from a type_builder

	hasUnsupportedText bool // a Decl has a LabelErr or a DescriptionErr
}

// Class returns the named class, or nil.
func (s *Schema) Class(name string) *Class {
	if c := s.classes[name]; c != nil || s.parent == nil {
		return c
	}
	return s.parent.Class(name)
}

// Enum returns the named enum, or nil.
func (s *Schema) Enum(name string) *Enum {
	if e := s.enums[name]; e != nil || s.parent == nil {
		return e
	}
	return s.parent.Enum(name)
}

// Alias returns the named alias, or nil.
func (s *Schema) Alias(name string) *Alias {
	if a := s.aliases[name]; a != nil || s.parent == nil {
		return a
	}
	return s.parent.Alias(name)
}

// BlockConstraints returns the @@assert and @@check of t, if it is a class or an enum.
func (s *Schema) BlockConstraints(t *Type) []*Constraint {
	switch t.Kind {
	case ClassKind:
		return s.Class(t.Name).Constraints
	case EnumKind:
		return s.Enum(t.Name).Constraints
	}
	return nil
}

// Classes yields the classes by name.
func (s *Schema) Classes() iter.Seq[*Class] {
	return inNameOrder(s, func(s *Schema) map[string]*Class { return s.classes })
}

// Enums yields the enums by name.
func (s *Schema) Enums() iter.Seq[*Enum] {
	return inNameOrder(s, func(s *Schema) map[string]*Enum { return s.enums })
}

func inNameOrder[T any](s *Schema, table func(*Schema) map[string]T) iter.Seq[T] {
	return func(yield func(T) bool) {
		all := table(s)
		if s.parent != nil {
			all = map[string]T{}
			maps.Copy(all, table(s.parent))
			maps.Copy(all, table(s))
		}
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if !yield(all[name]) {
				return
			}
		}
	}
}

// Resolve returns t or, if it is a recursive alias, the type that it stands for.
func (s *Schema) Resolve(t *Type) *Type {
	for t.Kind == AliasKind {
		t = s.Alias(t.Name).Type
	}
	return t
}

// WithoutAliases returns a copy of s in which each Label is the Name, as in the values that application code holds.
func (s *Schema) WithoutAliases() *Schema {
	plain := &Schema{classes: map[string]*Class{}, enums: map[string]*Enum{}, parent: s}
	for class := range s.Classes() {
		c := *class
		c.Label, c.Fields = c.Name, make([]*Field, len(c.Fields))
		for i, f := range class.Fields {
			c.Fields[i] = new(*f)
			c.Fields[i].Label = f.Name
		}
		plain.addClass(&c)
	}
	for enum := range s.Enums() {
		e := *enum
		e.Label, e.Values = e.Name, make([]*Decl, len(e.Values))
		for i, v := range enum.Values {
			e.Values[i] = new(*v)
			e.Values[i].Label = v.Name
		}
		plain.addEnum(&e)
	}
	return plain
}

func (s *Schema) addClass(c *Class) {
	c.index = indexByName(c.Fields, func(f *Field) string { return f.Name })
	s.classes[c.Name] = c
}

func (s *Schema) addEnum(e *Enum) {
	e.index = indexByName(e.Values, func(v *Decl) string { return v.Name })
	s.enums[e.Name] = e
}

// Field returns the field with that declared name, or nil.
func (c *Class) Field(name string) *Field {
	if c.index != nil {
		return c.index[name]
	}
	if i := slices.IndexFunc(c.Fields, func(f *Field) bool { return f.Name == name }); i >= 0 {
		return c.Fields[i]
	}
	return nil
}

// Value returns the value with that declared name, or nil.
func (e *Enum) Value(name string) *Decl {
	if e.index != nil {
		return e.index[name]
	}
	if i := slices.IndexFunc(e.Values, func(v *Decl) bool { return v.Name == name }); i >= 0 {
		return e.Values[i]
	}
	return nil
}

// scanLimit is the number of members up to which a scan of their names beats a hash table.
const scanLimit = 16

// indexByName returns a table of the members, or nil if they are few enough to scan.
func indexByName[T any](members []T, name func(T) string) map[string]T {
	if len(members) <= scanLimit {
		return nil
	}
	index := make(map[string]T, len(members))
	for _, member := range slices.Backward(members) {
		index[name(member)] = member
	}
	return index
}
