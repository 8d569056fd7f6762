package recording

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/casefile"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

func encodeCalls(calls []Call) value.List {
	list := make(value.List, len(calls))
	for i, c := range calls {
		m := c.asked().
			Set("digest", value.String(c.Digest)).
			Set("reply", value.String(c.Reply)).
			Set("finish_reason", value.String(c.FinishReason))
		if c.Usage != nil {
			m.Set("usage", value.NewMap(2).Set("input_tokens", value.Int(c.Usage.Input)).Set("output_tokens", value.Int(c.Usage.Output)))
		}
		if len(c.Notes) > 0 {
			notes := make(value.List, len(c.Notes))
			for j, note := range c.Notes {
				notes[j] = value.String(note)
			}
			m.Set("notes", notes)
		}
		list[i] = m.Set("latency_ms", value.Int(c.LatencyMS))
	}
	return list
}

// asked returns who was asked what.
func (c *Call) asked() *value.Map {
	return value.NewMap(11).
		Set("function", value.String(c.Function)).
		Set("client", value.String(c.Client)).
		Set("provider", value.String(c.Provider)).
		Set("model", value.String(c.Model)).
		Set("endpoint", value.String(c.Endpoint)).
		Set("request", cmp.Or[value.Value](c.Request, value.Null{}))
}

func decodeCalls(list gjson.Result) ([]Call, error) {
	var calls []Call
	for _, fields := range list.ForEach {
		call, err := decodeCall(fields)
		if err != nil {
			return nil, fmt.Errorf("call %d %w", len(calls)+1, err)
		}
		calls = append(calls, call)
	}
	if len(calls) == 0 {
		return nil, errors.New("it has no calls")
	}
	return calls, nil
}

func decodeCall(fields gjson.Result) (Call, error) {
	var c Call
	hasReply := false
	for name, field := range fields.ForEach {
		valid := true
		switch name.Str {
		case "function":
			c.Function, valid = casefile.Text(field)
		case "client":
			c.Client, valid = casefile.Text(field)
		case "provider":
			c.Provider, valid = casefile.Text(field)
		case "model":
			c.Model, valid = casefile.Text(field)
		case "endpoint":
			c.Endpoint, valid = casefile.Text(field)
		case "request":
			c.Request = casefile.Value(field)
		case "digest":
			c.Digest, valid = casefile.Text(field)
		case "reply":
			c.Reply, hasReply = casefile.Text(field)
		case "finish_reason":
			c.FinishReason, valid = casefile.Text(field)
		case "usage":
			input, output := field.Get("input_tokens"), field.Get("output_tokens")
			c.Usage, valid = &result.Usage{Input: input.Int(), Output: output.Int()}, input.Type == gjson.Number && output.Type == gjson.Number
		case "notes":
			c.Notes, valid = decodeNotes(field)
		case "latency_ms":
			c.LatencyMS, valid = field.Int(), field.Type == gjson.Number
		}
		if !valid {
			return c, fmt.Errorf("has an invalid %q", name.Str)
		}
	}
	switch {
	case !hasReply:
		return c, errors.New(`has no text as its "reply"`)
	case c.Digest == "":
		return c, errors.New(`has no "digest"`)
	}
	return c, nil
}

func decodeNotes(list gjson.Result) (notes []string, valid bool) {
	for _, item := range list.Array() {
		note, isText := casefile.Text(item)
		if !isText {
			return nil, false
		}
		notes = append(notes, note)
	}
	return notes, list.IsArray()
}
