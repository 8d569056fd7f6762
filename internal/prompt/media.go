package prompt

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// mediaKeys are the three sources, in the order that BAML looks for them, and the one other key.
var mediaKeys = []string{"file", "url", "base64", "media_type"}

// media reads no file: one that the prompt does not print need not exist.
func (c *coercer) media(t *project.Type, v value.Value) value.Value {
	if typed, ok := v.(*value.Media); ok {
		return typed
	}
	entries, _ := v.(*value.Map)
	source, content := sourceOf(entries)
	for key, item := range entries.All() {
		if _, isText := item.(value.String); !isText || key != source && key != "media_type" {
			return c.fail(func() string {
				return fmt.Sprintf("%s takes one of file, url and base64, and perhaps media_type, each a string; it cannot take this %q%s",
					t, key, diag.Suggest(key, slices.Values(mediaKeys)))
			})
		}
	}
	media := &value.Media{Kind: value.MediaKind(t.Name)}
	media.MediaType, _ = textOf(entries, "media_type")
	switch source {
	case "file":
		if media.File = filepath.ToSlash(content); !path.IsAbs(media.File) && !filepath.IsAbs(content) {
			media.File = joinPath(c.dir, media.File)
		}
	case "url":
		media.URL = content
	case "base64":
		media.Base64 = content
	default:
		return c.fail(func() string {
			return fmt.Sprintf(`%s is written { file "..." }, { url "..." } or { base64 "..." }`, t)
		})
	}
	return media
}

// joinPath keeps a ".." that follows a name of the user's: only the file system knows whether that folder exists.
func joinPath(dir, file string) string {
	if !strings.Contains(strings.TrimLeft(file, "./"), "/../") {
		return path.Join(".", dir, file)
	}
	return strings.TrimPrefix(path.Clean(dir)+"/"+file, "./")
}

func textOf(entries *value.Map, key string) (text string, isText bool) {
	v, _ := entries.Get(key)
	s, isText := v.(value.String)
	return string(s), isText
}

func sourceOf(entries *value.Map) (source, content string) {
	for _, source := range mediaKeys[:3] {
		if content, ok := textOf(entries, source); ok {
			return source, content
		}
	}
	return "", ""
}

// kindByExtension returns the kind of media that the name of a file or a URL suggests to BAML, or "".
func kindByExtension(entries *value.Map) value.MediaKind {
	source, name := sourceOf(entries)
	if source == "base64" {
		return ""
	}
	if end := strings.IndexAny(name, "?#"); end >= 0 {
		name = name[:end]
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg", ".ico", ".tiff", ".tif":
		return value.Image
	case ".mp3", ".wav", ".ogg", ".flac", ".m4a", ".aac", ".wma", ".aiff", ".opus":
		return value.Audio
	case ".mp4", ".webm", ".mov", ".avi", ".mkv", ".wmv", ".flv", ".m4v", ".mpeg", ".mpg":
		return value.Video
	case ".pdf":
		return value.PDF
	}
	return ""
}
