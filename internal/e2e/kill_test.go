package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fsnotify/fsnotify"
	"gotest.tools/v3/assert"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/recording"
	"github.com/bamltest/bamltest/internal/result"
)

// rerecorded is a suite whose every recording changes with the variable ROUND.
type rerecorded struct {
	*sandbox
	tests int
}

func newRerecorded(t *testing.T, tests int) rerecorded {
	s := rerecorded{newSandbox(t), tests}
	var source strings.Builder
	for i := range tests {
		fmt.Fprintf(&source, "test T%d {\n  functions [Say]\n  args { reply env.ROUND }\n  @@assert({{ this != '' }})\n}\n", i)
	}
	s.write("baml_src/tests.baml", source.String())
	return s
}

func roundReply(round int) string { return strings.Repeat(fmt.Sprintf("round-%04d", round), 500) }

func (s rerecorded) record(round int, args ...string) *process {
	s.env = []string{"ROUND=" + roundReply(round)}
	return s.start("bamltest", append([]string{"test", "--mode", "record"}, args...)...)
}

// replies returns what each test's recording holds.
func (s rerecorded) replies() []string {
	s.t.Helper()
	store, replies := recording.NewStore(s.dir), make([]string, s.tests)
	for i := range replies {
		recorded, err := store.Load(recording.Key{ID: result.ID{Function: "Say", Test: fmt.Sprint("T", i)}})
		assert.NilError(s.t, err)
		assert.Assert(s.t, recorded != nil, "the recording of T%d is lost", i)
		replies[i] = recorded.Calls[0].Reply
	}
	return replies
}

func TestAKilledRunLeavesWholeRecordings(t *testing.T) {
	t.Parallel()
	const tests, kills, killsInAWrite = 12, 200, 10
	s := newRerecorded(t, tests)
	assert.Equal(t, s.record(0).exitCode(), 0)
	// This test never ends, so each kill finds the run alive.
	s.write("baml_src/held.baml", sayTest("Held", "HOLD ok"))
	watcher, err := fsnotify.NewWatcher()
	assert.NilError(t, err)
	defer watcher.Close()
	assert.NilError(t, watcher.Add(s.path("baml_recordings")))

	random, before := rand.New(rand.NewPCG(4, 4)), s.replies()
	var halfWritten []string
	round := 1
	for ; round <= kills || len(halfWritten) < killsInAWrite; round++ {
		assert.Assert(t, round < 10*kills, "only %d kills landed in a write", len(halfWritten))
		p := s.record(round, "--parallel", "4", "--timeout", "2m")
		for range 1 + random.IntN(tests) {
			<-watcher.Events
		}
		assert.NilError(t, p.Process.Kill())
		assert.Assert(t, p.exitCode() != 0)
		after := s.replies()
		for i, reply := range after {
			assert.Assert(t, reply == before[i] || reply == roundReply(round), "T%d after kill %d: %.40s", i, round, reply)
		}
		before = after
		halfWritten, _ = filepath.Glob(s.path("baml_recordings/*" + files.TempSuffix))

		// The next round must not count this one's events.
		marker := s.path(fmt.Sprint("baml_recordings/marker", round))
		assert.NilError(t, os.WriteFile(marker, nil, 0o666))
		for event := range watcher.Events {
			if event.Name == marker {
				break
			}
		}
	}
	t.Logf("%d kills cut %d writes short", round-1, len(halfWritten))

	assert.Equal(t, s.record(0, "-x", "Held").exitCode(), 0)
	s.env = []string{"ROUND=" + roundReply(0)}
	s.run(0, "bamltest", "test", "--mode", "replay", "-x", "Held")
	s.run(0, "bamltest", "prune")
	s.replies()
}

func TestTwoProcessesRecordAtOnce(t *testing.T) {
	t.Parallel()
	s := newRerecorded(t, 50)
	// Each is held until both have every request in flight.
	both := make([]*process, 2)
	for i := range both {
		s.env = []string{"ROUND=HOLD " + roundReply(i)}
		both[i] = s.start("bamltest", "test", "--mode", "record", "--parallel", "50")
	}
	s.await(both[0], "all requests", func() bool { return s.provider.running.Load() == 100 })
	close(s.provider.release)
	for _, p := range both {
		assert.Equal(t, p.exitCode(), 0, p.output())
	}
	for i, reply := range s.replies() {
		assert.Assert(t, reply == roundReply(0) || reply == roundReply(1), "T%d: %.40s", i, reply)
	}
	assert.Equal(t, len(s.filesIn("baml_recordings")), 50)
}
