package reply_test

import (
	"flag"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"pgregory.net/rapid"

	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	m.Run()
}

func FuzzParse(f *testing.F) {
	const more = `
class Box {
  inner Box? | Item
}
class Sized {
  size int @assert({{ this > 0 }}) @check(small, {{ this < 9 }})
  tags map<Status, "a" | 2 | true>
}`
	var parsers []parser
	for _, result := range []string{"Invoice", "Any", "Status", "Box[]", "Sized | float | bool[]", "string?"} {
		parsers = append(parsers, parserFor(f, invoice+more, result))
	}
	for _, seed := range []string{damagedInvoice(2), `{size: "about 3", tags: {late: 2,`, `['a', """b""", "\u00e9`, "ΟΔΟΣ é [1]] {a: b c, /"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		for _, parse := range parsers {
			v, messages, err := parse(reply)
			assert.Assert(t, (v == nil) != (err == nil))
			if err != nil {
				messages = []string{err.Error()}
			}
			assert.Assert(t, len(messages) <= 12, "%q", messages)
			for _, message := range messages {
				assert.Assert(t, text.Line(message) == message && len(message) < 5000, "%q", message)
			}
		}
	})
}

func anyJSON(depth int) *rapid.Generator[value.Value] {
	return rapid.Custom(func(t *rapid.T) value.Value {
		switch rapid.IntRange(0, 4+2*min(depth, 1)).Draw(t, "kind") {
		case 0:
			return value.Null{}
		case 1:
			return value.Bool(rapid.Bool().Draw(t, "bool"))
		case 2:
			return value.Int(rapid.Int64().Draw(t, "int"))
		case 3:
			return value.Float(rapid.Float64().Draw(t, "float"))
		case 4:
			return value.String(rapid.String().Draw(t, "string"))
		case 5:
			return value.List(rapid.SliceOfN(anyJSON(depth-1), 0, 4).Draw(t, "list"))
		}
		pairs := &value.Map{}
		for _, key := range rapid.SliceOfN(rapid.String(), 0, 4).Draw(t, "keys") {
			pairs.Set(key, anyJSON(depth-1).Draw(t, "item"))
		}
		return pairs
	})
}

func TestValidJSONComesBackWithNoNote(t *testing.T) {
	parse := parserFor(t, invoice, "Any")
	rapid.Check(t, func(t *rapid.T) {
		document := string(value.JSON(anyJSON(3).Draw(t, "value")))
		v, notes, err := parse(strings.Replace(rapid.SampledFrom([]string{"@", "Sure:\n```json\n@\n```\n"}).Draw(t, "frame"), "@", document, 1))
		assert.NilError(t, err)
		assert.Equal(t, string(value.JSON(v)), document)
		assert.Equal(t, len(notes), 0)
	})
}

// Wherever a reply is cut, the result is an error or says so.
func TestNoCutIsSilent(t *testing.T) {
	parse, whole := parserFor(t, invoice, "Invoice"), damagedInvoice(3)
	for end := range strings.LastIndex(whole, "}") + 1 {
		if _, notes, err := parse(whole[:end]); err == nil {
			assert.Check(t, strings.Contains(strings.Join(notes, "\n"), "cut short"), "%q gave %q", whole[:end], notes)
		}
	}
}
