package jinja

import "iter"

// A Map is a map or a class. It keeps its keys in the order they were first set. A nil Map is empty.
type Map struct {
	entries   []entry
	index     map[mapKey]int // only past scanLimit entries
	labels    []string       // of a class: what each key prints as
	class     bool
	namespace bool // templates may set its attributes
	origin    Origin

	pending func() *Map // gives the entries when they are first wanted; see [Value.Map]
}

type entry struct{ key, value Value }

// scanLimit is the size up to which a scan of the keys beats building a hash table.
const scanLimit = 16

// A mapKey is the same for values that are the same key.
type mapKey struct {
	kind   Kind
	number int64
	str    string
}

func keyOf(v Value) mapKey {
	if v.kind == StringKind || v.kind == EnumKind {
		return mapKey{kind: v.kind, str: v.str}
	}
	if n, ok := v.AsInt(); ok && v.kind != BoolKind {
		return mapKey{kind: IntKind, number: n}
	}
	var p printer
	p.nested(v, false)
	return mapKey{kind: v.kind, str: string(p.out)}
}

// NewMap returns an empty map with room for size entries.
func NewMap(size int) *Map { return &Map{entries: make([]entry, 0, size)} }

// NewClass returns an empty class with room for size fields; see [Map.SetField]. A class is a map that always
// prints opened up, with its labels for keys.
func NewClass(size int) *Map {
	return &Map{entries: make([]entry, 0, size), labels: make([]string, 0, size), class: true}
}

// Value returns m as a value.
func (m *Map) Value() Value { return Value{kind: MapKind, ref: m} }

// Len returns the number of entries.
func (m *Map) Len() int {
	if m == nil {
		return 0
	}
	return len(m.entries)
}

func (m *Map) find(key mapKey) int {
	if m == nil {
		return -1
	}
	if m.index != nil {
		if i, ok := m.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range m.entries {
		if k := &m.entries[i].key; k.kind == StringKind && key.kind == StringKind {
			if k.str == key.str {
				return i
			}
		} else if keyOf(*k) == key {
			return i
		}
	}
	return -1
}

func (m *Map) lookup(key Value) (Value, bool) {
	i := m.find(keyOf(key))
	// An enum equals its name but hashes differently, so BAML finds it only in a map too small to hash.
	if i < 0 && (key.cell || key.kind == EnumKind && m.Len() == 1 && !m.class) {
		i = m.find(keyOf(String(key.str)))
	}
	if i < 0 {
		return Value{}, false
	}
	return m.entries[i].value, true
}

// Get returns the value of key, if it is set.
func (m *Map) Get(key string) (Value, bool) {
	if i := m.find(mapKey{kind: StringKind, str: key}); i >= 0 {
		return m.entries[i].value, true
	}
	return Value{}, false
}

// Set gives key a value, and returns m. A key that is already set keeps its place.
func (m *Map) Set(key string, v Value) *Map {
	if i := m.find(mapKey{kind: StringKind, str: key}); i >= 0 {
		m.entries[i].value = v
	} else {
		m.add(String(key), v)
	}
	return m
}

// SetField adds a new field to a class, and returns m. The field is read by its name, and prints as its label.
func (m *Map) SetField(name, label string, v Value) *Map {
	m.labels = append(m.labels, label)
	return m.Set(name, v)
}

func (m *Map) put(key, v Value) {
	if i := m.find(keyOf(key)); i >= 0 {
		m.entries[i].value = v
	} else {
		m.add(key, v)
	}
}

func (m *Map) add(key, v Value) {
	m.entries = append(m.entries, entry{key, v})
	if len(m.entries) > scanLimit {
		if m.index == nil {
			m.index = make(map[mapKey]int, cap(m.entries))
		}
		for i := len(m.index); i < len(m.entries); i++ {
			m.index[keyOf(m.entries[i].key)] = i
		}
	}
}

// IsClass reports whether m was made by [NewClass].
func (m *Map) IsClass() bool { return m != nil && m.class }

// All yields the entries in order, with each key as text.
func (m *Map) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := range m.Len() {
			if !yield(m.entries[i].key.String(), m.entries[i].value) {
				return
			}
		}
	}
}

// Labelled is like [Map.All], but the fields of a class go by their labels.
func (m *Map) Labelled() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := range m.Len() {
			if !yield(m.shownKey(i).String(), m.entries[i].value) {
				return
			}
		}
	}
}

// Keys yields the keys in order, as text.
func (m *Map) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range m.All() {
			if !yield(key) {
				return
			}
		}
	}
}

func (m *Map) shownKey(i int) Value {
	if i < len(m.labels) {
		return String(m.labels[i])
	}
	return m.entries[i].key
}

// update sets each entry of other in m, and returns m.
func (m *Map) update(other *Map) *Map {
	for i := range other.Len() {
		m.put(other.entries[i].key, other.entries[i].value)
	}
	return m
}

// column returns one value for each entry.
func (m *Map) column(pick func(entry) Value) []Value {
	values := make([]Value, m.Len())
	for i := range values {
		values[i] = pick(m.entries[i])
	}
	return values
}

func entryKey(e entry) Value   { return e.key }
func entryValue(e entry) Value { return e.value }
func entryPair(e entry) Value  { return List([]Value{e.key, e.value}) }
