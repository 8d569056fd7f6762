package lastrun_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/lastrun"
	"github.com/bamltest/bamltest/internal/result"
)

func outcome(name string, status result.Status) *result.Test {
	return &result.Test{
		ID: result.ID{Function: "F", Test: name, Client: "Own"}, File: "baml_src/f.baml", Line: 3,
		Sample: result.Sample{Status: status, Value: json.RawMessage(`{"a":"<b>","n":1.0}`)},
	}
}

func run(t testing.TB, root string, tests ...*result.Test) {
	w, err := lastrun.Start(root)
	if assert.Check(t, err) {
		for _, test := range tests {
			w.Add(test)
		}
		assert.Check(t, w.Close())
	}
}

func notPassed(t *testing.T, root string) string {
	ids, err := lastrun.NotPassed(root)
	assert.NilError(t, err)
	var names []string
	for id := range ids {
		assert.Equal(t, id, id.Stored())
		names = append(names, id.String())
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestReadGivesTheLastRun(t *testing.T) {
	root := t.TempDir()
	_, err := lastrun.Read(root)
	assert.ErrorIs(t, err, lastrun.ErrNoRun)

	passed, waiting := outcome("A", result.Passed), outcome("B", result.NeedsReview)
	waiting.Row, waiting.ClientChosen = "\n"+`","case":,"result":`, true
	waiting.Args, waiting.Repeats = json.RawMessage(`{"x":1}`), []result.Sample{waiting.Sample}
	run(t, root, outcome("Old", result.Failed))
	run(t, root, waiting, outcome("A", result.Error), passed)
	got, err := lastrun.Read(root)
	assert.NilError(t, err)
	assert.DeepEqual(t, got, []*result.Test{waiting})

	ignore, err := os.ReadFile(filepath.Join(root, ".bamltest", ".gitignore"))
	assert.NilError(t, err)
	assert.Equal(t, string(ignore), "*\n")
}

func TestNotPassedOutlivesRuns(t *testing.T) {
	root := t.TempDir()
	run(t, root, outcome("A", result.Failed), outcome("B", result.Skipped), outcome("C", result.NeedsReview), outcome("D", result.Passed))
	run(t, root)
	assert.Equal(t, notPassed(t, root), "F::A F::B F::C")

	mended := outcome("A", result.Passed)
	mended.Client = "Better"
	run(t, root, mended, outcome("D", result.Error))
	assert.Equal(t, notPassed(t, root), "F::B F::C F::D")
	run(t, root)
	assert.Equal(t, notPassed(t, root), "F::B F::C F::D")
}

func TestTornLastLine(t *testing.T) {
	root := t.TempDir()
	run(t, root, outcome("A", result.Failed), outcome("B", result.Error))
	log := filepath.Join(root, ".bamltest", "last-run.jsonl")
	whole, err := os.ReadFile(log)
	assert.NilError(t, err)
	for size := len(whole) - 3; whole[size] != '\n'; size-- {
		assert.NilError(t, os.Truncate(log, int64(size)))
		got, err := lastrun.Read(root)
		assert.NilError(t, err)
		assert.DeepEqual(t, got, []*result.Test{outcome("A", result.Failed)})
		assert.Check(t, strings.HasPrefix(notPassed(t, root), "F::A"))
	}
}

func TestRunsThatStartAtOnce(t *testing.T) {
	root := t.TempDir()
	run(t, root, outcome("Old", result.Failed))
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() { run(t, root, outcome("A", result.Error), outcome("B", result.Passed)) })
	}
	runs.Wait()
	assert.Equal(t, notPassed(t, root), "F::A F::Old")
}

func BenchmarkRunOf30000(b *testing.B) {
	for _, status := range []result.Status{result.Passed, result.NeedsReview} {
		b.Run(string(status), func(b *testing.B) {
			root, tests := b.TempDir(), make([]*result.Test, 30000)
			for i := range tests {
				tests[i] = outcome(strconv.Itoa(i), status)
			}
			for b.Loop() {
				run(b, root, tests...)
			}
		})
	}
}
