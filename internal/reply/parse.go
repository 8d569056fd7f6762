// Package reply turns a model's text into a value of the wanted type, as BAML's schema-aligned parser does,
// and says what was lost on the way.
//
// Package jsonish gives the readings of the text. Each node is first fitted to its type exactly, all the way down.
// If that fails it is fitted loosely, and its children start over with an exact fit. Every liberty leaves a mark with
// a price (score.go), and where there are alternatives the marks decide between them (contest.go).
package reply

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// Fitting may take baseSteps, and stepsPerByte more for each byte of the reply. A step is one try of a node
// against a type, or bytesPerStep of text made or read as a number.
// Searching text and comparing a key with labels have their own rates.
const (
	baseSteps       = 4_000_000
	stepsPerByte    = 20
	bytesPerStep    = 16
	searchedPerStep = 1024
	labelsPerStep   = 8
)

// A fitter is the state of one parse. Past its budget, it unwinds with an outOfSteps.
type fitter struct {
	schema        *project.Schema
	result        *project.Type
	steps, budget int
	fits          []fit   // a stack, for the fields and contestants of the fits under way
	visits        []visit // the classes and aliases that are being fitted loosely
	memo          map[taskKey]fit
	matcher       matcher
	uses          uses
}

type outOfSteps struct{}

// Parse returns the value of type t that BAML reads in text, and a note on each thing that it lost or guessed.
// The error of a reply that does not fit names the field, what was wanted and what was there.
func Parse(schema *project.Schema, t *project.Type, text string) (v value.Value, notes []string, err error) {
	if t.Kind == project.StringKind {
		return value.String(text), nil, nil // BAML runs no constraints here
	}
	root := &jsonish.Node{Kind: jsonish.String, Text: text}
	if !wantsText(t) {
		if root, err = jsonish.Read(text); err != nil {
			return nil, nil, err
		}
	}
	p := fitter{schema: schema, result: t, budget: baseSteps + stepsPerByte*len(text)}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case outOfSteps:
			err = fmt.Errorf("the reply can be read as %s in too many ways: trying them takes more than %d steps, which is the limit at its size", typeName(t), p.budget)
		default:
			panic(r)
		}
	}()
	f := p.fit(t, root, site{})
	if f.has(fromProse) {
		f = mismatch(t, &jsonish.Node{Kind: jsonish.String, Text: text})
	}
	if f.has(holdsMap) {
		if r := p.untypedMap(f.value, []placed{{Type: t}}); r != nil {
			f = fit{remarks: r}
		}
	}
	if f.failed() {
		return nil, nil, errors.New(p.explain(f.remarks, ""))
	}
	return f.value, p.notes(&f), nil
}

func (p *fitter) spend(steps int) {
	if p.steps += steps; p.steps > p.budget {
		panic(outOfSteps{})
	}
}

// wantsText reports whether t is fitted to the text of a Choice, and not to its readings.
func wantsText(t *project.Type) bool {
	_, isText := t.Literal.(value.String)
	return t.Kind == project.StringKind || t.Kind == project.EnumKind || t.Kind == project.LiteralKind && isText
}

// A site is what a fit depends on, besides its node and type.
type site struct {
	hint      member // the union member that won the list item before this one
	inUnion   bool   // the type is a member of a union
	unchecked bool   // the type is a member or the body of one with no constraints, so a loose fit skips its own
}

// fit fits n to t: exactly if it can, else loosely.
func (p *fitter) fit(t *project.Type, n *jsonish.Node, at site) fit {
	switch n.Kind {
	case jsonish.Choice:
		return p.choice(t, n, at)
	case jsonish.Repaired:
		return p.fit(t, &n.Items[0], at)
	case jsonish.Fence:
		f := p.fit(t, &n.Items[0], at)
		if t.Kind == project.StringKind {
			f.mark(fencedText)
		}
		f.mark(fenced)
		return f
	}
	if f := p.exact(t, n, at.hint); !f.failed() {
		return f
	}
	f := p.loose(t, n, at)
	// With no constrained use about, the loose fit has run just those of the class or enum.
	if !at.unchecked && (len(t.Constraints) > 0 || p.uses.last != nil) {
		p.constrain(&f, p.constraintsOf(t))
	}
	return f
}

func (p *fitter) choice(t *project.Type, n *jsonish.Node, at site) fit {
	if wantsText(t) {
		return p.fit(t, &jsonish.Node{Kind: jsonish.String, Text: n.Text}, at)
	}
	c := p.contest(t.Kind == project.UnionKind)
	for i := range n.Items {
		c.enter(p.fit(t, &n.Items[i], at))
	}
	rival := c.hasRival(n)
	f := c.winner(t, n)
	switch span := &n.Items[f.index]; {
	case rival:
		f.note(remark{fact: oneOfSeveral})
	case span.Kind == jsonish.Choice && f.losses == 0 && !f.isComposite() && span.Text != strings.TrimSpace(n.Text):
		f.note(remark{fact: partOfText, node: n, value: f.bare()})
	}
	f.mark(picked)
	return f
}

// exact fits n with no liberties. It gives no reason for a failure, since a loose fit follows.
func (p *fitter) exact(t *project.Type, n *jsonish.Node, hint member) fit {
	p.spend(1)
	task := task{node: n, typ: t, site: site{hint: hint}, exact: true}
	f, known := p.recall(task)
	if known {
		return f
	}
	start := p.steps
	switch t.Kind {
	case project.ListKind:
		f = p.exactList(t, n)
	case project.MapKind:
		f = p.exactMap(t, n, hint)
	case project.ClassKind:
		f = p.exactClass(t, n)
	case project.UnionKind:
		f = p.exactUnion(t, n, hint)
	case project.AliasKind:
		f = p.exact(p.schema.Alias(t.Name).Type, n, noMember)
	case project.EnumKind:
		f = p.exactEnum(t, n)
	default:
		f.value = exactScalar(t, n)
	}
	if !f.failed() {
		p.constrain(&f, p.constraintsOf(t))
	}
	f.noteFlaw(n)
	p.remember(task, f, p.steps-start)
	return f
}

// loose fits n by any means. It runs the constraints of a class or an enum, but not those of this use of it.
func (p *fitter) loose(t *project.Type, n *jsonish.Node, at site) fit {
	p.spend(1)
	task := task{node: n, typ: t, site: site{hint: at.hint, inUnion: at.inUnion}}
	f, known := p.recall(task)
	if known {
		return f
	}
	start := p.steps
	switch t.Kind {
	case project.ListKind:
		f = p.looseList(t, n)
	case project.MapKind:
		f = p.looseMap(t, n)
	case project.UnionKind:
		f = p.looseUnion(t, n, at.hint)
	case project.ClassKind, project.AliasKind:
		f = p.looseNamed(t, n, at)
	default:
		f = p.looseScalar(t, n, at)
	}
	f.noteFlaw(n)
	p.remember(task, f, p.steps-start)
	return f
}

// looseNamed fails a class or an alias that is met again on the same node, inside its own fit.
func (p *fitter) looseNamed(t *project.Type, n *jsonish.Node, at site) (f fit) {
	for _, v := range p.visitsTo(n) {
		if v.name == t.Name {
			return mismatch(t, n)
		}
	}
	p.visits = append(p.visits, visit{t.Name, n})
	if t.Kind == project.ClassKind {
		f = p.looseClass(t, n, at)
	} else {
		f = p.fit(p.schema.Alias(t.Name).Type, n, site{unchecked: len(t.Constraints) == 0})
	}
	p.visits = p.visits[:len(p.visits)-1]
	return f
}
