package casefile

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/bamltest/bamltest/internal/files"
)

// abandonedAfter is the age at which a temporary file cannot belong to a write that is still going on.
const abandonedAfter = time.Hour

// Remove deletes key's file, if there is one. It refuses to delete one that it cannot read.
func (f *Folder) Remove(key Key) error {
	name := f.Path(key)
	if read, err := f.readChecked(name); !read.content.Exists() {
		return err
	}
	return f.remove(name)
}

func (f *Folder) remove(name string) error {
	if err := os.Remove(f.onDisk(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if dir := path.Dir(name); dir != f.Name {
		_ = os.Remove(f.onDisk(dir)) // fails unless it is empty
	}
	return nil
}

// Prune removes the files whose keys keep turns down, and what killed writers left, and returns their paths.
// It passes over files that are not of this folder's making. Those that it cannot read stay, and err names them all.
func (f *Folder) Prune(keep func(Key) bool, dryRun bool) (removed []string, err error) {
	var errs []error
	visit := func(name string, entry fs.DirEntry) error {
		stale, err := f.isStale(name, entry, keep)
		if stale && !dryRun {
			err = f.remove(name)
		}
		if stale && err == nil {
			removed = append(removed, name)
		}
		return err
	}
	err = fs.WalkDir(os.DirFS(f.onDisk(".")), f.Name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			err = visit(name, entry)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
		return nil
	})
	return removed, errors.Join(append(errs, err)...)
}

func (f *Folder) isStale(name string, entry fs.DirEntry, keep func(Key) bool) (bool, error) {
	if strings.HasSuffix(name, files.TempSuffix) {
		info, err := entry.Info()
		return err == nil && time.Since(info.ModTime()) > abandonedAfter, err
	}
	if !isFileName(entry.Name()) {
		return false, nil
	}
	read, err := f.readChecked(name)
	return read.content.Exists() && !keep(read.key), err
}
