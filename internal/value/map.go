package value

import (
	"iter"
	"slices"
)

// A Map keeps its keys in the order they were first set. The zero Map is empty, and a nil one can be read.
type Map struct {
	entries []entry
	index   map[string]int // only past scanLimit entries
}

type entry struct {
	key   string
	value Value
}

// scanLimit is the size up to which a scan of the keys beats building a hash table.
const scanLimit = 16

// NewMap returns an empty map with room for size entries.
func NewMap(size int) *Map {
	// Most maps are this small, and then one allocation does for the map and its entries.
	type small struct {
		Map
		room [3]entry
	}
	if size > len(small{}.room) {
		return &Map{entries: make([]entry, 0, size)}
	}
	m := &small{}
	m.entries = m.room[:0]
	return &m.Map
}

// Len returns the number of entries.
func (m *Map) Len() int {
	if m == nil {
		return 0
	}
	return len(m.entries)
}

func (m *Map) find(key string) int {
	if m == nil {
		return -1
	}
	if m.index == nil {
		return slices.IndexFunc(m.entries, func(e entry) bool { return e.key == key })
	}
	if i, ok := m.index[key]; ok {
		return i
	}
	return -1
}

// Get returns the value of key, if it is set.
func (m *Map) Get(key string) (Value, bool) {
	if i := m.find(key); i >= 0 {
		return m.entries[i].value, true
	}
	return nil, false
}

// Set gives key a value, and returns m. A key that is already set keeps its place.
func (m *Map) Set(key string, v Value) *Map {
	if i := m.find(key); i >= 0 {
		m.entries[i].value = v
		return m
	}
	m.entries = append(m.entries, entry{key, v})
	if len(m.entries) > scanLimit {
		if m.index == nil {
			m.index = make(map[string]int, cap(m.entries))
		}
		for i := len(m.index); i < len(m.entries); i++ {
			m.index[m.entries[i].key] = i
		}
	}
	return m
}

// All yields the entries in order.
func (m *Map) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := range m.Len() {
			if !yield(m.entries[i].key, m.entries[i].value) {
				return
			}
		}
	}
}

// Keys yields the keys in order.
func (m *Map) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range m.All() {
			if !yield(key) {
				return
			}
		}
	}
}
