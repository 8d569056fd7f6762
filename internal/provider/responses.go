package provider

import (
	"cmp"
	"errors"

	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

var responsesDialect = dialect{write: writeResponses, whole: readResponse, event: readResponseEvent}

func writeResponses(b *builder, body *value.Map, messages []prompt.Message) error {
	list, err := turns(messages, "content", func(message prompt.Message) (value.Value, error) {
		kind, media := value.String("input_text"), responsesMedia
		if message.Role == "assistant" {
			kind = "output_text"
			media = func(a *attachment) (*value.Map, error) {
				return a.refuse("an assistant message of the Responses API")
			}
		}
		text := func(text string) *value.Map { return typed(kind).Set("text", value.String(text)) }
		return b.parts(message.Parts, partWriter{text, media})
	})
	body.Set("input", list)
	if b.stream {
		body.Set("stream", value.Bool(true))
	}
	return err
}

func responsesMedia(a *attachment) (*value.Map, error) {
	switch a.source.Kind {
	case value.Image:
		return typed("input_image").Set("detail", value.String("auto")).Set("image_url", a.anyURL()), nil
	case value.Audio:
		if a.url != "" {
			return nil, errors.New(`the Responses API takes no audio by URL; set media_url_handler's audio to "send_base64"`)
		}
		return inputAudio(a.data(""), a.format()), nil
	case value.PDF:
		return inputFile(a), nil
	}
	return a.refuse("the Responses API")
}

// checkResponse fails if BAML cannot read a response, whether it is the whole reply or in the last event.
func checkResponse(response object) error {
	return cmp.Or(require(response, "id", "object", "status", "model", "output"), checkOpenAIUsage(response.Get("usage")))
}

func readResponse(r *reading, response object) error {
	status, output := response.Get("status"), response.Get("output")
	switch {
	case status.Str == "failed" || present(response.Get("error")):
		return reported(response)
	case !output.IsArray():
		return unreadable("output")
	}
	if err := checkResponse(response); err != nil {
		return err
	}
	r.finish(status)
	r.readOpenAIUsage(response.Get("usage"))
	var texts []string
	for _, item := range output.ForEach {
		switch item.Get("type").Str {
		case "message":
			for i, part := range item.Get("content").Array() {
				r.refusal.WriteString(part.Get("refusal").Str)
				// A message counts only if its first part is text.
				if text := part.Get("text"); present(text) && (i == 0 || len(texts) > 0) {
					texts = append(texts, text.Str)
				}
			}
		case "function_call":
			if require(item, "name", "arguments") != nil {
				continue
			}
			call := typed("function_call")
			for _, key := range []string{"name", "arguments", "call_id"} {
				if call.Set(key, value.Null{}); present(item.Get(key)) {
					call.Set(key, value.String(item.Get(key).Str))
				}
			}
			texts = append(texts, string(value.JSON(call)))
		}
	}
	r.keepFirst(texts)
	return nil
}

func readResponseEvent(r *reading, event object) error {
	switch event.Get("type").Str {
	case "response.output_text.delta":
		if err := require(event, "item_id", "output_index", "content_index", "sequence_number"); err != nil {
			return err
		}
		r.text.WriteString(event.Get("delta").Str)
	case "response.output_text.done":
		if r.text.Len() == 0 {
			r.text.WriteString(event.Get("text").Str)
		}
	case "response.content_part.done":
		if r.text.Len() == 0 && event.Get("part.type").Str == "output_text" {
			r.text.WriteString(event.Get("part.text").Str)
		}
	case "response.refusal.delta":
		r.refusal.WriteString(event.Get("delta").Str)
	case "response.completed", "response.incomplete":
		response := event.Get("response")
		if err := cmp.Or(require(event, "sequence_number"), checkResponse(response)); err != nil {
			return err
		}
		if text := response.Get("output.0.content.0.text").Str; text != "" {
			r.text.Reset()
			r.text.WriteString(text)
		}
		r.finish(response.Get("incomplete_details.reason"))
		r.readOpenAIUsage(response.Get("usage"))
		r.end()
	case "response.failed":
		return reported(event.Get("response"))
	case "error":
		return reported(event)
	case "":
		return untyped(event)
	}
	return nil
}
