package expect_test

import (
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest"
	"github.com/bamltest/bamltest/expect"
)

const invoiceSource = `
class Invoice {
  id int
  total float
  tags map<string, int>
  note string?
}
function Read(text: string) -> Invoice {
  client "openai/gpt-4o"
  prompt #"Read invoice {{ text }}."#
}
test Paid {
  functions [Read]
  args { text "no. 12" }
  @@check(small, {{ this.total < 10 }})
  @@check(noted, {{ this.note != null }})
  @@assert({{ this.total > 0 }})
}
`

func TestMatchers(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "baml_src")
	assert.NilError(t, os.Mkdir(dir, 0o777))
	assert.NilError(t, os.WriteFile(filepath.Join(dir, "main.baml"), []byte(invoiceSource), 0o666))
	run := func(reply string) *bamltest.Result {
		return bamltest.Call(t, "Read::Paid", bamltest.Options{From: dir, Replies: []bamltest.Reply{{Text: reply}}})
	}
	good, bad := run("\x1bc"+`{"id": 9007199254740993, "total": 3, "tags": {"b": 2, "a": 1}}`), run("Sorry.")

	for i, c := range []struct {
		holds, fails cmp.Comparison
		message      string
	}{
		{expect.Succeeded(good), expect.Succeeded(bad), "Read did not succeed: its status is error"},
		{expect.Failed(bad), expect.Failed(good), `\x1bc`},
		{expect.Status(good, bamltest.NeedsReview), expect.Status(good, bamltest.Passed), "is needs_review, want passed"},
		{expect.Value(good, "total", 3), expect.Value(good, "total", "3"), `the value at "total" is 3.0, want "3"`},
		{expect.Value(good, "id", 9007199254740993), expect.Value(good, "id", 9007199254740992), "want 9007199254740992"},
		{expect.Value(good, "tags", map[string]int{"a": 1, "b": 2}), expect.Value(good, "tags", map[string]int{"a": 1}), `want {"a":1}`},
		{expect.Value[*string](good, "note", nil), expect.Value[*string](good, "nte", nil), `no value at "nte"`},
		{expect.CheckPassed(good, "small"), expect.CheckPassed(good, "noted"), `check "noted" is false`},
		{expect.CheckPassed(good, "small"), expect.CheckPassed(good, "smal"), `did you mean "small"`},
		{expect.PromptContains(good, "no. 12"), expect.PromptContains(good, "no. 13"), "Read invoice no. 12."},
		{expect.PromptMatches(good, `no\. \d+`), expect.PromptMatches(good, `^no`), "the prompt does not match"},
		{expect.ReplyContains(bad, "Sorry"), expect.ReplyContains(good, "Sorry"), "the reply does not contain"},
		{expect.ReplyMatches(bad, `^S`), expect.ReplyMatches(bad, `(`), "missing closing )"},
		{expect.ErrorContains(bad, "wanted Invoice"), expect.ErrorContains(good, ""), "there is no error"},
		{expect.ErrorMatches(bad, "."), expect.ErrorMatches(good, ".*"), "did not fail"},
	} {
		assert.Check(t, c.holds, "case %d", i)
		failure, _ := c.fails().(cmp.StringResult)
		assert.Check(t, !failure.Success(), "case %d", i)
		assert.Check(t, cmp.Contains(failure.FailureMessage(), c.message))
	}
}
