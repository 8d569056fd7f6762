package lint

import (
	"iter"
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/jinja/rustregex"
	"github.com/bamltest/bamltest/internal/project"
)

// maxFindings is how many findings one template or expression gets. Placing each takes a pass over its text.
const maxFindings = 50

// A dialect says where Jinja is written, which decides its names and some of its rules.
type dialect uint8

const (
	inPrompt    dialect = iota // or in a template string
	inAssertion                // a test's @@assert or @@check
	onType                     // a @check or @assert
)

// A reading is one pass over a template or an expression. It works out the type of each part where that is certain,
// and reports only what is wrong for every value of that type.
type reading struct {
	*linter
	dialect dialect
	source  *diag.Snippet
	schema  *project.Schema
	params  []*project.Param
	this    operand

	macro   *project.TemplateString // if that is what is read
	test    *project.Test           // in an assertion
	earlier []*project.Constraint   // in an assertion

	roots    []jinja.Node
	locals   []map[string]*local
	guarded  map[string]bool // the text of what is tested for being defined; nil until needed
	reported int
}

func (r *reading) read(roots ...jinja.Node) {
	r.roots = roots
	r.scoped(roots, nil)
}

func (r *reading) text(n jinja.Node) string { return r.source.Text[n.Where().Start:n.Where().End] }

func (r *reading) errorf(at jinja.Node, format string, args ...any) {
	r.report(diag.Errorf, at, format, args...)
}

func (r *reading) warnf(at jinja.Node, format string, args ...any) {
	r.report(diag.Warnf, at, format, args...)
}

func (r *reading) report(finding func(diag.Span, string, ...any) *diag.Diagnostic, at jinja.Node, format string, args ...any) {
	if r.reported++; r.reported <= maxFindings {
		r.add(finding(r.source.Span(at.Where().Start, at.Where().End), format, args...))
	}
}

// expectedMissing reports whether the source asks anywhere if e, or a part of e, is defined.
func (r *reading) expectedMissing(e jinja.Expr) bool {
	if r.guarded == nil {
		r.guarded = map[string]bool{}
		for _, root := range r.roots {
			jinja.Walk(root, r.noteGuard)
		}
	}
	return r.guarded[r.text(e)]
}

func (r *reading) noteGuard(n jinja.Node) bool {
	var guarded jinja.Expr
	if test, ok := n.(*jinja.Test); ok && (test.Name == "defined" || test.Name == "undefined") {
		guarded = test.Operand
	} else if filter, ok := n.(*jinja.Filter); ok && (filter.Name == "default" || filter.Name == "d") {
		guarded = filter.Operand
	}
	jinja.Walk(guarded, func(part jinja.Node) bool {
		known := r.guarded[r.text(part)]
		r.guarded[r.text(part)] = true
		return !known
	})
	return true
}

// visit checks n and returns what is known of its value.
func (r *reading) visit(n jinja.Node) operand {
	if r.reported >= maxFindings {
		return operand{}
	}
	switch n := n.(type) {
	case nil, *jinja.Literal, *jinja.Text:
	case *jinja.Name:
		return r.variable(n)
	case *jinja.Attr:
		return r.member(r.visit(n.Owner), n, n.NameAt, n.Name)
	case *jinja.Index:
		return r.index(n)
	case *jinja.Call:
		return r.call(n)
	case *jinja.Filter:
		return r.filter(n)
	case *jinja.Test:
		r.known("test", n.Name, n.NameAt, jinja.TestNames())
		r.children(n)
	case *jinja.Binary:
		r.binary(n)
	case *jinja.Set:
		r.set(n)
	case *jinja.For:
		r.loop(n)
	case *jinja.With:
		r.scoped(n.Body, nil)
	case *jinja.MacroDef:
		r.macroDef(n)
	default:
		r.children(n)
	}
	return operand{}
}

func (r *reading) children(parent jinja.Node) {
	jinja.Walk(parent, func(n jinja.Node) bool {
		if n != parent {
			r.visit(n)
		}
		return n == parent
	})
}

func (r *reading) visitArgs(args []jinja.Arg) {
	for _, a := range args {
		r.visit(a.Value)
	}
}

func (r *reading) known(what, name string, at jinja.Node, names iter.Seq[string]) {
	if !contains(names, name) {
		r.errorf(at, "unknown %s %q%s", what, name, diag.Suggest(name, names))
	}
}

func contains(names iter.Seq[string], wanted string) bool {
	for name := range names {
		if name == wanted {
			return true
		}
	}
	return false
}

func stringLiteral(e jinja.Expr) (string, bool) {
	if literal, ok := e.(*jinja.Literal); ok {
		return literal.Value.AsString()
	}
	return "", false
}

func (r *reading) index(n *jinja.Index) operand {
	owner := r.visit(n.Owner)
	if key, ok := stringLiteral(n.Key); ok {
		return r.member(owner, n, n.Key, key)
	}
	r.visit(n.Key)
	return r.item(owner)
}

func (r *reading) filter(n *jinja.Filter) operand {
	r.known("filter", n.Name, n.NameAt, jinja.FilterNames())
	in := r.visit(n.Operand)
	r.visitArgs(n.Args)
	item := r.item(in)
	for i, a := range n.Args {
		if a.Name == "attribute" || i == 0 && (n.Name == "selectattr" || n.Name == "rejectattr") {
			if name, ok := stringLiteral(a.Value); ok && !slices.ContainsFunc(n.Args, allowsMissing) {
				r.attributePath(item, a.Value, name)
			}
		}
	}
	switch n.Name {
	case "regex_match":
		for _, a := range n.Args {
			r.pattern(a.Value)
		}
	case "first", "last":
		return item
	case "list", "reject", "rejectattr", "reverse", "select", "selectattr", "sort", "unique":
		if item.typ != nil {
			return in
		}
	}
	return operand{}
}

// pattern reports a regular expression that does not compile, which BAML takes for one that never matches.
func (r *reading) pattern(e jinja.Expr) {
	pattern, ok := stringLiteral(e)
	if !ok || r.patterns[pattern] {
		return
	}
	if _, err := rustregex.Compile(pattern); err != nil {
		r.errorf(e, "this pattern is invalid, so it matches nothing: %v", err)
	} else {
		r.patterns[pattern] = true
	}
}

// allowsMissing reports whether an argument of a filter provides for items that lack the attribute.
func allowsMissing(a jinja.Arg) bool {
	test, _ := stringLiteral(a.Value)
	return a.Name == "default" || test == "defined" || test == "undefined"
}

func (r *reading) binary(n *jinja.Binary) {
	if n.Op == "==" || n.Op == "!=" {
		for _, side := range [...][2]jinja.Expr{{n.Left, n.Right}, {n.Right, n.Left}} {
			if r.isUndefinedNull(side[1]) {
				r.visit(side[0])
				r.errorf(side[1], "BAML reads null here as an undefined name, which no null value equals; write none, or use is none")
				return
			}
		}
	}
	left, right := r.visit(n.Left), r.visit(n.Right)
	switch n.Op {
	case "==", "!=":
		r.compare(left, n.Right)
		r.compare(right, n.Left)
	case "in", "not in":
		r.compare(r.item(right), n.Left)
		if list, ok := n.Right.(*jinja.ListLiteral); ok {
			for _, item := range list.Items {
				r.compare(left, item)
			}
		}
	}
}

func (r *reading) call(n *jinja.Call) (result operand) {
	switch callee := n.Callee.(type) {
	case *jinja.Name:
		result = r.callNamed(callee, n.Args)
	case *jinja.Attr:
		owner := r.visit(callee.Owner)
		if owner.object != noObject {
			r.member(owner, callee, callee.NameAt, callee.Name)
		}
		if owner.object == ctxObject { // here null is the documented way to remove a prefix
			r.visitArgs(slices.DeleteFunc(slices.Clone(n.Args), func(a jinja.Arg) bool { return r.isUndefinedNull(a.Value) }))
			return operand{}
		}
		if callee.Name == "contains" && r.dialect != inAssertion && owner.typ != nil {
			r.errorf(callee.NameAt, "BAML has no contains method here; write x in %s", r.text(callee.Owner))
		} else if callee.Name == "contains" && len(n.Args) == 1 {
			r.compare(r.item(owner), n.Args[0].Value)
		}
	default:
		r.visit(callee)
	}
	r.visitArgs(n.Args)
	return result
}

// callNamed checks a call of a template string, of a judge or of whatever else has a name.
func (r *reading) callNamed(name *jinja.Name, args []jinja.Arg) operand {
	template, judge := r.project.Templates[name.Name], r.project.Functions[name.Name]
	switch {
	case r.local(name.Name) != nil:
	case template != nil && r.dialect == inPrompt:
		r.template(template)
		r.signature(name, template.Params, args, r.warnf)
	case judge != nil && r.dialect == inAssertion:
		r.function(judge)
		r.signature(name, judge.Params, args, r.errorf)
		return operand{typ: judge.Result, checked: true, open: true}
	default:
		r.variable(name)
	}
	return operand{}
}

// signature matches the arguments of a call with the parameters.
func (r *reading) signature(callee *jinja.Name, params []*project.Param, args []jinja.Arg, reportMissing func(jinja.Node, string, ...any)) {
	given := map[string]bool{}
	for i, a := range args {
		switch {
		case a.Spread != "":
			return
		case a.Name != "" && findParam(params, a.Name) == nil:
			r.errorf(callee, "%s has no parameter %q%s", callee.Name, a.Name, diag.Suggest(a.Name, paramNames(params)))
			return
		case a.Name != "":
			given[a.Name] = true
		case i >= len(params):
			r.errorf(a.Value, "%s has no parameter for this argument", callee.Name)
			return
		default:
			given[params[i].Name] = true
		}
	}
	for _, param := range params {
		if !given[param.Name] && !param.Type.Optional() {
			reportMissing(callee, "%s needs the argument %s, of type %s", callee.Name, param.Name, param.Type)
		}
	}
}
