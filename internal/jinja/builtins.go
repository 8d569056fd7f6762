package jinja

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/bamltest/bamltest/internal/diag"
)

// A builtin is a filter, a method or a function of the language.
type builtin func(c *call) Value

type builtinFunction struct {
	name string
	call builtin
}

func (f *builtinFunction) Attr(string) Value { return Value{} }
func (f *builtinFunction) String() string    { return "<function " + f.name + ">" }

type library struct {
	filters   map[string]builtin
	tests     map[string]func(c *call) bool
	methods   map[Kind]map[string]builtin
	functions map[string]*builtinFunction
}

// The tables are built on first use. They are no sync.OnceValue, as they refer back to builtins.
var (
	libraryOnce sync.Once
	theLibrary  library
)

func builtins() *library {
	libraryOnce.Do(func() { theLibrary = library{filterTable(), testTable(), methodTable(), functionTable()} })
	return &theLibrary
}

// FilterNames yields the names of the filters that prompts can use.
func FilterNames() iter.Seq[string] { return maps.Keys(builtins().filters) }

// TestNames yields the names that can follow "is".
func TestNames() iter.Seq[string] { return maps.Keys(builtins().tests) }

// FunctionNames yields the names of the built-in functions.
func FunctionNames() iter.Seq[string] { return maps.Keys(builtins().functions) }

func (r *renderer) applyFilter(name string, operand Value, args Args) Value {
	if filter := r.Filters[name]; filter != nil {
		return r.fromHost(filter(operand, args))
	}
	return r.callBuiltin(name, r.filterNamed(name), operand, args)
}

func (r *renderer) filterNamed(name string) builtin {
	filter := builtins().filters[name]
	if filter == nil {
		r.fail("unknown filter %q%s", name, diag.Suggest(name, FilterNames()))
	}
	return filter
}

func (r *renderer) testNamed(name string) func(*call) bool {
	test := builtins().tests[name]
	if test == nil {
		r.fail("unknown test %q%s", name, diag.Suggest(name, TestNames()))
	}
	return test
}

func (r *renderer) applyTest(name string, operand Value, args Args) bool {
	c := &call{renderer: r, name: name, operand: operand, args: args}
	holds := r.testNamed(name)(c)
	c.finish()
	return holds
}

func (r *renderer) callBuiltin(name string, f builtin, operand Value, args Args) Value {
	c := &call{renderer: r, name: name, operand: operand, args: args}
	v := f(c)
	c.finish()
	r.fitText(float64(len(v.str)))
	return v
}

// A call hands a builtin its arguments, in order. One that the builtin does not ask for is an error.
type call struct {
	*renderer
	name        string
	operand     Value // of a filter or a test; the receiver of a method
	args        Args
	taken       int
	asked       []string // keywords
	anyKeywords bool
}

func (c *call) finish() {
	c.spend(callSteps)
	if c.taken < len(c.args.Positional) {
		c.fail("too many arguments: %s takes %d, and got %d", c.name, c.taken, len(c.args.Positional))
	}
	if c.anyKeywords || c.args.Keywords == nil {
		return
	}
	for name := range c.args.Keywords.Keys() {
		if !slices.Contains(c.asked, name) {
			c.fail("%s has no keyword argument %q%s", c.name, name, diag.Suggest(name, slices.Values(c.asked)))
		}
	}
}

// optional takes the next argument, which is undefined if there is none.
func (c *call) optional() Value {
	if c.taken++; c.taken > len(c.args.Positional) {
		return Value{}
	}
	return c.args.Positional[c.taken-1]
}

func (c *call) required() Value {
	if c.taken >= len(c.args.Positional) {
		c.fail("%s needs more arguments", c.name)
	}
	return c.optional()
}

// rest takes the remaining positional arguments.
func (c *call) rest() []Value {
	rest := c.args.Positional[min(c.taken, len(c.args.Positional)):]
	c.taken += len(rest)
	return rest
}

func (c *call) keyword(name string) Value {
	if c.args.Keywords == nil {
		return Value{}
	}
	c.asked = append(c.asked, name)
	v, _ := c.args.Keywords.Get(name)
	return v
}

func (c *call) keywords() *Map {
	c.anyKeywords = true
	return c.args.Keywords
}

func (c *call) refuse(wanted string, v Value) {
	c.fail("%s needs %s, and got %s", c.name, wanted, v.kind)
}

// str returns v, which must be a string. Where any value will do, use text.
func (c *call) str(v Value) string {
	s, ok := v.AsString()
	if !ok {
		c.refuse("a string", v)
	}
	c.scan(len(s))
	return s
}

// whole returns v, which must be a whole number, or fallback if it is absent.
func (c *call) whole(v Value, fallback int64) int64 {
	if v.absent() {
		return fallback
	}
	n, ok := v.AsInt()
	if !ok {
		c.refuse("a whole number", v)
	}
	return n
}

// amount returns v, which must be a whole number from least up.
func (c *call) amount(v Value, least int) int {
	n := c.whole(v, -1)
	if n < int64(least) {
		c.fail("%s needs a number from %d up, and got %s", c.name, least, brief(v))
	}
	return int(min(n, farthest))
}

// flag returns v, which must be a bool if it is not absent.
func (c *call) flag(v Value) bool {
	if !v.absent() && v.kind != BoolKind {
		c.refuse("true or false", v)
	}
	return v.Truth()
}

func functionTable() map[string]*builtinFunction {
	table := map[string]*builtinFunction{}
	for name, f := range map[string]builtin{"range": rangeFunction, "dict": dictFunction, "namespace": namespaceFunction, "debug": debugFunction} {
		table[name] = &builtinFunction{name, f}
	}
	return table
}

func rangeFunction(c *call) Value {
	first, second, step := c.required(), c.optional(), c.whole(c.optional(), 1)
	if first.absent() {
		c.refuse("a whole number", first)
	}
	if second.absent() {
		first, second = Int(0), first
	}
	if step == 0 {
		c.fail("the step of a range cannot be 0")
	}
	from, to := c.whole(first, 0), c.whole(second, 0)
	var length uint64 // unsigned, since to-from may not fit otherwise
	if step > 0 && from < to {
		length = uint64(to-from-1)/uint64(step) + 1
	} else if step < 0 && from > to {
		length = uint64(from-to-1)/uint64(-step) + 1
	}
	if length > maxRange {
		c.fail("the range would have more than the limit of %d items", maxRange)
	}
	items := c.allot(int(length))
	for i := range int64(length) {
		items = append(items, Int(from+i*step))
	}
	return iterator(items, false)
}

func dictFunction(c *call) Value {
	m := &Map{}
	if base := c.optional(); !base.absent() {
		m.update(c.mapOf(base))
	}
	return m.update(c.keywords()).Value()
}

func namespaceFunction(c *call) Value {
	v := dictFunction(c)
	v.Map().namespace = true
	return v
}

// debugFunction prints its arguments opened up or, without any, the variables in scope.
func debugFunction(c *call) Value {
	switch args := c.rest(); len(args) {
	case 0:
		variables := &Map{}
		for s := c.scope; s != nil; s = s.parent {
			variables = NewMap(0).update(c.mapOf(s.names.Value())).update(variables)
		}
		return c.opened(variables.Value())
	case 1:
		return c.opened(args[0])
	default:
		return c.opened(List(args))
	}
}

func (r *renderer) opened(v Value) Value {
	var p printer
	p.nested(v, true)
	return String(r.printed(&p))
}
