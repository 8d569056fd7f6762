package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A backup remembers files as they were, so that a step that fails can be undone. The zero backup is ready.
type backup struct {
	contents map[string][]byte
	absent   []string // files, then their folder
}

func (b *backup) save(dir string, names ...string) {
	if b.contents == nil {
		b.contents = map[string][]byte{}
	}
	for _, name := range append(names, ".") {
		path := filepath.Join(dir, name)
		if content, err := os.ReadFile(path); err == nil {
			b.contents[path] = content
		} else if errors.Is(err, fs.ErrNotExist) {
			b.absent = append(b.absent, path)
		}
	}
}

func (b *backup) differs(path string) bool {
	content, _ := os.ReadFile(path)
	return !bytes.Equal(content, b.contents[path])
}

func (b *backup) restore() error {
	var errs []error
	for path, content := range b.contents {
		if b.differs(path) {
			errs = append(errs, os.WriteFile(path, content, 0o666))
		}
	}
	for _, path := range b.absent {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
