// Package cover records which parts of a project its tests reach, and reports those that they do not.
// Each part is known by the place where it starts, so results from any process can be added up.
package cover

import (
	"cmp"
	"slices"
	"sync"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// A Tracker collects what one case reaches. The zero Tracker is ready, and goroutines may share it.
type Tracker struct {
	mu      sync.Mutex
	reached map[diag.Span]bool
}

// Branch records that a branch or a loop of a template was rendered.
func (t *Tracker) Branch(span diag.Span) { t.reach(span) }

// Field records that an assertion read a field of the result.
func (t *Tracker) Field(field *project.Field) { t.reach(field.Span) }

// Value records the enum values and union members in v, a result of type typ.
func (t *Tracker) Value(schema *project.Schema, typ *project.Type, v value.Value) {
	typ, v = schema.Resolve(typ), unchecked(v)
	if typ.Kind == project.UnionKind {
		if member := memberOf(schema, typ, v); member != nil {
			t.reach(memberSpan(typ, member))
			t.Value(schema, member, v)
		}
		return
	}
	if !fits(schema, typ, v, 0) {
		return
	}
	switch v := v.(type) {
	case value.Enum:
		if declared := schema.Enum(typ.Name).Value(v.Name); declared != nil {
			t.reach(declared.Span)
		}
	case *value.Class:
		for _, field := range schema.Class(typ.Name).Fields {
			if item, ok := v.Fields.Get(field.Name); ok {
				t.Value(schema, field.Type, item)
			}
		}
	case value.List:
		for i, item := range v {
			t.Value(schema, itemType(typ, i), item)
		}
	case *value.Map:
		for key, item := range v.All() {
			t.key(schema, typ.Key, key)
			t.Value(schema, typ.Elem, item)
		}
	}
}

// key records the key of a map, which is a string even where its type is an enum.
func (t *Tracker) key(schema *project.Schema, typ *project.Type, key string) {
	if typ.Kind == project.EnumKind {
		t.Value(schema, typ, value.Enum{Type: typ.Name, Name: key})
	} else {
		t.Value(schema, typ, value.String(key))
	}
}

func (t *Tracker) reach(span diag.Span) {
	if span.File == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reached == nil {
		t.reached = map[diag.Span]bool{}
	}
	t.reached[span] = true
}

// Places returns the places that were reached, sorted, each once.
func (t *Tracker) Places() []result.Place {
	t.mu.Lock()
	defer t.mu.Unlock()
	var places []result.Place
	for span := range t.reached {
		places = append(places, result.PlaceOf(span))
	}
	slices.SortFunc(places, comparePlaces)
	return slices.Compact(places)
}

func comparePlaces(a, b result.Place) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
