package codegen

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/parallel"
)

// maxFileBytes bounds a Go file, a go.mod or a copied .baml file that is read back.
const maxFileBytes = 256 << 20

// An Output is the generated content of a folder, in memory.
type Output struct {
	Dir   string // absolute
	Files []File

	existing *folder
}

// A File is one generated file.
type File struct {
	Name    string // with slashes, from the folder
	Content []byte
}

// Stale returns the sorted names of the files that [Output.Write] would create, replace or remove.
func (o *Output) Stale() ([]string, error) {
	write, remove, err := o.changes()
	return changedNames(write, remove), err
}

// Write brings the folder up to date, and returns the sorted names of the files that it created, replaced or removed.
// It refuses to replace a file that it did not write. New content is on disk before any old file is touched.
func (o *Output) Write() (changed []string, err error) {
	write, remove, err := o.changes()
	if err != nil || len(write)+len(remove) == 0 {
		return nil, err
	}
	o.existing.outdated = true
	if err := o.replace(write, remove); err != nil {
		return nil, fmt.Errorf("writing to %s: %w", o.Dir, err)
	}
	return changedNames(write, remove), nil
}

func (o *Output) replace(write []File, remove []string) error {
	// The go command and BAML's tools both ignore a file of this name, should a killed process leave it.
	staged := func(i int) string {
		return filepath.Join(o.Dir, fmt.Sprintf(".%d-%d%s", os.Getpid(), i, files.TempSuffix))
	}
	made := ""
	for _, file := range write {
		if dir := path.Dir(file.Name); dir != made {
			if err := os.MkdirAll(filepath.Join(o.Dir, dir), 0o777); err != nil {
				return err
			}
			made = dir
		}
	}
	err := parallel.Try(len(write), func(i int) error { return os.WriteFile(staged(i), write[i].Content, 0o666) })
	// Removal comes first: where case does not count, a stale name may also be a new one.
	for i := 0; i < len(remove) && err == nil; i++ {
		err = os.Remove(filepath.Join(o.Dir, remove[i]))
	}
	for i := 0; i < len(write) && err == nil; i++ {
		err = os.Rename(staged(i), filepath.Join(o.Dir, write[i].Name))
	}
	if err != nil {
		for i := range write {
			_ = os.Remove(staged(i))
		}
	}
	return err
}

func (o *Output) changes() (write []File, remove []string, err error) {
	if o.existing.outdated {
		if err := o.existing.read(); err != nil {
			return nil, nil, err
		}
	}
	// Windows and macOS take names that differ only in case for the same file.
	others := map[string]string{}
	for _, name := range o.existing.others {
		others[strings.ToLower(name)] = name
	}
	stale := maps.Clone(o.existing.ours)
	for _, file := range o.Files {
		for name := file.Name; name != "."; name = path.Dir(name) {
			if other, ok := others[strings.ToLower(name)]; ok {
				return nil, nil, fmt.Errorf("%s is in the way and was not written by bamltest; move it, or choose another folder with --out",
					filepath.Join(o.Dir, other))
			}
		}
		if old, ok := stale[file.Name]; !ok || old != withLF(string(file.Content)) {
			write = append(write, file)
		}
		delete(stale, file.Name)
	}
	return write, slices.Collect(maps.Keys(stale)), nil
}

func changedNames(write []File, remove []string) []string {
	for _, file := range write {
		remove = append(remove, file.Name)
	}
	slices.Sort(remove)
	return remove
}

// withLF undoes what git may do to line endings on Windows.
func withLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// A folder is what a folder on disk holds. Names have slashes.
type folder struct {
	dir       string
	recursive bool
	couldBe   func(name string) bool // whether a generated file can have this name

	ours     map[string]string // the content of the generated files, with LF
	others   []string          // other files and links, and folders where a generated file could be
	outdated bool              // it has been written to since it was read
}

// readFolder reads dir, which need not exist.
func readFolder(dir string, recursive bool, couldBe func(name string) bool) (*folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir, recursive: recursive, couldBe: couldBe}
	return f, f.read()
}

func (f *folder) read() error {
	f.ours, f.others, f.outdated = map[string]string{}, nil, false
	var candidates []string
	err := fs.WalkDir(os.DirFS(f.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.Type().IsRegular() && f.couldBe(name):
			candidates = append(candidates, name)
		case !entry.IsDir() || f.couldBe(name) && !f.recursive:
			f.others = append(f.others, name)
		}
		if entry.IsDir() && !f.recursive {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("reading %s: %w", f.dir, err)
	}
	contents := make([]string, len(candidates))
	err = parallel.Try(len(candidates), func(i int) (err error) {
		contents[i], err = files.ReadText(filepath.Join(f.dir, candidates[i]), maxFileBytes)
		return err
	})
	for i, name := range candidates {
		if strings.HasPrefix(contents[i], header) {
			f.ours[name] = withLF(contents[i])
		} else {
			f.others = append(f.others, name)
		}
	}
	return err
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
