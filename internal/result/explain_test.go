package result_test

import (
	"encoding/json"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	is "gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/result"
)

// The golden files of package report show whole explanations.

func TestAssertionExplain(t *testing.T) {
	at := result.Place{File: "baml_src/a.baml", Line: 7, Column: 3}
	for want, a := range map[string]result.Assertion{
		"baml_src/a.baml:7:3: @@assert is false: this.n > 1\n    this.n = 1": {
			Assert: true, At: at, Expression: " this.n > 1 ", Operands: []result.Operand{{Expression: "this.n", Value: "1"}},
		},
		"baml_src/a.baml:7:3: @@check big is true: this > 1": {Name: "big", At: at, Expression: "this > 1", Passed: true},
		"baml_src/a.baml:7:3: @@assert cannot be evaluated: this.m\n    no field m": {
			Assert: true, At: at, Expression: "this.m", Error: "no field m",
		},
	} {
		assert.Check(t, is.Equal(a.Explain(), want))
	}
}

func TestExplainClipsOnlyWhatNobodyMustRead(t *testing.T) {
	long := strings.Repeat("a", 5000) + "MIDDLE" + strings.Repeat("z", 5000)
	test := &result.Test{Sample: result.Sample{
		Status: result.Failed, Message: long, Notes: []string{long},
		Value: json.RawMessage(`"` + long + `"`), Call: &result.Call{Client: "C", Reply: long},
	}}
	assert.Equal(t, strings.Count(test.Explain(false), "MIDDLE"), 0)
	assert.Equal(t, strings.Count(test.Explain(true), "MIDDLE"), 4)
	assert.Check(t, !strings.Contains(test.Explain(false), "value:"), "the reply is the value")

	test.Status = result.NeedsReview
	assert.Check(t, is.Contains(test.Explain(false), `"`+long+`"`))
}

func TestExplainOfAPassIsItsNotes(t *testing.T) {
	test := &result.Test{Sample: result.Sample{Status: result.Passed, Value: json.RawMessage("1"), Call: &result.Call{Reply: "1"}}}
	assert.Equal(t, test.Explain(false), "")
	test.Notes = []string{"cut\nshort"}
	assert.Equal(t, test.Explain(false), `note: cut\nshort`)
}

func TestExplainShowsAnEmptyReplyButNotAMissingOne(t *testing.T) {
	call := &result.Call{Client: "C", Attempts: []result.Attempt{{Client: "C", Status: 200}}}
	test := &result.Test{Sample: result.Sample{Status: result.Error, Message: "no value", Call: call}}
	assert.Equal(t, test.Explain(false), "no value\nreply from C (0s): (empty)")
	call.Attempts[0].Error = "reset"
	assert.Equal(t, test.Explain(false), "no value")
}
