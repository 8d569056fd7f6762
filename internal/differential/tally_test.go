package differential

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/bamltest/bamltest/internal/value"
)

// An outcome is what BAML or bamltest made of one case.
type outcome struct {
	value value.Value
	err   error
}

func (o outcome) String() string {
	if o.err != nil {
		message, _, _ := strings.Cut(o.err.Error(), "\n")
		return fmt.Sprintf("error: %.300s", message)
	}
	return string(value.JSON(o.value))
}

// A tally counts the cases of one test.
type tally struct{ schemas, compared, sameValue, bothFailed, unanswered int }

// differ counts a case, and reports whether BAML gave an answer that is not ours.
func (c *tally) differ(ours, theirs outcome) bool {
	if errors.Is(theirs.err, errNoAnswer) {
		c.unanswered++
		return false
	}
	c.compared++
	switch {
	case ours.err != nil && theirs.err != nil:
		c.bothFailed++
	case ours.err == nil && theirs.err == nil && sameJSON(ours.value, theirs.value):
		c.sameValue++
	default:
		return true
	}
	return false
}

func (c *tally) log(t *testing.T, cases string) {
	t.Helper()
	agreed := c.sameValue + c.bothFailed
	t.Logf("seed %d: %d of %d %s agree (%.3f%%), %d of them on a value and the rest on an error, over %d schemas; BAML crashed or hung on %d more",
		*seed, agreed, c.compared, cases, 100*float64(agreed)/float64(c.compared), c.sameValue, c.schemas, c.unanswered)
}
