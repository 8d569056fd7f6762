package constraint_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/constraint"
	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

func resume() value.Value {
	job := &value.Class{Name: "Job", Fields: value.NewMap(2).Set("company", value.String("Acme")).Set("years", value.Float(2))}
	return &value.Class{Name: "Resume", Fields: value.NewMap(12).
		Set("name", value.String("Mara Voss")).
		Set("email", value.Null{}).
		Set("age", &value.Checked{Value: value.Int(34), Checks: []value.Check{{Name: "adult", Expression: "this >= 18", Passed: true}}}).
		Set("grade", value.Enum{Type: "Grade", Name: "Senior"}).
		Set("goal", value.Null{}).
		Set("hired", value.Bool(false)).
		Set("code", value.String("007")).
		Set("skills", value.List{value.String("Go"), value.String("SQL")}).
		Set("jobs", value.List{job}).
		Set("address", value.Null{}).
		Set("scores", value.NewMap(1).Set("math", value.Int(9))).
		Set("action", &value.Class{Name: "Search", Fields: value.NewMap(1).Set("query", value.String("q"))})}
}

func row() *value.Map {
	return value.NewMap(5).
		Set("code", value.Cell{Text: "007", Guess: value.Int(7)}).
		Set("grade", value.Cell{Text: "Junior", Guess: value.String("Junior")}).
		Set("hired", value.Cell{Text: "TRUE", Guess: value.Bool(true)}).
		Set("bit", value.Cell{Text: "0", Guess: value.Int(0)}).
		Set("blank", value.Cell{Guess: value.Null{}}).
		Set("skills", value.Cell{Text: `["Go","SQL"]`, Guess: value.List{value.String("Go"), value.String("SQL")}})
}

// scopeOf returns the scope of a test of Extract that has the given attributes.
func scopeOf(t testing.TB, attributes string) constraint.Scope {
	t.Helper()
	p, err := project.LoadFiles("baml_src", []*diag.File{
		{Path: "project.baml", Text: string(golden.Get(t, "project.baml"))},
		{Path: "t.baml", Text: "test T {\nfunctions [Extract]\nargs { input \"x\" }\n" + strings.ReplaceAll(attributes, " @@", "\n@@") + "\n}"},
	})
	assert.NilError(t, err)
	return constraint.Scope{Project: p, Test: p.Tests[0], Result: resume(), Args: value.NewMap(1).Set("input", value.String("x")), LatencyMS: 120}
}

func evaluate(t *testing.T, scope constraint.Scope) []result.Assertion {
	t.Helper()
	assertions, err := constraint.Evaluate(scope)
	assert.NilError(t, err)
	return assertions
}

// Each line of assertions.txt holds the attributes of one test.
func TestVerdictsAndExplanations(t *testing.T) {
	var b strings.Builder
	for line := range strings.Lines(string(golden.Get(t, "assertions.txt"))) {
		b.WriteString(line)
		scope := scopeOf(t, line)
		scope.Row = row()
		scope.Judge = func(fn *project.Function, args *value.Map) (value.Value, error) {
			fmt.Fprintf(&b, "  called %s with %s\n", fn.Name, value.JSON(args))
			if text, _ := args.Get("text"); text == value.String("fail") {
				return nil, errors.New("the judge is down")
			}
			return &value.Class{Name: "Opinion", Fields: value.NewMap(2).Set("polite", value.Bool(false)).Set("reason", value.String("curt"))}, nil
		}
		assertions, err := constraint.Evaluate(scope)
		for _, a := range assertions {
			fmt.Fprintln(&b, strings.TrimRight(fmt.Sprintf("  %t %s", a.Passed, a.Error), " "))
			for _, o := range a.Operands {
				fmt.Fprintf(&b, "    %s = %.70s\n", o.Expression, o.Value)
			}
			if a.Label != nil {
				fmt.Fprintf(&b, "    label %+v\n", *a.Label)
			}
		}
		if err != nil {
			fmt.Fprintf(&b, "  error: %v\n", err)
		}
		b.WriteString("\n")
	}
	golden.Assert(t, b.String(), "assertions.golden")
}

func TestExplainListsTheOperandsOfATrueAssertion(t *testing.T) {
	scope := scopeOf(t, `@@assert(named, {{ this.name != "" }})`)
	scope.Explain = true
	assert.DeepEqual(t, evaluate(t, scope), []result.Assertion{{
		Assert: true, Name: "named", Expression: `this.name != ""`, At: result.Place{File: "t.baml", Line: 4, Column: 20}, Passed: true,
		Operands: []result.Operand{{Expression: "this.name", Value: `"Mara Voss"`}},
	}})
}

func TestRowNeedsADataset(t *testing.T) {
	assert.Equal(t, evaluate(t, scopeOf(t, `@@assert({{ _.row.code != 1 }})`))[0].Error, "there is no _.row, because this test has no .csv or .jsonl file")
}

func TestLongOperandsAreMaskedBeforeTheyAreClipped(t *testing.T) {
	scope := scopeOf(t, `@@assert({{ input == "" }})`)
	scope.Args.Set("input", value.String(strings.Repeat("sk-secret", 1000)))
	scope.Mask = strings.NewReplacer("sk-secret", "***").Replace
	shown := evaluate(t, scope)[0].Operands[0].Value
	assert.Assert(t, strings.Contains(shown, "more bytes") && !strings.Contains(shown, "sk"), shown)
}

func TestOnFieldIsToldWhatIsRead(t *testing.T) {
	scope := scopeOf(t, `@@assert({{ _.result.jobs|map(attribute="years")|sum > 0 and this["name"] != "" or this.email }})`)
	var read []string
	scope.OnField = func(f *project.Field) { read = append(read, f.Name) }
	evaluate(t, scope)
	assert.DeepEqual(t, read, []string{"jobs", "years", "name"})
}

// On a type, a constraint has none of the documented extras.
func TestHolds(t *testing.T) {
	for source, want := range map[string]string{
		`this.grade == "Senior"`:                "true",
		`this.skills|length > 2`:                "false",
		`this.email != null`:                    "true",
		`this.emial != ""`:                      "true",
		`this.skills.length == 2`:               "false",
		`this.name.contains("M")`:               `a string has no method "contains"`,
		`this.name`:                             `expected true or false, but the value is "Mara Voss"`,
		`this.nothing`:                          "expected true or false, but the value is undefined",
		`"%s: %03d"|format("a", 7) == "a: 007"`: "true",
	} {
		holds, err := constraint.Holds(scopeOf(t, "@@assert({{ "+source+" }})").Test.Constraints[0], resume())
		got := fmt.Sprint(holds)
		if placed, ok := errors.AsType[*diag.Diagnostic](err); ok {
			got = placed.Message
		}
		assert.Check(t, got == want, "%s: got %s, want %s", source, got, want)
	}
}

func BenchmarkEvaluate(b *testing.B) {
	scope := scopeOf(b, `@@check(some, {{ this.skills|length > 0 }}) @@assert({{ this.name == "Mara Voss" }})`)
	for b.Loop() {
		if assertions, _ := constraint.Evaluate(scope); !assertions[1].Passed {
			b.Fatal(assertions)
		}
	}
}
