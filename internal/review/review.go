// Package review lets a person judge the values of the last run, and suggests assertions to take that job over.
package review

import (
	"errors"
	"fmt"
	"io"

	"github.com/bamltest/bamltest/internal/approval"
	"github.com/bamltest/bamltest/internal/jsondiff"
	"github.com/bamltest/bamltest/internal/result"
)

// A Tally counts what became of the tests that needed review.
type Tally struct {
	Approved, Rejected, Skipped int

	Earlier     int  // not shown, as their values had been approved since the run
	Left        int  // not decided when the review ended
	Interrupted bool // by Ctrl+C or a signal
}

// Open returns how many tests still need review.
func (t Tally) Open() int { return t.Rejected + t.Skipped + t.Left }

// String returns a line such as "2 approved, 1 rejected, 0 skipped".
func (t Tally) String() string {
	line := fmt.Sprintf("%d approved, %d rejected, %d skipped", t.Approved, t.Rejected, t.Skipped)
	if t.Left > 0 {
		line += fmt.Sprintf(", %d left", t.Left)
	}
	if t.Earlier > 0 {
		line += fmt.Sprintf(", %d approved earlier", t.Earlier)
	}
	return line
}

// Approve makes the value of t, which with repeats is that of the sample that explains its status, the approved one.
func Approve(store *approval.Store, t *result.Test) error { return store.Save(t.ID, t.Value) }

// Walk shows each test that needs review and takes one key for it. An approval is saved at once;
// nothing else changes a file. The end of in is the same as quitting.
// A test whose approval cannot be read is left, and named in the error, while the others go on.
func Walk(in io.Reader, out io.Writer, tests []*result.Test, store *approval.Store, color bool) (Tally, error) {
	var tally Tally
	var pending []item
	var errs []error
	for _, t := range tests {
		if t.Status != result.NeedsReview {
			continue
		}
		switch approved, err := store.Load(t.ID); {
		case err != nil:
			errs = append(errs, err)
			tally.Left++
		case approved != nil && jsondiff.Equal(approved, t.Value):
			tally.Earlier++
		default:
			pending = append(pending, item{t, approved})
			tally.Left++
		}
	}
	keys, screen := newKeyboard(in), screen{out, color}
	for i, it := range pending {
		if err := screen.show(it, i+1, len(pending)); err != nil {
			return tally, err
		}
		choice, err := keys.choose(screen.ask)
		if choice == approve {
			if err = Approve(store, it.test); err != nil {
				choice = quit
			}
		}
		screen.answer(choice)
		switch choice {
		case approve:
			tally.Approved++
		case reject:
			tally.Rejected++
		case skip:
			tally.Skipped++
		default:
			tally.Interrupted = choice == interrupt
			return tally, errors.Join(append(errs, err)...)
		}
		tally.Left--
	}
	return tally, errors.Join(errs...)
}
