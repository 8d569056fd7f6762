package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/parallel"
	"github.com/bamltest/bamltest/internal/syntax"
)

func (c *checker) tests(blocks []*syntax.Block) {
	// Parsing the assertions is most of the work in a large project.
	constraints, problems := make([][]*Constraint, len(blocks)), make([]diag.List, len(blocks))
	parallel.Each(len(blocks), func(i int) {
		var own checker
		constraints[i] = own.constraints(blocks[i].Attributes)
		problems[i] = own.problems
	})
	c.problems = append(c.problems, slices.Concat(problems...)...)

	tests := make([]*Test, 0, len(blocks))
	for i, b := range blocks {
		if !b.Broken {
			tests = c.appendPairs(tests, b, constraints[i])
		}
	}
	slices.SortFunc(tests, func(a, b *Test) int {
		if order := compareTests(a, b); order != 0 {
			return order
		}
		return cmp.Or(strings.Compare(a.Span.File.Path, b.Span.File.Path), a.Span.Start-b.Span.Start)
	})
	for i := 1; i < len(tests); i++ {
		switch first, again := tests[i-1], tests[i]; {
		case compareTests(first, again) != 0:
		case first.Span == again.Span:
			c.errorf(again.Span, "test %s lists function %s twice", again.Name, again.FunctionName)
		default:
			c.errorf(again.Span, "function %s already has a test %s, at %s", again.FunctionName, again.Name, first.Span)
		}
	}
	c.project.Tests = tests
}

// appendPairs appends a Test for each function of the block.
func (c *checker) appendPairs(tests []*Test, b *syntax.Block, constraints []*Constraint) []*Test {
	c.checkTopName(syntax.Test, b.Name)
	entries := c.keysOf(b, "functions", "args")
	shared := Test{Name: b.Name.Text, Constraints: constraints, Schema: c.global.schema, Span: b.Name.Span, Block: b.Span}
	functions := c.listedFunctions(entries.Get("functions"))
	args := entries.Get("args")

	prefix, rest, qualified := strings.Cut(b.Name.Text, "::")
	switch listed := entries.Get("functions") != nil; {
	case qualified && c.isFunction(prefix) && !listed:
		c.warnf(b.Name.Span, "baml-cli refuses a test without functions; write test %s { functions [%s] args { ... } }", rest, prefix)
		shared.Name, functions = rest, []*syntax.Value{{Text: prefix, Span: b.Name.Span}}
	case qualified && c.isFunction(prefix) && slices.ContainsFunc(functions, func(v *syntax.Value) bool { return v.Text == prefix }):
		if shared.Name = rest; args == nil {
			c.warnf(b.Name.Span, "baml-cli refuses a test without args; add args {}")
		}
	case qualified && !listed:
		c.errorf(b.Name.Span, "test %s has no functions, and %q is not a function%s", b.Name.Text, prefix, c.suggest(prefix, maps.Keys(c.project.Functions)))
	default:
		c.require(b, "functions")
		c.require(b, "args")
	}
	if c.is(syntax.MapValue, "args", args) {
		shared.Args = args.Entries
	}
	if b.Builder != nil {
		s := c.newScope(c.global)
		shared.Schema, shared.Unrunnable = s.schema, s.defineTypes(b.Builder.Types)
	}
	for _, name := range functions {
		tests = append(tests, c.pair(shared, name))
	}
	return tests
}

func (c *checker) isFunction(name string) bool {
	keyword := c.global.names[name].keyword
	return keyword == syntax.Function || keyword == skippedFunction
}

func (c *checker) listedFunctions(v *syntax.Value) []*syntax.Value {
	if v == nil {
		return nil
	}
	items := v.Items
	if v.Kind != syntax.ListValue {
		items = []*syntax.Value{v}
	} else if len(items) == 0 {
		c.warnf(v.Span, "this test lists no function, so it never runs")
	}
	return slices.DeleteFunc(items, func(item *syntax.Value) bool {
		// A comment straight after the bracket is read as an item.
		return !c.isSetting("the name of a function", item) || strings.HasPrefix(item.Text, "//")
	})
}

func (c *checker) pair(t Test, function *syntax.Value) *Test {
	t.FunctionName = function.Text
	switch f := c.project.Functions[t.FunctionName]; {
	case f == nil && c.isFunction(t.FunctionName):
		t.Unrunnable = diag.Errorf(function.Span, "function %s is written in the experimental expression language, which is not supported", t.FunctionName)
		t.Unrunnable.Experimental = true
	case f == nil:
		t.Unrunnable = diag.Errorf(function.Span, "unknown function %q%s", t.FunctionName, c.suggest(t.FunctionName, maps.Keys(c.project.Functions)))
	case t.Unrunnable == nil:
		t.Function = f
	}
	return &t
}
