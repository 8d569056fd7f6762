package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// asKey counts the work of using v as the key of a map.
func (r *renderer) asKey(v Value) Value {
	if v.kind >= StringKind {
		r.text(v)
	}
	return v
}

// read returns owner[key], which is also owner.key.
func (r *renderer) read(owner, key Value, probing bool) Value {
	if owner.kind == UndefinedKind {
		r.fail("cannot read %s from an undefined value", brief(key))
	}
	v, found := r.item(owner.textual(), key)
	if key.kind != StringKind {
		return v
	}
	if !found && r.Documented && key.str == "length" {
		if size, ok := r.size(owner); ok {
			return count(size)
		}
		if owner.kind == ListKind {
			return count(len(owner.Items()))
		}
	}
	if origin := owner.Origin(); origin != nil {
		if err := origin.Read(key.str, found); !probing {
			r.check(err)
		}
	}
	return v
}

func (r *renderer) item(owner, key Value) (Value, bool) {
	switch owner.kind {
	case MapKind:
		return owner.Map().lookup(r.asKey(key))
	case ListKind:
		items := owner.Items()
		if i := slices.Index([]string{"grouper", "list"}, key.str); i >= 0 && owner.ref.(*list).group {
			return items[i], true
		}
		if i, ok := position(key, len(items)); ok && (!owner.opaque() || key.float() >= 0) {
			return items[i], true
		}
	case StringKind:
		if i, ok := key.AsInt(); ok {
			return r.character(owner.str, i)
		}
	case EnumKind:
		if key.kind == StringKind && key.str == "value" {
			return String(owner.str), true
		}
	case ObjectKind:
		if key.kind == StringKind {
			v := owner.Object().Attr(key.str)
			return v, v.kind != UndefinedKind
		}
	}
	return Value{}, false
}

// position returns the place among size items that key names, from the end if it is negative.
func position(key Value, size int) (int, bool) {
	i, ok := key.AsInt()
	if i < 0 {
		i += int64(size)
	}
	return int(i), ok && i >= 0 && i < int64(size)
}

// character returns the i-th character of s, from the end if i is negative.
func (r *renderer) character(s string, i int64) (Value, bool) {
	if i < 0 {
		r.scan(len(s))
		i += int64(utf8.RuneCountInString(s))
	}
	rest := r.skip(s, i)
	if i < 0 || rest == "" {
		return Value{}, false
	}
	_, size := utf8.DecodeRuneInString(rest)
	return String(rest[:size]), true
}

// skip returns s without its first n characters.
func (r *renderer) skip(s string, n int64) string {
	rest := ""
	for at := range s {
		if n--; n < 0 {
			rest = s[at:]
			break
		}
	}
	r.scan(len(s) - len(rest))
	return rest
}

// size returns what the length filter does.
func (r *renderer) size(v Value) (int, bool) {
	switch v = v.textual(); v.kind {
	case StringKind:
		return utf8.RuneCountInString(r.text(v)), true
	case ListKind:
		return len(v.Items()), !v.opaque()
	}
	return v.Map().Len(), v.kind == MapKind || v.listable()
}

// iterate returns what a loop over v goes through. The items must not be changed.
func (r *renderer) iterate(v Value) []Value {
	switch v = v.textual(); v.kind {
	case UndefinedKind, NoneKind:
		return nil
	case ListKind:
		r.spend(len(v.Items()))
		return v.Items()
	case MapKind:
		return r.mapOf(v).column(entryKey)
	case StringKind:
		characters := r.allot(utf8.RuneCountInString(v.str))
		for c := range strings.SplitSeq(v.str, "") {
			characters = append(characters, String(c))
		}
		return characters
	}
	if !v.listable() {
		r.fail("cannot loop over %s", v.kind)
	}
	return nil
}

// mapOf returns the entries of v, and counts the work of going through them.
func (r *renderer) mapOf(v Value) *Map {
	if v.kind != MapKind {
		r.fail("expected a map, found %s", v.kind)
	}
	r.spend(v.Map().Len() * callSteps)
	return v.Map()
}

func (r *renderer) slice(owner, from, to, by Value) Value {
	step := r.bound(by, 1)
	if step == 0 {
		r.fail("the step of a slice cannot be 0")
	}
	switch owner.kind {
	case UndefinedKind, NoneKind:
		return List(nil)
	case StringKind:
		size, _ := r.size(owner)
		start, length := r.window(from, to, step, size, size)
		if step == 1 {
			rest := r.skip(owner.str, int64(start))
			return String(rest[:len(rest)-len(r.skip(rest, int64(length)))])
		}
		r.spend(size / 4)
		return String(string(pick([]rune(owner.str), start, length, step)))
	case ListKind:
		items := owner.Items()
		known := len(items)
		if owner.opaque() && step > 0 {
			known = 0 // MiniJinja counts back from a length of 0
		}
		start, length := r.window(from, to, step, len(items), known)
		if step == 1 {
			return iterator(items[start:start+length], owner.opaque() && length > 0)
		}
		r.spend(length)
		return iterator(pick(items, start, length, step), owner.opaque() && step > 0)
	}
	r.fail("cannot slice %s", owner.kind)
	return Value{}
}

func pick[T any](items []T, start, length, step int) []T {
	picked := make([]T, length)
	for i := range picked {
		picked[i] = items[start+i*step]
	}
	return picked
}

// farthest is past the end of any string or list, and small enough to add up.
const farthest = 1 << 29

func (r *renderer) bound(v Value, fallback int) int {
	if v.kind == NoneKind {
		return fallback
	}
	n, ok := v.AsInt()
	if !ok {
		r.fail("the bounds of a slice must be whole numbers, and this is %s", v.kind)
	}
	return int(max(-farthest, min(n, farthest)))
}

// window returns where a slice of size items starts, and how many it takes. Negative bounds count back from end.
func (r *renderer) window(from, to Value, step, size, end int) (start, length int) {
	place := func(v Value, fallback int) int {
		at := r.bound(v, fallback)
		if at < 0 {
			at = max(0, at+end)
		}
		return min(at, size)
	}
	if step > 0 {
		start = place(from, 0)
		return start, max(0, (place(to, end)-start+step-1)/step)
	}
	start, stop := min(place(from, size), size-1), place(to, 0)
	if stop == 0 {
		stop = -1 // unlike Python, MiniJinja goes through the first item here
	}
	return start, max(0, (start-stop-step-1)/-step)
}
