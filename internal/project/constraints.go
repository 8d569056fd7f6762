package project

import (
	"errors"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/syntax"
)

// constraints returns the checks and asserts among attributes. Any fault in one is an error.
func (c *checker) constraints(attributes []*syntax.Attribute) (list []*Constraint) {
	c.checkForms(attributes, len(attributes))
	for _, a := range attributes {
		if constraint, err := parseConstraint(a); err != nil {
			c.report(err)
		} else if constraint != nil {
			list = append(list, constraint)
		}
	}
	return list
}

// looseConstraints is constraints for the places that BAML does not check when it loads a project.
// There it drops a constraint of the wrong form, and no value fits one whose expression does not parse.
func (c *checker) looseConstraints(attributes []*syntax.Attribute) (list []*Constraint) {
	for _, a := range attributes {
		if problem := formProblem(a); problem != nil {
			c.warnf(problem.Span, "%s", problem.Message)
		}
		constraint, err := parseConstraint(a)
		if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
			c.warnf(d.Span, "no value can pass this %s: %s", a.Span.Text(), d.Message)
			// An attribute of undefined cannot be evaluated.
			constraint.Expression = &jinja.Expression{Root: &jinja.Attr{Owner: &jinja.Literal{}}, Source: diag.Snippet{Origin: constraint.Span}}
		}
		if constraint != nil {
			list = append(list, constraint)
		}
	}
	return list
}

// checkForms checks the arguments of the constraints among attributes, of which there may be at most limit.
func (c *checker) checkForms(attributes []*syntax.Attribute, limit int) {
	for _, a := range attributes {
		if !a.IsConstraint() {
			continue
		}
		if problem := formProblem(a); problem != nil {
			c.report(problem)
		}
		if limit--; limit < 0 {
			c.errorf(a.Span, "BAML allows only one check or assert here; join them with and")
		}
	}
}

func formProblem(a *syntax.Attribute) *diag.Diagnostic {
	switch n := len(a.Args); {
	case !a.IsConstraint():
	case n == 0 || a.Args[n-1].Kind != syntax.ExpressionValue:
		return diag.Errorf(a.Span, "%s needs an expression in double braces, as in %[1]s(positive, {{ this > 0 }})", a.Span.Text())
	case n == 2 && !a.Args[0].IsName():
		return diag.Errorf(a.Args[0].Span, `the name of %s must be one word, without quotes or "-"`, a.Span.Text())
	case n == 2 && strings.Contains(a.Args[0].Text, ".") && !strings.HasPrefix(a.Span.Text(), "@@"):
		return diag.Errorf(a.Args[0].Span, "the name of %s cannot hold a dot", a.Span.Text())
	case n == 1 && a.Name == "check":
		return diag.Errorf(a.Span, "%s needs a name, as in %[1]s(positive, {{ this > 0 }})", a.Span.Text())
	}
	return nil
}

// parseConstraint returns nil if a is not a well-formed constraint. The error is that of its expression.
func parseConstraint(a *syntax.Attribute) (constraint *Constraint, err error) {
	if !a.IsConstraint() || formProblem(a) != nil {
		return nil, nil
	}
	source := a.Args[len(a.Args)-1].Snippet()
	constraint = &Constraint{Assert: a.Name == "assert", Source: source.Text, Span: source.Origin}
	if len(a.Args) == 2 {
		constraint.Name = a.Args[0].Text
	}
	constraint.Expression, err = jinja.ParseExpression(source)
	return constraint, err
}
