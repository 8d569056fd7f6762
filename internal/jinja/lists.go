package jinja

import (
	"slices"
	"strconv"
	"strings"
)

// follow reads a path such as "address.city" or "tags.0". It returns false if a step before the last is undefined.
func (r *renderer) follow(v Value, path string, probing bool) (Value, bool) {
	for step := range strings.SplitSeq(path, ".") {
		if r.spend(1); v.kind == UndefinedKind {
			return v, false
		}
		key := String(step)
		if step != "" && step[0] <= '9' {
			if i, err := strconv.ParseUint(step, 10, 31); err == nil {
				key = Int(int64(i))
			}
		}
		v = r.read(v, key, probing)
	}
	return v, true
}

func (r *renderer) mustFollow(v Value, path string, probing bool) Value {
	v, ok := r.follow(v, path, probing)
	if !ok {
		r.fail("cannot read %q: a part of it is undefined", path)
	}
	return v
}

// followOr reads a path, or gives fallback where it leads nowhere.
func (r *renderer) followOr(v Value, path string, fallback Value) Value {
	if v, _ = r.follow(v, path, fallback.kind != UndefinedKind); v.kind == UndefinedKind {
		return fallback
	}
	return v
}

func (c *call) mapped(items []Value, f func(Value) Value) []Value {
	c.spend(len(items))
	results := make([]Value, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func mapFilter(c *call) Value {
	items := c.iterate(c.operand)
	attribute, fallback := c.keyword("attribute"), c.keyword("default")
	if attribute.absent() {
		c.keywords() // MiniJinja drops them
		name, args := c.str(c.required()), Args{Positional: c.rest()}
		c.filterNamed(name)
		return List(c.mapped(items, func(item Value) Value { return c.applyFilter(name, item, args) }))
	}
	return List(c.mapped(items, func(item Value) Value {
		if path := c.text(attribute); fallback.kind != UndefinedKind {
			return c.followOr(item, path, fallback)
		} else if attribute.kind == StringKind {
			return c.mustFollow(item, path, false)
		}
		return c.read(item, attribute, false)
	}))
}

// selecting returns select, reject, selectattr or rejectattr.
func selecting(keep, byAttribute bool) builtin {
	return func(c *call) Value {
		var path string
		if byAttribute {
			path = c.text(c.required())
		}
		test, args := c.optionalText(), Args{Positional: c.rest()}
		if test != "" {
			c.testNamed(test)
		}
		return List(slices.DeleteFunc(slices.Clone(c.iterate(c.operand)), func(v Value) bool {
			if byAttribute {
				v = c.mustFollow(v, path, probes(test))
			}
			if test == "" {
				return v.Truth() != keep
			}
			return c.applyTest(test, v, args) != keep
		}))
	}
}

// extreme returns min (-1), which gives the first of equals, or max (+1), which gives the last.
func extreme(sign int) builtin {
	return func(c *call) Value {
		var best Value
		for i, item := range c.iterate(c.operand) {
			if i == 0 || (c.compare(item, best) >= 0) == (sign > 0) {
				best = item
			}
		}
		return best
	}
}

// sortKeys returns what items are compared by: pick of each, with its case folded unless the call says case_sensitive.
func (c *call) sortKeys(items []Value, pick func(Value) Value) []Value {
	sensitive := c.flag(c.keyword("case_sensitive"))
	return c.mapped(items, func(item Value) Value {
		key := pick(item)
		if key.kind == StringKind && !sensitive {
			c.scan(len(key.str) * perCharacter)
			return String(fold(key.str))
		}
		return key
	})
}

// order returns the indexes of keys in a stable order.
func (r *renderer) order(keys []Value, reversed bool) []int {
	indexes := make([]int, len(keys))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortFunc(indexes, func(i, j int) int {
		order := r.compare(keys[i], keys[j])
		switch {
		case order == 0:
			return i - j
		case reversed:
			return -order
		}
		return order
	})
	return indexes
}

func (c *call) sorted(items []Value, pick func(Value) Value) Value {
	sorted := c.allot(len(items))
	for _, i := range c.order(c.sortKeys(items, pick), c.flag(c.keyword("reverse"))) {
		sorted = append(sorted, items[i])
	}
	return List(sorted)
}

func itself(v Value) Value { return v }

func sortFilter(c *call) Value {
	attribute := c.keyword("attribute")
	if attribute.absent() {
		return c.sorted(c.iterate(c.operand), itself)
	}
	paths := c.collect(strings.FieldsFuncSeq(c.str(attribute), func(r rune) bool { return r == ',' }))
	return c.sorted(c.iterate(c.operand), func(item Value) Value {
		keys := c.mapped(paths, func(path Value) Value { return c.followOr(item, strings.TrimSpace(path.str), Value{}) })
		if len(keys) == 1 {
			return keys[0]
		}
		return List(keys)
	})
}

func dictsortFilter(c *call) Value {
	column := 0
	if c.keyword("by").str == "value" {
		column = 1
	}
	return c.sorted(c.mapOf(c.operand).column(entryPair), func(pair Value) Value { return pair.Items()[column] })
}

// runs returns the indexes of keys, in order, split into runs of equal keys.
func (r *renderer) runs(keys []Value) [][]int {
	var runs [][]int
	indexes, start := r.order(keys, false), 0
	for end := 1; end <= len(indexes); end++ {
		if end == len(indexes) || r.compare(keys[indexes[start]], keys[indexes[end]]) != 0 {
			runs, start = append(runs, indexes[start:end]), end
		}
	}
	return runs
}

func uniqueFilter(c *call) Value {
	items, pick := c.iterate(c.operand), itself
	if attribute := c.keyword("attribute"); !attribute.absent() {
		pick = func(item Value) Value { return c.followOr(item, c.str(attribute), Value{}) }
	}
	first := make([]bool, len(items))
	for _, run := range c.runs(c.sortKeys(items, pick)) {
		first[run[0]] = true
	}
	var kept []Value
	for i, item := range items {
		if first[i] {
			kept = append(kept, item)
		}
	}
	return List(kept)
}

func groupbyFilter(c *call) Value {
	attribute, fallback := c.optional(), c.keyword("default")
	if attribute.absent() {
		attribute = c.keyword("attribute")
	}
	items, path := c.iterate(c.operand), c.str(attribute)
	pick := func(item Value) Value { return c.followOr(item, path, fallback) }
	var groups []Value
	for _, run := range c.runs(c.sortKeys(items, pick)) {
		members := c.allot(len(run))
		for _, i := range run {
			members = append(members, items[i])
		}
		pair := []Value{pick(members[len(members)-1]), iterator(members, false)}
		groups = append(groups, Value{kind: ListKind, ref: &list{items: pair, group: true}})
	}
	return List(groups)
}

// padded returns items as a list, with filler added up to size unless it is absent.
func (r *renderer) padded(items []Value, size int, filler Value) Value {
	r.spend(callSteps)
	if filler.absent() || len(items) >= size {
		return List(items)
	}
	items = append(r.allot(size), items...)
	for len(items) < size {
		items = append(items, filler)
	}
	return List(items)
}

func batchFilter(c *call) Value {
	size, filler := c.amount(c.required(), 1), c.optional()
	var batches []Value
	for batch := range slices.Chunk(c.iterate(c.operand), size) {
		batches = append(batches, c.padded(batch, size, filler))
	}
	return List(batches)
}

func sliceFilter(c *call) Value {
	parts, filler, rest := c.amount(c.required(), 1), c.optional(), c.iterate(c.operand)
	shortest, longer := len(rest)/parts, len(rest)%parts
	columns := c.allot(parts)
	for i := range parts {
		size := shortest
		if i < longer {
			size++
		}
		columns, rest = append(columns, c.padded(rest[:size], shortest+1, filler)), rest[size:]
	}
	return List(columns)
}

func chainFilter(c *call) Value {
	parts := append([]Value{c.operand}, c.rest()...)
	if !slices.ContainsFunc(parts, func(v Value) bool { return v.kind != MapKind }) {
		merged, sorted := &Map{}, &Map{}
		for _, part := range parts {
			merged.update(c.mapOf(part))
		}
		for _, i := range c.order(merged.column(entryKey), false) {
			sorted.put(merged.entries[i].key, merged.entries[i].value)
		}
		return sorted.Value()
	}
	var items []Value
	for _, part := range parts {
		items = append(items, c.iterate(part)...)
		c.fitItems(float64(len(items)))
	}
	if slices.ContainsFunc(parts, func(v Value) bool { return !v.sequence() }) {
		return iterator(items, true)
	}
	return List(items)
}

func zipFilter(c *call) Value {
	parts := append([]Value{c.operand}, c.rest()...)
	columns := c.mapped(parts, func(part Value) Value { return List(c.iterate(part)) })
	length := len(columns[0].Items())
	for _, column := range columns {
		length = min(length, len(column.Items()))
	}
	rows := c.allot(length)
	for i := range length {
		rows = append(rows, List(c.mapped(columns, func(column Value) Value { return column.Items()[i] })))
	}
	return iterator(rows, slices.ContainsFunc(parts, Value.opaque))
}
