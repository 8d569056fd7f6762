package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/result"
)

const (
	// MaxReplySize is the most bytes in a reply that is not streamed, in one event, and in the text of a stream.
	MaxReplySize = 32 << 20
	// maxStreamSize is the most bytes in a stream, whose events can be fifty times the size of their text.
	maxStreamSize = 256 << 20
)

var (
	errReplyTooLarge  = fmt.Errorf("the reply is larger than the limit of %d MiB", MaxReplySize>>20)
	errStreamTooLarge = fmt.Errorf("the stream is larger than the limit of %d MiB", maxStreamSize>>20)
	errCut            = errors.New("the stream ended before the provider said that the answer was complete")
)

// A Reply is what a model answered.
type Reply struct {
	Text, FinishReason string
	Usage              *result.Usage // nil if the provider did not say

	losses      []string // what the response held and Text lacks
	blankFinish bool     // the provider's last word on the finish reason was "", which to BAML is not the same as none
}

// Notes says what the reply may have lost.
func (r *Reply) Notes() []string {
	var notes []string
	switch strings.ToLower(r.FinishReason) {
	case "length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "incomplete":
		notes = append(notes, fmt.Sprintf("the reply was cut short by a token limit (finish reason %q)", r.FinishReason))
	case "content_filter", "content_filtered", "guardrail_intervened", "refusal", "safety", "recitation", "blocklist", "prohibited_content", "spii":
		notes = append(notes, fmt.Sprintf("the reply was refused or cut short by a filter (finish reason %q)", r.FinishReason))
	}
	if r.Text == "" {
		notes = append(notes, `the reply has no text: BAML reads a refusal or a tool call as ""`)
	}
	return append(notes, r.losses...)
}

type object = gjson.Result

// A reading gathers a reply.
type reading struct {
	Reply
	text, refusal strings.Builder
	complete      bool // the provider has said that the answer is whole
	over          bool // and that nothing follows
	dropped       int  // parts with text that BAML ignores
	events        int
	skipped       int   // events with text that BAML cannot read
	lastSkip      error // why the latest event was skipped; nil if it was read
	frame         frame
}

// A frame is the latest event, cut around the JSON string of its text. Most events of a stream differ
// from the one before only in that string, and then nothing else of them need be read.
type frame struct{ before, after string }

// text returns the text of an event that fits the frame.
func (f frame) text(event string) (string, bool) {
	inner, starts := strings.CutPrefix(event, f.before)
	inner, ends := strings.CutSuffix(inner, f.after)
	if f.before == "" || !starts || !ends || !strings.HasPrefix(inner, `"`) || !gjson.Valid(inner) {
		return "", false
	}
	return gjson.Parse(inner).Str, true
}

func (r *reading) finish(reason object) {
	r.blankFinish = reason.Raw == `""`
	if reason.Str != "" {
		r.FinishReason, r.complete = strings.Clone(reason.Str), true
	}
}

func (r *reading) end() { r.complete, r.over = true, true }

// keepFirst adds the first of texts, which is all that BAML reads of them.
func (r *reading) keepFirst(texts []string) {
	for i, text := range texts {
		if i == 0 {
			r.text.WriteString(text)
		} else if text != "" {
			r.dropped++
		}
	}
}

func present(field object) bool { return field.Type != gjson.Null }

// unreadable names what BAML requires of a reply or an event, and does not find.
type unreadable string

func (u unreadable) Error() string { return "no " + string(u) }

// require returns the first of paths that has no value in o, as an error.
func require(o object, paths ...string) error {
	for _, path := range paths {
		if !present(o.Get(path)) {
			return unreadable(path)
		}
	}
	return nil
}

// reported returns the error that a reply holds although its status is a success.
func reported(reply object) error {
	return fmt.Errorf("the provider reported an error: %s", Message(reply.Raw))
}

// untyped returns the error of an event without a type.
func untyped(event object) error {
	if present(event.Get("error")) {
		return reported(event)
	}
	return unreadable("type")
}

// valid reports whether document is JSON. The faster check recurses without bound, so it gets only small ones.
func valid(document string) bool {
	if len(document) > 16<<10 {
		return json.Valid([]byte(document))
	}
	return gjson.Valid(document)
}

// read passes a reply or an event to a dialect.
func (r *reading) read(document string, dialect func(*reading, object) error) error {
	if text, ok := r.frame.text(document); ok {
		r.text.WriteString(text)
		return nil
	}
	if r.frame = (frame{}); !valid(document) {
		return unreadable("valid JSON")
	}
	// Without leading space, the Index of each field counts from the start of the object's Raw.
	return dialect(r, gjson.Parse(strings.TrimSpace(document)))
}

// Streams reports whether the model's replies come as streams.
func (m *Model) Streams() bool { return m.stream }

// Read reads the body of a successful response. It may stop before the end of a stream that is over.
// It calls onEvent for each event of a stream. The account is the model's, or nil.
// An error may quote the body, unmasked and at any length.
func (m *Model) Read(body io.Reader, account Account, onEvent func()) (*Reply, error) {
	r := &reading{}
	var err error
	if m.stream {
		err = m.readStream(r, body, account, onEvent)
	} else {
		err = m.readDocument(r, body)
	}
	if err != nil {
		return nil, err
	}
	r.Text = r.text.String()
	if r.refusal.Len() > 0 {
		r.losses = append(r.losses, "the model refused: "+r.refusal.String())
	}
	if r.dropped > 0 {
		r.losses = append(r.losses, fmt.Sprintf("BAML reads only the first part of this provider's reply, so it dropped %d more with text", r.dropped))
	}
	if r.skipped > 0 {
		r.losses = append(r.losses, fmt.Sprintf("BAML skips the events of a stream that it cannot read; this one had %d", r.skipped))
	}
	return &r.Reply, nil
}

func (m *Model) readDocument(r *reading, body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, MaxReplySize+1))
	if err != nil {
		return err
	}
	if len(data) > MaxReplySize {
		return errReplyTooLarge
	}
	document := string(data)
	return explain(r.read(document, m.readWhole), document)
}

// explain adds the provider's own words to an error that says only what they lack.
func explain(err error, document string) error {
	if _, ok := errors.AsType[unreadable](err); ok {
		return fmt.Errorf("BAML cannot read the reply, which has %w: %s", err, Message(document))
	}
	return err
}

func (m *Model) readStream(r *reading, body io.Reader, account Account, onEvent func()) error {
	var failure error
	var last string
	each := func(event string) bool {
		onEvent()
		if event == "[DONE]" {
			r.end()
			return false
		}
		r.events++
		last, r.lastSkip = event, nil
		failure = r.read(event, m.dialect.event)
		if _, ok := errors.AsType[unreadable](failure); ok {
			r.lastSkip, failure = failure, nil
			// Azure's filter reports are skipped too, and are no loss.
			if !strings.Contains(event, `"content_filter_results"`) {
				r.skipped++
			}
		}
		if r.text.Len()+r.refusal.Len() > MaxReplySize {
			failure = errReplyTooLarge
		}
		return failure == nil && !r.over
	}
	limited := &io.LimitedReader{R: body, N: maxStreamSize}
	var start string
	var err error
	if framer, ok := account.(Framer); ok {
		err = framer.ReadEvents(limited, each)
	} else {
		start, err = readServerSentEvents(limited, each)
	}
	switch {
	case failure != nil:
		return failure
	case limited.N == 0:
		return errStreamTooLarge
	case err != nil:
		return fmt.Errorf("reading the stream: %w", err)
	case r.events == 0 && !r.over && strings.TrimSpace(start) != "":
		return fmt.Errorf("the reply is not a stream (if this server cannot stream, set supports_streaming false): %s", Message(start))
	case r.events == 0:
		return errors.New("the stream has no events")
	case r.lastSkip != nil:
		return explain(r.lastSkip, last)
	case !r.complete:
		return errCut
	}
	return nil
}
