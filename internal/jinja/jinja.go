// Package jinja parses and runs BAML's dialect of Jinja: MiniJinja 2 with Python's methods and BAML's filters.
//
//	t, err := jinja.Parse(diag.NewSnippet("greeting", "Hello {{ name|title }}"))
//	text, err := t.Render(jinja.Options{Globals: lookup})
//
// A parsed [Template] or [Expression] never changes, so goroutines may share it.
// Every error is a *diag.Diagnostic at its place in the .baml file.
package jinja

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bamltest/bamltest/internal/diag"
)

// A Template is a parsed prompt or template string.
type Template struct {
	Source diag.Snippet
	Body   []Node

	arms       []arm
	branchOnce sync.Once
	branches   []Branch
	room       atomic.Int32 // in bytes, for the text of the next render: a little more than the last one took
}

// An Expression is the parsed condition of a check or an assert.
type Expression struct {
	Source diag.Snippet
	Root   Expr
}

// A Branch is a part of a template that a render may or may not take.
type Branch struct {
	Span diag.Span // of its tag; for an implicit else, of the endif
	Kind string    // "if", "elif", "else", "implicit else", "for" or "for else"
}

// An arm is a branch whose place in the file has not been worked out: only coverage needs it.
type arm struct {
	at   Range
	kind string
}

// Parse reads a template.
func Parse(source diag.Snippet) (t *Template, err error) {
	defer catch(&err)
	p := newParser(source)
	body, _ := p.parseBody(Range{})
	return &Template{Source: source, Body: body, arms: p.arms}, nil
}

// ParseExpression reads the text between the braces of a constraint. There, a backslash is an ordinary character.
func ParseExpression(source diag.Snippet) (e *Expression, err error) {
	defer catch(&err)
	p := newParser(source)
	p.bare = true
	p.advance()
	root := p.parseExpr()
	if p.token.kind != endToken {
		p.unexpected("the end of the expression")
	}
	return &Expression{source, root}, nil
}

// Span returns the place of a node of t in its file. It takes time in proportion to the template's length.
func (t *Template) Span(n Node) diag.Span { return n.Where().in(&t.Source) }

// Span returns the place of a node of e in its file.
func (e *Expression) Span(n Node) diag.Span { return n.Where().in(&e.Source) }

// Text returns a node of e as it was written.
func (e *Expression) Text(n Node) string { return e.Source.Text[n.Where().Start:n.Where().End] }

// Branches returns each arm of an if, each loop body and each for-else, in source order.
func (t *Template) Branches() []Branch { return slices.Clone(t.placedBranches()) }

func (t *Template) placedBranches() []Branch {
	t.branchOnce.Do(func() {
		span := t.Source.Spans()
		for _, a := range t.arms {
			t.branches = append(t.branches, Branch{span(a.at.Start, a.at.End), a.kind})
		}
	})
	return t.branches
}

// A failure unwinds the parser or the evaluator to its front door.
type failure struct{ *diag.Diagnostic }

func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case failure:
		*err = caught.Diagnostic
	default:
		panic(caught)
	}
}
