// Package casefile keeps a folder of committed JSON files, one for each case. Recordings and approvals are such folders.
package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/value"
)

// maxSize bounds one file.
const maxSize = 256 << 20

// A Folder holds files of one format. Goroutines and processes may share it.
type Folder struct {
	Root    string // the folder that holds baml_src
	Name    string
	Noun    string // what messages call one file
	Version int64  // of the format
	Payload string // the key of the content, which follows the version and the case

	// Check, unless nil, says what is wrong with a content that is about to be replaced or removed.
	Check func(content gjson.Result) error
}

// Path returns the file of key, with slashes, from the root.
func (f *Folder) Path(key Key) string { return f.Name + "/" + key.fileName() }

// Load returns the content of key's file, which does not exist if there is no such file.
func (f *Folder) Load(key Key) (gjson.Result, error) {
	file, err := f.read(f.Path(key))
	return file.content, err
}

// Save writes key's file, unless it says the same already. It refuses to replace one that it cannot read.
func (f *Folder) Save(key Key, content value.Value) error {
	path := f.Path(key)
	old, err := f.readChecked(path)
	if err != nil {
		return err
	}
	document := value.NewMap(7).Set("version", value.Int(f.Version))
	key.addTo(document)
	data := append(appendValue(nil, document.Set(f.Payload, content), 0), '\n')
	if len(data) > maxSize {
		return fmt.Errorf("%s: the %s would be larger than the limit of %d MiB", path, f.Noun, maxSize>>20)
	}
	if string(data) == strings.ReplaceAll(old.text, "\r\n", "\n") {
		return nil
	}
	return files.Write(f.onDisk(path), data)
}

// Damaged returns the error for a file of key whose content has the given fault.
func (f *Folder) Damaged(key Key, fault error) error { return f.damaged(f.Path(key), fault) }

func (f *Folder) damaged(place string, fault error) error {
	return fmt.Errorf("%s: this %s is damaged: %w; restore the file from version control, or delete it", place, f.Noun, fault)
}

func (f *Folder) onDisk(path string) string { return filepath.Join(f.Root, filepath.FromSlash(path)) }

// A file is one that has been read. The zero file is one that does not exist.
type file struct {
	text    string
	key     Key
	content gjson.Result
}

func (f *Folder) read(path string) (file, error) {
	text, err := files.ReadText(f.onDisk(path), maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return file{}, nil
	} else if err != nil {
		return file{}, err
	}
	if !json.Valid([]byte(text)) {
		return file{}, f.explainSyntax(path, text)
	}
	read := file{text: text}
	var version int64
	for name, field := range gjson.Parse(text).ForEach {
		switch name.Str {
		case "version":
			version = field.Int()
		case f.Payload:
			read.content = field
		default:
			read.key.set(name.Str, field)
		}
	}
	switch {
	case version > f.Version:
		return file{}, fmt.Errorf("%s: this %s has format version %d, newer than version %d, which this bamltest reads; upgrade bamltest",
			path, f.Noun, version, f.Version)
	case version < 1:
		return file{}, f.damaged(path, errors.New(`it has no "version"`))
	case !read.content.Exists():
		return file{}, f.damaged(path, fmt.Errorf("it has no %q", f.Payload))
	case f.Path(read.key) != path:
		return file{}, f.damaged(path, fmt.Errorf("it names the case %q, whose file is %s", read.key.ID, f.Path(read.key)))
	}
	return read, nil
}

func (f *Folder) readChecked(path string) (file, error) {
	read, err := f.read(path)
	if read.content.Exists() && f.Check != nil {
		if fault := f.Check(read.content); fault != nil {
			return file{}, f.damaged(path, fault)
		}
	}
	return read, err
}

func (f *Folder) explainSyntax(path, text string) error {
	place := func(offset int) string { return fmt.Sprintf("%s:%d", path, 1+strings.Count(text[:offset], "\n")) }
	if marker := strings.Index("\n"+text, "\n<<<<<<<"); marker >= 0 {
		return fmt.Errorf("%s: this %s has a merge conflict; resolve it, or delete the file", place(marker), f.Noun)
	}
	_, err := value.ParseJSON(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		path = place(max(0, int(syntax.Offset)-1))
	}
	return f.damaged(path, err)
}
