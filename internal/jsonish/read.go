// Package jsonish finds the values that a model's reply might hold, as BAML does, whatever type is wanted.
//
// The first of these stages that finds something decides: all of the text as strict JSON; its fenced code blocks;
// its bracketed spans; a repair of all of it; the text as a string. Blocks and spans go through some of the stages again.
package jsonish

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxDepth is how deeply the lists and objects of a reply may nest.
	maxDepth = 1000
	// maxValues is how many values all the readings of a reply may hold together.
	maxValues = 4_000_000
	// Each stray closing bracket or fence has the text before it read again. All those readings together
	// may cover the reply maxRereads times, and rereadAllowance bytes more.
	maxRereads      = 16
	rereadAllowance = 16 << 20
)

// A reader holds what the stages share. Past a limit, it unwinds with a refusal.
type reader struct {
	pending []Node // the items of the containers that are open, outermost first
	values  int    // made so far
	budget  int    // bytes that may still be read
}

type refusal struct{ error }

// Read returns the readings of a reply. It fails only when the reply is past a limit.
func Read(text string) (root *Node, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			err = p.error
		default:
			panic(p)
		}
	}()
	text = strings.ToValidUTF8(text, "\ufffd")
	r := reader{pending: make([]Node, 0, 16), budget: rereadAllowance + maxRereads*len(text)}
	n, ok := r.read(text, withFences|withSpans)
	if !ok {
		n = Node{Kind: String, Text: text}
	}
	return &n, nil
}

// stages are those to try between strict JSON and repair.
type stages uint8

const (
	withFences stages = 1 << iota
	withSpans
)

func (r *reader) read(text string, with stages) (Node, bool) {
	r.spend(len(text))
	found := r.strict(text)
	if found == nil && with&withFences != 0 {
		found = r.fences(text)
	}
	if found == nil && with&withSpans != 0 {
		found = eachAndAll(r.spans(text))
	}
	if found == nil {
		found = eachAndAll(r.repair(text))
	}
	r.count(1)
	return Node{Kind: Choice, Text: text, Items: found}, found != nil
}

// eachAndAll adds to several values the list of them all, which shares their nodes.
func eachAndAll(found []Node) []Node {
	if len(found) < 2 {
		return found
	}
	found = append(found, Node{Kind: List})
	found[len(found)-1].Items = found[:len(found)-1]
	return found
}

func (r *reader) spend(bytes int) {
	if r.budget -= bytes; r.budget < 0 {
		panic(refusal{fmt.Errorf("the reply has so many stray brackets or fences that it would be read more than %d times over, which is the limit", maxRereads)})
	}
}

func (r *reader) count(values int) {
	if r.values += values; r.values > maxValues {
		panic(refusal{fmt.Errorf("the reply holds more than %d values, which is the limit", maxValues)})
	}
}

func (r *reader) push(n Node) {
	r.count(1)
	if len(r.pending) == cap(r.pending) {
		r.pending = slices.Grow(r.pending, len(r.pending)) // append's smaller steps would copy a long list many times
	}
	r.pending = append(r.pending, n)
}

// take removes the pending nodes from start on, and returns them: nil if there are none.
func (r *reader) take(start int) []Node {
	items := append([]Node(nil), r.pending[start:]...)
	r.pending = r.pending[:start]
	return items
}

// spans reads each outermost pair of brackets, blind to quotes. A stray closer ends a span from the latest opener too.
func (r *reader) spans(text string) []Node {
	var (
		closers []byte
		spans   []string
		start   int
	)
	for i := range len(text) {
		switch c := text[i]; c {
		case '{', '[':
			if len(closers) == 0 {
				start = i
			}
			closers = append(closers, c+'}'-'{')
		case '}', ']':
			if last := len(closers) - 1; last >= 0 {
				if closers[last] != c {
					return nil
				}
				closers = closers[:last]
			}
			if len(closers) == 0 {
				spans = append(spans, text[start:i+1])
			}
		}
	}
	if len(closers) > 0 {
		spans = append(spans, text[start:])
	}
	first := len(r.pending)
	for _, span := range spans {
		if n, ok := r.read(span, withFences); ok {
			r.push(n)
		}
	}
	return r.take(first)
}
