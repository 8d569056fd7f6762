package constraint

import (
	"slices"
	"sync"

	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

const (
	maxOperands     = 30   // of one assertion
	maxOperandBytes = 1000 // of the value of each
)

// A trace holds the value of each node of one expression, so that explaining it evaluates nothing again.
type trace []step

type step struct {
	node  jinja.Expr
	value jinja.Value
}

// traces are reused, since most are never read.
var traces = sync.Pool{New: func() any { return new(trace) }}

func (t *trace) record(node jinja.Expr, v jinja.Value) { *t = append(*t, step{node, v}) }

func (t *trace) reset() {
	clear(*t)
	*t = (*t)[:0]
}

// values holds the value of each node, but not of those that were skipped or failed.
type values map[jinja.Node]jinja.Value

func (t trace) values() values {
	byNode := make(values, len(t))
	for _, s := range t {
		byNode[s.node] = s.value
	}
	return byNode
}

// operands lists the parts of an expression whose values a reader cannot tell from its text, outermost first.
// Of a path or a chain of filters it lists the end, or as far as it got, and what the filters were given.
func (e *evaluation) operands(expression *jinja.Expression) []result.Operand {
	var operands []result.Operand
	values, passedThrough := e.trace.values(), map[jinja.Node]bool{}
	jinja.Walk(expression.Root, func(node jinja.Node) bool {
		if len(operands) == maxOperands {
			return false
		}
		v, evaluated := values[node]
		if !evaluated {
			return true
		}
		passedThrough[link(node)] = true
		written := expression.Text(node)
		if !passedThrough[node] && telling(node, v, node == expression.Root) &&
			!slices.ContainsFunc(operands, func(o result.Operand) bool { return o.Expression == written }) {
			operands = append(operands, result.Operand{Expression: written, Value: e.shown(v)})
		}
		return true
	})
	return operands
}

// link returns the step before node in a path or a chain of filters, or nil. A judge's whole verdict is no mere step.
func link(node jinja.Node) jinja.Node {
	var owner jinja.Expr
	switch node := node.(type) {
	case *jinja.Attr:
		owner = node.Owner
	case *jinja.Index:
		owner = node.Owner
	case *jinja.Filter:
		if inner, ok := node.Operand.(*jinja.Filter); ok {
			return inner
		}
	}
	if _, isCall := owner.(*jinja.Call); isCall {
		return nil
	}
	return owner
}

// telling reports whether the value of a node helps to explain the verdict.
func telling(node jinja.Node, v jinja.Value, isRoot bool) bool {
	switch node := node.(type) {
	case *jinja.Name:
		return node.Name != "null" && node.Name != "_" && v.Kind() != jinja.ObjectKind
	case *jinja.Attr, *jinja.Index:
		return true
	case *jinja.ListLiteral, *jinja.MapLiteral:
		return false
	case *jinja.Call:
		if _, isMethod := node.Callee.(*jinja.Attr); !isMethod {
			return true
		}
	case *jinja.Binary, *jinja.Unary, *jinja.Test:
		if v.Kind() == jinja.BoolKind {
			return false
		}
	}
	return !isConstant(node) && (!isRoot || v.Kind() != jinja.BoolKind)
}

func isConstant(node jinja.Node) bool {
	if unary, ok := node.(*jinja.Unary); ok {
		node = unary.Operand
	}
	_, ok := node.(*jinja.Literal)
	return ok
}

func (e *evaluation) shown(v jinja.Value) string {
	if e.Mask != nil {
		return clip(e.Mask(show(v)))
	}
	return clip(show(v))
}

func clip(shown string) string { return text.Clip(shown, maxOperandBytes) }

// show returns v as JSON, where JSON can say it.
func show(v jinja.Value) string {
	data := v.Data(nil)
	switch {
	case v.Kind() == jinja.UndefinedKind:
		return "undefined"
	case data == nil:
		return "(too large to show)"
	}
	shown := string(value.JSON(data))
	if _, isNumber := v.AsFloat(); !isNumber {
		return shown
	}
	if cell, ok := data.(value.Cell); ok && cell.Text != shown { // such as 007, which equals a string too
		return string(value.JSON(value.String(cell.Text)))
	}
	if shown == "null" { // inf or NaN
		return v.String()
	}
	return shown
}

// label returns the first comparison by == of an enum or a bool with a column of the dataset, or nil.
func (t trace) label() *result.Label {
	values := t.values()
	for _, s := range t {
		if comparison, ok := s.node.(*jinja.Binary); ok && comparison.Op == "==" {
			for _, sides := range [][2]jinja.Expr{{comparison.Left, comparison.Right}, {comparison.Right, comparison.Left}} {
				actual, expected := values[sides[0]], values[sides[1]]
				if column := values.column(sides[1]); column != "" && values.column(sides[0]) == "" && !isConstant(sides[0]) && isClassification(actual) {
					return &result.Label{Column: column, Expected: category(expected, actual), Actual: category(actual, actual)}
				}
			}
		}
	}
	return nil
}

// column returns the NAME of a node that reads _.row.NAME, or "".
func (v values) column(node jinja.Expr) string {
	if _, isRow := v[link(node)].Origin().(columns); isRow {
		switch node := node.(type) {
		case *jinja.Attr:
			return node.Name
		case *jinja.Index:
			return v[node.Key].String()
		}
	}
	return ""
}

// isClassification reports whether v is a bool, an enum, or a null in place of one.
func isClassification(v jinja.Value) bool {
	at, ok := v.Origin().(*place)
	if !ok || v.Kind() == jinja.BoolKind {
		return v.Kind() == jinja.BoolKind
	}
	_, isEnum := at.data.(value.Enum)
	return isEnum || v.Kind() == jinja.NoneKind && slices.ContainsFunc(at.types(), func(t *project.Type) bool {
		return t.Kind == project.EnumKind || t.Kind == project.BoolKind
	})
}

// category returns v as it was compared with actual: so a column's TRUE or 1 is true beside a bool, but stays as written beside an enum.
func category(v, actual jinja.Value) string {
	if n, ok := v.AsInt(); ok && actual.Kind() == jinja.BoolKind && (n == 0 || n == 1) {
		return jinja.Bool(n == 1).String()
	}
	if written, ok := v.AsString(); ok && written != "" && (actual.Kind() == jinja.StringKind || v.Kind() == jinja.StringKind) {
		return written
	}
	return show(v)
}
