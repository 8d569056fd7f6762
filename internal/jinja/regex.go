package jinja

import (
	"sync"

	"github.com/bamltest/bamltest/internal/jinja/rustregex"
)

// maxCachedStates bounds the memory of the pattern cache, which starts again when it is full.
const maxCachedStates = 500_000

// statesPerStep is how many states of a pattern take as long to visit as a node does.
const statesPerStep = 4

// patterns holds compiled patterns by their source, since many tests use the same few. An invalid one is nil.
var patterns struct {
	sync.Mutex
	bySource map[string]*rustregex.Pattern
	states   int
}

func (r *renderer) pattern(source string) *rustregex.Pattern {
	patterns.Lock()
	p, cached := patterns.bySource[source]
	patterns.Unlock()
	if cached {
		return p
	}
	size := len(source)
	p, err := rustregex.Compile(source)
	if err == nil {
		size += p.Size()
	}
	r.spend(size * callSteps)
	patterns.Lock()
	defer patterns.Unlock()
	if patterns.states += size; patterns.bySource == nil || patterns.states > maxCachedStates {
		patterns.bySource, patterns.states = map[string]*rustregex.Pattern{}, size
	}
	patterns.bySource[source] = p
	return p
}

// regexMatchFilter is BAML's: it searches, and an invalid pattern matches nothing.
func regexMatchFilter(c *call) Value {
	s, p := c.text(c.operand), c.pattern(c.text(c.required()))
	if p == nil {
		return Bool(false)
	}
	matched, work := p.Match(s, (maxSteps-c.steps+1)*statesPerStep)
	c.spend((p.Size() + work) / statesPerStep)
	return Bool(matched)
}
