package project

import (
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/syntax"
)

// options checks the options of one client, as far as BAML does when it loads a project.
// For most providers, any other option goes into the request as it is.
type options struct {
	*checker
	client *Client
	syntax.Entries
}

func (o options) check() {
	switch provider := o.client.Provider; provider {
	case "fallback", "round-robin":
		o.strategy()
		return
	case "aws-bedrock":
		o.bedrock()
	case "vertex-ai":
		o.vertex()
	case "anthropic":
		o.texts("base_url", "api_key")
	case "google-ai":
		o.texts("base_url", "api_key", "model")
	default:
		o.openAI()
	}
	o.roles()
	o.textMap("headers")
	o.is(syntax.BoolValue, "supports_streaming", o.Get("supports_streaming"))
	o.textList("finish_reason_allow_list")
	o.textList("finish_reason_deny_list")
	o.exclusive("finish_reason_allow_list", "finish_reason_deny_list")
	o.timeouts("connect_timeout_ms", "request_timeout_ms", "time_to_first_token_timeout_ms", "idle_timeout_ms")
	for _, e := range o.block("media_url_handler", "image", "audio", "pdf", "video") {
		o.isOneOf("way to send a URL", e.Value, "send_base64", "send_url", "send_url_add_mime_type", "send_base64_unless_google_url")
	}
}

func (o options) strategy() {
	known := []string{"strategy", "http"}
	if o.client.Provider == "round-robin" {
		known = append(known, "start")
		o.integer("start", o.Get("start"))
	}
	o.only(o.Entries, "a "+o.client.Provider+" client", known)
	o.timeouts("total_timeout_ms")
	o.needOne("strategy")
	for _, v := range o.filledList("strategy") {
		if v.Kind != syntax.StringValue {
			o.warnf(v.Span, "only a member of a strategy that is written out is supported, so each call of this one fails")
			o.client.Members = append(o.client.Members, &Client{Name: v.Span.Text(), Provider: "fallback", Span: v.Span})
		} else if member := o.clientAt(v); member != nil {
			o.client.Members = append(o.client.Members, member)
		}
	}
}

func (o options) openAI() {
	o.texts("base_url", "api_key")
	o.textMap("query_params")
	o.isOneOf("client_response_type", o.Get("client_response_type"), "openai", "openai-responses", "openai-transcription", "anthropic", "google", "vertex")
	switch o.client.Provider {
	case "openai-generic":
		o.needOne("base_url")
	case "azure-openai":
		o.texts("resource_name", "deployment_id", "api_version")
		o.needOne("base_url", "resource_name")
		o.exclusive("base_url", "resource_name")
		o.exclusive("base_url", "deployment_id")
		if o.Get("resource_name") != nil {
			o.needOne("deployment_id")
		}
	}
}

func (o options) vertex() {
	o.texts("base_url", "location", "model", "project_id", "credentials_content", "anthropic_version")
	o.textMap("query_params")
	o.needOne("model")
	o.needOne("location", "base_url")
	o.exclusive("location", "base_url")
	o.exclusive("credentials", "credentials_content")
	if v := o.Get("credentials"); v != nil && v.Kind != syntax.MapValue {
		o.isText("credentials", v)
	}
}

func (o options) bedrock() {
	texts := []string{"model", "model_id", "region", "access_key_id", "secret_access_key", "session_token", "profile", "endpoint_url"}
	o.texts(texts...)
	o.only(o.Entries, "an aws-bedrock client", append(texts, "inference_configuration", "additional_model_request_fields",
		"allowed_roles", "default_role", "remap_roles", "allowed_role_metadata", "supports_streaming",
		"finish_reason_allow_list", "finish_reason_deny_list", "media_url_handler", "http"))
	o.needOne("model", "model_id")
	o.exclusive("model", "model_id")
	o.block("additional_model_request_fields")
	inference := options{o.checker, o.client, o.block("inference_configuration", "max_tokens", "temperature", "top_p", "stop_sequences")}
	if v := inference.Get("max_tokens"); v != nil && v.Kind == syntax.NumberValue { // BAML ignores one of another kind
		o.integer("max_tokens", v)
	}
	inference.textList("stop_sequences")
}

func (o options) roles() {
	allowed, open := []string{"system", "user", "assistant"}, false
	if roles := o.filledList("allowed_roles"); len(roles) > 0 {
		allowed = namesOf(roles, func(v *syntax.Value) string { return v.Text })
		open = slices.ContainsFunc(roles, func(v *syntax.Value) bool { return v.Kind != syntax.StringValue })
	}
	isAllowed := func(role *syntax.Value) {
		if role.Kind == syntax.StringValue && !open && !slices.Contains(allowed, role.Text) {
			o.errorf(role.Span, "role %q is not in allowed_roles (%.200s)", role.Text, strings.Join(allowed, ", "))
		}
	}
	if v := o.Get("default_role"); o.isText("default_role", v) {
		isAllowed(v)
	}
	for _, e := range o.textMap("remap_roles") {
		isAllowed(&syntax.Value{Text: e.Key, Span: e.KeySpan})
	}
	if v := o.Get("allowed_role_metadata"); v != nil && v.Kind == syntax.ListValue {
		o.textList("allowed_role_metadata")
	} else {
		o.isText("allowed_role_metadata", v)
	}
}

func (o options) timeouts(known ...string) {
	for _, e := range o.block("http", known...) {
		if n, _ := o.integer(e.Key, e.Value); n < 0 {
			o.errorf(e.Value.Span, "%s cannot be negative", e.Key)
		}
	}
}

func (o options) texts(names ...string) {
	for _, name := range names {
		o.isText(name, o.Get(name))
	}
}

func (o options) textList(name string) []*syntax.Value {
	v := o.Get(name)
	if !o.is(syntax.ListValue, name, v) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v.Items), func(item *syntax.Value) bool { return !o.isText("an item of "+name, item) })
}

func (o options) filledList(name string) []*syntax.Value {
	if v := o.Get(name); v != nil && v.Kind == syntax.ListValue && len(v.Items) == 0 {
		o.errorf(v.Span, "%s cannot be empty", name)
	}
	return o.textList(name)
}

func (o options) textMap(name string) syntax.Entries {
	entries := o.block(name)
	for _, e := range entries {
		o.isText(e.Key+" in "+name, e.Value)
	}
	return entries
}

// block returns the entries of an option that is a map. If any keys are given, it may have only those.
func (o options) block(name string, known ...string) syntax.Entries {
	v := o.Get(name)
	if !o.is(syntax.MapValue, name, v) {
		return nil
	}
	if known != nil {
		o.only(v.Entries, name, known)
	}
	return v.Entries
}

func (o options) only(entries syntax.Entries, owner string, known []string) {
	for _, e := range entries {
		if !slices.Contains(known, e.Key) {
			o.unknownKey(e, owner, known)
		}
	}
}

func (o options) needOne(names ...string) {
	if !slices.ContainsFunc(names, func(name string) bool { return o.Get(name) != nil }) {
		o.errorf(o.client.Span, "%s client %s needs the option %s", o.client.Provider, o.client.Name, strings.Join(names, " or "))
	}
}

func (o options) exclusive(a, b string) {
	if v := o.Get(b); v != nil && o.Get(a) != nil {
		o.errorf(v.Span, "give %s or %s, not both", a, b)
	}
}
