package jinja

import (
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/text"
)

func (r *renderer) eval(e Expr) Value { return r.evalProbing(e, false) }

// evalProbing evaluates e. If probing, the template is asking whether e exists, so it need not.
func (r *renderer) evalProbing(e Expr, probing bool) Value {
	r.enter(e)
	v := r.compute(e, probing)
	r.at = e
	r.depth--
	if r.OnValue != nil {
		r.OnValue(e, v)
	}
	return v
}

func (r *renderer) compute(e Expr, probing bool) Value {
	switch e := e.(type) {
	case *Literal:
		return e.Value
	case *Name:
		v, found := r.resolve(e.Name)
		if !found && !probing && r.Unknown != nil {
			r.check(r.Unknown(e.Name))
		}
		return v
	case *Attr:
		owner := r.evalOwner(e.Owner)
		r.at = &e.NameAt
		return r.read(owner, String(e.Name), probing)
	case *Index:
		owner := r.evalOwner(e.Owner)
		return r.read(owner, r.eval(e.Key), probing)
	case *Slice:
		owner, from, to, step := r.eval(e.Owner), r.evalBound(e.From), r.evalBound(e.To), r.evalBound(e.Step)
		r.at = e
		return r.slice(owner.textual(), from, to, step)
	case *Call:
		return r.evalCall(e, Value{})
	case *Filter:
		return r.evalFilter(e, Value{})
	case *Test:
		operand, args := r.evalProbing(e.Operand, probes(e.Name)), r.evalArgs(e.Args)
		r.at = &e.NameAt
		return Bool(r.applyTest(e.Name, operand, args) != e.Negated)
	case *Unary:
		operand := r.eval(e.Operand)
		if r.at = e; e.Op == "not" {
			return Bool(!operand.Truth())
		}
		return r.negate(operand)
	case *Binary:
		return r.evalBinary(e)
	case *Conditional:
		if r.eval(e.Condition).Truth() {
			return r.evalProbing(e.Then, probing)
		}
		if e.Else != nil {
			return r.evalProbing(e.Else, probing)
		}
	case *ListLiteral:
		items := make([]Value, len(e.Items))
		for i, item := range e.Items {
			items[i] = r.eval(item)
		}
		return List(items)
	case *MapLiteral:
		m := NewMap(len(e.Keys))
		for i, key := range e.Keys {
			m.put(r.asKey(r.eval(key)), r.eval(e.Values[i]))
		}
		return m.Value()
	case *Capture:
		captured := r.capture(func() { r.run(e.Body) })
		if filter, ok := e.Filter.(*Filter); ok {
			return r.evalFilter(filter, captured)
		}
		return captured
	}
	return Value{}
}

// probes reports whether the named test asks if its operand exists.
func probes(test string) bool { return test == "defined" || test == "undefined" }

func (r *renderer) resolve(name string) (Value, bool) {
	for s := r.scope; s != nil; s = s.parent {
		if v, ok := s.names.Get(name); ok {
			return v, true
		}
	}
	if r.Globals != nil {
		if v, ok := r.Globals(name); ok {
			return v, true
		}
	}
	if f := builtins().functions[name]; f != nil {
		return Host(f), true
	}
	return Value{}, false
}

// evalOwner evaluates what an attribute or an item is read from.
func (r *renderer) evalOwner(e Expr) Value {
	owner := r.eval(e)
	if owner.kind == UndefinedKind {
		r.fail("%s is undefined, so nothing can be read from it", r.written(e))
	}
	return owner
}

func (r *renderer) written(e Expr) string {
	return text.Line(text.Clip(r.source.Text[e.Where().Start:e.Where().End], 80))
}

func (r *renderer) evalBound(e Expr) Value {
	if e == nil {
		return None()
	}
	return r.eval(e)
}

func (r *renderer) evalBinary(e *Binary) Value {
	left := r.eval(e.Left)
	if e.Op == "and" || e.Op == "or" {
		if left.Truth() == (e.Op == "or") {
			return left
		}
		return r.eval(e.Right)
	}
	right := r.eval(e.Right)
	r.at = e
	return r.operate(e.Op, left, right)
}

// evalFilter applies a chain of filters. That of a block starts from captured.
func (r *renderer) evalFilter(e *Filter, captured Value) Value {
	operand := captured
	if inner, ok := e.Operand.(*Filter); ok && captured.kind != UndefinedKind {
		operand = r.evalFilter(inner, captured)
	} else if e.Operand != nil {
		operand = r.evalProbing(e.Operand, e.Name == "default" || e.Name == "d")
	}
	args := r.evalArgs(e.Args)
	r.at = &e.NameAt
	return r.applyFilter(e.Name, operand, args)
}

// evalCall makes a call, with the body of its call block if caller is defined.
func (r *renderer) evalCall(e *Call, caller Value) Value {
	var target Value
	method, isMethod := e.Callee.(*Attr)
	if isMethod {
		target = r.evalOwner(method.Owner)
	} else if target = r.eval(e.Callee); target.kind == UndefinedKind {
		r.fail("unknown function %s%s", r.written(e.Callee), diag.Suggest(r.written(e.Callee), FunctionNames()))
	}
	args := r.evalArgs(e.Args)
	if caller.kind != UndefinedKind {
		args.Keywords = NewMap(1).update(args.Keywords).Set("caller", caller)
	}
	if isMethod {
		r.at = &method.NameAt
		return r.callMethod(target, method.Name, args)
	}
	r.at = e
	if name, ok := e.Callee.(*Name); ok {
		return r.invoke(target, name.Name, args)
	}
	return r.invoke(target, "the value", args)
}

func (r *renderer) evalArgs(written []Arg) Args {
	var args Args
	for _, arg := range written {
		v := r.eval(arg.Value)
		if args.Keywords == nil && (arg.Name != "" || arg.Spread == "**") {
			args.Keywords = NewMap(len(written) - min(len(written), len(args.Positional)))
		}
		switch {
		case arg.Name != "":
			args.Keywords.Set(arg.Name, v)
		case arg.Spread == "*":
			args.Positional = append(args.Positional, r.iterate(v)...)
		case arg.Spread == "**":
			args.Keywords.update(r.mapOf(v))
		default:
			args.Positional = append(slices.Grow(args.Positional, 2), v)
		}
	}
	return args
}

// brief returns v for a message.
func brief(v Value) string {
	var p printer
	p.nested(v, false)
	return text.Line(text.Clip(string(p.out), 80))
}
