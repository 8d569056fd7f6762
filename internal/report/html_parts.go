package report

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/bamltest/bamltest/internal/result"
)

// An image past these limits is named but not shown.
const (
	maxImageBytes     = 8 << 20
	maxPageImageBytes = 64 << 20
)

// A pagePart is a piece of a prompt: text, or media with a caption.
type pagePart struct {
	Text    string `json:"text,omitempty"`
	Caption string `json:"caption,omitempty"`
	Image   string `json:"image,omitempty"` // a data URL
}

// A partTable holds each distinct piece of a prompt once, however many tests sent it.
type partTable struct {
	root       string
	parts      []pagePart
	indexes    map[partKey]int
	imageBytes int64
}

type partKey struct {
	text, project string
	media         result.Media
}

func newPartTable(root string) *partTable { return &partTable{root: root, indexes: map[partKey]int{}} }

func (p *partTable) index(project string, part result.Part) int {
	key := partKey{text: part.Text}
	if part.Media != nil {
		key = partKey{project: project, media: *part.Media}
	}
	index, ok := p.indexes[key]
	if !ok {
		index, p.indexes[key] = len(p.parts), len(p.parts)
		shown := pagePart{Text: part.Text}
		if part.Media != nil {
			shown = p.media(project, part.Media)
		}
		p.parts = append(p.parts, shown)
	}
	return index
}

func (p *partTable) media(project string, m *result.Media) pagePart {
	part := pagePart{Caption: m.Kind + " " + cmp.Or(m.File, m.URL, "given inline")}
	switch {
	case m.Kind != "image":
	case strings.HasPrefix(m.DataURL, "data:image/"):
		part.Image = m.DataURL
	case m.URL != "":
		part.Caption += " (not fetched)"
	case m.File != "":
		var err error
		if part.Image, err = p.embed(project, m.File); err != nil {
			part.Caption += " (not shown: " + err.Error() + ")"
		}
	}
	return part
}

// embed returns an image file as a data URL. The name may come from a merged report, and the page will be
// passed around, so only a real image inside baml_src is read. Its errors name no path of this machine.
func (p *partTable) embed(project, file string) (string, error) {
	errUnreadable := errors.New("it cannot be read from baml_src")
	name, ok := strings.CutPrefix(file, "baml_src/")
	if !ok {
		return "", errUnreadable
	}
	sources, err := os.OpenRoot(filepath.Join(p.root, filepath.FromSlash(project), "baml_src"))
	if err != nil {
		return "", errUnreadable
	}
	defer sources.Close()
	info, err := sources.Stat(name)
	switch {
	case err != nil || !info.Mode().IsRegular():
		return "", errUnreadable
	case info.Size() > maxImageBytes:
		return "", fmt.Errorf("it is larger than %d MiB", maxImageBytes>>20)
	case p.imageBytes+info.Size() > maxPageImageBytes:
		return "", fmt.Errorf("the page already holds %d MiB of images", p.imageBytes>>20)
	}
	data, err := sources.ReadFile(name)
	if err != nil {
		return "", errUnreadable
	}
	mediaType := http.DetectContentType(data)
	if !strings.HasPrefix(mediaType, "image/") {
		return "", errors.New("it is not in a format that browsers show")
	}
	p.imageBytes += info.Size()
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data), nil
}
