// Package watch tells when the files of projects have changed.
package watch

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle is how long files must rest before a change is reported. An editor's save is several events,
// between which the file may be empty or gone.
const settle = 15 * time.Millisecond

// A Watcher follows folders rather than files, since an editor may save by putting a new file in the old one's place.
type Watcher struct {
	// Changed receives once after a burst of changes. A change while nobody receives is kept.
	Changed <-chan struct{}

	notifier *fsnotify.Watcher
	mu       sync.Mutex
	trees    []string
	files    []string
}

// New returns a watcher that follows nothing yet.
func New() (*Watcher, error) {
	notifier, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	changed := make(chan struct{}, 1)
	w := &Watcher{Changed: changed, notifier: notifier}
	go w.listen(changed)
	return w, nil
}

// Follow sets what is watched, by absolute paths: everything under trees, and files that need not exist.
// Call it before each reading of them, so that new folders are followed before they are read.
func (w *Watcher) Follow(trees, files []string) error {
	w.mu.Lock()
	w.trees, w.files = trees, files
	w.mu.Unlock()
	for _, path := range slices.Concat(trees, files) {
		if err := w.notifier.Add(filepath.Dir(path)); err != nil {
			return err
		}
	}
	for _, tree := range trees {
		err := filepath.WalkDir(tree+string(filepath.Separator), func(path string, d fs.DirEntry, err error) error {
			if err != nil || !d.IsDir() {
				return nil // what vanished during the walk has sent an event
			}
			return w.notifier.Add(path)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Close ends the watching.
func (w *Watcher) Close() error { return w.notifier.Close() }

func (w *Watcher) listen(changed chan<- struct{}) {
	var settled <-chan time.Time
	for {
		select {
		case event, open := <-w.notifier.Events:
			if !open {
				return
			}
			if event.Op != fsnotify.Chmod && w.concerns(event.Name) {
				settled = time.After(settle)
			}
		case <-w.notifier.Errors: // events were lost, so anything may have changed
			settled = time.After(settle)
		case <-settled:
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}
}

func (w *Watcher) concerns(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Contains(w.files, path) || slices.ContainsFunc(w.trees, func(tree string) bool {
		return path == tree || strings.HasPrefix(path, tree+string(filepath.Separator))
	})
}
