package approval_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"

	"github.com/bamltest/bamltest/internal/approval"
	"github.com/bamltest/bamltest/internal/result"
)

var (
	id       = result.ID{Function: "Extract", Test: "Basic"}
	approved = json.RawMessage(`{"name":"Ada <3","age":36,"score":1.0,"bio":"One.\r\nTwo.","jobs":[],"boss":null,"$lines":["a"]}`)
)

func TestVersion1(t *testing.T) {
	root := t.TempDir()
	store := approval.NewStore(root)
	assert.NilError(t, store.Save(id, approved))
	written, err := os.ReadFile(filepath.Join(root, store.Path(id)))
	assert.NilError(t, err)
	golden.AssertBytes(t, written, filepath.Join("v1", store.Path(id)))
	loaded, err := approval.NewStore("testdata/v1").Load(id)
	assert.NilError(t, err)
	assert.Equal(t, string(loaded), string(approved))
}

func TestLifeOfAnApproval(t *testing.T) {
	store := approval.NewStore(t.TempDir())
	load := func(id result.ID) string {
		loaded, err := store.Load(id)
		assert.NilError(t, err)
		return string(loaded)
	}
	own, chosen := id, id
	own.Client, chosen.Client, chosen.ClientChosen = "Fast", "Fast", true
	assert.NilError(t, store.Save(own, json.RawMessage("null")))
	assert.Equal(t, load(id), "null")
	assert.Equal(t, load(chosen), "")

	assert.ErrorContains(t, store.Save(chosen, nil), "Extract::Basic/Fast has no value")
	assert.NilError(t, store.Save(chosen, approved))
	removed, err := store.Prune(func(kept result.ID) bool { return kept == id }, false)
	assert.NilError(t, err)
	assert.DeepEqual(t, removed, []string{store.Path(chosen)})

	for range 2 {
		assert.NilError(t, store.Remove(id))
		assert.Equal(t, load(id), "")
	}
}

func TestDamagedApprovalIsKept(t *testing.T) {
	root := t.TempDir()
	store := approval.NewStore(root)
	assert.NilError(t, store.Save(id, approved))
	assert.NilError(t, os.Truncate(filepath.Join(root, store.Path(id)), 0))
	removeErr, saveErr := store.Remove(id), store.Save(id, approved)
	_, loadErr := store.Load(id)
	for _, err := range []error{removeErr, saveErr, loadErr} {
		assert.ErrorContains(t, err, store.Path(id)+":1: this approval is damaged")
	}
}
