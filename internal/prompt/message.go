package prompt

import "github.com/bamltest/bamltest/internal/value"

// A Client is what a prompt can know of the client that it is rendered for.
type Client struct {
	Name, Provider string
	DefaultRole    string
	AllowedRoles   []string
	RemapRoles     map[string]string
	Options        *value.Map // ctx.client.options
}

// A Message is a turn of a rendered prompt. Its role has been allowed and remapped,
// and neighbours with one role have been merged. What one provider does besides is left to it.
type Message struct {
	Role  string
	Parts []Part
}

// A Part is text or, if Media is set, media.
type Part struct {
	Text     string
	Media    *value.Media
	Metadata *value.Map // the other keywords of its role marker, allowed or not; nil if there were none
}
