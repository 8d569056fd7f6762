package media

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/files"
)

// Content is media that has been read. Goroutines may share it.
type Content struct {
	mediaType string
	*blob
}

// A blob is the same bytes in each form that is asked for. A form is made once, when first needed.
type blob struct {
	bytes   []byte
	encoded func() string
	digest  func() string
}

// MediaType returns the type that BAML sends with the content, such as image/png.
func (c *Content) MediaType() string { return c.mediaType }

// Bytes returns the content, which the caller must not change.
func (c *Content) Bytes() []byte { return c.bytes }

// Base64 returns the content in standard base64, with padding and on one line.
func (c *Content) Base64() string { return c.encoded() }

// SHA256 returns the digest of the content in hexadecimal.
func (c *Content) SHA256() string { return c.digest() }

func newBlob(data []byte) *blob {
	return &blob{
		bytes: data,
		digest: sync.OnceValue(func() string {
			sum := sha256.Sum256(data)
			return hex.EncodeToString(sum[:])
		}),
		encoded: sync.OnceValue(func() string {
			// EncodeToString would hold two copies of a large video at once.
			var text strings.Builder
			text.Grow(base64.StdEncoding.EncodedLen(len(data)))
			encoder := base64.NewEncoder(base64.StdEncoding, &text)
			_, _ = encoder.Write(data) // a Builder never fails
			_ = encoder.Close()
			return text.String()
		}),
	}
}

// readLimited reads r, which is expected to hold size bytes, and refuses more than MaxSize.
func readLimited(r io.Reader, size int64) ([]byte, error) {
	data, err := files.ReadLimited(r, size, MaxSize)
	if errors.Is(err, files.ErrTooLarge) {
		return nil, errTooLarge
	}
	return data, err
}
