package jinja

import "github.com/bamltest/bamltest/internal/diag"

// Options are what one render sees of its host.
type Options struct {
	// Globals gives the value of a name that the template has not bound, or false. It is asked at each use,
	// before the built-in functions. Macros see the same globals.
	Globals func(name string) (Value, bool)
	// Filters are added to the built-in ones, or replace them.
	Filters map[string]FilterFunc
	// OnBranch, if not nil, is told the Span of each [Branch] that is taken, at least once.
	OnBranch func(diag.Span)

	// Documented turns on what BAML documents for test blocks, but does not do: undefined equals none,
	// and strings, lists and maps have .length and .contains(x).
	Documented bool
	// Unknown, if not nil, gives the error for a name that nothing defines. It is not asked about the subject
	// of "is defined", "is undefined" or the default filter.
	Unknown func(name string) error
	// OnValue, if not nil, is told the value of each node that is evaluated, operands first.
	OnValue func(Expr, Value)
}

// Args are the arguments of a call. They are only valid during it.
type Args struct {
	Positional []Value
	Keywords   *Map // nil if there are none
}

// A FilterFunc is a filter of the host's. Its error is placed at the filter, unless it is a diagnostic already.
type FilterFunc func(operand Value, args Args) (Value, error)

// An Object is a value of the host's. It equals only itself, so its type must be comparable. To loops, tests and
// filters it is an empty map, though a true one; the methods Truth() bool and Iterable() bool can say otherwise.
// It may also be [Callable].
type Object interface {
	// Attr returns an attribute, or undefined. A method is an attribute that can be called.
	Attr(name string) Value
	// String returns the object as it prints, alone or inside a list or a map, where its later lines are indented.
	String() string
}

// A Callable is an object that can be called. Its error is placed at the call, unless it is a diagnostic already.
type Callable interface {
	Object
	Call(Args) (Value, error)
}

// Host returns o as a value.
func Host(o Object) Value { return Value{kind: ObjectKind, ref: o} }

// hollow reports whether v is an object of the host's, which acts as an empty map.
func (v Value) hollow() bool {
	switch v.Object().(type) {
	case nil, *function, *builtinFunction, *macro, *loop:
		return false
	}
	return true
}

// listable reports whether v is an object of the host's that has a length and can be looped over.
func (v Value) listable() bool {
	object, ok := v.ref.(interface{ Iterable() bool })
	return v.hollow() && (!ok || object.Iterable())
}

// Func returns a function of the host's as a value.
func Func(name string, call func(Args) (Value, error)) Value { return Host(&function{name, call}) }

type function struct {
	name string
	call func(Args) (Value, error)
}

func (f *function) Attr(string) Value             { return Value{} }
func (f *function) String() string                { return "<function " + f.name + ">" }
func (f *function) Call(args Args) (Value, error) { return f.call(args) }

// Macro returns a template as a macro with the given parameters, which any render may call. Its body sees the
// globals of that render, and the variables set at its top level.
func Macro(name string, params []string, body *Template) Value {
	return Host(&macro{def: &MacroDef{Name: name, Params: params, Body: body.Body}, template: body})
}

type macro struct {
	def      *MacroDef
	template *Template
	closure  *scope // nil for the top level of the render
}

func (m *macro) String() string { return "<macro " + m.def.Name + ">" }

func (m *macro) Attr(name string) Value {
	switch name {
	case "name":
		return String(m.def.Name)
	case "arguments":
		return stringList(m.def.Params)
	}
	return Value{}
}

func stringList(texts []string) Value {
	items := make([]Value, len(texts))
	for i, s := range texts {
		items[i] = String(s)
	}
	return List(items)
}
