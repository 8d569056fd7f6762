// Package jsondiff compares JSON values field by field. The order of keys does not count; 1 and 1.0 differ.
package jsondiff

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bamltest/bamltest/internal/value"
)

// A Change is one place where two values differ. Its text is neither clipped nor made safe for a terminal.
type Change struct {
	Path string // such as jobs[0].title; "" for the whole value
	Old  string // as JSON; "" if the field or item was added
	New  string // as JSON; "" if it was removed
}

// String returns the change on one line, such as `jobs[0].title: "CEO" → "CTO"`.
func (c Change) String() string {
	prefix := ""
	if c.Path != "" {
		prefix = c.Path + ": "
	}
	switch {
	case c.Old == "":
		return prefix + "added " + c.New
	case c.New == "":
		return prefix + "removed " + c.Old
	}
	return prefix + c.Old + " → " + c.New
}

// Equal reports whether a and b are the same value.
func Equal(a, b json.RawMessage) bool { return len(Diff(a, b)) == 0 }

// Diff returns the changes from before to after. If either is not JSON, that is one change of the whole.
func Diff(before, after json.RawMessage) []Change {
	if bytes.Equal(before, after) {
		return nil
	}
	a, errBefore := value.ParseJSON(string(before))
	b, errAfter := value.ParseJSON(string(after))
	if errBefore != nil || errAfter != nil {
		return []Change{{Old: string(before), New: string(after)}}
	}
	var d differ
	d.compare(a, b)
	return d.changes
}

type differ struct {
	path    []byte
	changes []Change
}

// compare takes nil for a value that is absent.
func (d *differ) compare(a, b value.Value) {
	switch a := a.(type) {
	case *value.Map:
		if b, ok := b.(*value.Map); ok {
			d.compareMaps(a, b)
			return
		}
	case value.List:
		if b, ok := b.(value.List); ok {
			d.compareLists(a, b)
			return
		}
	}
	if !same(a, b) {
		d.changes = append(d.changes, Change{strings.TrimPrefix(string(d.path), "."), show(a), show(b)})
	}
}

func (d *differ) compareAt(step string, a, b value.Value) {
	d.path = append(d.path, step...)
	d.compare(a, b)
	d.path = d.path[:len(d.path)-len(step)]
}

func (d *differ) compareMaps(a, b *value.Map) {
	for key, before := range a.All() {
		after, _ := b.Get(key)
		d.compareAt(keyStep(key), before, after)
	}
	for key, after := range b.All() {
		if _, ok := a.Get(key); !ok {
			d.compareAt(keyStep(key), nil, after)
		}
	}
}

// compareLists sets a common end aside, so that one item added or removed does not change all that follow.
func (d *differ) compareLists(a, b value.List) {
	for len(a) != len(b) && min(len(a), len(b)) > 0 && same(a[len(a)-1], b[len(b)-1]) {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	item := func(list value.List, i int) value.Value {
		if i < len(list) {
			return list[i]
		}
		return nil
	}
	for i := range max(len(a), len(b)) {
		d.compareAt("["+strconv.Itoa(i)+"]", item(a, i), item(b, i))
	}
}

func same(a, b value.Value) bool {
	switch a := a.(type) {
	case *value.Map:
		b, ok := b.(*value.Map)
		if !ok || a.Len() != b.Len() {
			return false
		}
		for key, item := range a.All() {
			if other, _ := b.Get(key); !same(item, other) {
				return false
			}
		}
		return true
	case value.List:
		b, ok := b.(value.List)
		return ok && slices.EqualFunc(a, b, same)
	}
	return a == b
}

func show(v value.Value) string {
	if v == nil {
		return ""
	}
	return string(value.JSON(v))
}

func keyStep(key string) string {
	needsQuotes := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if key == "" || strings.ContainsFunc(key, needsQuotes) {
		return "[" + show(value.String(key)) + "]"
	}
	return "." + key
}
