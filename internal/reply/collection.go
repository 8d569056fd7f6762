package reply

import (
	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A listFit is a list being made.
type listFit struct {
	fit
	items value.List
	hint  member
}

func (l *listFit) add(item *fit, room int) {
	if l.items == nil {
		l.items = make(value.List, 0, room)
		if item.has(fenced) {
			l.marks |= firstFenced
		}
	}
	l.adopt(item, step{kind: itemStep, index: len(l.items)})
	l.items, l.hint = append(l.items, item.value), item.member
}

func (l *listFit) done() fit {
	if l.value = l.items; l.items == nil {
		l.value = value.List{}
	}
	return l.fit
}

func (p *fitter) exactList(t *project.Type, n *jsonish.Node) fit {
	if n.Kind != jsonish.List {
		return fit{}
	}
	var list listFit
	for i := range n.Items {
		item := p.exact(t.Elem, &n.Items[i], list.hint)
		if item.failed() {
			return fit{}
		}
		list.add(&item, len(n.Items))
	}
	return list.done()
}

// looseList never fails: it drops the items that do not fit.
func (p *fitter) looseList(t *project.Type, n *jsonish.Node) fit {
	list, count := listFit{fit: fit{value: value.Null{}}}, len(n.Items)
	if n.Kind != jsonish.List {
		list.mark(wrapped)
		count = 1
	}
	for i := range count {
		node := n
		if n.Kind == jsonish.List {
			node = &n.Items[i]
		}
		item := p.fit(t.Elem, node, site{hint: list.hint})
		if !item.failed() {
			list.add(&item, count-i)
			continue
		}
		list.mark(badItem)
		list.score += i // a later item costs more
		if n.Kind != jsonish.Null {
			list.note(remark{fact: droppedItem, step: step{kind: itemStep, index: i}, inner: item.remarks})
		}
	}
	return list.done()
}

// A mapFit is a map being made.
type mapFit struct {
	fit
	pairs  *value.Map
	scores map[string]int // of the values, where not 0
}

func newMapFit(n *jsonish.Node) mapFit {
	pairs := value.NewMap(len(n.Items))
	return mapFit{fit: marked(pairs, asMap), pairs: pairs}
}

// set adds a pair. The last value of a key wins, and only that one is paid for.
func (m *mapFit) set(key string, item *fit) {
	at, size := step{kind: keyStep, name: key}, m.pairs.Len()
	if m.pairs.Set(key, item.value); m.pairs.Len() == size {
		m.score -= m.scores[key]
		delete(m.scores, key)
		m.note(remark{fact: lastDuplicate, step: at})
	}
	m.adopt(item, at)
	if item.score != 0 {
		if m.scores == nil {
			m.scores = map[string]int{}
		}
		m.scores[key] = item.score
	}
}

// exactMap does not check the keys, and hands its hint on to the values, as BAML does.
func (p *fitter) exactMap(t *project.Type, n *jsonish.Node, hint member) fit {
	if n.Kind != jsonish.Object {
		return fit{}
	}
	m := newMapFit(n)
	for i := range n.Items {
		item := p.exact(t.Elem, &n.Items[i], hint)
		if item.failed() {
			return fit{}
		}
		m.set(n.Items[i].Key, &item)
	}
	return m.fit
}

func (p *fitter) looseMap(t *project.Type, n *jsonish.Node) fit {
	if n.Kind != jsonish.Object {
		return mismatch(t, n)
	}
	m := newMapFit(n)
	for i := range n.Items {
		key, item := n.Items[i].Key, p.fit(t.Elem, &n.Items[i], site{})
		if !item.failed() && (t.Key.Kind != project.StringKind || len(t.Key.Constraints) > 0) {
			// The key must fit its type, but stays as it was written.
			if asKey := p.fit(t.Key, &jsonish.Node{Kind: jsonish.String, Text: key}, site{}); asKey.failed() {
				item = asKey
			}
		}
		if item.failed() {
			m.mark(badPair)
			m.note(remark{fact: droppedPair, step: step{kind: keyStep, name: key}, inner: item.remarks})
			continue
		}
		m.set(key, &item)
	}
	return m.fit
}
