package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/value"
)

var chatDialect = dialect{write: writeChat, whole: readChat, event: readChatEvent}

// readOpenAI reads the options of OpenAI's three APIs, and of the providers that copy Chat Completions.
func (o *options) readOpenAI() {
	switch o.Client.Provider {
	case "azure-openai":
		o.readAzure()
	case "openai-generic":
		o.readBearer("", "")
	case "ollama":
		o.readBearer("http://localhost:11434/v1", "")
		o.Client.DefaultRole = cmp.Or(o.Client.DefaultRole, "user")
	case "openrouter":
		o.readBearer("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY")
	default:
		o.readBearer("https://api.openai.com/v1", "OPENAI_API_KEY")
	}
	o.query = append(o.query, o.fields(o.takeBlock("query_params"))...)
	o.defaultURLModes(fetchAlways, value.Audio)
	responseType := o.text(o.take("client_response_type"), content)
	streamingGiven := o.readStreaming()
	o.readBody()
	if isO1(o.Name) {
		o.stream = o.stream && streamingGiven
		if o.Client.AllowedRoles == nil {
			o.Client.AllowedRoles = []string{"user", "assistant"}
		}
	}
	switch o.Client.Provider {
	case "openai-responses":
		o.dialect, o.path = &responsesDialect, "/responses"
	case "openai-transcriptions":
		o.settleTranscriptions()
	default:
		o.dialect, o.path = &chatDialect, "/chat/completions"
		// BAML heeds client_response_type only in a reply that is not streamed.
		o.readWhole = map[string]func(*reading, object) error{
			"openai-responses": readResponse, "openai-transcription": readTranscript,
			"anthropic": readAnthropic, "google": readGoogle, "vertex": readVertex,
		}[responseType]
	}
	if o.Client.Provider == "azure-openai" {
		o.settleAzureTokens()
	}
}

func isO1(model string) bool { return model == "o1" || strings.HasPrefix(model, "o1-") }

func (o *options) readBearer(base, keyVariable string) {
	o.readBase(o.take("base_url"), base)
	o.readHeaders("authorization", "Bearer ", keyVariable)
}

func (o *options) readAzure() {
	var base string
	if resource, deployment := o.take("resource_name"), o.take("deployment_id"); resource != nil {
		base = "https://" + o.text(resource, location) + ".openai.azure.com/openai/deployments/" + o.text(deployment, location)
	}
	o.readBase(o.take("base_url"), base)
	o.readHeaders("api-key", "", "AZURE_OPENAI_API_KEY")
	// Beside query_params, BAML leaves api_version for the body.
	if !slices.ContainsFunc(o.left, func(e syntax.Entry) bool { return e.Key == "query_params" }) {
		if version := o.take("api_version"); version != nil {
			o.query = []Field{{"api-version", o.text(version, label)}}
		}
	}
}

func (o *options) settleAzureTokens() {
	if _, null := get[value.Null](o.options, "max_tokens"); null {
		kept := &value.Map{}
		for key, option := range o.options.All() {
			if key != "max_tokens" {
				kept.Set(key, option)
			}
		}
		o.options = kept
	} else if !has(o.options, "max_completion_tokens") {
		setDefault(o.options, "max_tokens", defaultMaxTokens)
	}
}

func writeChat(b *builder, body *value.Map, messages []prompt.Message) error {
	list, err := turns(messages, "content", func(message prompt.Message) (value.Value, error) {
		rich := func(p prompt.Part) bool { return p.Media != nil || p.Metadata.Len() > 0 }
		if b.Client.Provider != "openai-generic" || slices.ContainsFunc(message.Parts, rich) {
			return b.parts(message.Parts, partWriter{typedText, chatMedia})
		}
		texts := make([]string, len(message.Parts))
		for i, part := range message.Parts {
			texts[i] = part.Text
			b.textSize += len(part.Text)
		}
		return value.String(strings.Join(texts, " ")), nil
	})
	body.Set("messages", list)
	if b.stream {
		body.Set("stream", value.Bool(true))
		if b.Client.Provider == "openai" {
			body.Set("stream_options", entry("include_usage", value.Bool(true)))
		}
	}
	return err
}

const pdfName = value.String("document.pdf")

func chatMedia(a *attachment) (*value.Map, error) {
	switch a.source.Kind {
	case value.Image:
		return typed("image_url").Set("image_url", entry("url", a.anyURL())), nil
	case value.Audio:
		data, format := value.Value(a.url), a.format()
		if a.url == "" {
			data = a.data("")
		} else {
			// BAML gives the whole media type of a URL, or else its extension.
			format = cmp.Or(value.String(a.mediaType), a.url[strings.LastIndexByte(string(a.url), '.')+1:])
		}
		if format == "mpeg" {
			format = "mp3"
		}
		return inputAudio(data, format), nil
	case value.PDF:
		if a.url != "" {
			return typed("file").Set("file", inputFile(a)), nil
		}
		return typed("file").Set("file", entry("filename", pdfName).Set("file_data", a.dataURL())), nil
	}
	return a.refuse("the Chat Completions API")
}

func inputAudio(data value.Value, format value.String) *value.Map {
	return typed("input_audio").Set("input_audio", entry("data", data).Set("format", format))
}

func inputFile(a *attachment) *value.Map {
	key := "file_data"
	if a.url != "" {
		key = "file_url"
	}
	return typed("input_file").Set(key, a.anyURL()).Set("filename", pdfName)
}

func readChat(r *reading, reply object) error {
	if choices := reply.Get("choices"); choices.IsArray() && len(choices.Array()) != 1 && !present(reply.Get("error")) {
		return fmt.Errorf("the reply has %d choices, and BAML needs exactly one", len(choices.Array()))
	}
	return readChatObject(r, reply, "message")
}

func readChatEvent(r *reading, chunk object) error { return readChatObject(r, chunk, "delta") }

// readChatObject reads a reply or a chunk, whose choice has its text under messageKey.
// A long reply has thousands of chunks, so each object is walked once.
func readChatObject(r *reading, reply object, messageKey string) error {
	var model, choices, usage object
	for key, field := range reply.ForEach {
		switch key.Str {
		case "model":
			model = field
		case "choices":
			choices = field
		case "usage":
			usage = field
		case "id":
			if present(field) && field.Type != gjson.String {
				return unreadable("string as the id")
			}
		case "created":
			if present(field) && field.Type != gjson.Number {
				return unreadable("number as the time of creation")
			}
		case "error":
			if present(field) {
				return reported(reply)
			}
		}
	}
	if !choices.IsArray() {
		return unreadable("choices")
	}
	if model.Type != gjson.String {
		return unreadable("model")
	}
	if err := checkOpenAIUsage(usage); err != nil {
		return err
	}
	r.readOpenAIUsage(usage)
	for _, choice := range choices.ForEach {
		return readChoice(r, reply.Raw, choice, messageKey)
	}
	return nil
}

func readChoice(r *reading, document string, choice object, messageKey string) error {
	var index, message, finish, role, text object
	for key, field := range choice.ForEach {
		switch key.Str {
		case "index":
			index = field
		case messageKey:
			message = field
		case "finish_reason":
			finish = field
		case "logprobs":
			// BAML reads them only in a whole reply.
			if messageKey != "delta" && field.Get("content.#").Int() != field.Get("content.#.top_logprobs|#").Int() {
				return unreadable("top_logprobs for one of its tokens")
			}
		}
	}
	if finish.Str == "error" {
		return reported(choice)
	}
	if !message.IsObject() {
		return unreadable("choices[0]." + messageKey)
	}
	for key, field := range message.ForEach {
		switch key.Str {
		case "content":
			text = field
		case "role":
			role = field
		case "refusal":
			r.refusal.WriteString(field.Str)
		}
	}
	if !index.Exists() {
		return unreadable("choices[0].index")
	}
	if present(text) && text.Type != gjson.String {
		return unreadable("string as the content")
	}
	// Only a delta may leave its role out.
	if (present(role) || messageKey != "delta") && !slices.Contains([]string{"assistant", "user", "system", "tool", "function"}, role.Str) {
		return unreadable("known role")
	}
	r.text.WriteString(text.Str)
	r.finish(finish)
	if present(text) && r.refusal.Len() == 0 {
		r.frame = frame{document[:text.Index], document[text.Index+len(text.Raw):]}
	}
	return nil
}

// checkOpenAIUsage fails unless usage is absent or has each count once: to BAML, its two names are one field.
func checkOpenAIUsage(usage object) error {
	if !usage.IsObject() {
		return nil
	}
	for _, names := range [][2]string{{"prompt_tokens", "input_tokens"}, {"completion_tokens", "output_tokens"}} {
		if present(usage.Get(names[0])) == present(usage.Get(names[1])) {
			return unreadable("single usage." + names[0] + " or usage." + names[1])
		}
	}
	if !present(usage.Get("total_tokens")) {
		return unreadable("usage.total_tokens")
	}
	return nil
}

func (r *reading) readOpenAIUsage(usage object) {
	if !usage.IsObject() {
		return
	}
	if input := usage.Get("prompt_tokens"); input.Exists() {
		r.Usage = &result.Usage{Input: input.Int(), Output: usage.Get("completion_tokens").Int()}
	} else if input := usage.Get("input_tokens"); input.Exists() {
		r.Usage = &result.Usage{Input: input.Int(), Output: usage.Get("output_tokens").Int()}
	}
}
