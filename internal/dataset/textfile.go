package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bamltest/bamltest/internal/files"
)

// textFiles reads the long texts that rows name, each once.
type textFiles struct {
	root string // baml_src
	dir  string // of the data file, from root
	read map[string]string
	size int
}

// get returns the text of a file with LF line ends, less the last one, which editors add unasked.
func (t *textFiles) get(name string) (string, error) {
	name = slashed(name)
	file := path.Join(t.dir, name)
	if path.IsAbs(name) || !filepath.IsLocal(file) {
		return "", fmt.Errorf("%q is outside baml_src; name a file inside it, from the folder of the data file", name)
	}
	if content, ok := t.read[file]; ok {
		return content, nil
	}
	content, err := t.load(filepath.FromSlash(file))
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", shownPath(file), err)
	}
	t.read[file] = content
	return content, nil
}

func (t *textFiles) load(file string) (string, error) {
	root, err := os.OpenRoot(t.root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	info, err := root.Stat(file) // refuses a link that leads outside
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a file")
	case int64(t.size)+info.Size() > maxTextsSize:
		return "", fmt.Errorf("the text files of this dataset are larger than the limit of %d MiB", maxTextsSize>>20)
	}
	t.size += int(info.Size())
	content, err := files.ReadText(filepath.Join(t.root, file), maxTextsSize)
	if line := firstBinaryLine(content); line > 0 {
		return "", fmt.Errorf("line %d is not UTF-8 text", line)
	}
	return strings.TrimSuffix(lineEnds.Replace(content), "\n"), err
}

// slashed returns a file name, perhaps typed on Windows, with slashes.
func slashed(name string) string { return strings.ReplaceAll(strings.TrimSpace(name), `\`, "/") }
