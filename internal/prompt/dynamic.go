package prompt

import (
	"slices"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// undeclared coerces an extra field of a dynamic class to the type that BAML infers for it. The items of a list or
// a map get the union of their types, in which the first member that fits wins: so ["a", 1] becomes ["a", "1"].
func (c *coercer) undeclared(v value.Value) value.Value {
	if cell, ok := v.(value.Cell); ok {
		return cell.Guess
	}
	if entries, ok := v.(*value.Map); ok && entries.Len() == 0 {
		return c.fail(func() string { return "BAML takes no empty map for an extra field of a dynamic class" })
	}
	if t := inferred(v); t != nil {
		return c.coerce(t, v)
	}
	return v
}

// inferred returns nil for a value that holds a class, an enum or media, and so has its types already.
func inferred(v value.Value) *project.Type {
	t := &project.Type{}
	switch v := v.(type) {
	case value.String:
		t.Kind = project.StringKind
	case value.Int:
		t.Kind = project.IntKind
	case value.Float:
		t.Kind = project.FloatKind
	case value.Bool:
		t.Kind = project.BoolKind
	case value.Null:
		t.Kind = project.NullKind
	case value.List:
		t.Kind, t.Elem = project.ListKind, inferredUnion(v)
	case *value.Map:
		var items value.List
		for _, item := range v.All() {
			items = append(items, item)
		}
		t.Kind, t.Key, t.Elem = project.MapKind, &project.Type{Kind: project.StringKind}, inferredUnion(items)
	default:
		return nil
	}
	if (t.Kind == project.ListKind || t.Kind == project.MapKind) && t.Elem == nil {
		return nil
	}
	return t
}

func inferredUnion(items value.List) *project.Type {
	union := &project.Type{Kind: project.UnionKind}
	var seen nameSet
	for _, item := range items {
		t := inferred(item)
		if t == nil {
			return nil
		}
		if text := t.String(); !seen.has[text] && t.Kind != project.NullKind {
			seen.add(text)
			union.Members = append(union.Members, t)
		}
	}
	if len(items) == 0 || slices.Contains(items, value.Value(value.Null{})) {
		union.Members = append(union.Members, &project.Type{Kind: project.NullKind})
	}
	if len(union.Members) == 1 {
		return union.Members[0]
	}
	return union
}
