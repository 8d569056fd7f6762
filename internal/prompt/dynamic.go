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
	if items, isList := v.(value.List); isHollow(v) && (!isList || len(items) > 0) {
		return c.fail(func() string { return "BAML cannot infer the type of an extra field that holds nothing; leave it out" })
	}
	if t := inferred(v); t != nil {
		return c.coerce(t, v)
	}
	return v
}

// isHollow reports whether v is made of lists and maps alone.
func isHollow(v value.Value) bool {
	items, isCollection := v.(value.List)
	if entries, isMap := v.(*value.Map); isMap {
		items, isCollection = valuesOf(entries), true
	}
	return isCollection && !slices.ContainsFunc(items, func(item value.Value) bool { return !isHollow(item) })
}

func valuesOf(entries *value.Map) (items value.List) {
	for _, item := range entries.All() {
		items = append(items, item)
	}
	return items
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
		t.Kind, t.Key, t.Elem = project.MapKind, &project.Type{Kind: project.StringKind}, inferredUnion(valuesOf(v))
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
