package jinja

import "github.com/bamltest/bamltest/internal/diag"

// A Range is a range of bytes in the text of a template or an expression.
type Range struct{ Start, End int }

// Where returns r, so that each node that embeds a Range, and a Range itself, is a [Node].
func (r Range) Where() Range { return r }

func (r Range) in(source *diag.Snippet) diag.Span { return source.Span(r.Start, r.End) }

// A Node is a statement or an expression. [Template.Span] gives its place in the file.
type Node interface{ Where() Range }

// An Expr is a node that has a value.
type Expr interface {
	Node
	isExpr()
}

type expr struct{ Range }

func (expr) isExpr() {}

// The expressions.
type (
	// Literal is a string, a number, a boolean or none.
	Literal struct {
		expr
		Value Value
	}
	// Name reads a variable or, as a target, binds one.
	Name struct {
		expr
		Name string
	}
	// Attr is Owner.Name.
	Attr struct {
		expr
		Owner  Expr
		Name   string
		NameAt Range
	}
	// Index is Owner[Key].
	Index struct {
		expr
		Owner, Key Expr
	}
	// Slice is Owner[From:To:Step]. Each of the three may be nil.
	Slice struct {
		expr
		Owner, From, To, Step Expr
	}
	// Call is Callee(Args). It calls a method if Callee is an [Attr].
	Call struct {
		expr
		Callee Expr
		Args   []Arg
	}
	// Filter is Operand|Name(Args). In the filter of a [Capture], the innermost Operand is nil.
	Filter struct {
		expr
		Operand Expr
		Name    string
		NameAt  Range
		Args    []Arg
	}
	// Test is "Operand is Name(Args)" or, if Negated, "is not".
	Test struct {
		expr
		Operand Expr
		Name    string
		NameAt  Range
		Args    []Arg
		Negated bool
	}
	// Unary is "-" or "not" before Operand.
	Unary struct {
		expr
		Op      string
		Operand Expr
	}
	// Binary is one of or, and, ==, !=, <, <=, >, >=, in, "not in", +, -, ~, *, /, //, % and **.
	Binary struct {
		expr
		Op          string
		Left, Right Expr
	}
	// Conditional is "Then if Condition else Else". Else may be nil.
	Conditional struct {
		expr
		Then, Condition, Else Expr
	}
	// ListLiteral is a list or a tuple. As a target, it unpacks.
	ListLiteral struct {
		expr
		Items []Expr
	}
	// MapLiteral is {key: value}.
	MapLiteral struct {
		expr
		Keys, Values []Expr
	}
	// Capture is the text that Body renders, through Filter if that is not nil.
	// It is the value of a set block, and what a filter block prints.
	Capture struct {
		expr
		Body   []Node
		Filter Expr
	}
)

// An Arg is an argument of a call, a filter or a test.
type Arg struct {
	Name   string // of a keyword argument
	Value  Expr
	Spread string // "*", "**" or ""
}

// The statements. The Range of one that has a body is that of its opening tag.
type (
	// Text is literal text, after whitespace control.
	Text struct {
		Range
		Text string
	}
	// Output is {{ Value }}.
	Output struct {
		Range
		Value Expr
	}
	// If runs its first arm whose condition holds. The last arm is an else, written or not.
	If struct {
		Range
		Arms []IfArm
	}
	// For is {% for Target in Items if Condition recursive %}. Its body also sees "loop". Condition may be nil.
	For struct {
		Range
		Target, Items, Condition Expr
		Recursive                bool
		Body, Else               []Node

		branch, elseBranch int // the latter is 0 without an else
	}
	// Set binds Target: a [Name], a [ListLiteral] of targets, or an [Attr] of a namespace.
	Set struct {
		Range
		Target, Value Expr
	}
	// With runs Body in a new scope. It starts with a [Set] for each of the tag's bindings.
	With struct {
		Range
		Body []Node
	}
	// MacroDef defines a macro. Defaults belong to the last parameters.
	MacroDef struct {
		Range
		Name     string
		Params   []string
		Defaults []Expr
		Body     []Node
	}
	// CallBlock prints Call, which gets the block's body as the macro "caller".
	CallBlock struct {
		Range
		Call   *Call
		Caller *MacroDef
	}
	// AutoEscape runs Body with HTML escaping on or off.
	AutoEscape struct {
		Range
		Enabled Expr
		Body    []Node
	}
	// Do makes a call and prints nothing.
	Do struct {
		Range
		Call *Call
	}
)

// An IfArm is an if, an elif or, with a nil Condition, an else.
type IfArm struct {
	Condition Expr
	Body      []Node

	branch int
}

// Walk calls visit for n and, if that returns true, walks the children of n in source order.
// The names that a [Set] or a [For] binds are not visited: every [Name] that is, is read.
func Walk(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	w := walker(visit)
	switch n := n.(type) {
	case *Attr:
		w.exprs(n.Owner)
	case *Index:
		w.exprs(n.Owner, n.Key)
	case *Slice:
		w.exprs(n.Owner, n.From, n.To, n.Step)
	case *Call:
		w.call(n.Callee, n.Args)
	case *Filter:
		w.call(n.Operand, n.Args)
	case *Test:
		w.call(n.Operand, n.Args)
	case *Unary:
		w.exprs(n.Operand)
	case *Binary:
		w.exprs(n.Left, n.Right)
	case *Conditional:
		w.exprs(n.Then, n.Condition, n.Else)
	case *ListLiteral:
		w.exprs(n.Items...)
	case *MapLiteral:
		for i, key := range n.Keys {
			w.exprs(key, n.Values[i])
		}
	case *Capture:
		w.exprs(n.Filter)
		w.nodes(n.Body...)
	case *Output:
		w.exprs(n.Value)
	case *If:
		for _, a := range n.Arms {
			w.exprs(a.Condition)
			w.nodes(a.Body...)
		}
	case *For:
		w.exprs(n.Items, n.Condition)
		w.nodes(n.Body...)
		w.nodes(n.Else...)
	case *Set:
		if attr, ok := n.Target.(*Attr); ok {
			w.exprs(attr.Owner)
		}
		w.exprs(n.Value)
	case *With:
		w.nodes(n.Body...)
	case *MacroDef:
		w.exprs(n.Defaults...)
		w.nodes(n.Body...)
	case *CallBlock:
		w.nodes(n.Call, n.Caller)
	case *AutoEscape:
		w.exprs(n.Enabled)
		w.nodes(n.Body...)
	case *Do:
		w.exprs(n.Call)
	}
}

type walker func(Node) bool

func (w walker) nodes(nodes ...Node) {
	for _, n := range nodes {
		Walk(n, w)
	}
}

func (w walker) exprs(exprs ...Expr) {
	for _, e := range exprs {
		Walk(e, w)
	}
}

func (w walker) call(head Expr, args []Arg) {
	Walk(head, w)
	for _, a := range args {
		Walk(a.Value, w)
	}
}
