package bamltest_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/bamltest/bamltest"
)

// exampleT stands in for the *testing.T of a real test, which an example does not get.
type exampleT struct{ testing.TB }

func (exampleT) Helper()                  {}
func (exampleT) Context() context.Context { return context.Background() }
func (exampleT) Error(args ...any)        { fmt.Println(args...) }
func (exampleT) Fatal(args ...any)        { panic(fmt.Sprint(args...)) }

// A scripted reply is parsed as a model's would be, with no network or key.
func ExampleCall() {
	t := exampleT{} // in a test, its *testing.T
	r := bamltest.Call(t, "Classify", bamltest.Options{
		From:    "example",
		Args:    map[string]any{"email": "Where is my parcel?"},
		Replies: []bamltest.Reply{{Text: "Shipping"}},
	})
	fmt.Println(r.Status, r.Get(""))
	fmt.Println(r.Prompt[len(r.Prompt)-1].Text)
	// Output:
	// passed Shipping
	// Where is my parcel?
}

// A test block brings its own arguments and assertions.
func ExampleCall_testBlock() {
	t := exampleT{} // in a test, its *testing.T
	for _, reply := range []string{"Billing", "Bug"} {
		r := bamltest.Call(t, "Classify::DoubleCharge", bamltest.Options{
			From:    "example",
			Replies: []bamltest.Reply{{Text: reply}},
		})
		fmt.Println(reply, r.Status)
	}
	// Output:
	// Billing passed
	// Bug failed
}

// Each request takes the next reply, so a sequence tests a client's retry policy or fallback.
func ExampleCall_retry() {
	t := exampleT{} // in a test, its *testing.T
	r := bamltest.Call(t, "Classify::DoubleCharge", bamltest.Options{
		From: "example",
		Replies: []bamltest.Reply{
			{Status: http.StatusServiceUnavailable, Text: "loading the model"},
			{Text: "Billing"},
		},
	})
	for _, attempt := range r.Attempts {
		fmt.Println(attempt.Client, attempt.Status)
	}
	fmt.Println(r.Status)
	// Output:
	// Local 503
	// Local 200
	// passed
}

func ExampleResult_Decode() {
	t := exampleT{} // in a test, its *testing.T
	r := bamltest.Call(t, "ExtractTicket", bamltest.Options{
		From:    "example",
		Args:    map[string]any{"email": "Please refund order A-17."},
		Replies: []bamltest.Reply{{Text: "Here it is: {order_id: 'A-17', items: [], wants_refund: true}"}},
	})
	var ticket struct {
		OrderID     string `json:"order_id"`
		WantsRefund bool   `json:"wants_refund"`
	}
	if err := r.Decode(&ticket); err != nil {
		t.Fatal(err)
	}
	fmt.Printf("%+v\n", ticket)
	// Output: {OrderID:A-17 WantsRefund:true}
}

func ExampleResult_Get() {
	t := exampleT{} // in a test, its *testing.T
	r := bamltest.Call(t, "ExtractTicket", bamltest.Options{
		From: "example",
		Args: map[string]any{"email": "When do my lamp and four bulbs ship?"},
		Replies: []bamltest.Reply{{Text: `{
			"items": [{"name": "lamp", "quantity": 1}, {"name": "bulb", "quantity": 4}],
			"wants_refund": false
		}`}},
	})
	fmt.Println(r.Get("items.1.quantity").Int())
	fmt.Println(r.Get("items.#.name").Array())
	// Output:
	// 4
	// [lamp bulb]
}

// This belongs in an init function, in a file of your own in the generated package.
func ExampleAfter() {
	bamltest.After("DraftReply::", func(t testing.TB, r *bamltest.Result) {
		if words := len(strings.Fields(r.Get("").String())); words > 60 {
			t.Errorf("the draft has %d words, and the chat window fits 60", words)
		}
	})
}

// This belongs in an init function, in a file of your own in the generated package.
func ExampleRoute() {
	// The application's own function, which might call its baml_client.
	classify := func(_ context.Context, email string) (string, error) {
		if strings.Contains(email, "refund") {
			return "Billing", nil
		}
		return "Shipping", nil
	}

	type args struct {
		Email string `json:"email"`
	}
	bamltest.Route("Classify::", func(ctx context.Context, a args, _ map[string]string) (string, error) {
		return classify(ctx, a.Email)
	})
}
