package baml_tests

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/bamltest/bamltest"
	"github.com/bamltest/bamltest/expect"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

// A hook: one rule for every test of ExtractTicket, present and future, under go test and bamltest test alike.
func init() {
	bamltest.After("ExtractTicket::", inventsNothing)
}

func inventsNothing(t testing.TB, r *bamltest.Result) {
	var args struct{ Email string }
	assert.NilError(t, json.Unmarshal(r.Args, &args))
	for _, text := range append(r.Get("items.#.name").Array(), r.Get("customer"), r.Get("order_id")) {
		assert.Check(t, cmp.Contains(strings.ToLower(args.Email), strings.ToLower(text.String())))
	}
}

// A mock: scripted replies stand in for the model. The matchers of package expect read the result.
func TestChattyReplyIsParsed(t *testing.T) {
	r := bamltest.Call(t, "ExtractTicket", bamltest.Options{
		Args: map[string]any{"email": "Please refund the 3 plates of order A-17."},
		Replies: []bamltest.Reply{{
			Text: "Sure! Here is the ticket: {order_id: 'A-17', items: [{name: 'plate', quantity: '3'}], wants_refund: true}",
		}},
	})
	assert.Assert(t, expect.Succeeded(r))
	assert.Check(t, expect.PromptContains(r, "3 plates of order A-17"))
	assert.Check(t, expect.Value(r, "order_id", "A-17"))
	assert.Check(t, expect.Value(r, "items.0.quantity", 3))
}

func TestBusyServerIsRetried(t *testing.T) {
	r := bamltest.Call(t, "Classify::DoubleCharge", bamltest.Options{
		Replies: []bamltest.Reply{
			{Status: http.StatusServiceUnavailable, Text: "loading the model"},
			{Text: "Billing"},
		},
	})
	assert.Check(t, expect.Status(r, bamltest.Passed))
	assert.Check(t, cmp.Len(r.Attempts, 2))
}

func TestCutOffDraftIsRefused(t *testing.T) {
	r := bamltest.Call(t, "DraftReply", bamltest.Options{
		Args:    map[string]any{"email": "Where is my money?", "facts": []string{"We refunded $48 today."}},
		Replies: []bamltest.Reply{{Text: "We refunded $4", FinishReason: "length"}},
	})
	assert.Check(t, expect.Status(r, bamltest.Error))
	assert.Check(t, expect.ErrorContains(r, "length"))
}
