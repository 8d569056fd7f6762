package review_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/approval"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/review"
)

func waiting(name, value string) *result.Test {
	return &result.Test{
		ID: result.ID{Function: "F", Test: name}, File: "baml_src/f.baml", Line: 7,
		Sample: result.Sample{Status: result.NeedsReview, Value: json.RawMessage(value)},
	}
}

func TestWalkShowsAndDecides(t *testing.T) {
	changed := waiting("Changed", `{"name":"Ada","score":1.0,"bio":"One.\nTwo.","jobs":[{"title":"CTO"}],"tags":[]}`)
	changed.Args, changed.Notes = json.RawMessage(`{"resume":"Ada\nLovelace"}`), []string{"the reply was cut short"}
	changed.Assertions = []result.Assertion{{
		Name: "high", Expression: "this.score > 1", At: result.Place{File: "baml_src/f.baml", Line: 9, Column: 3},
		Operands: []result.Operand{{Expression: "this.score", Value: "1.0"}},
	}}
	hostile, repeated, passed := waiting("Hostile", `"\u001b[2J\n::error::x\r\u009b"`), waiting("Repeated", `1`), waiting("Passed", `1`)
	repeated.Repeats, passed.Status = []result.Sample{repeated.Sample, waiting("", `2`).Sample}, result.Passed
	tests := []*result.Test{changed, passed, hostile, repeated, waiting("Last", `null`)}

	store := approval.NewStore(t.TempDir())
	const old = `{"name":"Ada","score":1,"bio":"One.\nTwo.","jobs":[{"title":"CEO"}]}`
	assert.NilError(t, store.Save(changed.ID, json.RawMessage(old)))
	var out strings.Builder
	tally, err := review.Walk(strings.NewReader("r\nxa\nsq"), &out, tests, store, false)
	assert.NilError(t, err)
	golden.Assert(t, out.String()+tally.String()+"\n", "walk.txt")
	for i, want := range []string{old, "", "\"\\u001b[2J\\n::error::x\\r\u009b\"", "", ""} {
		approved, err := store.Load(tests[i].ID)
		assert.NilError(t, err)
		assert.Equal(t, string(approved), want)
	}

	tally, err = review.Walk(strings.NewReader("aaa"), io.Discard, tests, store, false)
	assert.NilError(t, err)
	assert.Equal(t, tally, review.Tally{Approved: 3, Earlier: 1})
}

func TestWalkEnds(t *testing.T) {
	for keys, want := range map[string]review.Tally{
		"":      {Left: 2},
		"s\x03": {Skipped: 1, Left: 1, Interrupted: true},
		"\x04a": {Left: 2},
		"\x1ba": {Left: 2},
	} {
		tally, err := review.Walk(strings.NewReader(keys), io.Discard, []*result.Test{waiting("A", "1"), waiting("B", "2")}, approval.NewStore(t.TempDir()), true)
		assert.NilError(t, err)
		assert.Equal(t, tally, want, "keys %q", keys)
		assert.Equal(t, tally.Open(), 2)
	}
}

func TestWalkShowsAllOfALongValue(t *testing.T) {
	long := `"` + strings.Repeat("word ", 9999) + `"`
	var out strings.Builder
	_, err := review.Walk(strings.NewReader("s"), &out, []*result.Test{waiting("A", long)}, approval.NewStore(t.TempDir()), false)
	assert.NilError(t, err)
	assert.Assert(t, strings.Contains(out.String(), long))
}

func TestWalkPassesOverADamagedApproval(t *testing.T) {
	root, damaged := t.TempDir(), waiting("A", "1")
	store := approval.NewStore(root)
	assert.NilError(t, review.Approve(store, damaged))
	assert.NilError(t, os.Truncate(filepath.Join(root, store.Path(damaged.ID)), 5))
	tally, err := review.Walk(strings.NewReader("a"), io.Discard, []*result.Test{damaged, waiting("B", "2")}, store, false)
	assert.ErrorContains(t, err, store.Path(damaged.ID))
	assert.Equal(t, tally, review.Tally{Approved: 1, Left: 1})
}
