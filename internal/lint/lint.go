// Package lint finds what would make a test err or lie, without a request and without the environment.
// Those are errors; what is only suspect, or refused by baml-cli alone, is a warning.
package lint

import (
	"maps"
	"slices"
	"sort"

	"github.com/bamltest/bamltest/internal/dataset"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/media"
	"github.com/bamltest/bamltest/internal/project"
)

// Project returns all findings, sorted by place: those of every test, dataset, prompt and constraint, and p.Warnings.
func Project(p *project.Project) diag.List {
	l, dataErr := newLinter(p)
	l.addError(dataErr)
	l.add(p.Warnings...)
	for _, t := range p.Tests {
		l.test(t)
		l.rows(t)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Functions)) {
		l.function(p.Functions[name])
	}
	for _, name := range slices.Sorted(maps.Keys(p.Templates)) {
		l.template(p.Templates[name])
	}
	l.typeConstraints()
	l.findings.Sort()
	return l.findings
}

// Tests returns the findings of those tests, their functions and the template strings that they use. It reads no dataset.
func Tests(p *project.Project, tests []*project.Test) diag.List {
	l, _ := newLinter(p) // a stray data file concerns none of the tests
	warnings := map[*diag.File]diag.List{}
	for _, w := range p.Warnings {
		warnings[w.Span.File] = append(warnings[w.Span.File], w)
	}
	for _, t := range tests {
		l.test(t)
		inFile := warnings[t.Block.File]
		from := func(offset int) int {
			return sort.Search(len(inFile), func(i int) bool { return inFile[i].Span.Start >= offset })
		}
		l.add(inFile[from(t.Block.Start):from(t.Block.End)]...)
	}
	l.findings.Sort()
	return l.findings
}

type linter struct {
	project  *project.Project
	data     map[*project.Test]string
	findings diag.List
	found    map[diag.Diagnostic]bool // a block with several functions is read once for each

	functions map[*project.Function]bool // those already checked
	templates map[*project.TemplateString]bool
	patterns  map[string]bool // the valid ones
	media     *media.Store
	files     map[mediaFile]error

	// These are made when a finding first depends on them.
	blockParams map[blockParam]bool
	callers     map[string][]*caller
}

func newLinter(p *project.Project) (*linter, error) {
	data, err := dataset.Find(p)
	return &linter{
		project: p, data: data, found: map[diag.Diagnostic]bool{}, media: media.NewStore(p.Dir), files: map[mediaFile]error{},
		functions: map[*project.Function]bool{}, templates: map[*project.TemplateString]bool{}, patterns: map[string]bool{},
	}, err
}

func (l *linter) add(findings ...*diag.Diagnostic) {
	for _, d := range findings {
		if !l.found[*d] {
			l.found[*d] = true
			l.findings = append(l.findings, d)
		}
	}
}

// addError adds each error that err joins.
func (l *linter) addError(err error) {
	switch err := err.(type) { //nolint:errorlint // this takes apart exactly the lists, not what wraps one
	case nil:
	case interface{ Unwrap() []error }:
		for _, one := range err.Unwrap() {
			l.addError(one)
		}
	case *diag.Diagnostic:
		l.add(err)
	default:
		l.add(&diag.Diagnostic{Message: err.Error()})
	}
}

func (l *linter) test(t *project.Test) {
	if t.Function == nil {
		l.add(t.Unrunnable)
		return
	}
	l.function(t.Function)
	l.arguments(t)
	for i, c := range t.Constraints {
		r := reading{linter: l, dialect: inAssertion, source: &c.Expression.Source, schema: t.Schema, params: t.Function.Params, test: t, earlier: t.Constraints[:i]}
		r.this = operand{typ: t.Function.Result, checked: true}
		r.read(c.Expression.Root)
	}
}

func (l *linter) function(f *project.Function) {
	if !l.functions[f] {
		l.functions[f] = true
		r := reading{linter: l, dialect: inPrompt, source: &f.Prompt.Source, schema: l.project.Schema, params: f.Params}
		r.read(f.Prompt.Body...)
	}
}

func (l *linter) template(t *project.TemplateString) {
	if !l.templates[t] {
		l.templates[t] = true
		r := reading{linter: l, dialect: inPrompt, source: &t.Body.Source, schema: l.project.Schema, params: t.Params, macro: t}
		r.read(t.Body.Body...)
	}
}

// typeConstraints checks each @check and @assert on a class, an enum, a field, a parameter or a result.
func (l *linter) typeConstraints() {
	schema, seen := l.project.Schema, map[*project.Constraint]bool{}
	check := func(t *project.Type, constraints []*project.Constraint) {
		for _, c := range constraints {
			if !seen[c] {
				seen[c] = true
				r := reading{linter: l, dialect: onType, source: &c.Expression.Source, schema: schema, this: operand{typ: t, open: true}}
				r.read(c.Expression.Root)
			}
		}
	}
	var walk func(*project.Type)
	walk = func(t *project.Type) {
		if t == nil {
			return
		}
		check(t, t.Constraints)
		walk(t.Elem)
		for _, member := range t.Members {
			walk(member)
		}
	}
	for class := range schema.Classes() {
		check(&project.Type{Kind: project.ClassKind, Name: class.Name}, class.Constraints)
		for _, f := range class.Fields {
			walk(f.Type)
		}
	}
	for enum := range schema.Enums() {
		check(&project.Type{Kind: project.EnumKind, Name: enum.Name}, enum.Constraints)
	}
	for _, name := range slices.Sorted(maps.Keys(l.project.Functions)) {
		f := l.project.Functions[name]
		walk(f.Result)
		for _, param := range f.Params {
			walk(param.Type)
		}
	}
}
