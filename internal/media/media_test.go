package media_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/bamltest/bamltest/internal/media"
	"github.com/bamltest/bamltest/internal/value"
)

const (
	gif       = "GIF89a"
	gifBase64 = "R0lGODlh"
)

// newStore returns a store over a baml_src folder that holds the files, and that folder.
func newStore(t testing.TB, files map[string]string) (*media.Store, string) {
	dir := filepath.Join(t.TempDir(), "baml_src")
	for name, content := range files {
		path := filepath.Join(dir, name)
		assert.NilError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		assert.NilError(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return media.NewStore(dir), dir
}

func TestLoad(t *testing.T) {
	store, dir := newStore(t, map[string]string{
		"a.JPG": gif, "sub/bare": gif, ".hidden": gif, "notes": "words", "a.pdf": "%PDF", "scan": "%PDF", "scan.bin": "%PDF",
		"../outside.gif": gif, "../baml_src_old/a.gif": gif,
	})
	for _, c := range []struct {
		media           value.Media
		want, wantError string
	}{
		{media: value.Media{Kind: value.Image, File: "a.JPG"}, want: "image/JPG"},
		{media: value.Media{Kind: value.Image, File: "a.JPG", MediaType: "image/x"}, want: "image/x"},
		{media: value.Media{Kind: value.Image, File: "sub/bare"}, want: "image/gif"},
		{media: value.Media{Kind: value.Image, File: ".hidden"}, want: "image/gif"},
		{media: value.Media{Kind: value.Image, File: "../baml_src/sub/bare"}, want: "image/gif"},
		{media: value.Media{Kind: value.Image, File: filepath.ToSlash(dir) + "/sub/bare"}, want: "image/gif"},
		{media: value.Media{Kind: value.PDF, File: "a.pdf"}, want: "application/pdf"},
		{media: value.Media{Kind: value.PDF, File: "scan"}, want: "application/pdf"},
		{media: value.Media{Kind: value.PDF, File: "scan.bin"}, wantError: "BAML takes only application/pdf"},
		{media: value.Media{Kind: value.Image, File: "notes"}, wantError: "add a media_type"},
		{media: value.Media{Kind: value.Image, File: "absent.png"}, wantError: `image file "absent.png": there is no such file`},
		{media: value.Media{Kind: value.Image, File: "sub"}, wantError: "not a regular file"},
		{media: value.Media{Kind: value.Image, File: "../outside.gif"}, wantError: "outside baml_src"},
		{media: value.Media{Kind: value.Image, File: "../baml_src_old/a.gif"}, wantError: "outside baml_src"},
		{media: value.Media{Kind: value.Image, Base64: gifBase64}, want: "image/gif"},
		{media: value.Media{Kind: value.Image, Base64: gifBase64, MediaType: "image/png"}, want: "image/png"},
		{media: value.Media{Kind: value.Image, Base64: "data:image/x;base64," + gifBase64, MediaType: "image/png"}, want: "image/x"},
		{media: value.Media{Kind: value.Image, Base64: "not base64!"}, wantError: "illegal base64"},
		{media: value.Media{Kind: value.Image, Base64: `data:image/gif;base64,a"b=`}, wantError: "illegal base64"},
		{media: value.Media{Kind: value.Image, Base64: "R0lG\nODlh"}, wantError: "line break"},
		{media: value.Media{Kind: value.Image, URL: "data:image/x;base64," + gifBase64}, want: "image/x"},
		{media: value.Media{Kind: value.PDF, URL: "data:image/x;base64," + gifBase64}, wantError: "image/x, not application/pdf"},
		{media: value.Media{Kind: value.Image, URL: "data:image/svg+xml,<svg/>"}, wantError: "data:TYPE;base64,CONTENT"},
	} {
		content, err := store.Load(&c.media)
		if c.wantError != "" {
			assert.Check(t, cmp.ErrorContains(err, c.wantError), "%+v", c.media)
			continue
		}
		assert.NilError(t, err)
		assert.Check(t, cmp.Equal(content.MediaType(), c.want), "%+v", c.media)
		if c.media.Kind == value.Image {
			assert.Equal(t, string(content.Bytes()), gif)
			assert.Equal(t, content.Base64(), gifBase64)
			assert.Equal(t, content.SHA256(), "610f5ae4d76e332636a17bd357fd6ce99029316a99d320280d4d77a746bf29e8")
		}
	}
}

func TestLinks(t *testing.T) {
	store, dir := newStore(t, map[string]string{"a.gif": gif, "../outside.gif": gif})
	for link, target := range map[string]string{"in.gif": filepath.Join(dir, "a.gif"), "out.gif": "../outside.gif", "up": ".."} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("this account cannot make links:", err)
		}
	}
	_, err := store.Load(&value.Media{Kind: value.Image, File: "in.gif"})
	assert.NilError(t, err)
	for _, file := range []string{"out.gif", "up/outside.gif"} {
		m := &value.Media{Kind: value.Image, File: file}
		_, err := store.Load(m)
		assert.ErrorContains(t, err, "outside baml_src")
		assert.ErrorContains(t, store.Check(m), "outside baml_src")
	}
}

func TestFileTooLarge(t *testing.T) {
	store, dir := newStore(t, map[string]string{"huge.mp4": ""})
	assert.NilError(t, os.Truncate(filepath.Join(dir, "huge.mp4"), media.MaxSize+1))
	_, err := store.Load(&value.Media{Kind: value.Video, File: "huge.mp4"})
	assert.ErrorContains(t, err, "larger than the limit")
}

func TestFileIsEncodedOnce(t *testing.T) {
	store, _ := newStore(t, map[string]string{"a.gif": gif})
	var texts [20]*byte
	var group sync.WaitGroup
	for i := range texts {
		group.Go(func() {
			content, err := store.Load(&value.Media{Kind: value.Image, File: "a.gif"})
			if assert.Check(t, err) {
				texts[i] = unsafe.StringData(content.Base64())
			}
		})
	}
	group.Wait()
	for _, text := range texts {
		assert.Equal(t, text, texts[0])
	}
}

func TestTypeOfContent(t *testing.T) {
	store := media.NewStore("")
	for content, want := range map[string]string{
		"\xff\xd8\xff\xe0":             "image/jpeg",
		"\x89PNG\r\n":                  "image/png",
		"RIFF\x00\x00\x00\x00WEBPVP8L": "image/webp",
		"RIFF\x00\x00\x00\x00WAVEfmt ": "audio/x-wav",
		"ID3\x04":                      "audio/mpeg",
		"fLaC":                         "audio/x-flac",
		"\x00\x00\x00\x14ftypmif1\x00\x00\x00\x00heic": "image/heif",
		"\x00\x00\x00\x14ftypmif1\x00\x00\x00\x00avif": "image/avif",
		"\x00\x00\x00\x14ftypisom\x00\x00\x00\x00isom": "video/mp4",
		"\x00\x00\x00\x14ftypqt  \x00\x00\x00\x00qt  ": "video/quicktime",
		"\x00\x00\x00\x14ftypM4A \x00\x00\x00\x00isom": "audio/m4a",
		"\x1aE\xdf\xa3":                "video/webm",
		`<?xml version="1.0"?><svg/>`:  "text/xml",
		" <!doctype html><p>Not found": "text/html",
	} {
		loaded, err := store.Load(&value.Media{Base64: base64.StdEncoding.EncodeToString([]byte(content))})
		assert.NilError(t, err, "%q", content)
		assert.Check(t, cmp.Equal(loaded.MediaType(), want), "%q", content)
	}
}

func TestFetch(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			http.Error(w, "later", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "image/png")
		_, _ = w.Write([]byte(gif))
	}))
	defer server.Close()
	store := media.NewStore("")
	address := strings.Replace(server.URL, "//", "//ada:planted-password@", 1) + "/a.png?token=planted-token"
	fetch := func(address, mediaType string) (*media.Content, error) {
		content, err := store.Fetch(t.Context(), server.Client(), &value.Media{Kind: value.Image, URL: address, MediaType: mediaType})
		assert.Assert(t, err == nil || !strings.Contains(err.Error(), "planted"), err)
		return content, err
	}

	_, err := fetch(address, "")
	assert.ErrorContains(t, err, "503 Service Unavailable")
	content, err := fetch(address, "")
	assert.NilError(t, err)
	assert.Equal(t, content.MediaType(), "image/gif")
	_, err = fetch(address, "image/png")
	assert.ErrorContains(t, err, "its content is image/gif, not image/png")
	assert.Equal(t, requests.Load(), int32(2))

	server.Close()
	_, err = fetch(address+"2", "")
	assert.ErrorContains(t, err, "/a.png")
	_, err = fetch(address+"\n", "")
	assert.ErrorContains(t, err, "not a valid URL")
}

func BenchmarkVideoFor100Tests(b *testing.B) {
	_, dir := newStore(b, map[string]string{"clip.mp4": strings.Repeat("x", 50<<20)})
	b.ReportAllocs()
	for b.Loop() {
		store := media.NewStore(dir)
		for range 100 {
			content, err := store.Load(&value.Media{Kind: value.Video, File: "clip.mp4"})
			assert.NilError(b, err)
			content.Base64()
		}
	}
}
