package reply

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
)

// memoSteps is the work from which a fit is worth keeping. Cheaper ones are made again, so that most replies need no table.
const memoSteps = 64

// A memo keeps fits, since each member of a union would fit the same children again, at every level of a recursive type.
type memo struct {
	fits     map[task]fit
	types    map[*project.Type]*project.Type // each type to the first one met that means the same
	distinct map[string][]*project.Type      // those first ones, by name
}

// A task is all that a fit depends on.
type task struct {
	node    *jsonish.Node
	typ     *project.Type
	site    site
	exact   bool
	visited string // the names of the visits to node, which a loose fit may not enter again
}

// A visit is the loose fit of a node to a class or an alias.
type visit struct {
	name string
	node *jsonish.Node
}

// visitsTo returns the visits under way to n. They are the latest, since a fit never goes back up the tree.
func (p *fitter) visitsTo(n *jsonish.Node) []visit {
	first := len(p.visits)
	for first > 0 && p.visits[first-1].node == n {
		first--
	}
	return p.visits[first:]
}

// branches reports whether a fit to t can lead to repeated work.
func branches(t *project.Type) bool {
	return t.Kind == project.ClassKind || t.Kind == project.UnionKind || t.Kind == project.AliasKind
}

func (p *fitter) recall(t task) (fit, bool) {
	if p.memo.fits == nil || !branches(t.typ) {
		return fit{}, false
	}
	f, ok := p.memo.fits[p.key(t)]
	return f, ok
}

func (p *fitter) remember(t task, f fit, steps int) {
	if steps < memoSteps || !branches(t.typ) {
		return
	}
	if p.memo.fits == nil {
		p.memo = memo{map[task]fit{}, map[*project.Type]*project.Type{}, map[string][]*project.Type{}}
	}
	p.memo.fits[p.key(t)] = f
}

// key makes tasks equal that must have the same fit.
func (p *fitter) key(t task) task {
	if t.typ = p.memo.canonical(t.typ); t.typ.Kind != project.UnionKind {
		t.site.hint = noMember
	}
	if visits := p.visitsTo(t.node); !t.exact && len(visits) > 0 {
		names := make([]string, 0, 8)
		for _, v := range visits {
			names = append(names, v.name)
		}
		slices.Sort(names)
		t.visited = strings.Join(names, " ")
		p.spend(len(names) - 1)
	}
	return t
}

func (m *memo) canonical(t *project.Type) *project.Type {
	if first, ok := m.types[t]; ok {
		return first
	}
	i := slices.IndexFunc(m.distinct[t.Name], func(other *project.Type) bool { return sameType(t, other) })
	if i < 0 {
		i = len(m.distinct[t.Name])
		m.distinct[t.Name] = append(m.distinct[t.Name], t)
	}
	m.types[t] = m.distinct[t.Name][i]
	return m.types[t]
}

func sameType(a, b *project.Type) bool {
	return a == b || a != nil && b != nil && a.Kind == b.Kind && a.Name == b.Name && a.Literal == b.Literal &&
		slices.Equal(a.Constraints, b.Constraints) &&
		sameType(a.Key, b.Key) && sameType(a.Elem, b.Elem) && slices.EqualFunc(a.Members, b.Members, sameType)
}
