// Package media reads the images, clips and documents that test arguments name, and gives each the type BAML would.
package media

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/value"
)

// MaxSize is the most bytes that a file or a download may have.
const MaxSize = 512 << 20

const pdfType = "application/pdf"

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)

// A Store reads each file, base64 text and URL once, however many tests use it. It is safe for concurrent use.
type Store struct {
	dir                     string
	files, texts, downloads shelf
}

// NewStore returns a store of the files under dir, the absolute path of baml_src.
func NewStore(dir string) *Store { return &Store{dir: dir} }

// Load returns the content of a file, of base64 text or of a data URL.
func (s *Store) Load(m *value.Media) (*Content, error) {
	if m.File != "" {
		content, err := s.loadFile(m)
		if err != nil {
			return nil, fmt.Errorf("%s file %q: %w", m.Kind, m.File, err)
		}
		return content, nil
	}
	if m.URL != "" {
		return s.loadDataURL(m)
	}
	content, err := s.loadBase64(m)
	if err != nil {
		return nil, fmt.Errorf("%s in base64: %w", m.Kind, err)
	}
	return content, nil
}

func (s *Store) loadFile(m *value.Media) (*Content, error) {
	b, err := s.files.get(m.File, func() (*blob, error) {
		data, err := s.read(m.File)
		return newBlob(data), err
	})
	if err != nil {
		return nil, err
	}
	content, err := typed(b, cmp.Or(m.MediaType, typeByExtension(m)))
	if err == nil && m.Kind == value.PDF && content.mediaType != pdfType {
		return nil, fmt.Errorf("its name or media_type makes it %s, and BAML takes only %s", content.mediaType, pdfType)
	}
	return content, err
}

// typeByExtension joins the kind and the extension as written, as BAML does: photo.JPG is image/JPG.
func typeByExtension(m *value.Media) string {
	name := path.Base(m.File)
	dot := strings.LastIndexByte(name, '.')
	switch {
	case dot <= 0:
		return ""
	case m.Kind == value.PDF:
		return "application/" + name[dot+1:]
	}
	return string(m.Kind) + "/" + name[dot+1:]
}

func typed(b *blob, mediaType string) (*Content, error) {
	if mediaType == "" {
		mediaType = sniff(b.bytes)
	}
	if mediaType == "" {
		return nil, errors.New("its content does not tell its type; add a media_type")
	}
	return &Content{mediaType, b}, nil
}

// Check returns the error that loading the file of m would give for its place, without reading it.
func (s *Store) Check(m *value.Media) error {
	if _, _, err := s.locate(m.File); err != nil {
		return fmt.Errorf("%s file %q: %w", m.Kind, m.File, err)
	}
	return nil
}

var errOutside = errors.New("it is outside baml_src; move it inside")

// locate follows links, so that one which leads back into baml_src works, and returns the real folder and the file in it.
func (s *Store) locate(file string) (root, name string, err error) {
	name = filepath.FromSlash(file)
	if !filepath.IsAbs(name) {
		name = s.dir + string(filepath.Separator) + name // Join would drop a missing folder before ".."
	}
	if root, err = filepath.EvalSymlinks(s.dir); err != nil {
		return "", "", err
	}
	target, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", "", errors.New("there is no such file in baml_src; a path starts at the folder of the file that holds it")
	} else if err != nil {
		return "", "", err
	}
	if name, err = filepath.Rel(root, target); err != nil || !filepath.IsLocal(name) {
		return "", "", errOutside
	}
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() {
		return "", "", cmp.Or(err, errors.New("it is not a regular file"))
	}
	return root, name, nil
}

func (s *Store) read(file string) ([]byte, error) {
	root, name, err := s.locate(file)
	if err != nil {
		return nil, err
	}
	f, err := os.OpenInRoot(root, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return readLimited(f, info.Size())
}

func (s *Store) loadBase64(m *value.Media) (*Content, error) {
	mediaType, encoded, isDataURL := cutDataURL(m.Base64)
	if !isDataURL {
		mediaType, encoded = m.MediaType, m.Base64
	}
	b, err := s.decode(encoded)
	if err != nil {
		return nil, err
	}
	return typed(b, mediaType)
}

func (s *Store) decode(encoded string) (*blob, error) {
	return s.texts.get(encoded, func() (*blob, error) {
		// Go's decoder skips line breaks; BAML's does not.
		if strings.ContainsAny(encoded, "\r\n") {
			return nil, errors.New("it has a line break; put it on one line")
		}
		data, err := base64.StdEncoding.Strict().DecodeString(encoded)
		b := newBlob(data)
		b.encoded = func() string { return encoded }
		return b, err
	})
}

// cutDataURL knows only the form that BAML decodes, data:TYPE;base64,CONTENT.
func cutDataURL(text string) (mediaType, encoded string, ok bool) {
	if rest, isData := strings.CutPrefix(text, "data:"); isData {
		return strings.Cut(rest, ";base64,")
	}
	return "", "", false
}

// A shelf keeps blobs by key. The zero shelf is empty.
type shelf struct {
	mutex sync.Mutex
	loads map[string]*load
}

type load struct{ result func() (*blob, error) }

// get returns the blob of key, and calls read unless another caller has or is about to.
// A failure is shared by those who waited for it, and then forgotten.
func (s *shelf) get(key string, read func() (*blob, error)) (*blob, error) {
	s.mutex.Lock()
	l := s.loads[key]
	if l == nil {
		if s.loads == nil {
			s.loads = map[string]*load{}
		}
		l = &load{sync.OnceValues(read)}
		s.loads[key] = l
	}
	s.mutex.Unlock()

	b, err := l.result()
	if err != nil {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.loads[key] == l {
			delete(s.loads, key)
		}
	}
	return b, err
}
