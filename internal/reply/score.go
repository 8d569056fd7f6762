package reply

import "github.com/bamltest/bamltest/internal/value"

// A fit is a value made from a node, or a failure to make one.
type fit struct {
	value   value.Value // nil if it failed
	remarks *remark     // its notes, the latest first; or why it failed
	score   int         // the price of its marks and its children's; if it failed, how far it got
	losses  int32       // its notes, with those that were too many to keep
	member  member      // the union member that it came from
	index   int32       // its place among the entrants of a contest
	marks   mark
}

// A member is a place in a union, counted from 1.
type member int32

const noMember member = 0

// A mark is a fact about how a value was made. Marks are bits, so one mark can be a set of them.
type mark uint32

const (
	absent      mark = 1 << iota // an optional field had no key
	defaulted                    // a list or map field had no key
	unreadable                   // a field's value did not fit, and gave way to its default
	extraKey                     // a key named no field
	implied                      // the whole node was taken as a class's only field
	asMap                        // an object became a map, and not a class
	badPair                      // a map's pair was dropped
	badItem                      // a list's item was dropped
	wrapped                      // a single value became a list
	picked                       // it is the best of a list or of a Choice
	rounded                      // a float became an int
	fromText                     // a bool or a float was found in a string
	stringified                  // another kind of value became a string
	displayed                    // another kind of value was matched as a string
	substring                    // a spelling was found inside the text
	unwrapped                    // a literal was the only value of an object
	discarded                    // a value became null
	fenced                       // it was in a code block
	fencedText                   // and is a string

	// The rest are free. They save a later look inside the value.

	fromProse     // a class was implied by a mere string, which is refused at the root
	impliedString // a class's only field is an implied string
	allDefault    // every field of a class is absent or defaulted
	firstFenced   // a list's first item was in a code block
	falseAssert   // a failure comes from an @assert
	holdsChecks   // the value, or one inside it, is a value.Checked
	holdsMap      // the value, or one inside it, is a map
	cutNoted      // a note on the value, or on one inside it, says that the reply was cut short
	flawNoted     // a note tells of another flaw of the node
)

// price returns what BAML adds to a score for m. A lower score is better.
func (m mark) price() int {
	switch m {
	case absent, extraKey, asMap, badPair, badItem, wrapped, picked, rounded, fromText, fencedText:
		return 1
	case unreadable, implied, stringified, displayed, substring, unwrapped:
		return 2
	case defaulted:
		return 100
	case discarded:
		return 110
	}
	return 0
}

func (f *fit) failed() bool { return f.value == nil }

func (f *fit) has(anyOf mark) bool { return f.marks&anyOf != 0 }

// mark adds m to a fit that succeeded. Each time is paid for.
func (f *fit) mark(m mark) {
	if !f.failed() {
		f.marks |= m
		f.score += m.price()
	}
}

// marked returns a fit of v with one mark.
func marked(v value.Value, m mark) fit {
	f := fit{value: v, marks: m, score: m.price()}
	if _, ok := v.(*value.Map); ok {
		f.marks |= holdsMap
	}
	return f
}

// adopt makes child a part of f, at the given step of the path.
func (f *fit) adopt(child *fit, at step) {
	f.score += child.score
	if child.losses > 0 && f.losses < maxNotes || child.has(cutNoted) && !f.has(cutNoted) {
		f.remarks = &remark{fact: within, step: at, inner: child.remarks, earlier: f.remarks}
	}
	f.losses += child.losses
	f.marks |= child.marks & (holdsChecks | holdsMap | cutNoted)
}

// bare returns the value without its own checks.
func (f *fit) bare() value.Value {
	if checked, ok := f.value.(*value.Checked); ok {
		return checked.Value
	}
	return f.value
}
