package reply

import (
	"slices"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// isOptional reports whether t is null or a union with null. Like BAML, and unlike [project.Type.Optional], it does not look into a nested union.
func isOptional(t *project.Type) bool {
	return t.Kind == project.NullKind || t.Kind == project.UnionKind && t.Members[len(t.Members)-1].Kind == project.NullKind
}

func (f *fit) isPerfect() bool { return !f.failed() && f.score == 0 }

// from returns f as the fit of the member at index i.
func (f *fit) from(i int) fit {
	f.member = member(i + 1)
	return *f
}

func (p *fitter) exactUnion(t *project.Type, n *jsonish.Node, hint member) fit {
	if n.Kind == jsonish.Null && isOptional(t) {
		return fit{value: value.Null{}}
	}
	if i := int(hint) - 1; i >= 0 && i < len(t.Members) {
		if f := p.exact(t.Members[i], n, hint); f.isPerfect() {
			return f.from(i)
		}
	}
	c := p.contest(true)
	for i, m := range t.Members {
		f := p.exact(m, n, hint)
		if f.isPerfect() {
			c.end()
			return f.from(i)
		}
		if !f.failed() {
			c.enter(f.from(i))
		}
	}
	if c.entrants == 0 {
		return fit{}
	}
	return c.winner(t, n)
}

func (p *fitter) looseUnion(t *project.Type, n *jsonish.Node, hint member) fit {
	at := site{hint: hint, inUnion: true, unchecked: len(t.Constraints) == 0}
	// An implied field is never perfect, and where several such classes recurse, trying them takes exponential time.
	// So they wait until no other member has been found perfect.
	implies := func(m *project.Type) bool { return m.Kind == project.ClassKind && p.impliesField(m, n) }
	if i := int(hint) - 1; i >= 0 && i < len(t.Members) && !implies(t.Members[i]) {
		if f := p.fit(t.Members[i], n, at); f.isPerfect() {
			return f.from(i)
		}
	}
	if slices.ContainsFunc(t.Members, implies) {
		for i, m := range t.Members {
			if implies(m) {
				continue
			}
			if f := p.fit(m, n, at); f.isPerfect() {
				return f.from(i)
			}
		}
	}
	c := p.contest(true)
	for i, m := range t.Members {
		f := p.fit(m, n, at)
		if f.isPerfect() {
			c.end()
			return f.from(i)
		}
		if m.Kind == project.NullKind && f.losses > 0 && c.failure.score > 0 {
			f.remarks = &remark{fact: discardedValue, node: n, inner: c.failure.remarks}
		}
		c.enter(f)
	}
	return c.winner(t, n)
}
