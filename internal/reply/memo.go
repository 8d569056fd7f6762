package reply

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
)

// Fits are kept, since each member of a union would fit the same children again, at every level of a recursive type.
// memoSteps is the work from which a fit is worth keeping. Cheaper ones are made again, so that most replies need no table.
const memoSteps = 128

// A task is a fit to be made.
type task struct {
	node  *jsonish.Node
	typ   *project.Type
	site  site
	exact bool
}

// A taskKey is all that a fit depends on, so tasks with the same key have the same fit.
type taskKey struct {
	node    *jsonish.Node
	typ     uint64 // its hash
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
	if p.memo == nil || !branches(t.typ) {
		return fit{}, false
	}
	f, ok := p.memo[p.key(t)]
	return f, ok
}

func (p *fitter) remember(t task, f fit, steps int) {
	if steps < memoSteps || !branches(t.typ) {
		return
	}
	if p.memo == nil {
		p.memo = map[taskKey]fit{}
	}
	p.memo[p.key(t)] = f
}

func (p *fitter) key(t task) taskKey {
	key := taskKey{node: t.node, typ: t.typ.Hash(), site: t.site, exact: t.exact}
	if t.typ.Kind != project.UnionKind {
		key.site.hint = noMember
	}
	if visits := p.visitsTo(t.node); !t.exact && len(visits) > 0 {
		names := make([]string, 0, 8)
		for _, v := range visits {
			names = append(names, v.name)
		}
		slices.Sort(names)
		key.visited = strings.Join(names, " ")
		p.spend(len(names) - 1)
	}
	return key
}
