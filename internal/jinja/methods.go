package jinja

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/diag"
)

// methodTable returns Python's methods, as far as BAML has them.
func methodTable() map[Kind]map[string]builtin {
	every := func(class func(rune) bool) builtin {
		return func(c *call) Value {
			s := c.text(c.operand)
			c.scan(len(s) * perCharacter)
			return Bool(consistsOf(s, class))
		}
	}
	search := func(find func(s, part string) int) builtin {
		return func(c *call) Value { return count(find(c.text(c.operand), c.str(c.required()))) }
	}
	return map[Kind]map[string]builtin{
		StringKind: {
			"capitalize": recase(capitalize),
			"count":      search(strings.Count),
			"endswith":   affix(strings.HasSuffix),
			"find":       search(strings.Index),
			"format":     formatMethod,
			"isalnum":    every(func(r rune) bool { return isAlphabetic(r) || unicode.IsNumber(r) }),
			"isalpha":    every(isAlphabetic),
			"isascii":    every(func(r rune) bool { return r < utf8.RuneSelf }),
			"isdigit":    every(unicode.IsNumber),
			"islower":    every(isLower),
			"isnumeric":  every(unicode.IsNumber),
			"isspace":    every(unicode.IsSpace),
			"isupper":    every(isUpper),
			"join":       func(c *call) Value { return c.join(c.required(), c.operand.str) },
			"lower":      recase(lower),
			"lstrip":     strip(strings.TrimLeftFunc),
			"replace":    replaceMethod,
			"rfind":      search(strings.LastIndex),
			"rstrip":     strip(strings.TrimRightFunc),
			"split":      func(c *call) Value { return List(split(c)) },
			"splitlines": func(c *call) Value { return c.lines(c.text(c.operand), c.flag(c.optional())) },
			"startswith": affix(strings.HasPrefix),
			"strip":      strip(strings.TrimFunc),
			"title":      recase(title),
			"upper":      recase(upper),
		},
		MapKind:  {"get": getMethod, "items": entries(entryPair), "keys": entries(entryKey), "values": entries(entryValue)},
		ListKind: {"count": countMethod},
	}
}

func (r *renderer) callMethod(owner Value, name string, args Args) Value {
	methods := builtins().methods[owner.kind]
	if owner.cell && methods[name] == nil && name != "contains" {
		owner, methods = String(owner.str), builtins().methods[StringKind]
	}
	if l, ok := owner.Object().(*loop); ok && (name == "cycle" || name == "changed") {
		return r.loopMethod(l, name, args.Positional)
	}
	// An attribute hides a method, even if it cannot be called: so a field named "items" does.
	if attribute, ok := r.item(owner, String(name)); ok && (attribute.kind == ObjectKind || !r.Documented) {
		return r.invoke(attribute, name, args)
	}
	if r.Documented && name == "contains" {
		return r.callBuiltin(name, containsMethod, owner.textual(), args)
	}
	if methods[name] == nil || owner.kind == ListKind && !owner.sequence() {
		r.fail("%s has no method %q%s", owner.kind, name, methodHint(name, methods))
	}
	return r.callBuiltin(name, methods[name], owner, args)
}

func methodHint(name string, methods map[string]builtin) string {
	if builtins().filters[name] != nil {
		return " (there is a filter: write |" + name + ")"
	}
	return diag.Suggest(name, maps.Keys(methods))
}

func (r *renderer) loopMethod(l *loop, name string, args []Value) Value {
	if name == "changed" {
		previous := l.previous
		l.previous = List(args)
		return Bool(!r.equal(previous, l.previous))
	}
	if len(args) == 0 {
		r.fail("cycle needs more arguments")
	}
	return args[l.index%len(args)]
}

func containsMethod(c *call) Value {
	if c.operand.kind < StringKind || c.operand.kind > MapKind {
		c.refuse("a string, a list or a map", c.operand)
	}
	return c.operate("in", c.required(), c.operand)
}

func affix(has func(s, part string) bool) builtin {
	return func(c *call) Value {
		parts := []Value{c.required()}
		if parts[0].kind == ListKind {
			parts = c.iterate(parts[0])
		}
		return Bool(slices.ContainsFunc(parts, func(part Value) bool { return has(c.operand.str, c.str(part)) }))
	}
}

func strip(trim func(string, func(rune) bool) string) builtin {
	return func(c *call) Value {
		class := unicode.IsSpace
		if set := c.optional(); !set.absent() {
			class = among(c.str(set))
		}
		return String(trim(c.text(c.operand), class))
	}
}

func replaceMethod(c *call) Value {
	old, replacement := c.str(c.required()), c.str(c.required())
	return c.replace(c.text(c.operand), old, replacement, int(max(-1, min(c.whole(c.optional(), -1), farthest))))
}

func getMethod(c *call) Value {
	key, fallback := c.required(), c.optional()
	if _, found := c.item(c.operand, key); found {
		return c.read(c.operand, key, true)
	}
	if fallback.absent() {
		return None()
	}
	return fallback
}

func countMethod(c *call) Value {
	wanted, times := c.required(), 0
	for _, item := range c.operand.Items() {
		if c.equal(item, wanted) {
			times++
		}
	}
	return count(times)
}
