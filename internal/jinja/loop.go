package jinja

import (
	"fmt"
	"slices"
)

// A loop is the variable "loop".
type loop struct {
	node     *For
	template *Template
	items    []Value
	sized    bool // MiniJinja does not look ahead in an iterator, so it may know no length and no last turn
	index    int
	depth    int
	previous Value // the arguments of the last changed()
}

func (r *renderer) runLoop(n *For, over Value, depth int) {
	l := &loop{node: n, template: r.template, items: r.iterate(over), sized: !over.opaque() && over.kind != StringKind, depth: depth}
	r.scope = &scope{parent: r.scope}
	r.spend(callSteps)
	if n.Condition != nil {
		l.sized = true
		l.items = slices.DeleteFunc(slices.Clone(l.items), func(item Value) bool {
			r.bind(n.Target, item)
			return !r.eval(n.Condition).Truth()
		})
	}
	if len(l.items) > 0 {
		r.take(n.branch)
		r.scope.names.Set("loop", Host(l))
	}
	for i, item := range l.items {
		l.index = i
		r.spend(1)
		r.bind(n.Target, item)
		r.run(n.Body)
	}
	r.scope = r.scope.parent
	if len(l.items) == 0 && n.elseBranch != 0 && depth == 0 {
		r.take(n.elseBranch)
		r.run(n.Else)
	}
}

func (r *renderer) recurse(l *loop, args Args) Value {
	if !l.node.Recursive || len(args.Positional) != 1 {
		r.fail(`loop() takes one list, in a loop that is marked "recursive"`)
	}
	return r.within("the loop", l.template, r.scope, func() { r.runLoop(l.node, args.Positional[0], l.depth+1) })
}

func (l *loop) String() string { return fmt.Sprintf("<loop %d/%d>", l.index, len(l.items)) }

func (l *loop) Attr(name string) Value {
	left := len(l.items) - l.index
	switch {
	case name == "index":
		return count(l.index + 1)
	case name == "index0":
		return count(l.index)
	case name == "first":
		return Bool(l.index == 0)
	case name == "last":
		return Bool(l.sized && left == 1)
	case name == "length" && l.sized:
		return count(len(l.items))
	case name == "revindex" && l.sized:
		return count(left)
	case name == "revindex0" && l.sized:
		return count(left - 1)
	case name == "depth":
		return count(l.depth + 1)
	case name == "depth0":
		return count(l.depth)
	case name == "previtem" && l.index > 0:
		return l.items[l.index-1]
	case name == "nextitem" && left > 1:
		return l.items[l.index+1]
	}
	return Value{}
}
