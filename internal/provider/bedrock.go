package provider

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/value"
)

var bedrockDialect = dialect{write: writeBedrock, whole: readBedrock, event: readBedrockEvent, oneSystem: true}

func (o *options) readBedrock() {
	o.dialect, o.metadata = &bedrockDialect, nameList{}
	// BAML leaves these two to the AWS library, which waits as long as it takes.
	o.Timeouts.Connect, o.Timeouts.Request = DefaultConnectTimeout, max(o.Timeouts.Request, DefaultRequestTimeout)
	o.defaultURLModes(fetchAlways, value.Image, value.Audio, value.PDF)
	o.readStreaming()
	o.readModel(cmp.Or(o.take("model"), o.take("model_id")))
	if o.path = "/model/" + strings.ReplaceAll(url.QueryEscape(o.Name), "+", "%20") + "/converse"; o.stream {
		o.path += "-stream"
	}
	o.Client.Options = entry("model", value.String(o.Name))
	o.readAWSAccount()

	region, endpoint := o.takeOr("region", "AWS_REGION", "AWS_DEFAULT_REGION"), o.takeOr("endpoint_url", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL")
	if o.Cloud.Region = o.text(region, location); region != nil {
		o.Client.Options.Set("region", value.String(o.Cloud.Region))
	}
	if o.text(endpoint, location) != "" {
		o.baseUnknown = false // the region is not in it
		o.readBase(endpoint, "")
		o.Client.Options.Set("endpoint_url", value.String(o.base))
	} else {
		o.baseUnknown = o.baseUnknown || o.Cloud.Region == ""
		o.base = "https://bedrock-runtime." + cmp.Or(o.Cloud.Region, unknownPlace) + ".amazonaws.com"
	}
	o.options = entry("additionalModelRequestFields", o.convertBlock(o.takeBlock("additional_model_request_fields"), "")).
		Set("inferenceConfig", o.readInference())
}

func (o *options) readAWSAccount() {
	id, key, token := o.take("access_key_id"), o.take("secret_access_key"), o.take("session_token")
	if id == nil && key == nil && token == nil {
		id, key, token = o.takeOr("access_key_id", "AWS_ACCESS_KEY_ID"), o.takeOr("secret_access_key", "AWS_SECRET_ACCESS_KEY"), o.takeOr("session_token", "AWS_SESSION_TOKEN")
	}
	o.Cloud = &Cloud{Package: "bedrock"}
	if o.view != Live {
		return
	}
	if id != nil {
		o.nameKey("access_key_id", id)
	}
	o.Cloud.AccessKeyID, o.Cloud.SecretAccessKey, o.Cloud.SessionToken = o.text(id, credential), o.text(key, credential), o.text(token, credential)
	o.Cloud.Profile = o.text(o.takeOr("profile", "AWS_PROFILE"), content)
	o.Cloud.ConfigFile, _ = o.env("AWS_CONFIG_FILE")
	o.Cloud.CredentialsFile, _ = o.env("AWS_SHARED_CREDENTIALS_FILE")
}

func (o *options) readInference() *value.Map {
	config := &value.Map{}
	for _, setting := range o.takeBlock("inference_configuration") {
		name := map[string]string{"max_tokens": "maxTokens", "temperature": "temperature", "top_p": "topP", "stop_sequences": "stopSequences"}[setting.Key]
		switch {
		case name == "stopSequences" || name == "maxTokens" && setting.Value.Kind == syntax.NumberValue:
			config.Set(name, o.convert(setting.Value, name, ""))
		case name != "" && setting.Value.Kind == syntax.NumberValue:
			// The AWS library holds it in 32 bits, so 0.7 is sent as 0.699999988079071.
			f, _ := strconv.ParseFloat(setting.Value.Text, 32)
			config.Set(name, value.Float(f))
		}
	}
	return config
}

func writeBedrock(b *builder, body *value.Map, messages []prompt.Message) error {
	system, rest, err := splitSystem(messages, "content", func(message prompt.Message) (value.Value, error) {
		media := bedrockMedia
		if message.Role == "system" {
			media = func(a *attachment) (*value.Map, error) { return a.refuse("a system message of Bedrock") }
		}
		parts, err := b.parts(message.Parts, partWriter{bareText, media})
		blocks := make(value.List, 0, len(parts))
		for i, part := range parts {
			if blocks = append(blocks, part); has(message.Parts[i].Metadata, "cache_control") {
				blocks = append(blocks, entry("cachePoint", typed("default")))
			}
		}
		return blocks, err
	})
	body.Set("messages", rest)
	if system != nil {
		body.Set("system", system)
	}
	return err
}

func bedrockMedia(a *attachment) (*value.Map, error) {
	switch a.source.Kind {
	case value.Audio:
		return a.refuse("Bedrock")
	case value.PDF:
		document := entry("format", value.String("pdf")).Set("name", value.String("document"))
		if a.url == "" {
			return entry("document", document.Set("source", entry("bytes", a.data("")))), nil
		}
		// BAML sends the URL as if it were the document.
		document.Set("source", entry("bytes", value.String(base64.StdEncoding.EncodeToString([]byte(a.url)))))
		return entry("document", document.Set("citations", entry("enabled", value.Bool(true)))), nil
	}
	source := entry("s3Location", entry("uri", a.url))
	if a.url == "" {
		source = entry("bytes", a.data(""))
	}
	return entry(string(a.source.Kind), entry("format", a.format()).Set("source", source)), a.needType()
}

func readBedrock(r *reading, reply object) error {
	blocks := reply.Get("output.message.content")
	if !blocks.IsArray() {
		return unreadable("output.message.content")
	}
	r.finish(reply.Get("stopReason"))
	r.readBedrockUsage(reply.Get("usage"))
	texts := blocks.Get("#.text").Array()
	if len(texts) == 0 {
		return r.noText()
	}
	for _, text := range texts {
		r.text.WriteString(text.Str)
	}
	return nil
}

// readBedrockEvent goes by an event's fields, since each of those it reads is in one type of event.
func readBedrockEvent(r *reading, event object) error {
	if !event.IsObject() {
		return errors.New("an event of the stream is no object")
	}
	r.text.WriteString(event.Get("delta.text").Str)
	r.finish(event.Get("stopReason"))
	r.readBedrockUsage(event.Get("usage"))
	return nil
}

func (r *reading) readBedrockUsage(usage object) {
	if usage.IsObject() {
		input := usage.Get("inputTokens").Int() + usage.Get("cacheReadInputTokens").Int() + usage.Get("cacheWriteInputTokens").Int()
		r.Usage = &result.Usage{Input: input, Output: usage.Get("outputTokens").Int()}
	}
}
