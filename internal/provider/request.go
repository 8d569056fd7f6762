package provider

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/media"
	"github.com/bamltest/bamltest/internal/prompt"
	"github.com/bamltest/bamltest/internal/value"
)

// URL returns where the model's requests go. Place is a cloud account's region or project, or "".
func (m *Model) URL(place string) string {
	address := m.base + m.path
	if place != "" {
		address = strings.Replace(address, unknownPlace, place, 1)
	}
	for _, field := range m.query {
		separator := "?"
		if strings.Contains(address, "?") {
			separator = "&"
		}
		address += separator + formEscape(field.Name) + "=" + formEscape(field.Value)
	}
	return address
}

// formEscape encodes as the URL standard does for forms, which differs from Go in two characters.
func formEscape(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(url.QueryEscape(s), "%2A", "*"), "~", "%7E")
}

// Endpoint returns the host and path of the URL, without what differs between machines: the port,
// and which name loopback has. It is "" if a variable in it is unset.
func (m *Model) Endpoint() string {
	u, err := url.Parse(m.base + m.path)
	if err != nil || m.baseUnknown || u.Host == "" {
		return ""
	}
	if isLoopback(u.Hostname()) {
		return "localhost" + u.EscapedPath()
	}
	return u.Hostname() + u.EscapedPath()
}

// Headers returns the headers of each request, but for the signature of a cloud account and the boundary of a form.
func (m *Model) Headers() []Field {
	if m.Form() || slices.ContainsFunc(m.headers, func(f Field) bool { return strings.EqualFold(f.Name, "content-type") }) {
		return m.headers
	}
	return append(slices.Clip(m.headers), Field{"content-type", "application/json"})
}

// Form reports whether the body is a multipart form rather than JSON.
func (m *Model) Form() bool { return m.Client.Provider == "openai-transcriptions" }

// Describe returns a body together with the rest of its request, but for the base URL.
func (m *Model) Describe(body *Body) *value.Map {
	request := value.NewMap(4).Set("path", value.String(m.path))
	add := func(name string, fields []Field) {
		if len(fields) == 0 {
			return
		}
		block := value.NewMap(len(fields))
		for _, field := range fields {
			block.Set(field.Name, value.String(field.Value))
		}
		request.Set(name, block)
	}
	add("query", m.query)
	add("headers", m.headers)
	return request.Set("body", body.Fields)
}

// A Body is the body of one request.
type Body struct {
	Fields      *value.Map // in the views that are not Live
	ContentType string     // of a Live form, with its boundary

	// A Live body is sent from pieces, so that requests share large media instead of copying it.
	pieces []piece
}

// A piece has either bytes or text.
type piece struct {
	bytes []byte
	text  string
}

// Len returns the size of a Live body.
func (b *Body) Len() (size int64) {
	for _, p := range b.pieces {
		size += int64(len(p.bytes) + len(p.text))
	}
	return size
}

// Open returns a new reader of a Live body. It never fails; its form is that of [http.Request.GetBody].
func (b *Body) Open() (io.ReadCloser, error) {
	if len(b.pieces) == 1 {
		// net/http sends a reader that it knows to be in memory in one packet with the headers.
		return io.NopCloser(bytes.NewReader(b.pieces[0].bytes)), nil
	}
	var readers []io.Reader
	for _, p := range b.pieces {
		readers = append(readers, bytes.NewReader(p.bytes), strings.NewReader(p.text))
	}
	return io.NopCloser(io.MultiReader(readers...)), nil
}

// appendJSON is value.AppendJSON, but a *value.Media is the string of its MediaType followed by its Base64,
// which becomes a piece, and a value.Cell is the digits of an integer too large for an Int, such as a seed.
// It returns what follows the last piece.
func (b *Body) appendJSON(tail []byte, v value.Value) []byte {
	switch v := v.(type) {
	case *value.Media:
		tail = value.AppendString(tail, v.MediaType)
		b.pieces = append(b.pieces, piece{bytes: tail[:len(tail)-1]}, piece{text: v.Base64})
		return []byte{'"'}
	case value.Cell:
		return append(tail, v.Text...)
	case value.List:
		tail = append(tail, '[')
		for _, item := range v {
			tail = append(b.appendJSON(tail, item), ',')
		}
		return append(bytes.TrimSuffix(tail, []byte(",")), ']')
	case *value.Map:
		tail = append(tail, '{')
		for key, item := range v.All() {
			tail = append(b.appendJSON(append(value.AppendString(tail, key), ':'), item), ',')
		}
		return append(bytes.TrimSuffix(tail, []byte(",")), '}')
	}
	return value.AppendJSON(tail, v)
}

// A builder writes one body.
type builder struct {
	*Model
	ctx       context.Context
	store     *media.Store
	downloads *http.Client
	clip      *media.Content // the file of a Live form
	textSize  int
}

// Write returns the body for a prompt that has been through Arrange. Only the Live view uses downloads.
func (m *Model) Write(ctx context.Context, messages []prompt.Message, store *media.Store, downloads *http.Client) (*Body, error) {
	b := &builder{Model: m, ctx: ctx, store: store, downloads: downloads}
	fields := value.NewMap(m.options.Len() + 4)
	for key, option := range m.options.All() {
		fields.Set(key, option)
	}
	switch err := m.dialect.write(b, fields, messages); {
	case err != nil:
		return nil, err
	case m.view != Live:
		return &Body{Fields: fields}, nil
	case m.Form():
		return encodeForm(fields, b.clip.Bytes()), nil
	}
	body := &Body{}
	tail := body.appendJSON(make([]byte, 0, b.textSize+b.textSize/8+512), fields)
	body.pieces = append(body.pieces, piece{bytes: tail})
	return body, nil
}

// A partWriter writes the parts of a message in one dialect.
type partWriter struct {
	text  func(text string) *value.Map
	media func(*attachment) (*value.Map, error)
}

// parts writes the parts of a message, each with the keywords of its role marker that the client allows.
func (b *builder) parts(parts []prompt.Part, write partWriter) (value.List, error) {
	list := make(value.List, len(parts))
	for i, part := range parts {
		var written *value.Map
		if part.Media == nil {
			b.textSize += len(part.Text)
			written = write.text(part.Text)
		} else {
			attached, err := b.attach(part.Media)
			if err != nil {
				return nil, err
			}
			if written, err = write.media(attached); err != nil {
				return nil, err
			}
		}
		for key, keyword := range part.Metadata.All() {
			if slices.Contains(b.metadata.names, key) != b.metadata.except {
				written.Set(key, keyword)
			}
		}
		list[i] = written
	}
	return list, nil
}

// turns writes messages as objects with a role and, under partsKey, what content makes of each.
func turns(messages []prompt.Message, partsKey string, content func(prompt.Message) (value.Value, error)) (value.List, error) {
	list := make(value.List, len(messages))
	for i, message := range messages {
		parts, err := content(message)
		if err != nil {
			return nil, err
		}
		list[i] = entry("role", value.String(message.Role)).Set(partsKey, parts)
	}
	return list, nil
}

// splitSystem writes a conversation whose system message stands apart. That is nil if there is none.
func splitSystem(messages []prompt.Message, partsKey string, content func(prompt.Message) (value.Value, error)) (system value.Value, rest value.List, err error) {
	if len(messages) > 0 && messages[0].Role == "system" {
		if system, err = content(messages[0]); err != nil {
			return nil, nil, err
		}
		messages = messages[1:]
	}
	rest, err = turns(messages, partsKey, content)
	return system, rest, err
}

// entry starts an object.
func entry(key string, v value.Value) *value.Map { return value.NewMap(2).Set(key, v) }

// typed starts an object with its type.
func typed(kind value.String) *value.Map { return entry("type", kind) }

func typedText(text string) *value.Map { return typed("text").Set("text", value.String(text)) }

func bareText(text string) *value.Map { return entry("text", value.String(text)) }
