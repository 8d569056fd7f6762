package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/smithy-go/eventstream"

	"github.com/bamltest/bamltest/internal/value"
)

var messagesStream = []string{
	`{"type":"message_start","message":{"id":"m","type":"message","role":"assistant","model":"m","content":[],"usage":{"input_tokens":11,"output_tokens":0}}}`,
	`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":TEXT}}`,
	`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":7}}`,
	`{"type":"message_stop"}`,
}

// streams holds the events of a reply in each dialect, by the end of its path.
var streams = map[string][]string{
	"/chat/completions": {`{"model":"m","choices":[{"index":0,"delta":{"content":TEXT},"finish_reason":"stop"}],` +
		`"usage":{"prompt_tokens":11,"completion_tokens":7,"total_tokens":18}}`, "[DONE]"},
	"/responses": {
		`{"type":"response.output_text.delta","sequence_number":0,"item_id":"m","output_index":0,"content_index":0,"delta":TEXT}`,
		`{"type":"response.completed","sequence_number":1,"response":{"id":"r","object":"response","created_at":1,"model":"m","status":"completed",` +
			`"output":[{"type":"message","id":"m","status":"completed","role":"assistant","content":[{"type":"output_text","text":TEXT,"annotations":[]}]}],` +
			`"usage":{"input_tokens":11,"output_tokens":7,"total_tokens":18}}}`,
	},
	"/audio/transcriptions": {`{"type":"transcript.text.done","text":TEXT,"usage":{"type":"tokens","input_tokens":11,"output_tokens":7,"total_tokens":18}}`},
	"/messages":             messagesStream,
	":streamRawPredict":     messagesStream,
	":streamGenerateContent": {`{"candidates":[{"index":0,"content":{"role":"model","parts":[{"text":TEXT}]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":11,"candidatesTokenCount":7,"totalTokenCount":18}}`},
	"/converse-stream": {
		`{"contentBlockIndex":0,"delta":{"text":TEXT}}`, `{"stopReason":"end_turn"}`,
		`{"usage":{"inputTokens":11,"outputTokens":7,"totalTokens":18},"metrics":{"latencyMs":1}}`,
	},
}

// speak answers with a scripted reply, in the dialect that the request's path calls for.
func speak(w http.ResponseWriter, r *http.Request, reply string) {
	_, _ = io.Copy(io.Discard, r.Body)
	for ending, events := range streams {
		if !strings.HasSuffix(r.URL.Path, ending) {
			continue
		}
		for _, event := range events {
			event = strings.ReplaceAll(event, "TEXT", quoteBytes(reply))
			if ending == "/converse-stream" {
				_ = eventstream.NewEncoder().Encode(w, eventstream.Message{Payload: []byte(event)})
			} else {
				_, _ = fmt.Fprintf(w, "data: %s\n\n", event)
			}
		}
	}
}

// quoteBytes returns a JSON string in which the invalid byte 0xff stays what it is.
func quoteBytes(text string) string {
	const standIn = "\ue000"
	return strings.ReplaceAll(string(value.AppendString(nil, strings.ReplaceAll(text, "\xff", standIn))), standIn, "\xff")
}

// clientSource declares a client whose options are separated by semicolons.
func clientSource(name, provider, options string) string {
	return fmt.Sprintf("client<llm> %s {\n  provider %s\n  options {\n    %s\n  }\n}\n", name, provider, strings.ReplaceAll(options, ";", "\n    "))
}
