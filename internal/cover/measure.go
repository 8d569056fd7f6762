package cover

import (
	"maps"
	"slices"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

// longestType bounds the text of a type in the name of a point.
const longestType = 100

// A Report says how many cases reached each part of a project.
type Report struct {
	points []point // sorted by place
}

// A point is a part of a project that a case can reach.
type point struct {
	kind  kind
	at    result.Place
	name  string
	cases int
}

type kind uint8

const (
	function kind = iota
	branch
	enumValue
	unionMember
	field
	kinds
)

// Measure adds up what tests, the results of p's cases, reached. Of the types, only those that a function can return count.
func Measure(p *project.Project, tests []*result.Test) *Report {
	ran, reached := map[string]int{}, map[result.Place]int{}
	for _, test := range tests {
		if test.Status != result.Skipped {
			ran[test.Function]++
		}
		for _, place := range test.Covered {
			reached[place]++
		}
	}
	s := survey{schema: p.Schema, points: map[result.Place]point{}, named: map[string]bool{}, seen: map[*project.Type]bool{}}
	for _, name := range slices.Sorted(maps.Keys(p.Functions)) {
		f := p.Functions[name]
		s.add(function, f.Span, f.Name)
		s.template(f.Name, f.Prompt)
		s.result(f.Result)
	}
	for _, t := range p.Templates {
		s.template(t.Name, t.Body)
	}

	report := &Report{make([]point, 0, len(s.points))}
	for _, point := range s.points {
		if point.kind == function {
			point.cases = ran[point.name]
		} else {
			point.cases = reached[point.at]
		}
		report.points = append(report.points, point)
	}
	slices.SortFunc(report.points, func(a, b point) int { return comparePlaces(a.at, b.at) })
	return report
}

// A survey finds the points of a project, visiting each type once.
type survey struct {
	schema *project.Schema
	points map[result.Place]point
	named  map[string]bool
	seen   map[*project.Type]bool // the uses of an alias share their parts
}

func (s *survey) add(kind kind, span diag.Span, name string) {
	if span.File != nil {
		at := result.PlaceOf(span)
		s.points[at] = point{kind: kind, at: at, name: name}
	}
}

func (s *survey) template(name string, template *jinja.Template) {
	for _, b := range template.Branches() {
		s.add(branch, b.Span, b.Kind+" in "+name)
	}
}

func (s *survey) result(t *project.Type) {
	if t == nil || s.seen[t] {
		return
	}
	s.seen[t] = true
	switch t.Kind {
	case project.ClassKind, project.EnumKind, project.AliasKind:
		if !s.named[t.Name] {
			s.named[t.Name] = true
			s.declaration(t)
		}
	case project.UnionKind:
		union := text.Clip(t.String(), longestType)
		for _, member := range t.Members {
			s.add(unionMember, memberSpan(t, member), text.Clip(member.String(), longestType)+" of "+union)
		}
	}
	s.result(t.Key)
	s.result(t.Elem)
	for _, member := range t.Members {
		s.result(member)
	}
}

// declaration visits what t names. Members marked @skip never come back.
func (s *survey) declaration(t *project.Type) {
	switch t.Kind {
	case project.ClassKind:
		for _, f := range s.schema.Class(t.Name).Fields {
			if !f.Skip {
				s.add(field, f.Span, t.Name+"."+f.Name)
				s.result(f.Type)
			}
		}
	case project.EnumKind:
		for _, v := range s.schema.Enum(t.Name).Values {
			if !v.Skip {
				s.add(enumValue, v.Span, t.Name+"."+v.Name)
			}
		}
	default:
		s.result(s.schema.Alias(t.Name).Type)
	}
}
