// Package project loads a baml_src folder into a checked model. The model never changes, so tests share it.
package project

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/syntax"
)

// A Project is everything declared under one baml_src folder.
type Project struct {
	Dir       string       // the absolute path of baml_src
	Files     []*diag.File // the .baml files, sorted by path
	DataFiles []string     // the .csv and .jsonl files, sorted, with slashes, from Dir
	Schema    *Schema
	Functions map[string]*Function
	Clients   map[string]*Client // those declared; see [Project.Client] for shorthands
	Templates map[string]*TemplateString
	Tests     []*Test   // sorted by function, then name
	Warnings  diag.List // what loads here, but baml-cli refuses or reads in another way
}

// Function returns the named function. The error offers the nearest name.
func (p *Project) Function(name string) (*Function, error) {
	if f := p.Functions[name]; f != nil {
		return f, nil
	}
	return nil, fmt.Errorf("unknown function %q%s", name, diag.Suggest(name, maps.Keys(p.Functions)))
}

// Test returns the named test of the named function, or nil.
func (p *Project) Test(function, name string) *Test {
	if i, ok := slices.BinarySearchFunc(p.Tests, &Test{FunctionName: function, Name: name}, compareTests); ok {
		return p.Tests[i]
	}
	return nil
}

func compareTests(a, b *Test) int {
	if order := strings.Compare(a.FunctionName, b.FunctionName); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

// A Function is an LLM function.
type Function struct {
	Name   string
	Params []*Param
	Result *Type
	Client *Client
	Prompt *jinja.Template
	Span   diag.Span // of the name
}

// A Param is a parameter of a function or a template string.
type Param struct {
	Name string
	Type *Type
	Span diag.Span
}

// A TemplateString is a macro that prompts and test arguments can call.
type TemplateString struct {
	Name   string
	Params []*Param
	Body   *jinja.Template
	Span   diag.Span // of the name
}

// A Client is a model behind a provider, or a strategy over other clients.
type Client struct {
	Name     string         // for a shorthand, "provider/model"
	Provider string         // its current name, such as "openai" or "round-robin", never an old one
	Options  syntax.Entries // for a shorthand, only model
	Retry    *RetryPolicy   // or nil
	Members  []*Client      // of a fallback or round-robin; through a round-robin they can lead back to it
	Span     diag.Span      // of the name; zero for a shorthand that is in no file
}

// A RetryPolicy says how often a client's attempts are repeated. A constant delay has Multiplier 1.
type RetryPolicy struct {
	Name       string
	MaxRetries int
	DelayMS    int
	Multiplier float64
	MaxDelayMS int
}

// A Test is a test block paired with one of its functions.
type Test struct {
	FunctionName string
	Name         string
	Function     *Function        // nil if the test cannot run
	Unrunnable   *diag.Diagnostic // why Function is nil: it is unknown or in the expression language, or the type_builder cannot apply
	Args         syntax.Entries
	Constraints  []*Constraint // its @@check and @@assert, in order
	Schema       *Schema       // the project's, or the one that its type_builder makes
	Span         diag.Span     // of the name
	Block        diag.Span     // from "test" through the closing brace
}

// ID returns Function::Test.
func (t *Test) ID() string { return t.FunctionName + "::" + t.Name }

// A Constraint is a check or an assert, on a type or in a test.
type Constraint struct {
	Assert     bool   // else it is a check
	Name       string // may be empty for an assert
	Source     string // the trimmed text between the braces
	Expression *jinja.Expression
	Span       diag.Span // of Source
}

// HasCheck reports whether one of the constraints is a check.
func HasCheck(constraints []*Constraint) bool {
	return slices.ContainsFunc(constraints, func(c *Constraint) bool { return !c.Assert })
}
