package provider

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/syntax"
	"github.com/bamltest/bamltest/internal/value"
)

// options fills in a Model. A provider takes the options that it knows, and the rest go into the body.
// Their kinds were checked when the project was loaded.
type options struct {
	*Model
	left []syntax.Entry
	env  func(string) (string, bool)
	keys []string // the headers and parameters that carry credentials
}

// A purpose decides how a string appears in each view.
type purpose uint8

const (
	content    purpose = iota // it shapes the answer
	location                  // a part of the URL
	label                     // a header or a query parameter
	credential                // a secret
)

func newOptions(m *Model, entries []syntax.Entry, env func(string) (string, bool)) *options {
	return &options{Model: m, left: distinct(entries), env: env}
}

// distinct gives each key its first place and its last value.
func distinct(entries []syntax.Entry) []syntax.Entry {
	var kept []syntax.Entry
	places := make(map[string]int, len(entries))
	for _, entry := range entries {
		if i, seen := places[entry.Key]; seen {
			kept[i] = entry
		} else {
			places[entry.Key], kept = len(kept), append(kept, entry)
		}
	}
	return kept
}

func (o *options) fail(format string, args ...any) {
	if o.Err == nil {
		o.Err = fmt.Errorf(format, args...)
	}
}

// take removes an option and returns it, or nil.
func (o *options) take(name string) *syntax.Value {
	i := slices.IndexFunc(o.left, func(e syntax.Entry) bool { return e.Key == name })
	if i < 0 {
		return nil
	}
	v := o.left[i].Value
	o.left = slices.Delete(o.left, i, i+1)
	return v
}

// takeBlock is take for an option with entries.
func (o *options) takeBlock(name string) []syntax.Entry {
	if v := o.take(name); v != nil {
		return distinct(v.Entries)
	}
	return nil
}

// takeOr is take for an option that defaults to the first of some variables that is set and not empty.
func (o *options) takeOr(name string, variables ...string) *syntax.Value {
	if v := o.take(name); v != nil {
		return v
	}
	for _, name := range variables {
		if s, _ := o.env(name); s != "" {
			return variable(name)
		}
	}
	return nil
}

func variable(name string) *syntax.Value { return &syntax.Value{Kind: syntax.EnvValue, Text: name} }

// text returns a string option as the view has it, or "" for nil.
func (o *options) text(v *syntax.Value, p purpose) string {
	if v == nil {
		return ""
	}
	s, set := v.Text, true
	switch v.Kind {
	case syntax.ExpressionValue, syntax.CallValue:
		o.fail("%s: an option cannot be computed; write its value or env.NAME", v.Span)
	case syntax.EnvValue:
		if p == label && o.view == Canonical {
			return "env." + v.Text
		}
		if s, set = o.env(v.Text); !set {
			s = "$" + v.Text
			o.baseUnknown = o.baseUnknown || p == location
			if needed := o.view == Live || o.view == Canonical && p == content; needed && !slices.Contains(o.Unset, v.Text) {
				o.Unset = append(o.Unset, v.Text)
			}
		}
	}
	if p != credential {
		return s
	}
	if o.view != Live {
		return secret.Masked
	}
	if set {
		// A provider may echo the token of "Bearer token" alone.
		o.Secrets = append(o.Secrets, s, s[strings.LastIndexByte(s, ' ')+1:])
	}
	return s
}

func (o *options) texts(list *syntax.Value) []string {
	texts := make([]string, len(list.Items))
	for i, item := range list.Items {
		texts[i] = o.text(item, content)
	}
	return texts
}

// nameKey notes where the client's key comes from, for the message that says it was rejected.
func (o *options) nameKey(option string, v *syntax.Value) {
	if o.KeyName = option; v.Kind == syntax.EnvValue {
		o.KeyName = v.Text
	}
}

// convert returns an option as it goes into the body. Its name is that of the entry, within that of the block around it.
func (o *options) convert(v *syntax.Value, name, within string) value.Value {
	switch v.Kind {
	case syntax.NullValue:
		return value.Null{}
	case syntax.BoolValue:
		return value.Bool(v.Text == "true")
	case syntax.NumberValue:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil && v.Text != "-0" { // which BAML sends as -0.0
			return value.Int(n)
		}
		f, _ := strconv.ParseFloat(v.Text, 64)
		if n, err := strconv.ParseUint(v.Text, 10, 64); err == nil {
			return value.Cell{Text: strconv.FormatUint(n, 10), Guess: value.Float(f)} // see Body.appendJSON
		}
		return value.Float(f)
	case syntax.ListValue:
		list := make(value.List, len(v.Items))
		for i, item := range v.Items {
			list[i] = o.convert(item, name, within)
		}
		return list
	case syntax.MapValue:
		return o.convertBlock(v.Entries, name)
	}
	if name != "model" && (namesCredential(v) || isBodyCredential(name, within)) {
		return value.String(o.text(v, credential))
	}
	return value.String(o.text(v, content))
}

func (o *options) convertBlock(entries []syntax.Entry, name string) *value.Map {
	block := value.NewMap(len(entries))
	for _, entry := range entries {
		block.Set(entry.Key, o.convert(entry.Value, entry.Key, name))
	}
	return block
}

func namesCredential(v *syntax.Value) bool {
	return v.Kind == syntax.EnvValue && secret.IsCredential(v.Text)
}

// isBodyCredential is stricter than secret.IsCredential, since prompt_cache_key and stop_token are no secrets.
// An MCP server's authorization_token is one.
func isBodyCredential(name, within string) bool {
	if within == "headers" || within == "query_params" {
		return secret.IsCredential(name)
	}
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	return slices.ContainsFunc([]string{"apikey", "authorization", "authorizationtoken", "accesstoken", "password", "secret"},
		func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// readBody makes the body of the options that are left.
func (o *options) readBody() {
	o.options, o.left = o.convertBlock(o.left, ""), nil
	if model, ok := get[value.String](o.options, "model"); ok {
		o.Name = string(model)
	}
}

func get[V value.Value](m *value.Map, key string) (V, bool) {
	v, _ := m.Get(key)
	typed, ok := v.(V)
	return typed, ok
}

func has(m *value.Map, key string) bool {
	_, ok := m.Get(key)
	return ok
}

func setDefault(m *value.Map, key string, v value.Value) {
	if !has(m, key) {
		m.Set(key, v)
	}
}

// readBase sets the base URL, to fallback if option is nil.
func (o *options) readBase(option *syntax.Value, fallback string) {
	if o.base = fallback; option != nil {
		o.base = strings.TrimSuffix(o.text(option, location), "/")
	} else if fallback == "" {
		o.fail("provider %s needs a base_url, so declare a client for it", o.Client.Provider)
	}
	masked, credentials := secret.SplitURL(o.base)
	if o.view != Live {
		o.base = masked
		return
	}
	o.Secrets = append(o.Secrets, credentials...)
	if u, err := url.Parse(o.base); err == nil && u.User != nil {
		password, _ := u.User.Password()
		o.Secrets = append(o.Secrets, password, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
}

// fields reads headers or query parameters.
func (o *options) fields(entries []syntax.Entry) []Field {
	var fields []Field
	for _, entry := range entries {
		if !secret.IsCredentialField(entry.Key) && !namesCredential(entry.Value) {
			fields = append(fields, Field{entry.Key, o.text(entry.Value, label)})
			continue
		}
		o.keys = append(o.keys, strings.ToLower(entry.Key))
		o.nameKey(entry.Key, entry.Value)
		if o.view != Canonical {
			fields = append(fields, Field{entry.Key, o.text(entry.Value, credential)})
		}
	}
	return fields
}

// addHeader adds a header unless the client has its own of that name.
func (o *options) addHeader(name, text string) {
	if !slices.ContainsFunc(o.headers, func(f Field) bool { return strings.EqualFold(f.Name, name) }) {
		o.headers = append(o.headers, Field{name, text})
	}
}

// readHeaders reads the client's headers, and its key: api_key, else keyVariable if the provider has one.
func (o *options) readHeaders(keyHeader, prefix, keyVariable string) {
	o.headers = o.fields(o.takeBlock("headers"))
	key := o.take("api_key")
	if key == nil && keyVariable != "" {
		key = variable(keyVariable)
	}
	overridden := slices.Contains(o.keys, keyHeader)
	// Only for Azure does a header of the client's own lift the need for a key.
	if key == nil || o.view == Canonical || overridden && o.Client.Provider == "azure-openai" {
		return
	}
	o.addHeader(keyHeader, prefix+o.text(key, credential))
	if !overridden {
		o.nameKey("api_key", key)
	}
}

// readCommon reads the options that all providers have, but for supports_streaming, whose default is theirs.
func (o *options) readCommon() {
	o.Client.DefaultRole = o.text(o.take("default_role"), content)
	if v := o.take("allowed_roles"); v != nil {
		o.Client.AllowedRoles = o.texts(v)
	}
	if v := o.take("remap_roles"); v != nil {
		o.Client.RemapRoles = map[string]string{}
		for _, entry := range v.Entries {
			o.Client.RemapRoles[entry.Key] = o.text(entry.Value, content)
		}
	}
	if v := o.take("allowed_role_metadata"); v != nil {
		word := o.text(v, content)
		if o.metadata = (nameList{o.texts(v), word == "all"}); v.Kind != syntax.ListValue && word != "all" && word != "none" {
			o.fail(`its allowed_role_metadata must be "all", "none" or a list, not %q`, word)
		}
	}
	o.finishes.except = true
	if v := o.take("finish_reason_deny_list"); v != nil {
		o.finishes.names = o.texts(v)
	}
	if v := o.take("finish_reason_allow_list"); v != nil {
		o.finishes = nameList{names: o.texts(v)}
	}
	o.urlModes = map[value.MediaKind]urlMode{}
	for _, entry := range o.takeBlock("media_url_handler") {
		o.urlModes[value.MediaKind(entry.Key)] = urlMode(o.text(entry.Value, content))
	}
	o.readTimeouts()
}

func (o *options) readTimeouts() {
	o.Timeouts = Timeouts{Connect: DefaultConnectTimeout, Request: DefaultRequestTimeout}
	timeouts := map[string]*time.Duration{
		"connect_timeout_ms": &o.Timeouts.Connect, "request_timeout_ms": &o.Timeouts.Request,
		"time_to_first_token_timeout_ms": &o.Timeouts.FirstEvent, "idle_timeout_ms": &o.Timeouts.Idle,
	}
	for _, entry := range o.takeBlock("http") {
		if timeout := timeouts[entry.Key]; timeout != nil {
			// One too long for a Duration is as good as none.
			*timeout, _ = time.ParseDuration(entry.Value.Text + "ms")
		}
	}
}

// readStreaming reads supports_streaming, and reports whether it was given.
func (o *options) readStreaming() bool {
	v := o.take("supports_streaming")
	o.stream = v == nil || v.Text == "true"
	return v != nil
}

// defaultURLModes sets the mode of the kinds that media_url_handler leaves out. For all others the URL is sent.
func (o *options) defaultURLModes(mode urlMode, kinds ...value.MediaKind) {
	for _, kind := range kinds {
		if o.urlModes[kind] == "" {
			o.urlModes[kind] = mode
		}
	}
}

// settleRoles gives their defaults to the roles that neither the options nor the provider have set.
func (o *options) settleRoles() {
	c := &o.Client
	if len(c.AllowedRoles) == 0 {
		c.AllowedRoles = []string{"system", "user", "assistant"}
	}
	switch {
	case c.DefaultRole == "" && o.dialect.oneSystem && slices.Contains(c.AllowedRoles, "user"):
		c.DefaultRole = "user"
	case c.DefaultRole == "":
		c.DefaultRole = c.AllowedRoles[0]
	case !isO1(o.Name) && !slices.Contains(c.AllowedRoles, c.DefaultRole):
		o.fail("its default role %q is not among its allowed_roles; set default_role", c.DefaultRole)
	}
	if c.Provider == "google-ai" && c.RemapRoles == nil && slices.Contains(c.AllowedRoles, "assistant") && !slices.Contains(c.AllowedRoles, "model") {
		c.RemapRoles = map[string]string{"assistant": "model"}
	}
}
