package project

import (
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/syntax"
)

// extensionPrefix and the name of a dynamic type make the name of the block that extends it. No source can hold it.
const extensionPrefix = "dynamic "

// canExtend checks the head of a dynamic class or dynamic enum block.
func (s *scope) canExtend(d *syntax.TypeDecl) bool {
	name, base := d.Name.Text, s.parent.schema
	declared, ok := s.parent.lookup(name)
	first, repeated := s.names[extensionPrefix+name]
	switch {
	case !ok:
		s.errorf(d.Name.Span, "the project has no %s %q%s", d.Keyword, name, s.suggest(name, s.parent.declaredAs(d.Keyword)))
	case declared.keyword != d.Keyword:
		s.errorf(d.Name.Span, "dynamic %s cannot extend %s %s", d.Keyword, declared.keyword, name)
	case d.Keyword == syntax.Class && !base.Class(name).Dynamic, d.Keyword == syntax.Enum && !base.Enum(name).Dynamic:
		s.errorf(d.Name.Span, "%s %s has no @@dynamic, so a type_builder cannot extend it", d.Keyword, name)
	case repeated:
		s.errorf(d.Name.Span, "%s is already extended at %s", name, first.span)
	default:
		s.names[extensionPrefix+name] = declaration{span: d.Name.Span}
		return true
	}
	return false
}

// extendClass returns a copy of base with more fields. BAML loads a field that base already has, and fails when the test runs.
func extendClass(base *Class, fields []*Field) (extended *Class, clash *diag.Diagnostic) {
	extended = new(*base)
	extended.Fields = slices.Concat(base.Fields, fields)
	for _, f := range fields {
		if base.Field(f.Name) != nil {
			return extended, diag.Errorf(f.Span, "class %s already has a field %s, so a type_builder cannot add it", base.Name, f.Name)
		}
	}
	return extended, nil
}

// extendEnum returns a copy of base with more values. One that base already has is replaced where it stands.
func extendEnum(base *Enum, values []*Decl) *Enum {
	extended := new(*base)
	extended.Values = slices.Clone(base.Values)
	replacements := map[string]*Decl{}
	for _, v := range values {
		if base.Value(v.Name) == nil {
			extended.Values = append(extended.Values, v)
		} else {
			replacements[v.Name] = v
		}
	}
	for i, old := range base.Values {
		if v := replacements[old.Name]; v != nil {
			v.Built = false
			extended.Values[i] = v
		}
	}
	return extended
}
