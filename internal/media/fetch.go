package media

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// Fetch returns the content of a URL. Its type comes from the content alone, and must be the one that m names.
func (s *Store) Fetch(ctx context.Context, client *http.Client, m *value.Media) (*Content, error) {
	if strings.HasPrefix(m.URL, "data:") {
		return s.loadDataURL(m)
	}
	b, err := s.downloads.get(m.URL, func() (*blob, error) {
		data, err := download(ctx, client, m.URL)
		return newBlob(data), err
	})
	if err != nil {
		return nil, urlError(m, err)
	}
	return asExpected(m, &Content{cmp.Or(sniff(b.bytes), "application/octet-stream"), b})
}

func (s *Store) loadDataURL(m *value.Media) (*Content, error) {
	mediaType, encoded, ok := cutDataURL(m.URL)
	if !ok {
		return nil, urlError(m, errors.New("a data URL must have the form data:TYPE;base64,CONTENT"))
	}
	b, err := s.decode(encoded)
	if err != nil {
		return nil, urlError(m, err)
	}
	return asExpected(m, &Content{mediaType, b})
}

func download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("it is not a valid URL") // the cause would quote the URL
	}
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, withURL.Err
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return readLimited(response.Body, response.ContentLength)
}

// asExpected holds what a URL gave to its media_type, which may be only the start of a type, such as "image".
func asExpected(m *value.Media, found *Content) (*Content, error) {
	expected := m.MediaType
	if expected == "" && m.Kind == value.PDF {
		expected = pdfType
	}
	if found.mediaType != expected && (strings.Contains(expected, "/") || !strings.HasPrefix(found.mediaType, expected)) {
		return nil, urlError(m, fmt.Errorf("its content is %s, not %s", found.mediaType, expected))
	}
	return &Content{cmp.Or(expected, found.mediaType), found.blob}, nil
}

func urlError(m *value.Media, cause error) error {
	const shown = 200
	return fmt.Errorf("%s url %q: %w", m.Kind, text.Clip(secret.MaskURL(m.URL), shown), cause)
}
