// Package rustregex matches the patterns of Rust's regex crate, which BAML's regex_match filter takes.
//
// Go's regexp reads many of them in another way: its \w, \d, \s and \b know only ASCII, it has no set operations
// or verbose mode, and it refuses counts over 1000. So a pattern is parsed here into a [syntax.Regexp], compiled by
// that package, and run as a set of states, in time proportional to the text times the pattern.
package rustregex

import (
	"errors"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// A Pattern is a compiled regular expression. Goroutines may share it.
type Pattern struct {
	program  *syntax.Prog
	anchored bool
}

// Compile returns the pattern, or why Rust would refuse it.
func Compile(source string) (p *Pattern, err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case refusal:
			err = errors.New(string(caught))
		default:
			panic(caught)
		}
	}()
	program, err := syntax.Compile(parse(source).Simplify())
	if err != nil {
		return nil, err
	}
	return &Pattern{program, program.StartCond()&syntax.EmptyBeginText != 0}, nil
}

// Size returns the number of states, which memory and the work for each character are proportional to.
func (p *Pattern) Size() int { return len(p.program.Inst) }

// Match reports whether p matches anywhere in s, and how many states it visited. It gives up once that is over budget.
func (p *Pattern) Match(s string, budget int) (matched bool, work int) {
	states := p.program.Inst
	visited := make([]int, len(states)) // one more than the offset at which each was last
	pending := make([]uint32, 0, 16)
	advanced := make([]uint32, 0, 16)
	before := edge
	for at := 0; work <= budget; {
		next, size := utf8.DecodeRuneInString(s[at:])
		if size == 0 {
			next = edge
		}
		if at == 0 || !p.anchored {
			pending = append(pending, uint32(p.program.Start))
		}
		for ; len(pending) > 0; work++ {
			id := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; visited[id] > at {
				continue
			}
			visited[id] = at + 1
			switch state := &states[id]; {
			case state.Op == syntax.InstMatch:
				return true, work
			case state.Op == syntax.InstAlt:
				pending = append(pending, state.Out, state.Arg)
			case state.Op >= syntax.InstRune:
				if state.MatchRune(next) {
					advanced = append(advanced, state.Out)
				}
			case passes(state, before, next):
				pending = append(pending, state.Out)
			}
		}
		if size == 0 || p.anchored && len(advanced) == 0 {
			break
		}
		pending, advanced, before, at = advanced, pending, next, at+size
	}
	return false, work
}

// edge stands for the character before the start of the text, and after its end.
const edge rune = -1

// An assertion is a condition that Go's programs have no instruction for. It travels as the number of an empty capture group.
type assertion int

const (
	wordStart assertion = 1 << iota
	wordEnd
	insideWord
	outsideWord
	asciiWords    // with the four above
	crlfLineStart // alone
	crlfLineEnd   // alone
)

// passes reports whether a state that reads nothing lets the match through, between two characters.
func passes(state *syntax.Inst, before, next rune) bool {
	switch state.Op {
	case syntax.InstEmptyWidth:
		return syntax.EmptyOp(state.Arg)&^syntax.EmptyOpContext(before, next) == 0
	case syntax.InstCapture:
		return assertion(state.Arg/2).holds(before, next)
	}
	return state.Op == syntax.InstNop
}

func (a assertion) holds(before, next rune) bool {
	switch a {
	case crlfLineStart:
		return before == edge || before == '\n' || before == '\r' && next != '\n'
	case crlfLineEnd:
		return next == edge || next == '\r' || next == '\n' && before != '\r'
	}
	switch left, right := a.isWord(before), a.isWord(next); {
	case left && right:
		return a&insideWord != 0
	case left:
		return a&wordEnd != 0
	case right:
		return a&wordStart != 0
	}
	return a&outsideWord != 0
}

func (a assertion) isWord(r rune) bool {
	if r < utf8.RuneSelf || a&asciiWords != 0 {
		return syntax.IsWordChar(r)
	}
	return unicode.In(r, wordTables()...)
}
