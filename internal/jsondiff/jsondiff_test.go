package jsondiff_test

import (
	"encoding/json"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/jsondiff"
)

func TestDiff(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`{"a":1,"b":[true]}`, `{ "b": [true], "a": 1 }`, ``},
		{`"\u003c"`, `"<"`, ``},
		{`1.50`, `1.5`, ``},
		{`1`, `1.0`, `1 → 1.0`},
		{`9007199254740993`, `9007199254740992`, `9007199254740993 → 9007199254740992`},
		{`{"a":null}`, `{}`, `a: removed null`},
		{`{}`, `{"a b":""}`, `["a b"]: added ""`},
		{`{"jobs":[{"title":"CEO"}]}`, `{"jobs":[{"title":"CTO"}]}`, `jobs[0].title: "CEO" → "CTO"`},
		{`[1,2,3]`, `[0,1,2,3]`, `[0]: added 0`},
		{`[1,{"a":2},3]`, `[1,3]`, `[1]: removed {"a":2}`},
		{`[1,2]`, `[2,1]`, `[0]: 1 → 2; [1]: 2 → 1`},
		{`[1,1]`, `[1]`, `[0]: removed 1`},
		{`{"a":[]}`, `{"a":{}}`, `a: [] → {}`},
		{`1`, `[1]`, `1 → [1]`},
		{``, `null`, `added null`},
	} {
		var got []string
		for _, change := range jsondiff.Diff(json.RawMessage(c.before), json.RawMessage(c.after)) {
			got = append(got, change.String())
		}
		assert.Equal(t, strings.Join(got, "; "), c.want)
		assert.Equal(t, jsondiff.Equal(json.RawMessage(c.after), json.RawMessage(c.before)), c.want == "", "%s and %s", c.before, c.after)
	}
}
