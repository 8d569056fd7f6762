// Package recording keeps the replies of models in baml_recordings, so that tests can run again without them.
package recording

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/casefile"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// A Key names a recording: a case and its Repeat, from 0. Repeat 0 is also a run without repeats.
// The case's Client counts only if it was chosen.
type Key = casefile.Key

// A Recording is what the models answered in one run of a case.
type Recording struct {
	Key
	Calls []Call // the function's call first, then those of judges
}

// A Call is one answered call of a function.
type Call struct {
	Function, Client, Provider, Model, Endpoint string // Client is the one that answered

	Digest  string      // of all that would be sent, by every client that could answer
	Request value.Value // with credentials masked and media by hash; for people to read

	Reply, FinishReason string
	Usage               *result.Usage // nil if the provider did not say
	LatencyMS           int64
	Notes               []string // on what the response held and Reply lacks, such as a refusal
}

// A Store is the recordings of one project. Goroutines and processes may share them.
type Store struct{ folder casefile.Folder }

// NewStore returns the store of the project whose baml_src is in root.
func NewStore(root string) *Store {
	check := func(content gjson.Result) error {
		_, err := decodeCalls(content)
		return err
	}
	return &Store{casefile.Folder{Root: root, Name: "baml_recordings", Noun: "recording", Version: 1, Payload: "calls", Check: check}}
}

// Path returns the file of key's recording, with slashes, from the root.
func (s *Store) Path(key Key) string { return s.folder.Path(key) }

// Load returns the recording of key, which has at least one call, or nil if there is none.
func (s *Store) Load(key Key) (*Recording, error) {
	content, err := s.folder.Load(key)
	if !content.Exists() {
		return nil, err
	}
	calls, err := decodeCalls(content)
	if err != nil {
		return nil, s.folder.Damaged(key, err)
	}
	return &Recording{key, calls}, nil
}

// Save replaces the recording of r's key in one step. It refuses to replace a file that it cannot read.
func (s *Store) Save(r *Recording) error {
	if len(r.Calls) == 0 {
		return fmt.Errorf("%s has no call to record", r.ID)
	}
	return s.folder.Save(r.Key, encodeCalls(r.Calls))
}

// Prune removes the recordings that keep turns down, and returns their paths.
// Files that it cannot read stay, and err names them.
func (s *Store) Prune(keep func(Key) bool, dryRun bool) (removed []string, err error) {
	return s.folder.Prune(keep, dryRun)
}
