package bamltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/engine"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
)

// A Status is the verdict on a test or a call.
type Status string

// The statuses.
const (
	Passed      = Status(result.Passed)      // a value and, in a test, true assertions or an approval
	NeedsReview = Status(result.NeedsReview) // a value, but the test has no @@assert or a false @@check
	Failed      = Status(result.Failed)      // a false @@assert
	Error       = Status(result.Error)       // no value
)

// A Result is what a test or a call did. Its fields are not masked: print it with String or Explain, which are.
type Result struct {
	Function string
	Test     string // "" for a call of a function
	Row      string // "" without a dataset
	Client   string // the one that answered

	Status Status
	Err    error // why the status is Failed or Error; else nil

	Args   json.RawMessage
	Value  json.RawMessage // as BAML writes it; nil if there is none
	Checks map[string]bool // the test's @@check outcomes
	Notes  []string        // what parsing the reply lost

	Prompt   []Message
	Reply    string // the model's text
	Attempts []Attempt
	Usage    Usage // zero if the provider did not say
	Duration time.Duration

	sample result.Sample
	mask   func(string) string
}

// A Message is a turn of a prompt. Media stands in its text as [image], [audio], [pdf] or [video].
type Message struct{ Role, Text string }

// An Attempt is one request. Error is "" for the one that was answered, and Status is 0 if no HTTP response came.
type Attempt struct {
	Client string
	Status int
	Error  string
}

// Usage counts tokens.
type Usage struct{ Input, Output int64 }

func newResult(s *engine.Session, id result.ID, args json.RawMessage, sample result.Sample) *Result {
	r := &Result{
		Function: id.Function, Test: id.Test, Row: id.Row, Client: id.Client, Status: Status(sample.Status),
		Args: args, Value: sample.Value, Checks: sample.Checks, Notes: slices.Clone(sample.Notes),
		Duration: time.Duration(sample.DurationMS * float64(time.Millisecond)), sample: sample, mask: s.Mask,
	}
	if r.Status == Failed || r.Status == Error {
		r.Err = errors.New(text.Block("", s.Mask(sample.Message)))
	}
	call := sample.Call
	if call == nil {
		return r
	}
	r.Client, r.Reply = call.Client, call.Reply
	if call.Usage != nil {
		r.Usage = Usage(*call.Usage)
	}
	for _, a := range call.Attempts {
		r.Attempts = append(r.Attempts, Attempt{a.Client, a.Status, a.Error})
	}
	for _, message := range call.Prompt {
		texts := make([]string, len(message.Parts))
		for i, part := range message.Parts {
			if texts[i] = part.Text; part.Media != nil {
				texts[i] = "[" + part.Media.Kind + "]"
			}
		}
		r.Prompt = append(r.Prompt, Message{message.Role, strings.Join(texts, "\n")})
	}
	return r
}

// Decode stores the value in what into points to, as [json.Unmarshal] does. It fails if there is no value.
func (r *Result) Decode(into any) error {
	if r.Value == nil {
		return fmt.Errorf("%s gave no value: %w", r.Function, r.Err)
	}
	return json.Unmarshal(r.Value, into)
}

// Get returns the part of the value at a gjson path, such as "items.0.price". The path "" is the whole value.
func (r *Result) Get(path string) gjson.Result {
	if path == "" {
		return gjson.ParseBytes(r.Value)
	}
	return gjson.GetBytes(r.Value, path)
}

// String describes the result as a failed test does.
func (r *Result) String() string { return r.Explain(r.Function + ": " + string(r.Status)) }

// Explain returns problem followed by the prompt, the reply and the value, with secrets masked and control
// characters escaped. Use it for a failure that quotes what a model wrote.
func (r *Result) Explain(problem string) string {
	details := (&result.Test{Sample: r.sample}).Explain(true)
	return text.Block("", r.mask(problem+"\n"+details))
}
