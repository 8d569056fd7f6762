package review_test

import (
	"flag"
	"math"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/constraint"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/reply"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/review"
	"github.com/bamltest/bamltest/internal/value"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

// pasted returns testdata/suggest.baml as a project, with lines in its test block.
func pasted(t assert.TestingT, lines ...string) *project.Project {
	source := strings.Replace(string(golden.Get(t, "suggest.baml")), "// ASSERTIONS", strings.Join(lines, "\n"), 1)
	p, err := project.LoadFiles("baml_src", []*diag.File{{Path: "baml_src/suggest.baml", Text: source}})
	assert.NilError(t, err)
	return p
}

func gave(function string, v value.Value) *result.Test {
	return &result.Test{ID: result.ID{Function: function, Test: "T"}, Sample: result.Sample{Value: value.JSON(v)}}
}

// suggested returns the suggestions for v, having checked that they load and hold.
func suggested(t assert.TestingT, function string, v value.Value) []string {
	lines := review.Suggest(pasted(t), gave(function, v))
	p := pasted(t, lines...)
	outcomes, err := constraint.Evaluate(constraint.Scope{Project: p, Test: p.Test(function, "T"), Result: v})
	assert.NilError(t, err)
	for _, outcome := range outcomes {
		assert.Assert(t, outcome.Passed, outcome.Explain())
	}
	assert.Equal(t, len(outcomes), len(lines))
	assert.Equal(t, len(review.Suggest(p, gave(function, v))), 0, "suggested again")
	return lines
}

func TestSuggestionsForAClass(t *testing.T) {
	p := pasted(t)
	v, _, err := reply.Parse(p.Schema, p.Functions["Ask"].Result, `{"mood": "Sad", "name": "Ada \"A\" \\", "score": 2, "age": 36,
		"summary": "She wrote the first program for the engine.", "tags": ["a"], "counts": {"x": 1}, "sizes": {"y": 2},
		"inner": {"length": 3, "items": true}, "either": {"text": ""}}`)
	assert.NilError(t, err)
	golden.Assert(t, strings.Join(suggested(t, "Ask", v), "\n")+"\n", "suggest.txt")
}

func TestSuggestionsHoldForAnyScalar(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, "'", `\`, `\n`, "\n", "\r", "\t", "{", "}", "%", "#", "//", " ", "&&", "null", "é", "\x1b", "\xff", "##["})
	scalar := rapid.OneOf(
		rapid.Map(rapid.SliceOfN(piece, 0, 5), func(parts []string) value.Value { return value.String(strings.Join(parts, "")) }),
		rapid.Map(rapid.Int64(), func(n int64) value.Value { return value.Int(n) }),
		rapid.Map(rapid.Float64(), func(f float64) value.Value { return value.Float(f) }),
	)
	rapid.Check(t, func(t *rapid.T) { assert.Equal(t, len(suggested(t, "Any", scalar.Draw(t, "value"))), 1) })
	assert.Equal(t, len(suggested(t, "Any", value.Int(math.MinInt64))), 1)
}

func TestSuggestionsHoldForEveryRepeat(t *testing.T) {
	test := gave("Any", value.Int(1))
	test.Repeats = []result.Sample{test.Sample, {Status: result.Error}}
	assert.DeepEqual(t, review.Suggest(pasted(t), test), []string{"@@assert({{ this == 1 }})"})
	test.Repeats = append(test.Repeats, gave("Any", value.Int(2)).Sample)
	assert.Equal(t, len(review.Suggest(pasted(t), test)), 0)
}
