package jinja

import (
	"errors"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
)

// mostRoom keeps one long text from making the next render reserve as much.
const mostRoom = 16 << 10

// Render runs t and returns its text.
func (t *Template) Render(options Options) (text string, err error) {
	defer catch(&err)
	r := newRenderer(options)
	r.template, r.source = t, &t.Source
	r.out.Grow(max(len(t.Source.Text), int(t.room.Load())))
	r.run(t.Body)
	t.room.Store(int32(min(r.out.Len()+r.out.Len()/8, mostRoom)))
	return r.out.String(), nil
}

// Evaluate returns the value of e.
func (e *Expression) Evaluate(options Options) (v Value, err error) {
	defer catch(&err)
	r := newRenderer(options)
	r.source = &e.Source
	return r.eval(e.Root), nil
}

// A renderer is the state of one render or evaluation.
type renderer struct {
	Options
	template *Template     // whose nodes are running; nil in an expression
	source   *diag.Snippet // of those nodes
	at       Node          // the node to blame for an error

	top     scope
	scope   *scope
	out     *strings.Builder
	main    strings.Builder // what out is, outside captures
	tail    strings.Builder // the last long string that was joined; see concat
	scratch []byte          // for printing one value
	escape  escaping

	steps, depth, calls int
}

type scope struct {
	names  Map
	parent *scope
}

func newRenderer(options Options) *renderer {
	r := &renderer{Options: options}
	r.scope, r.out = &r.top, &r.main
	return r
}

func (r *renderer) fail(format string, args ...any) {
	panic(failure{diag.Errorf(r.at.Where().in(r.source), format, args...)})
}

// check fails with an error of the host's.
func (r *renderer) check(err error) {
	if err == nil {
		return
	}
	if placed, ok := errors.AsType[*diag.Diagnostic](err); ok {
		panic(failure{placed})
	}
	r.fail("%v", err)
}

// spend counts work against the limit.
func (r *renderer) spend(steps int) {
	if r.steps += steps; r.steps > maxSteps {
		r.fail("this takes more than the limit of %d steps", maxSteps)
	}
}

// scan counts the work of reading or writing some bytes of text.
func (r *renderer) scan(bytes int) { r.spend(bytes / bytesPerStep) }

// fitText fails unless a string may have the given size. A float cannot overflow.
func (r *renderer) fitText(bytes float64) {
	if bytes > maxText {
		r.fail("the text would be longer than the limit of %d MiB", maxText>>20)
	}
}

// allot makes room for a new list.
func (r *renderer) allot(items int) []Value {
	r.fitItems(float64(items))
	r.spend(items)
	return make([]Value, 0, items)
}

func (r *renderer) fitItems(items float64) {
	if items > maxItems {
		r.fail("the list would have more than the limit of %d items", maxItems)
	}
}

// text returns v.String(), within the limits.
func (r *renderer) text(v Value) string {
	if v.kind == StringKind {
		r.scan(len(v.str))
		return v.str
	}
	p := printer{out: r.scratch[:0]}
	p.plain(v)
	r.scratch = p.out
	return r.printed(&p)
}

func (r *renderer) printed(p *printer) string {
	r.fitText(float64(len(p.out)))
	if p.overflow {
		r.tooDeep()
	}
	r.spend(len(p.out) / 4) // formatting is slower than copying
	return string(p.out)
}

func (r *renderer) tooDeep() {
	r.fail("the value is nested more than %d deep, or contains itself", maxValueNest)
}

func (r *renderer) write(s string) {
	r.fitText(float64(r.out.Len() + len(s)))
	r.scan(len(s))
	if r.out.Cap()-r.out.Len() < len(s) {
		r.out.Grow(len(s)) // doubles, which append stops doing for large sizes
	}
	r.out.WriteString(s)
}

func (r *renderer) print(v Value) {
	if v.kind == NoneKind && !v.cell {
		v = String("null")
	}
	if r.escape != noEscaping {
		v = r.escaped(v, r.escape)
	}
	r.write(r.text(v))
}

// capture returns what body prints.
func (r *renderer) capture(body func()) Value {
	outer := r.out
	r.out = new(strings.Builder)
	body()
	text := String(r.out.String())
	r.out, text.safe = outer, r.escape != noEscaping
	return text
}

// enter counts a node that is about to run. Its caller takes one from r.depth afterwards.
func (r *renderer) enter(n Node) {
	r.at = n
	r.spend(1)
	if r.depth++; r.depth > maxDepth {
		r.fail("expressions, blocks and macros are nested more than %d deep", maxDepth)
	}
}

func (r *renderer) run(body []Node) {
	for _, n := range body {
		r.enter(n)
		r.execute(n)
		r.depth--
	}
}

func (r *renderer) execute(n Node) {
	switch n := n.(type) {
	case *Text:
		r.write(n.Text)
	case *Output:
		r.print(r.eval(n.Value))
	case *If:
		for _, a := range n.Arms {
			if a.Condition == nil || r.eval(a.Condition).Truth() {
				r.take(a.branch)
				r.run(a.Body)
				break
			}
		}
	case *For:
		r.runLoop(n, r.eval(n.Items), 0)
	case *Set:
		r.bind(n.Target, r.eval(n.Value))
	case *With:
		r.scope = &scope{parent: r.scope}
		r.run(n.Body)
		r.scope = r.scope.parent
	case *MacroDef:
		r.scope.names.Set(n.Name, r.define(n))
	case *CallBlock:
		r.print(r.evalCall(n.Call, r.define(n.Caller)))
	case *AutoEscape:
		outer := r.escape
		r.escape = r.escapingFor(r.eval(n.Enabled))
		r.run(n.Body)
		r.escape = outer
	case *Do:
		r.eval(n.Call)
	}
}

func (r *renderer) take(branch int) {
	if r.OnBranch != nil {
		r.OnBranch(r.template.placedBranches()[branch].Span)
	}
}

func (r *renderer) bind(target Expr, v Value) {
	switch target := target.(type) {
	case *Name:
		r.scope.names.Set(target.Name, v)
	case *Attr:
		owner := r.eval(target.Owner)
		if owner.kind != MapKind || !owner.Map().namespace {
			r.fail("only the attributes of a namespace() can be set, and this is %s", owner.kind)
		}
		owner.Map().Set(target.Name, v)
	case *ListLiteral:
		r.at = target
		if v.kind != ListKind && v.kind != MapKind {
			r.fail("cannot unpack %s", v.kind)
		}
		items := r.iterate(v)
		if len(items) != len(target.Items) {
			r.fail("cannot unpack a list of %d into %d names", len(items), len(target.Items))
		}
		for i, item := range items {
			r.bind(target.Items[i], item)
		}
	}
}

func (r *renderer) define(def *MacroDef) Value { return Host(&macro{def, r.template, r.scope}) }

// invoke calls callee, which messages call name.
func (r *renderer) invoke(callee Value, name string, args Args) Value {
	switch object := callee.Object().(type) {
	case *macro:
		return r.callMacro(object, args)
	case *loop:
		return r.recurse(object, args)
	case *builtinFunction:
		return r.callBuiltin(object.name, object.call, Value{}, args)
	case Callable:
		return r.fromHost(object.Call(args))
	}
	r.fail("%s is %s, which cannot be called", name, callee.kind)
	return Value{}
}

func (r *renderer) fromHost(v Value, err error) Value {
	r.check(err)
	r.scan(len(v.str))
	return v
}

func (r *renderer) callMacro(m *macro, args Args) Value {
	def := m.def
	if len(args.Positional) > len(def.Params) {
		r.fail("too many arguments: %s takes %d, and got %d", def.Name, len(def.Params), len(args.Positional))
	}
	inner := &scope{parent: m.closure}
	if m.closure == nil {
		inner.parent = &r.top
	}
	inner.names.entries = make([]entry, 0, len(def.Params))
	for i, param := range def.Params {
		v, byName := args.Keywords.Get(param)
		if i < len(args.Positional) {
			if byName {
				r.fail("%s got the argument %q twice", def.Name, param)
			}
			v = args.Positional[i]
		}
		inner.names.Set(param, v)
	}
	for name, v := range args.Keywords.All() {
		if _, declared := inner.names.Get(name); !declared && name != "caller" {
			r.fail("%s has no parameter %q%s", def.Name, name, diag.Suggest(name, slices.Values(def.Params)))
		}
		inner.names.Set(name, v)
	}
	r.spend(len(def.Params))
	return r.within(def.Name, m.template, inner, func() {
		r.scope = inner.parent // a default does not see the parameters before it
		for i, fallback := range def.Defaults {
			param := def.Params[len(def.Params)-len(def.Defaults)+i]
			if v, _ := inner.names.Get(param); v.kind == UndefinedKind {
				inner.names.Set(param, r.eval(fallback))
			}
		}
		r.scope = inner
		r.run(def.Body)
	})
}

// within returns what body prints as a call of name, in a scope and a template of its own.
func (r *renderer) within(name string, t *Template, inner *scope, body func()) Value {
	if r.calls++; r.calls > maxCalls {
		r.fail("calls are nested more than %d deep: does %s call itself without end?", maxCalls, name)
	}
	r.spend(callSteps)
	template, source, outer, at := r.template, r.source, r.scope, r.at
	r.template, r.source, r.scope = t, &t.Source, inner
	text := r.capture(body)
	r.template, r.source, r.scope, r.at = template, source, outer, at
	r.calls--
	return text
}
