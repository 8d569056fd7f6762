// Package approval keeps the values that people have approved, in baml_approvals.
package approval

import (
	"encoding/json"
	"fmt"

	"github.com/bamltest/bamltest/internal/casefile"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// A Store is the approvals of one project. Goroutines and processes may share them.
// The Client of an ID counts only if it was chosen.
type Store struct{ folder casefile.Folder }

// NewStore returns the store of the project whose baml_src is in root.
func NewStore(root string) *Store {
	return &Store{casefile.Folder{Root: root, Name: "baml_approvals", Noun: "approval", Version: 1, Payload: "value"}}
}

// Path returns the file of id's approval, with slashes, from the root.
func (s *Store) Path(id result.ID) string { return s.folder.Path(casefile.Key{ID: id}) }

// Load returns the approved value of id, or nil if it has none.
func (s *Store) Load(id result.ID) (json.RawMessage, error) {
	content, err := s.folder.Load(casefile.Key{ID: id})
	if !content.Exists() {
		return nil, err
	}
	return value.JSON(casefile.Value(content)), nil
}

// Save makes approved the approved value of id. It refuses to replace a file that it cannot read.
func (s *Store) Save(id result.ID, approved json.RawMessage) error {
	v, err := value.ParseJSON(string(approved))
	if err != nil {
		return fmt.Errorf("%s has no value to approve: %w", id, err)
	}
	return s.folder.Save(casefile.Key{ID: id}, v)
}

// Remove withdraws the approval of id, if it has one.
func (s *Store) Remove(id result.ID) error { return s.folder.Remove(casefile.Key{ID: id}) }

// Prune removes the approvals that keep turns down, and returns their paths.
// Files that it cannot read stay, and err names them.
func (s *Store) Prune(keep func(result.ID) bool, dryRun bool) (removed []string, err error) {
	return s.folder.Prune(func(key casefile.Key) bool { return keep(key.ID) }, dryRun)
}
