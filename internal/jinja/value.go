package jinja

import (
	"math"
	"math/big"
)

// A Kind is the sort of a value. Values of different kinds are ordered as their kinds are.
type Kind uint8

// The kinds of value.
const (
	UndefinedKind Kind = iota
	NoneKind
	BoolKind
	IntKind
	FloatKind
	StringKind
	ListKind
	MapKind // a map, a class or a namespace
	EnumKind
	ObjectKind // an [Object], a function or a macro
)

func (k Kind) String() string {
	return [...]string{"undefined", "null", "a bool", "an int", "a float", "a string", "a list", "a map", "an enum", "an object"}[k]
}

// A Value is what an expression gives. The zero Value is undefined.
type Value struct {
	kind   Kind
	safe   bool   // a string that needs no HTML escaping
	cell   bool   // a CSV field: str is its text, whatever its kind
	number int64  // a bool, an int, or the bits of a float
	str    string // a string, or an enum's name
	ref    any    // *list, *Map, Object, *big.Int, an enum's label, or the Origin of another scalar
}

type list struct {
	items  []Value
	data   bool // it came from BAML, so its nones print as null
	lazy   bool // MiniJinja has an iterator here, which is no sequence
	opaque bool // and one of unknown length, which prints as <iterator>
	group  bool // made by groupby: its two items are also .grouper and .list
	spare  bool // made by +, and no other list uses the capacity past its items
	origin Origin

	pending func() []Value // gives the items when they are first wanted; see [Value.Items]
}

// None returns the null value.
func None() Value { return Value{kind: NoneKind} }

// Bool returns b as a value.
func Bool(b bool) Value {
	if b {
		return Value{kind: BoolKind, number: 1}
	}
	return Value{kind: BoolKind}
}

// Int returns n as a value.
func Int(n int64) Value { return Value{kind: IntKind, number: n} }

func count(n int) Value { return Int(int64(n)) }

func wideInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return Value{kind: IntKind, ref: n}
}

// Float returns f as a value.
func Float(f float64) Value { return Value{kind: FloatKind, number: int64(math.Float64bits(f))} }

// String returns s as a value.
func String(s string) Value { return Value{kind: StringKind, str: s} }

// List returns a list like those that templates make, in which none prints as "none".
func List(items []Value) Value { return Value{kind: ListKind, ref: &list{items: items}} }

// DataList returns a list like those in a function's arguments, in which none prints as "null".
func DataList(items []Value) Value {
	return Value{kind: ListKind, ref: &list{items: items, data: true}}
}

// DeferredList returns a list whose items are made only if something looks inside it. Goroutines must not share it.
func DeferredList(items func() []Value) Value {
	return Value{kind: ListKind, ref: &list{pending: items}}
}

// DeferredMap is like [DeferredList], for a map.
func DeferredMap(entries func() *Map) Value { return (&Map{pending: entries}).Value() }

func iterator(items []Value, opaque bool) Value {
	return Value{kind: ListKind, ref: &list{items: items, lazy: true, opaque: opaque}}
}

// Enum returns an enum value as prompts see it: it prints as label, equals the string name and has it as .value.
func Enum(name, label string) Value { return Value{kind: EnumKind, str: name, ref: label} }

// Kind returns the sort of v.
func (v Value) Kind() Kind { return v.kind }

// Truth reports whether an if takes v as true.
func (v Value) Truth() bool {
	switch v.kind {
	case UndefinedKind, NoneKind:
		return false
	case BoolKind, IntKind, FloatKind:
		return v.float() != 0
	case StringKind:
		return v.str != ""
	case ListKind:
		return len(v.Items()) > 0 || v.opaque()
	case MapKind:
		return v.Map().Len() > 0
	}
	object, ok := v.ref.(interface{ Truth() bool })
	return !ok || object.Truth()
}

// AsString returns the text of a string.
func (v Value) AsString() (string, bool) {
	if v.kind != StringKind && !v.cell {
		return "", false
	}
	return v.str, true
}

// AsInt returns an int, a whole float or a bool as an integer.
func (v Value) AsInt() (int64, bool) {
	if v.kind == FloatKind {
		f := v.float()
		if f == 1<<63 { // Rust's cast saturates
			return math.MaxInt64, true
		}
		return int64(f), f == math.Trunc(f) && f >= math.MinInt64 && f < math.MaxInt64
	}
	return v.number, v.kind == BoolKind || v.kind == IntKind && v.wide() == nil
}

// AsFloat returns an int or a float as a float.
func (v Value) AsFloat() (float64, bool) { return v.float(), v.kind == IntKind || v.kind == FloatKind }

func (v Value) float() float64 {
	if v.kind == FloatKind {
		return math.Float64frombits(uint64(v.number))
	}
	if wide := v.wide(); wide != nil {
		f, _ := wide.Float64()
		return f
	}
	return float64(v.number)
}

// wide returns an int that does not fit in 64 bits, or nil.
func (v Value) wide() *big.Int {
	n, _ := v.ref.(*big.Int)
	return n
}

// numeric reports whether arithmetic takes v.
func (v Value) numeric() bool { return v.kind >= BoolKind && v.kind <= FloatKind }

// absent reports whether v is undefined or none, as an optional argument that was not given is.
func (v Value) absent() bool { return v.kind <= NoneKind }

// opaque reports whether v is an iterator of unknown length.
func (v Value) opaque() bool { return v.kind == ListKind && v.ref.(*list).opaque }

// IsLazy reports whether v is a list that MiniJinja has as an iterator, such as a range or a slice.
func (v Value) IsLazy() bool { return v.kind == ListKind && v.ref.(*list).lazy }

// sequence reports whether v is a list, and no iterator.
func (v Value) sequence() bool { return v.kind == ListKind && !v.IsLazy() }

// textual returns v or, for a CSV field that holds no list or map, its text.
func (v Value) textual() Value {
	if v.cell && v.kind < ListKind {
		return String(v.str)
	}
	return v
}

// Items returns the items of a list, or nil. They must not be changed.
func (v Value) Items() []Value {
	l, ok := v.ref.(*list)
	if !ok {
		return nil
	}
	if l.pending != nil {
		l.items, l.pending = l.pending(), nil
	}
	return l.items
}

// Map returns the entries of a map or a class, or nil.
func (v Value) Map() *Map {
	m, _ := v.ref.(*Map)
	if m != nil && m.pending != nil {
		origin := m.origin
		*m = *m.pending()
		m.origin = origin
	}
	return m
}

// Object returns the host object that v holds, or nil.
func (v Value) Object() Object {
	if v.kind != ObjectKind {
		return nil
	}
	return v.ref.(Object)
}
