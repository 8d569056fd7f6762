package lint

import (
	"maps"
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
)

// A local is a name that a template binds.
type local struct {
	operand
	varies bool // it is bound more than once, so its type is not known
}

func (r *reading) local(name string) *local {
	for _, scope := range slices.Backward(r.locals) {
		if l := scope[name]; l != nil {
			return l
		}
	}
	return nil
}

// scoped reads body in a new scope that starts with the bound names. All that the body binds is known from its start,
// since a loop's next turn and a macro can see what is set below them.
func (r *reading) scoped(body []jinja.Node, bound map[string]*local) {
	if r.dialect == inPrompt {
		if bound == nil {
			bound = map[string]*local{}
		}
		for _, name := range bindings(body) {
			bound[name] = &local{varies: bound[name] != nil || r.local(name) != nil || findParam(r.params, name) != nil}
		}
		r.locals = append(r.locals, bound)
		defer func() { r.locals = r.locals[:len(r.locals)-1] }()
	}
	for _, n := range body {
		r.visit(n)
	}
}

// bindings returns the names that body sets in its own scope.
func bindings(body []jinja.Node) (names []string) {
	for _, root := range body {
		jinja.Walk(root, func(n jinja.Node) bool {
			switch n := n.(type) {
			case *jinja.Set:
				names = appendTargets(names, n.Target)
			case *jinja.MacroDef:
				names = append(names, n.Name)
				return false
			case *jinja.For:
				names = append(names, bindings(n.Else)...)
				return false
			case *jinja.With:
				return false
			}
			return true
		})
	}
	return names
}

func appendTargets(names []string, target jinja.Expr) []string {
	switch target := target.(type) {
	case *jinja.Name:
		return append(names, target.Name)
	case *jinja.ListLiteral:
		for _, item := range target.Items {
			names = appendTargets(names, item)
		}
	}
	return names
}

func untyped(names ...string) map[string]*local {
	bound := make(map[string]*local, len(names))
	for _, name := range names {
		bound[name] = &local{}
	}
	return bound
}

func (r *reading) set(n *jinja.Set) {
	if name, ok := n.Value.(*jinja.Name); ok && r.project.Templates[name.Name] != nil {
		r.template(r.project.Templates[name.Name]) // it gets another name, by which it may be called
		return
	}
	assigned := r.visit(n.Value)
	switch target := n.Target.(type) {
	case *jinja.Attr:
		r.visit(target.Owner)
	case *jinja.Name:
		if l := r.local(target.Name); l != nil && !l.varies {
			l.operand = assigned
		}
	}
}

func (r *reading) loop(n *jinja.For) {
	item := r.item(r.visit(n.Items))
	bound := untyped(appendTargets([]string{"loop"}, n.Target)...)
	if name, ok := n.Target.(*jinja.Name); ok && !n.Recursive {
		bound[name.Name].operand = item
	}
	r.scoped(append([]jinja.Node{n.Condition}, n.Body...), bound)
	for _, n := range n.Else {
		r.visit(n)
	}
}

func (r *reading) macroDef(n *jinja.MacroDef) {
	for _, e := range n.Defaults {
		r.visit(e)
	}
	r.scoped(n.Body, untyped(append([]string{"caller"}, n.Params...)...))
}

// isUndefinedNull reports whether e is the word null where BAML gives it no meaning.
func (r *reading) isUndefinedNull(e jinja.Expr) bool {
	name, ok := e.(*jinja.Name)
	return ok && name.Name == "null" && r.dialect != inAssertion && r.local("null") == nil
}

func (r *reading) variable(n *jinja.Name) operand {
	name, prompt := n.Name, r.dialect == inPrompt
	if l := r.local(name); l != nil {
		return l.operand
	}
	switch param := findParam(r.params, name); {
	case param != nil:
		return operand{typ: param.Type, open: true, unenforced: r.macro != nil}
	case name == "this" && !prompt:
		return r.this
	case name == "_" && prompt:
		return operand{object: rolesObject}
	case name == "_" && r.dialect == inAssertion:
		return operand{object: testObject}
	case name == "ctx" && prompt:
		return operand{object: ctxObject}
	case prompt && r.schema.Enum(name) != nil:
		return operand{object: enumObject, enum: r.schema.Enum(name)}
	case prompt && r.project.Templates[name] != nil:
		r.template(r.project.Templates[name])
		r.errorf(n, "template string %s is named but not called, so its text is not printed; write %[1]s(...)", name)
	case r.isUndefinedNull(n):
		r.warnf(n, "BAML reads null here as an undefined name; write none")
	case r.macro != nil && r.callerBinds(name):
		r.locals[0][name] = &local{varies: true}
	case name == "null", contains(jinja.FunctionNames(), name), r.expectedMissing(n):
	default:
		r.errorf(n, "unknown variable %q%s", name, diag.Suggest(name, slices.Values(r.visibleNames())))
	}
	return operand{}
}

func (r *reading) visibleNames() []string {
	names := slices.AppendSeq(slices.Collect(paramNames(r.params)), jinja.FunctionNames())
	switch r.dialect {
	case inPrompt:
		for _, scope := range r.locals {
			names = slices.AppendSeq(names, maps.Keys(scope))
		}
		for enum := range r.schema.Enums() {
			names = append(names, enum.Name)
		}
		return slices.AppendSeq(append(names, "ctx"), maps.Keys(r.project.Templates))
	case inAssertion:
		return slices.AppendSeq(append(names, "this", "null", "_.result", "_.checks", "_.latency_ms"), maps.Keys(r.project.Functions))
	default:
		return append(names, "this")
	}
}

// A caller is a prompt or a template string that names a template string.
type caller struct {
	name  string
	binds []string // of a prompt: what the template strings it calls can see
}

// callerBinds reports whether a function whose prompt leads to this template string has a variable of that name.
func (r *reading) callerBinds(name string) bool {
	if r.callers == nil {
		r.callers = map[string][]*caller{}
		for _, f := range r.project.Functions {
			r.noteCalls(&caller{f.Name, slices.AppendSeq(bindings(f.Prompt.Body), paramNames(f.Params))}, f.Prompt)
		}
		for _, t := range r.project.Templates {
			r.noteCalls(&caller{name: t.Name}, t.Body)
		}
	}
	seen := map[string]bool{}
	for pending := []string{r.macro.Name}; len(pending) > 0; pending = pending[1:] {
		for _, c := range r.callers[pending[0]] {
			if slices.Contains(c.binds, name) {
				return true
			}
			if !seen[c.name] {
				seen[c.name], pending = true, append(pending, c.name)
			}
		}
	}
	return false
}

func (l *linter) noteCalls(c *caller, t *jinja.Template) {
	for _, root := range t.Body {
		jinja.Walk(root, func(n jinja.Node) bool {
			if name, ok := n.(*jinja.Name); ok && l.project.Templates[name.Name] != nil {
				l.callers[name.Name] = append(l.callers[name.Name], c)
			}
			return true
		})
	}
}

func checkNames(constraints []*project.Constraint) (names []string) {
	for _, c := range constraints {
		if !c.Assert {
			names = append(names, c.Name)
		}
	}
	return names
}
