package provider

import (
	"crypto/sha256"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/bamltest/bamltest/internal/media"
	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/value"
)

// A urlMode is a value of media_url_handler. Any other, such as send_url, sends the URL.
type urlMode string

const (
	fetchAlways       urlMode = "send_base64"
	fetchUnlessTyped  urlMode = "send_url_add_mime_type"
	fetchUnlessGoogle urlMode = "send_base64_unless_google_url"
)

// An attachment is media as a request holds it: by its URL or, if that is "", by its content.
type attachment struct {
	source    *value.Media
	view      View
	mediaType string // may be "" beside a URL
	url       value.String
	content   *media.Content // nil for a download that the view does not make
}

func (b *builder) attach(m *value.Media) (*attachment, error) {
	a := &attachment{source: m, view: b.view, mediaType: m.MediaType}
	mode := b.urlModes[m.Kind]
	fetched := mode == fetchAlways || mode == fetchUnlessTyped && m.MediaType == "" || mode == fetchUnlessGoogle && !strings.HasPrefix(m.URL, "gs://")
	var err error
	switch {
	case m.URL == "":
		a.content, err = b.store.Load(m)
	case !fetched:
		a.url = value.String(a.address())
		return a, nil
	case b.view == Live || isDataURL(m.URL):
		a.content, err = b.store.Fetch(b.ctx, b.downloads, m)
	default:
		if a.mediaType == "" {
			a.mediaType = string(m.Kind) + "/*"
		}
		return a, nil
	}
	if err != nil {
		return nil, err
	}
	a.mediaType = a.content.MediaType()
	return a, nil
}

func isDataURL(address string) bool { return strings.HasPrefix(address, "data:") }

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// address returns the URL of the media as the view has it.
func (a *attachment) address() string {
	address := a.source.URL
	switch {
	case a.view == Live:
		return address
	case a.view == Canonical && isDataURL(address):
		return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(address)))
	case a.view == Canonical:
		if u, err := url.Parse(address); err == nil && isLoopback(u.Hostname()) {
			address = strings.Replace(address, u.Host, "localhost", 1)
		}
	}
	return secret.MaskURL(address)
}

// data returns prefix and the content in base64, or what stands for it in the view.
func (a *attachment) data(prefix string) value.Value {
	switch {
	case a.content == nil:
		return value.String(prefix + "(the content of " + a.address() + ")")
	case a.view == Canonical:
		return value.String(prefix + "sha256:" + a.content.SHA256())
	case a.view == Shown:
		return value.String(prefix + a.content.Base64())
	}
	return &value.Media{MediaType: prefix, Base64: a.content.Base64()} // see Body.appendJSON
}

func (a *attachment) dataURL() value.Value { return a.data("data:" + a.mediaType + ";base64,") }

// anyURL returns the URL that is sent, or else the content as a data URL.
func (a *attachment) anyURL() value.Value {
	if a.url != "" {
		return a.url
	}
	return a.dataURL()
}

// format returns the media type without its kind.
func (a *attachment) format() value.String {
	return value.String(strings.TrimPrefix(a.mediaType, string(a.source.Kind)+"/"))
}

// needType fails if the provider must be told the type of a URL that has none.
func (a *attachment) needType() error {
	if a.mediaType == "" {
		return fmt.Errorf("the %s at %s needs a media_type", a.source.Kind, secret.MaskURL(a.source.URL))
	}
	return nil
}

func (a *attachment) refuse(api string) (*value.Map, error) {
	return nil, fmt.Errorf("%s takes no %s", api, a.source.Kind)
}
