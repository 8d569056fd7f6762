package project

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/syntax"
)

var providers = []string{
	"anthropic", "aws-bedrock", "azure-openai", "fallback", "google-ai", "ollama", "openai", "openai-generic",
	"openai-responses", "openai-transcriptions", "openrouter", "round-robin", "vertex-ai",
}

// currentProvider replaces the old name of a provider.
func currentProvider(name string) string {
	switch name {
	case "baml-openai-chat":
		return "openai"
	case "baml-azure-chat":
		return "azure-openai"
	case "baml-anthropic-chat":
		return "anthropic"
	case "baml-ollama-chat":
		return "ollama"
	case "baml-fallback":
		return "fallback"
	case "baml-round-robin":
		return "round-robin"
	}
	return name
}

// Client returns the declared client of that name, or the one that a "provider/model" shorthand stands for.
func (p *Project) Client(name string) (*Client, error) {
	return p.client(name, diag.Span{}, diag.Suggest)
}

func (p *Project) client(name string, at diag.Span, suggest func(string, iter.Seq[string]) string) (*Client, error) {
	provider, model, shorthand := strings.Cut(name, "/")
	if !shorthand {
		if client := p.Clients[name]; client != nil {
			return client, nil
		}
		return nil, fmt.Errorf("unknown client %q%s", name, suggest(name, maps.Keys(p.Clients)))
	}
	if provider = currentProvider(provider); !slices.Contains(providers, provider) {
		return nil, fmt.Errorf("unknown provider %q in client %q%s", provider, name, suggest(provider, slices.Values(providers)))
	}
	options := []syntax.Entry{{Key: "model", KeySpan: at, Value: &syntax.Value{Text: model, Span: at}}}
	return &Client{Name: name, Provider: provider, Options: options, Span: at}, nil
}

// Providers returns, sorted, the providers of the declared clients and of the shorthands in the source.
func (p *Project) Providers() []string {
	used := map[string]bool{}
	for _, f := range p.Functions {
		used[f.Client.Provider] = true
	}
	for _, client := range p.Clients {
		used[client.Provider] = true
		for _, member := range client.Members {
			used[member.Provider] = true
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// clientAt returns the client that v names, or nil after an error.
func (c *checker) clientAt(v *syntax.Value) *Client {
	if client := c.shorthands[v.Text]; client != nil {
		return client
	}
	client, err := c.project.client(v.Text, v.Span, c.suggest)
	if err != nil {
		c.errorf(v.Span, "%v", err)
	} else if strings.Contains(v.Text, "/") {
		c.shorthands[v.Text] = client
	}
	return client
}

func (c *checker) clients(blocks []*syntax.Block) {
	clients := make([]*Client, len(blocks))
	for i, b := range blocks {
		clients[i] = &Client{Name: b.Name.Text, Span: b.Name.Span}
		c.project.Clients[b.Name.Text] = clients[i]
	}
	for i, b := range blocks {
		if !b.Broken {
			c.defineClient(clients[i], b)
		}
	}
	for _, cycle := range endlessCycles(clients) {
		c.errorf(cycle[0].Span, "these clients use each other without end: %s", cycleText(cycle, func(c *Client) string { return c.Name }))
	}
}

// endlessCycles returns the cycles of fallbacks, and those with no way out. Any other has a round-robin, whose next turn may leave it.
func endlessCycles(clients []*Client) (endless [][]*Client) {
	members := func(c *Client) []*Client { return c.Members }
	for _, cycle := range cycles(clients, members) {
		inCycle := make(map[*Client]bool, len(cycle))
		for _, c := range cycle {
			inCycle[c] = true
		}
		outside := func(c *Client) bool { return !inCycle[c] }
		if slices.ContainsFunc(cycle, func(c *Client) bool { return slices.ContainsFunc(c.Members, outside) }) {
			fallbacks := slices.DeleteFunc(cycle, func(c *Client) bool { return c.Provider != "fallback" })
			endless = append(endless, cycles(fallbacks, members)...)
		} else {
			endless = append(endless, cycle)
		}
	}
	return endless
}

func (c *checker) defineClient(client *Client, b *syntax.Block) {
	entries := c.keysOf(b, "provider", "retry_policy", "options")
	if v := entries.Get("retry_policy"); c.is(syntax.StringValue, "retry_policy", v) {
		if client.Retry = c.retries[v.Text]; client.Retry == nil {
			c.errorf(v.Span, "unknown retry policy %q%s", v.Text, c.suggest(v.Text, maps.Keys(c.retries)))
		}
	}
	if v := entries.Get("options"); c.is(syntax.MapValue, "options", v) {
		client.Options = v.Entries
	}
	provider := c.require(b, "provider")
	if provider != nil {
		provider.Text = currentProvider(provider.Text)
	}
	if c.isOneOf("provider", provider, providers...) {
		client.Provider = provider.Text
		options{c, client, client.Options}.check()
	}
}
