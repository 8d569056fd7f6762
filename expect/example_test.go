package expect_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"

	"github.com/bamltest/bamltest"
	"github.com/bamltest/bamltest/expect"
	"gotest.tools/v3/assert"
)

// exampleT stands in for the *testing.T of a real test, which an example does not get.
type exampleT struct{ testing.TB }

func (exampleT) Helper()                  {}
func (exampleT) Context() context.Context { return context.Background() }
func (exampleT) Log(...any)               {}
func (exampleT) Fail()                    {}
func (exampleT) Error(args ...any)        { fmt.Println(args...) }
func (exampleT) Fatal(args ...any)        { panic(fmt.Sprint(args...)) }

func Example() {
	t := exampleT{} // in a test, its *testing.T
	r := bamltest.Call(t, "ExtractTicket::Refund", bamltest.Options{
		From: "../example",
		Replies: []bamltest.Reply{{Text: `{
			"customer": "Maria Santos", "order_id": "A-4821",
			"items": [{"name": "mug", "quantity": 2}], "wants_refund": true
		}`}},
	})
	fmt.Println(assert.Check(t, expect.Status(r, bamltest.Passed)))
	fmt.Println(assert.Check(t, expect.CheckPassed(r, "singular_name")))
	fmt.Println(assert.Check(t, expect.PromptContains(r, "arrived cracked")))
	fmt.Println(assert.Check(t, expect.ReplyMatches(r, `A-\d{4}`)))
	// Output:
	// true
	// true
	// true
	// true
}

func ExampleValue() {
	t := exampleT{} // in a test, its *testing.T
	r := bamltest.Call(t, "ExtractTicket", bamltest.Options{
		From:    "../example",
		Args:    map[string]any{"email": "When do my four bulbs ship?"},
		Replies: []bamltest.Reply{{Text: `{"items": [{"name": "bulb", "quantity": 4}], "wants_refund": false}`}},
	})
	fmt.Println("the number:", assert.Check(t, expect.Value(r, "items.0.quantity", 4)))
	fmt.Println("its text:", assert.Check(t, expect.Value(r, "items.0.quantity", "4")))
	fmt.Println("all names:", assert.Check(t, expect.Value(r, "items.#.name", []string{"bulb"})))
	// Output:
	// the number: true
	// its text: false
	// all names: true
}

func ExampleErrorContains() {
	t := exampleT{} // in a test, its *testing.T
	overloaded := bamltest.Reply{Status: http.StatusServiceUnavailable, Text: "overloaded"}
	r := bamltest.Call(t, "Classify::DoubleCharge", bamltest.Options{
		From:    "../example",
		Replies: []bamltest.Reply{overloaded, overloaded, overloaded}, // the client retries twice
	})
	fmt.Println("succeeded:", assert.Check(t, expect.Succeeded(r)))
	fmt.Println("says why:", assert.Check(t, expect.ErrorContains(r, "overloaded")))
	// Output:
	// succeeded: false
	// says why: true
}
