package cover_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/cover"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/reply"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

func load(t testing.TB, source string) *project.Project {
	t.Helper()
	p, err := project.LoadFiles("/baml_src", []*diag.File{{Path: "baml_src/shop.baml", Text: source}})
	assert.NilError(t, err)
	return p
}

func TestReports(t *testing.T) {
	p := load(t, string(golden.Get(t, "shop.baml")))
	take := p.Functions["Take"]
	tests := []*result.Test{{ID: result.ID{Function: "Untested"}, Sample: result.Sample{Status: result.Skipped}}}
	for _, text := range []string{
		`{"size": "Small", "note": null, "code": "none", "amounts": ["a"], "stock": {}, "score": 1, "rank": true, "tree": [[1]]}`,
		`{"size": "Small", "note": null, "code": "none", "amounts": ["b"], "stock": {"Large": 1}, "score": 2, "rank": true, "tree": 1, "cents": 5}`,
	} {
		v, _, err := reply.Parse(p.Schema, take.Result, text)
		assert.NilError(t, err)
		var tracker cover.Tracker
		tracker.Value(p.Schema, take.Result, v)
		tracker.Field(p.Schema.Class("Order").Field("size"))
		tracker.Branch(take.Prompt.Branches()[0].Span)
		for range 3 {
			tracker.Branch(p.Templates["Items"].Body.Branches()[0].Span)
		}
		tests = append(tests, &result.Test{ID: result.ID{Function: "Take"}, Covered: tracker.Places()})
	}

	report := cover.Measure(p, tests)
	golden.Assert(t, report.Table(), "table.golden")
	golden.Assert(t, report.LCOV("app"), "lcov.golden")
}

func TestMovesFollowAnEdit(t *testing.T) {
	source := func(prompt string) string {
		return "function F(a: bool) -> string {\n  client \"openai/gpt-4o\"\n  prompt #\"" + prompt + "\"#\n}\n"
	}
	const branch = "{% if a %}x{% endif %}"
	place := func(p *project.Project) []result.Place {
		return []result.Place{result.PlaceOf(p.Functions["F"].Prompt.Branches()[0].Span)}
	}
	before, shifted, doubled := load(t, source(branch)), load(t, "\n"+source(" "+branch)), load(t, source(branch+branch))
	assert.DeepEqual(t, cover.FindMoves(before, shifted).Apply(place(before)), place(shifted))
	assert.Equal(t, len(cover.FindMoves(before, doubled).Apply(place(before))), 0, "either branch could be the old one")
}

// Trying every member at every level would take 2^200 steps.
func TestDeepValueOfAnAmbiguousUnion(t *testing.T) {
	p := load(t, "type A = A[] | B[] | int\ntype B = A[] | B[] | bool\nclass C {\n  a A\n}")
	var v value.Value = value.Bool(true)
	for range 200 {
		v = value.List{v}
	}
	var tracker cover.Tracker
	tracker.Value(p.Schema, p.Schema.Class("C").Field("a").Type, v)
	places := tracker.Places()
	assert.Equal(t, places[len(places)-1].String(), "baml_src/shop.baml:2:22")
}

func BenchmarkMeasure(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var source strings.Builder
		for i := range n {
			fmt.Fprintf(&source, "class C%d {\n a int | string\n next C%d?\n}\n", i, (i+1)/10*10)
			fmt.Fprintf(&source, "function F%d(x: bool) -> C%[1]d {\n client \"openai/o\"\n prompt #\"{%% if x %%}x{%% endif %%}\"#\n}\n", i)
		}
		p := load(b, source.String()+fmt.Sprintf("class C%d {\n a int\n}", n))
		var tests []*result.Test
		for name, f := range p.Functions {
			tests = append(tests, &result.Test{ID: result.ID{Function: name}, Covered: []result.Place{result.PlaceOf(f.Prompt.Branches()[0].Span)}})
		}
		b.Run(fmt.Sprint(n, " functions"), func(b *testing.B) {
			for b.Loop() {
				report := cover.Measure(p, tests)
				_, _ = report.Table(), report.LCOV("")
			}
		})
	}
}
