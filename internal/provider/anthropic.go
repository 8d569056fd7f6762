package provider

import (
	"fmt"

	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

var anthropicDialect = dialect{write: writeAnthropic, whole: readAnthropic, event: readAnthropicEvent, oneSystem: true}

const (
	anthropicVersion = "2023-06-01"
	defaultMaxTokens = value.Int(4096)
)

func (o *options) readAnthropic() {
	o.dialect, o.path = &anthropicDialect, "/v1/messages"
	o.readBase(o.take("base_url"), "https://api.anthropic.com")
	o.readHeaders("x-api-key", "", "ANTHROPIC_API_KEY")
	o.addHeader("anthropic-version", anthropicVersion)
	o.defaultURLModes(fetchAlways, value.PDF)
	o.readStreaming()
	o.readBody()
	setDefault(o.options, "max_tokens", defaultMaxTokens)
}

func writeAnthropic(b *builder, body *value.Map, messages []prompt.Message) error {
	system, rest, err := splitSystem(messages, "content", func(message prompt.Message) (value.Value, error) {
		return b.parts(message.Parts, partWriter{typedText, anthropicMedia})
	})
	if system != nil {
		body.Set("system", system)
	}
	body.Set("messages", rest)
	if b.stream {
		body.Set("stream", value.Bool(true))
	}
	return err
}

func anthropicMedia(a *attachment) (*value.Map, error) {
	kind := value.String(a.source.Kind)
	switch a.source.Kind {
	case value.Video:
		return a.refuse("Anthropic's Messages API")
	case value.PDF:
		kind = "document"
	}
	if a.url != "" {
		return typed(kind).Set("source", typed("url").Set("url", a.url)), nil
	}
	return typed(kind).Set("source", typed("base64").Set("media_type", value.String(a.mediaType)).Set("data", a.data(""))), nil
}

func readAnthropic(r *reading, message object) error {
	blocks := message.Get("content")
	if !blocks.IsArray() {
		return unreadable("content")
	}
	if err := require(message, "id", "type", "role", "model", "usage.input_tokens", "usage.output_tokens"); err != nil {
		return err
	}
	r.finish(message.Get("stop_reason"))
	r.readAnthropicUsage(message.Get("usage"))
	var texts []string
	for _, block := range blocks.ForEach {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		}
	}
	if len(texts) == 0 {
		return r.noText()
	}
	r.keepFirst(texts)
	return nil
}

func (r *reading) noText() error {
	return fmt.Errorf("the reply has no text (finish reason %q)", r.FinishReason)
}

func readAnthropicEvent(r *reading, event object) error {
	switch event.Get("type").Str {
	case "content_block_delta":
		if delta := event.Get("delta"); delta.Get("type").Str == "text_delta" {
			if err := require(event, "index"); err != nil {
				return err
			}
			r.text.WriteString(delta.Get("text").Str)
		}
	case "message_start":
		r.readAnthropicUsage(event.Get("message.usage"))
	case "message_delta":
		r.finish(event.Get("delta.stop_reason"))
		r.readAnthropicUsage(event.Get("usage"))
		// BAML skips this event if a count is missing, so it must not be the last. We take its stop reason all the same.
		r.lastSkip = require(event, "usage.input_tokens", "usage.output_tokens")
	case "message_stop":
		r.end()
	case "error":
		return reported(event)
	case "":
		return untyped(event)
	}
	return nil
}

// readAnthropicUsage takes counts that are cumulative, and that a later event may leave out.
func (r *reading) readAnthropicUsage(usage object) {
	if !usage.IsObject() {
		return
	}
	if r.Usage == nil {
		r.Usage = &result.Usage{}
	}
	input := usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() + usage.Get("cache_read_input_tokens").Int()
	r.Usage.Input = max(r.Usage.Input, input)
	r.Usage.Output = max(r.Usage.Output, usage.Get("output_tokens").Int())
}
