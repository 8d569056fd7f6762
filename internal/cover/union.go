package cover

import (
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// lookahead is how many levels of lists and maps are compared to tell members such as int[] and string[] apart.
// With no bound, a recursive union of them would take exponential time.
const lookahead = 3

// memberOf returns the member of union that v is: the literal it equals, else the first that it fits, else nil.
func memberOf(schema *project.Schema, union *project.Type, v value.Value) *project.Type {
	var first *project.Type
	for _, member := range union.Members {
		if member.Kind == project.LiteralKind && member.Literal == v {
			return member
		}
		if first == nil && fits(schema, member, v, lookahead) {
			first = member
		}
	}
	return first
}

// fits reports whether v has type t, looking at most depth levels into lists and maps.
func fits(schema *project.Schema, t *project.Type, v value.Value, depth int) bool {
	t, v = schema.Resolve(t), unchecked(v)
	switch t.Kind {
	case project.UnionKind:
		return slices.ContainsFunc(t.Members, func(member *project.Type) bool { return fits(schema, member, v, depth) })
	case project.LiteralKind:
		return t.Literal == v
	}
	switch v := v.(type) {
	case value.Null:
		return t.Kind == project.NullKind
	case value.Bool:
		return t.Kind == project.BoolKind
	case value.Int:
		return t.Kind == project.IntKind
	case value.Float:
		return t.Kind == project.FloatKind
	case value.String:
		return t.Kind == project.StringKind
	case value.Enum:
		return t.Kind == project.EnumKind && t.Name == v.Type
	case *value.Class:
		return t.Kind == project.ClassKind && t.Name == v.Name
	case value.List:
		ok := t.Kind == project.ListKind || t.Kind == project.TupleKind && len(t.Members) == len(v)
		for i := 0; ok && depth > 0 && i < len(v); i++ {
			ok = fits(schema, itemType(t, i), v[i], depth-1)
		}
		return ok
	case *value.Map:
		if t.Kind != project.MapKind || depth == 0 {
			return t.Kind == project.MapKind
		}
		for _, item := range v.All() {
			if !fits(schema, t.Elem, item, depth-1) {
				return false
			}
		}
		return true
	}
	return false
}

// itemType returns the type of item i of a list or a tuple.
func itemType(t *project.Type, i int) *project.Type {
	if t.Kind == project.TupleKind {
		return t.Members[i]
	}
	return t.Elem
}

func unchecked(v value.Value) value.Value {
	if checked, ok := v.(*value.Checked); ok {
		return unchecked(checked.Value)
	}
	return v
}

// memberSpan returns the place that stands for a member of union. The null of T? is at the question mark.
// A union within a union has no place, since its own members have.
func memberSpan(union, member *project.Type) diag.Span {
	if member.Kind == project.UnionKind {
		return diag.Span{}
	}
	span := member.Span
	if span.File == nil {
		span = union.Span
	}
	if member.Kind == project.NullKind && span.File != nil {
		span.Start = max(span.Start, span.End-1)
	}
	return span
}
