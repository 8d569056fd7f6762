package jinja

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

func filterTable() map[string]builtin {
	return map[string]builtin{
		"abs":         absFilter,
		"attr":        func(c *call) Value { return c.read(c.operand, c.required(), false) },
		"batch":       batchFilter,
		"bool":        func(c *call) Value { return Bool(c.operand.Truth()) },
		"capitalize":  recase(capitalize),
		"chain":       chainFilter,
		"count":       lengthFilter,
		"d":           defaultFilter,
		"default":     defaultFilter,
		"dictsort":    dictsortFilter,
		"e":           escapeFilter,
		"escape":      escapeFilter,
		"first":       firstFilter,
		"float":       floatFilter,
		"format":      printfFilter,
		"groupby":     groupbyFilter,
		"indent":      indentFilter,
		"int":         intFilter,
		"items":       entries(entryPair),
		"join":        func(c *call) Value { return c.join(c.operand, c.optionalText()) },
		"last":        lastFilter,
		"length":      lengthFilter,
		"lines":       func(c *call) Value { return c.lines(c.str(c.operand), false) },
		"list":        func(c *call) Value { return List(c.iterate(c.operand)) },
		"lower":       recase(lower),
		"map":         mapFilter,
		"max":         extreme(+1),
		"min":         extreme(-1),
		"pprint":      func(c *call) Value { return c.opened(c.operand) },
		"regex_match": regexMatchFilter,
		"reject":      selecting(false, false),
		"rejectattr":  selecting(false, true),
		"replace": func(c *call) Value {
			return c.replace(c.text(c.operand), c.text(c.required()), c.text(c.required()), -1)
		},
		"reverse":    reverseFilter,
		"round":      roundFilter,
		"safe":       func(c *call) Value { return Safe(c.text(c.operand)) },
		"select":     selecting(true, false),
		"selectattr": selecting(true, true),
		"slice":      sliceFilter,
		"sort":       sortFilter,
		"split":      func(c *call) Value { return iterator(split(c), true) },
		"string":     stringFilter,
		"sum":        sumFilter,
		"title":      recase(title),
		"tojson":     tojsonFilter,
		"trim":       trimFilter,
		"unique":     uniqueFilter,
		"upper":      recase(upper),
		"zip":        zipFilter,
	}
}

func defaultFilter(c *call) Value {
	fallback, lax := c.optional(), c.flag(c.optional())
	switch {
	case c.operand.kind != UndefinedKind && (!lax || c.operand.Truth()):
		return c.operand
	case fallback.absent():
		return String("")
	}
	return fallback
}

func lengthFilter(c *call) Value {
	size, ok := c.size(c.operand)
	if c.operand.opaque() {
		c.fail("an iterator has no length; write |list before |%s", c.name)
	} else if !ok {
		c.refuse("a string, a list or a map", c.operand)
	}
	return count(size)
}

func stringFilter(c *call) Value {
	if c.operand.safe {
		return c.operand
	}
	return String(c.text(c.operand))
}

func absFilter(c *call) Value {
	switch v := c.operand; {
	case v.kind == FloatKind:
		return Float(math.Abs(v.float()))
	case v.kind != IntKind:
		c.refuse("a number", v)
	case v.float() < 0:
		return c.negate(v)
	}
	return c.operand
}

func roundFilter(c *call) Value {
	places := c.whole(c.optional(), 0)
	if c.operand.kind == IntKind {
		return c.operand
	}
	if c.operand.kind != FloatKind {
		c.refuse("a number", c.operand)
	}
	scale := math.Pow(10, float64(places))
	return Float(math.Round(scale*c.operand.float()) / scale)
}

func floatFilter(c *call) Value {
	switch v := c.operand; {
	case v.absent() || v.numeric():
		return Float(v.float())
	case v.kind == StringKind:
		if f, ok := parseFloat(c.text(v)); ok {
			return Float(f)
		}
	}
	c.fail("%s is not a number", brief(c.operand))
	return Value{}
}

func intFilter(c *call) Value {
	if c.operand.kind == IntKind {
		return Value{kind: IntKind, number: c.operand.number, ref: c.operand.ref}
	}
	if n, ok := parseInt(c.operand.str, 10); ok && c.operand.kind == StringKind {
		return n
	}
	// As in Rust, NaN becomes 0 and what is out of range becomes the nearest integer.
	switch f := floatFilter(c); {
	case math.IsNaN(f.float()):
		return Int(0)
	case math.Abs(f.float()) < 1<<maxIntBits:
		return wideInt(f.big())
	case f.float() > 0:
		return wideInt(new(big.Int).Not(new(big.Int).Lsh(big.NewInt(-1), maxIntBits)))
	}
	return wideInt(new(big.Int).Lsh(big.NewInt(-1), maxIntBits))
}

// sumFilter is BAML's: an int if every item is whole, else a float, and 0 if any item is no number.
func sumFilter(c *call) Value {
	if c.operand.kind != ListKind {
		c.refuse("a list", c.operand)
	}
	ints, floats, whole, numbers := int64(0), 0.0, true, true
	for _, item := range c.iterate(c.operand) {
		n, isWhole := item.AsInt()
		f, isNumber := item.AsFloat()
		ints, floats, whole, numbers = ints+n, floats+f, whole && isWhole, numbers && isNumber
	}
	switch {
	case whole:
		return Int(ints)
	case numbers:
		return Float(floats)
	}
	return Int(0)
}

func firstFilter(c *call) Value {
	if c.operand.kind == MapKind {
		c.operand = List(c.iterate(c.operand))
	}
	return c.end(0)
}

func lastFilter(c *call) Value { return c.end(-1) }

// end returns the first (0) or the last (-1) item or character of the operand.
func (c *call) end(at int64) Value {
	v := c.operand.textual()
	if v.kind == ListKind {
		v = List(v.Items())
	} else if v.kind != StringKind {
		c.refuse("a list or a string", v)
	}
	item, _ := c.item(v, Int(at))
	return item
}

func reverseFilter(c *call) Value {
	v := c.operand.textual()
	switch {
	case v.absent():
		return v
	case v.kind == StringKind:
		return c.slice(v, None(), None(), Int(-1))
	}
	items := slices.Clone(c.iterate(v))
	if v.kind != MapKind || v.Map().class { // MiniJinja leaves the keys of a map in their order
		slices.Reverse(items)
	}
	return iterator(items, false)
}

func entries(column func(entry) Value) builtin {
	return func(c *call) Value { return iterator(c.mapOf(c.operand).column(column), false) }
}

func (c *call) optionalText() string {
	if v := c.optional().textual(); !v.absent() {
		return c.text(v)
	}
	return ""
}

func (r *renderer) join(v Value, separator string) Value {
	var b strings.Builder
	for i, item := range r.iterate(v) {
		if i > 0 {
			r.scan(len(separator))
			b.WriteString(separator)
		}
		b.WriteString(r.text(item))
		r.fitText(float64(b.Len()))
	}
	return String(b.String())
}
