package jinja

import (
	"math"
	"strings"
)

// testTable returns what can follow "is".
func testTable() map[string]func(*call) bool {
	kind := func(kinds ...Kind) func(*call) bool {
		return func(c *call) bool { return c.operand.kind >= kinds[0] && c.operand.kind <= kinds[len(kinds)-1] }
	}
	table := map[string]func(*call) bool{
		"defined":   kind(NoneKind, ObjectKind),
		"undefined": kind(UndefinedKind),
		"none":      kind(NoneKind),
		"boolean":   kind(BoolKind),
		"int":       kind(IntKind),
		"integer":   kind(IntKind),
		"float":     kind(FloatKind),
		"number":    kind(IntKind, FloatKind),
		"string":    kind(StringKind),
		"mapping":   func(c *call) bool { return kind(MapKind, EnumKind)(c) || c.operand.hollow() },
		"sequence":  func(c *call) bool { return c.operand.sequence() },
		"iterable":  func(c *call) bool { return !c.operand.numeric() && c.operand.kind <= MapKind || c.operand.listable() },
		"true":      func(c *call) bool { return c.operand.kind == BoolKind && c.operand.Truth() },
		"false":     func(c *call) bool { return c.operand.kind == BoolKind && !c.operand.Truth() },
		"safe":      func(c *call) bool { return c.operand.safe },
		"escaped":   func(c *call) bool { return c.operand.safe },
		"odd":       func(c *call) bool { return hasParity(c.operand, 1) },
		"even":      func(c *call) bool { return hasParity(c.operand, 0) },
		"lower":     func(c *call) bool { return consistsOf(c.str(c.operand), isLower) },
		"upper":     func(c *call) bool { return consistsOf(c.str(c.operand), isUpper) },
		"filter":    func(c *call) bool { return builtins().filters[c.str(c.operand)] != nil },
		"test":      func(c *call) bool { return builtins().tests[c.str(c.operand)] != nil },

		"startingwith": func(c *call) bool { return strings.HasPrefix(c.text(c.operand), c.text(c.required())) },
		"endingwith":   func(c *call) bool { return strings.HasSuffix(c.text(c.operand), c.text(c.required())) },
		"divisibleby": func(c *call) bool {
			by := c.required()
			return c.operand.numeric() && by.numeric() && math.Abs(c.arithmetic("%", c.operand, by).float()) == 0
		},
		"in": func(c *call) bool {
			found, _ := c.contains(c.required(), c.operand)
			return found
		},
		"sameas": func(c *call) bool {
			a, b := c.operand, c.required()
			if a.kind == ListKind || a.kind == MapKind {
				return a.ref == b.ref
			}
			return a.kind == b.kind && c.equal(a, b)
		},
	}
	for _, names := range [][]string{{"==", "eq", "equalto"}, {"!=", "ne"}, {"<", "lt", "lessthan"}, {"<=", "le"}, {">", "gt", "greaterthan"}, {">=", "ge"}} {
		for _, name := range names {
			table[name] = func(c *call) bool { return c.operate(names[0], c.operand, c.required()).Truth() }
		}
	}
	return table
}

func hasParity(v Value, bit uint) bool {
	if wide := v.wide(); wide != nil {
		return wide.Bit(0) == bit
	}
	n, whole := v.AsInt()
	return whole && uint(n&1) == bit
}
