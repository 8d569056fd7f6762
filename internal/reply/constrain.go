package reply

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/constraint"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// constraintSteps is the work of evaluating one constraint.
const constraintSteps = 4

// constrain runs constraints on a fit. As in BAML, a false @assert fails the fit, so it can decide which union member
// wins or drop a list's item; a @check only rides along.
func (p *fitter) constrain(f *fit, constraints []*project.Constraint) {
	if len(constraints) == 0 || f.failed() {
		return
	}
	p.spend(constraintSteps * len(constraints))
	this := f.value
	if f.has(holdsChecks) {
		this = value.Rewrite(this, p.withoutChecks)
	}
	var checks []value.Check
	if checked, ok := f.value.(*value.Checked); ok {
		checks = slices.Clone(checked.Checks)
	}
	for _, c := range constraints {
		holds, err := constraint.Holds(c, this)
		if err != nil || c.Assert && !holds {
			// A value that got as far as its constraints is the failure most worth telling of.
			*f = fit{score: 1000, remarks: &remark{fact: falseConstraint, constraint: c, value: this, err: err}}
			if err == nil {
				f.marks = falseAssert
			}
			return
		}
		if c.Assert {
			continue
		}
		check := value.Check{Name: c.Name, Expression: strings.ReplaceAll(c.Source, `\`, `\\`), Passed: holds}
		if !holds && !slices.Contains(checks, check) {
			f.note(remark{fact: falseConstraint, constraint: c, value: this})
		}
		checks = append(slices.DeleteFunc(checks, func(earlier value.Check) bool { return earlier.Name == c.Name }), check)
	}
	if checks != nil {
		f.value = &value.Checked{Value: f.bare(), Checks: checks}
		f.mark(holdsChecks)
	}
}

func allHold(constraints []*project.Constraint, this value.Value) bool {
	return !slices.ContainsFunc(constraints, func(c *project.Constraint) bool {
		holds, err := constraint.Holds(c, this)
		return err != nil || !holds
	})
}

// withoutChecks returns one part of a value as constraints see it.
func (p *fitter) withoutChecks(v value.Value) value.Value {
	p.spend(1)
	if checked, ok := v.(*value.Checked); ok {
		return checked.Value
	}
	return v
}
