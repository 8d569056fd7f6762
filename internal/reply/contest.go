package reply

import (
	"bytes"
	"slices"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// maxRanked is how many fits a contest keeps in order. BAML's comparison is not transitive, so the way of sorting
// matters. Rust sorts up to 20 by insertion, as we do; past that it promises nothing for such a comparison.
const maxRanked = 20

// A contest finds the best of several fits of one type. Its ranking is the top of the fitter's stack.
type contest struct {
	p        *fitter
	first    int  // of the ranking, in p.fits
	inUnion  bool // the wanted type is a union, or a member of one
	entrants int32
	failure  fit // the one that got furthest
}

func (p *fitter) contest(inUnion bool) contest {
	return contest{p: p, first: len(p.fits), inUnion: inUnion}
}

func (c *contest) enter(f fit) {
	f.index = c.entrants
	c.entrants++
	if f.failed() {
		f.marks |= c.failure.marks
		if c.failure.marks = f.marks; c.failure.remarks == nil || f.score > c.failure.score {
			c.failure = f
		}
		return
	}
	c.p.fits = append(c.p.fits, f)
	fits := c.p.fits
	for i := len(fits) - 1; i > c.first && c.beats(&fits[i], &fits[i-1]); i-- {
		fits[i], fits[i-1] = fits[i-1], fits[i]
	}
	c.p.fits = fits[:min(len(fits), c.first+maxRanked)]
}

// end gives up the ranking.
func (c *contest) end() { c.p.fits = c.p.fits[:c.first] }

// winner ends the contest for n as a t, and returns the best fit or the most telling failure.
func (c *contest) winner(t *project.Type, n *jsonish.Node) fit {
	defer c.end()
	if len(c.p.fits) == c.first {
		if c.failure.score == 0 && c.entrants != 1 {
			return mismatchFrom(t, n, &c.failure)
		}
		return c.failure
	}
	f := c.p.fits[c.first]
	switch {
	case c.entrants == 1 || f.member != noMember || f.has(picked):
	case c.inUnion:
		f.member = member(f.index + 1)
	default:
		f.mark(picked)
	}
	return f
}

// beats reports whether a is better than b, which entered before it.
func (c *contest) beats(a, b *fit) bool {
	aList, aIsList := a.bare().(value.List)
	bList, bIsList := b.bare().(value.List)
	_, aIsClass := a.bare().(*value.Class)
	_, bIsClass := b.bare().(*value.Class)
	// Each rule names a drawback. The first that only one of the two has decides.
	lists, classes := aIsList && bIsList, aIsClass && bIsClass
	aEmpty, bEmpty := aIsList && len(aList) == 0, bIsList && len(bList) == 0
	for _, drawback := range [...][2]bool{
		{lists && a.has(wrapped), lists && b.has(wrapped)},
		{lists && a.has(firstFenced), lists && b.has(firstFenced)},
		{lists && aEmpty && a.has(badItem) && !b.has(badItem), lists && bEmpty && b.has(badItem) && !a.has(badItem)},
		{classes && c.inUnion && a.has(impliedString), classes && c.inUnion && b.has(impliedString)},
		{classes && a.has(allDefault), classes && b.has(allDefault)},
		{a.isForcedScalar() && b.isComposite(), b.isForcedScalar() && a.isComposite()},
		{aEmpty && a.has(wrapped), bEmpty && b.has(wrapped)},
	} {
		if drawback[0] != drawback[1] {
			return drawback[1]
		}
	}
	return a.score < b.score
}

func (f *fit) isComposite() bool {
	switch f.bare().(type) {
	case value.List, *value.Map, *value.Class:
		return true
	}
	return false
}

func (f *fit) isForcedScalar() bool { return f.has(stringified|picked) && !f.isComposite() }

// hasRival reports whether the winner among the readings of choice leaves out another answer: a different value
// from another part of the reply, which fits with nothing lost.
func (c *contest) hasRival(choice *jsonish.Node) bool {
	ranking := c.p.fits[c.first:]
	// The list of all readings and the prose after a code block are the only ones that are no wrappers.
	isAnswer := func(f fit) bool { return choice.Items[f.index].IsWrapper() }
	if len(ranking) < 2 || !isAnswer(ranking[0]) {
		return false
	}
	return slices.ContainsFunc(ranking[1:], func(f fit) bool {
		return isAnswer(f) && f.losses == 0 && !f.has(allDefault|wrapped|fromProse|impliedString) &&
			!bytes.Equal(value.JSON(f.value), value.JSON(ranking[0].value))
	})
}

// bestItem fits each item of the list n loosely to t, and keeps the best.
func (p *fitter) bestItem(t *project.Type, n *jsonish.Node, at site) fit {
	c := p.contest(at.inUnion)
	for i := range n.Items {
		c.enter(p.loose(t, &n.Items[i], site{inUnion: at.inUnion}))
	}
	f := c.winner(t, n)
	f.mark(picked)
	if len(n.Items) > 1 {
		f.note(remark{fact: oneOfList, node: n})
	}
	return f
}
