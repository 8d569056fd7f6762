// Package constraint evaluates checks and asserts: those on types exactly as BAML does,
// and those in test blocks as BAML documents them, with unknown names as errors.
package constraint

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// Holds evaluates a @check or an @assert of a type on a value without checks. An error is a *diag.Diagnostic.
func Holds(c *project.Constraint, this value.Value) (bool, error) {
	subject := jinja.Plain(this)
	v, err := c.Expression.Evaluate(jinja.Options{Globals: func(name string) (jinja.Value, bool) { return subject, name == "this" }})
	if err != nil {
		return false, err
	}
	if printed := v.String(); printed == "true" || printed == "false" {
		return printed == "true", nil
	}
	return false, diag.Errorf(c.Span, "%s", notBool(clip(show(v))))
}

func notBool(shown string) string { return "expected true or false, but the value is " + shown }

// A Scope is what the assertions of one test see.
type Scope struct {
	Project   *project.Project
	Test      *project.Test
	Result    value.Value
	Args      *value.Map // coerced
	LatencyMS int64
	Row       *value.Map // _.row; nil without a dataset

	// Judge runs a function that an assertion calls. The arguments go by parameter name, and are not yet coerced.
	Judge func(fn *project.Function, args *value.Map) (value.Value, error)
	// OnField, if not nil, is told each field of the result that an assertion reads.
	OnField func(*project.Field)
	// Mask, if not nil, hides the secrets in a value before it is clipped, which could leave half of one.
	Mask func(string) string
	// Explain asks for the operands of true assertions too.
	Explain bool
}

// Evaluate runs the @@check and @@assert of a test in order. It stops after a false assert,
// or anything that cannot be evaluated. The error is that of a judge, and comes with the assertions before it.
func Evaluate(scope Scope) ([]result.Assertion, error) {
	if len(scope.Test.Constraints) == 0 {
		return nil, nil
	}
	e := &evaluation{Scope: scope, trace: traces.Get().(*trace)}
	defer traces.Put(e.trace)
	options := jinja.Options{Globals: e.lookup, Unknown: e.unknown, OnValue: e.trace.record, Documented: true}
	assertions := make([]result.Assertion, 0, len(scope.Test.Constraints))
	for _, c := range scope.Test.Constraints {
		a := e.evaluate(c, options)
		if e.judgeErr != nil {
			return assertions, e.judgeErr
		}
		assertions = append(assertions, a)
		if a.Error != "" || c.Assert && !a.Passed {
			break
		}
		if !c.Assert {
			e.checks.Set(c.Name, jinja.Bool(a.Passed))
		}
	}
	return assertions, nil
}

// An evaluation is the state of the assertions of one test.
type evaluation struct {
	Scope
	variables jinja.Map // those that have been asked for
	checks    jinja.Map
	trace     *trace
	judgeErr  error
}

func (e *evaluation) evaluate(c *project.Constraint, options jinja.Options) result.Assertion {
	a := result.Assertion{Assert: c.Assert, Name: c.Name, Expression: c.Source, At: result.PlaceOf(c.Span)}
	defer e.trace.reset()
	v, err := c.Expression.Evaluate(options)
	if placed, ok := errors.AsType[*diag.Diagnostic](err); ok {
		a.Error = placed.Message
	} else if v.Kind() == jinja.BoolKind {
		a.Passed = v.Truth()
	} else if printed := v.String(); printed == "true" { // BAML prints the value, and reads that
		a.Passed = true
	} else if printed != "false" && printed != "" {
		a.Error = notBool(e.shown(v))
	}
	if e.Row != nil {
		a.Label = e.trace.label()
	}
	if !a.Passed || e.Explain {
		a.Operands = e.operands(c.Expression)
	}
	return a
}

// lookup converts each variable on its first use.
func (e *evaluation) lookup(name string) (jinja.Value, bool) {
	v, found := e.variables.Get(name)
	if !found {
		if v, found = e.define(name); found {
			e.variables.Set(name, v)
		}
	}
	return v, found
}

func (e *evaluation) define(name string) (jinja.Value, bool) {
	params := e.Test.Function.Params
	if i := slices.IndexFunc(params, func(p *project.Param) bool { return p.Name == name }); i >= 0 {
		// As in BAML, an argument hides the names below.
		if arg, given := e.Args.Get(name); given {
			return e.typed(arg, params[i].Type, nil), true
		}
		return jinja.Value{}, true
	}
	switch name {
	case "this":
		return e.typed(e.Result, e.Test.Function.Result, e.OnField), true
	case "null":
		return jinja.None(), true
	case "_":
		return e.underscore(), true
	}
	if fn := e.Project.Functions[name]; fn != nil && e.Judge != nil {
		return jinja.Func(name, func(args jinja.Args) (jinja.Value, error) { return e.judge(fn, args) }), true
	}
	return jinja.Value{}, false
}

func (e *evaluation) underscore() jinja.Value {
	this, _ := e.variables.Get("this")
	if _, hidden := e.Args.Get("this"); hidden || this.Kind() == jinja.UndefinedKind {
		this = e.typed(e.Result, e.Test.Function.Result, e.OnField)
	}
	m := jinja.NewMap(4).Set("result", this).Set("latency_ms", jinja.Int(e.LatencyMS))
	m.Set("checks", closed(&e.checks, "no earlier @@check is named %q%s"))
	if e.Row != nil {
		row := jinja.Plain(e.Row)
		m.Set("row", row.From(columns{row.Map()}))
	}
	return m.Value().From(underscore{m})
}

func (e *evaluation) unknown(name string) error {
	known := slices.AppendSeq([]string{"this", "null"}, maps.Keys(e.Project.Functions))
	for _, param := range e.Test.Function.Params {
		known = append(known, param.Name)
	}
	hint := diag.Suggest(name, slices.Values(known))
	if name == "result" || name == "latency_ms" || name == "checks" || name == "row" {
		hint = fmt.Sprintf(" (did you mean %q?)", "_."+name)
	}
	for enum := range e.Test.Schema.Enums() {
		if enum.Name == name {
			hint = " (here an enum's value is a string: write its name in quotes)"
		} else if enum.Value(name) != nil {
			hint = fmt.Sprintf(" (here an enum's value is a string: write %q)", name)
		}
	}
	return fmt.Errorf("unknown name %q%s", name, hint)
}

func (e *evaluation) judge(fn *project.Function, args jinja.Args) (jinja.Value, error) {
	if len(args.Positional) > len(fn.Params) {
		return jinja.Value{}, fmt.Errorf("too many arguments: %s takes %d, and got %d", fn.Name, len(fn.Params), len(args.Positional))
	}
	named := jinja.NewMap(len(fn.Params))
	for i, arg := range args.Positional {
		named.Set(fn.Params[i].Name, arg)
	}
	for name, arg := range args.Keywords.All() {
		if _, twice := named.Get(name); twice {
			return jinja.Value{}, fmt.Errorf("%s got the argument %q twice", fn.Name, name)
		}
		named.Set(name, arg)
	}
	data, ok := named.Value().Data(asArgument).(*value.Map)
	if !ok {
		return jinja.Value{}, fmt.Errorf("the arguments of %s are too large", fn.Name)
	}
	verdict, err := e.Judge(fn, data)
	if err != nil {
		e.judgeErr = err
		return jinja.Value{}, err
	}
	return e.typed(verdict, fn.Result, nil), nil
}

// asArgument returns the media or the checked value that v is the map of, or nil.
func asArgument(v jinja.Value) value.Value {
	if at, ok := v.Origin().(*place); ok {
		switch at.data.(type) {
		case *value.Media, *value.Checked:
			return at.data
		}
	}
	return nil
}
