package llm

import (
	"context"
	"fmt"
	"net/http"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/provider"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/value"
)

// An Identity is what a call would send to one model client, without what differs between machines.
type Identity struct {
	Client, Provider, Model string
	// Endpoint is the host and path: no scheme, port, userinfo or query. Any loopback host is "localhost".
	// It is "" if a variable that it needs is unset.
	Endpoint string
	// Request is {path, query, headers, body}, with the path from the base URL. Credentials are left out,
	// a header or parameter that comes from a variable is "env.NAME", the content of media is "sha256:<hex>",
	// and media at a URL is that URL. A secret that the prompt prints is still in it.
	Request value.Value
	Prompt  []prompt.Message
	Err     error // why this client's request could not be built
}

// Identify returns an identity for each model client that could answer the call, in the order of its strategies.
// It opens no connection, and needs no variable that holds a credential, a URL or a header.
// It fails if no request can be built for any of them.
func (c *Caller) Identify(call Call) ([]Identity, error) {
	var identities []Identity
	var built bool
	for _, client := range modelClients(call.Client, map[*project.Client]bool{}) {
		t := c.target(client, call.Env, provider.Canonical)
		identity := Identity{Client: client.Name, Provider: client.Provider, Model: t.Name, Endpoint: c.options.Secrets.Mask(t.Endpoint())}
		var body *provider.Body
		if identity.Prompt, body, identity.Err = c.draft(context.Background(), t, call); identity.Err == nil {
			identity.Request, built = t.Describe(body), true
		}
		identities = append(identities, identity)
	}
	if !built {
		return identities, identities[0].Err
	}
	return identities, nil
}

// draft renders the prompt and writes the body of a target that is not live.
func (c *Caller) draft(ctx context.Context, t *target, call Call) ([]prompt.Message, *provider.Body, error) {
	if err := c.unusable(t); err != nil {
		return nil, nil, err
	}
	messages, err := call.Render(t.Client)
	if err != nil {
		return nil, nil, c.mask(err)
	}
	messages = t.Arrange(messages)
	body, err := t.Write(ctx, messages, c.options.Media, nil)
	if err != nil {
		return messages, nil, c.failed(t, err)
	}
	return messages, body, nil
}

// Accept applies the finish-reason list of the named model client to a recorded reply, as Do does to a live one.
func (c *Caller) Accept(call Call, client, finishReason string) error {
	for _, member := range modelClients(call.Client, map[*project.Client]bool{}) {
		if member.Name == client {
			return c.accept(c.target(member, call.Env, provider.Canonical), &provider.Reply{FinishReason: finishReason})
		}
	}
	return fmt.Errorf("client %s has no member %s", call.Client.Name, client)
}

func (c *Caller) accept(t *target, reply *provider.Reply) error {
	if err := t.Accept(reply); err != nil {
		return c.failed(t, err)
	}
	return nil
}

// A Preview is a request as people see it. Credentials are masked, and an unset variable is $NAME.
type Preview struct {
	Client, Method, URL string
	Headers             [][2]string
	Body                value.Value
	Form                bool // Body is a multipart form: strings, and "file" as {filename, content_type, base64}
	Prompt              []prompt.Message
}

// Preview returns the first request of a call. It sends and fetches nothing, and needs no key.
func (c *Caller) Preview(ctx context.Context, call Call) (*Preview, error) {
	client := call.Client
	for seen := map[*project.Client]bool{}; isStrategy(client) && !seen[client]; {
		turn, _ := firstTurn(client)
		seen[client], client = true, client.Members[turn]
	}
	client = modelClients(client, map[*project.Client]bool{})[0] // a round-robin may have led back to itself
	t := c.target(client, call.Env, provider.Shown)
	messages, body, err := c.draft(ctx, t, call)
	if err != nil {
		return nil, err
	}
	mask := c.options.Secrets.Mask
	preview := &Preview{Client: client.Name, Method: http.MethodPost, URL: mask(t.URL("")), Body: body.Fields, Form: t.Form(), Prompt: messages}
	if t.Cloud != nil {
		scheme := map[string]string{"vertex": "Bearer ", "bedrock": "AWS4-HMAC-SHA256 "}[t.Cloud.Package]
		preview.Headers = append(preview.Headers, [2]string{"authorization", scheme + secret.Masked})
	}
	for _, field := range t.Headers() {
		preview.Headers = append(preview.Headers, [2]string{field.Name, mask(field.Value)})
	}
	return preview, nil
}
