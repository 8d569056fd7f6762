package reply

import (
	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// maxNotes is how many notes a parse spells out. One more counts the rest.
const maxNotes = 10

// A remark is a note or the reason for a failure, not yet in words: most belong to fits that lose.
// Remarks never change, so fits share them.
type remark struct {
	fact       fact
	step       step // from the value to the place that is meant
	node       *jsonish.Node
	want       *project.Type
	field      *project.Field
	constraint *project.Constraint
	value      value.Value
	err        error
	inner      *remark // the cause; or for within, the remarks at that place
	earlier    *remark // the note before this one
}

type fact uint8

const (
	within fact = iota

	// Failures.
	wrongValue
	missingField
	ambiguous
	mixedKeys
	falseConstraint // a note, if it is a check

	// Notes.
	cutShort
	undecodedEscape
	skippedText
	droppedItem
	droppedPair
	firstDuplicate
	lastDuplicate
	unknownKey
	noObject
	replacedValue
	filledIn
	discardedValue
	flattened
	changedNumber
	numberInProse
	partOfText
	matchedInside
	oneOfList
	oneOfSeveral
)

// A step is one part of a path, such as .name, [2] or ["key"]. The zero step goes nowhere.
type step struct {
	kind  stepKind
	index int
	name  string
}

type stepKind uint8

const (
	fieldStep stepKind = iota + 1
	itemStep
	keyStep
)

// mismatch is the failure of n to be a t.
func mismatch(t *project.Type, n *jsonish.Node) fit {
	return fit{remarks: &remark{fact: wrongValue, want: t, node: n}}
}

// mismatchFrom is a mismatch that follows from the failure of an attempt that is not worth telling of.
func mismatchFrom(t *project.Type, n *jsonish.Node, cause *fit) fit {
	f := mismatch(t, n)
	f.marks = cause.marks
	return f
}

// under returns the failure of a child as its parent's, which had made some progress before it.
func (f *fit) under(at step, progress int) fit {
	return fit{marks: f.marks, score: f.score + progress + 2, remarks: &remark{fact: within, step: at, inner: f.remarks}}
}

// note adds r to the notes of a fit that succeeded.
func (f *fit) note(r remark) {
	if f.failed() {
		return
	}
	// The note on a cut comes last, and is the one that explains the others.
	if f.losses++; f.losses <= maxNotes || r.fact == cutShort {
		kept := r
		kept.earlier, f.remarks = f.remarks, &kept
	}
}

// noteFlaw tells of the damage that repair did to n. A cut is noted once, at the deepest value that it affects.
func (f *fit) noteFlaw(n *jsonish.Node) {
	switch {
	case n.Flaw == jsonish.Whole:
	case n.Flaw == jsonish.Cut && !f.has(cutNoted):
		f.note(remark{fact: cutShort})
		f.mark(cutNoted)
	case n.Flaw == jsonish.Undecoded && !f.has(flawNoted):
		f.note(remark{fact: undecodedEscape, node: n})
		f.mark(flawNoted)
	case n.Flaw == jsonish.Overrun && !f.has(flawNoted):
		f.note(remark{fact: skippedText, node: n})
		f.mark(flawNoted)
	}
}
