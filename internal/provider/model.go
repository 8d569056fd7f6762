// Package provider speaks each provider's dialect as BAML does: a client's options and a prompt become a request,
// and a response becomes text. It opens no connection of its own.
package provider

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

// A View says what a model's requests are for.
type View uint8

const (
	// Live requests are sent.
	Live View = iota
	// Shown requests are read by people. Credentials are masked, an unset variable is $NAME, and nothing is fetched.
	Shown
	// Canonical requests are compared. They are like Shown ones, but lack the headers and parameters that are
	// credentials, name the variables of the others, and hold media by its hash.
	Canonical
)

// A Model is a client with its options resolved. It never changes, so goroutines may share it.
type Model struct {
	Name     string        // as the provider knows it; "" if the client names none
	Client   prompt.Client // what a prompt is rendered for
	Unset    []string      // the variables that this view needs and the environment lacks
	Err      error         // why the options cannot be used
	Secrets  []string      // the credentials among the options
	KeyName  string        // the variable or option that holds the key; "" if there is none
	Cloud    *Cloud        // nil unless requests are signed by a cloud account
	Timeouts Timeouts

	view        View
	dialect     *dialect
	readWhole   func(*reading, object) error
	base, path  string
	baseUnknown bool // base holds a variable's name
	query       []Field
	headers     []Field
	options     *value.Map // the start of each body
	stream      bool
	urlModes    map[value.MediaKind]urlMode
	metadata    nameList // the keywords of role markers that are sent
	finishes    nameList // the finish reasons that are accepted
}

// A Field is a header or a query parameter.
type Field struct{ Name, Value string }

// Timeouts are those of a client's http option. Zero means none.
type Timeouts struct {
	Connect, Request time.Duration
	FirstEvent, Idle time.Duration // of a stream, from its headers on
}

// BAML's defaults.
const (
	DefaultConnectTimeout = 10 * time.Second
	DefaultRequestTimeout = 300 * time.Second
)

// A nameList admits the names that it holds or, if except is set, all others.
type nameList struct {
	names  []string
	except bool
}

// A dialect is one API's way to write a conversation and a reply.
type dialect struct {
	write     func(b *builder, body *value.Map, messages []prompt.Message) error
	whole     func(*reading, object) error
	event     func(*reading, object) error
	oneSystem bool // only the first of several messages may be a system message
}

// Resolve reads the options of a client that is no strategy. A fault is left in the model's Err or Unset.
func Resolve(client *project.Client, env func(string) (string, bool), view View) *Model {
	m := &Model{view: view, stream: true, Client: prompt.Client{Name: client.Name, Provider: client.Provider}}
	o := newOptions(m, client.Options, env)
	o.readCommon()
	switch client.Provider {
	case "openai", "openai-generic", "openai-responses", "openai-transcriptions", "azure-openai", "ollama", "openrouter":
		o.readOpenAI()
	case "anthropic":
		o.readAnthropic()
	case "google-ai":
		o.readGoogle()
	case "vertex-ai":
		o.readVertex()
	case "aws-bedrock":
		o.readBedrock()
	default:
		o.dialect = &chatDialect // so that a scripted call can go on
		o.fail("provider %s needs a strategy that lists its clients by name; neither a shorthand nor a variable will do", client.Provider)
	}
	o.settleRoles()
	if m.Client.Options == nil {
		m.Client.Options = m.options
	}
	if m.readWhole == nil {
		m.readWhole = m.dialect.whole
	}
	return m
}

// Arrange returns a rendered prompt with the roles that the provider gets.
func (m *Model) Arrange(messages []prompt.Message) []prompt.Message {
	if !m.dialect.oneSystem {
		return messages
	}
	messages = slices.Clone(messages)
	for i := range messages {
		if messages[i].Role == "system" && (i > 0 || len(messages) == 1) {
			messages[i].Role = "user"
		}
	}
	return messages
}

// Accept applies the client's finish-reason list to a reply.
func (m *Model) Accept(reply *Reply) error {
	finishReason := reply.FinishReason
	listed := slices.ContainsFunc(m.finishes.names, func(name string) bool { return strings.EqualFold(name, finishReason) })
	switch {
	case finishReason == "" && !reply.blankFinish || listed != m.finishes.except:
		return nil
	case listed:
		return fmt.Errorf("the finish reason %q is on its finish_reason_deny_list", finishReason)
	}
	return fmt.Errorf("the finish reason %q is not on its finish_reason_allow_list", finishReason)
}
