package jsonish_test

import (
	"encoding/json"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/jsonish"
)

// readings lists the values in n, with a space between them.
func readings(n *jsonish.Node) string {
	if !n.IsWrapper() && (n.Kind != jsonish.List || len(n.Items) == 0 || !n.Items[0].IsWrapper()) {
		return n.String()
	}
	var all []string
	for i := range n.Items {
		all = append(all, readings(&n.Items[i]))
	}
	if n.Kind == jsonish.List {
		return "(" + strings.Join(all, " ") + ")"
	}
	return strings.Join(all, " ")
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{`{"a": [1, 1.0, -0, 1e3], "a": "\ud83d\ude00\/"}`, "{a: [1, 1.0, -0.0, 1000.0], a: 😀/}"},
		{`["\ud83d", 1e999, 007]`, `[\ud83, 1e999, 7]`},
		{"just prose", "just prose"},
		{"a [1] b {c: 2}", "[1] {c: 2} ([1] {c: 2})"},
		{"```json\n1\n```\nand\n```js\n[2\n```\nbye", "1 [2] (1 [2]) bye"},
		{"```json\r\n[1]\r\n```", "[1]"},
		{`{a: 'it's', /* c */ "b": "say "x", y", c: in all, two}`, `{a: it's, b: say "x", y, c: in all, two}`},
		{`{"a":1,"b":2,}`, `{a: 1,"b":2,}`},
		{"{a: \"\"\"\n    x\n      y\n  \"\"\", b: ```go\n  z\n```}", "{a: x\n  y, b: z}"},
		{`{"a": [1, {"b": "c`, "{a: [1, {b: c}]}"},
	} {
		n, err := jsonish.Read(c.text)
		assert.NilError(t, err)
		assert.Check(t, readings(n) == c.want, "%q gave %q", c.text, readings(n))
	}
}

func TestTooManyValues(t *testing.T) {
	_, err := jsonish.Read("[" + strings.Repeat("["+strings.Repeat("[],", 999)+"[]],", 4000) + "[]]")
	assert.ErrorContains(t, err, "more than 4000000 values")
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{`{"a": [1, 2.5e3, "\u00e9"]}`, "```json\n{a: b c, /\n```\n[é]]", `['a', """b""", "\u12`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := jsonish.Read(text)
		if err != nil {
			assert.ErrorContains(t, err, "which is the limit")
			return
		}
		assert.Equal(t, n.Text, strings.ToValidUTF8(text, "\ufffd"))
		// A valid list has as many items for us as for the standard library.
		var items []json.RawMessage
		if len(text) < 128 && !strings.ContainsAny(text, `\eE`) && json.Unmarshal([]byte(text), &items) == nil {
			assert.Equal(t, len(n.Items[0].Items), len(items))
		}
	})
}
