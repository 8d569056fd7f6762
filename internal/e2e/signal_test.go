//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"
)

const emptyHook = `package baml_tests

import (
	"testing"

	"github.com/bamltest/bamltest"
)

func init() { bamltest.After("*", func(testing.TB, *bamltest.Result) {}) }
`

// heldRun starts six tests, two at a time, and returns once one has finished and two wait for the provider.
func heldRun(t *testing.T, hooked bool) (*sandbox, *process) {
	s := newSandbox(t)
	tests := []string{sayTest("T0", "ok")}
	for i := 1; i < 6; i++ {
		tests = append(tests, sayTest(fmt.Sprint("T", i), "HOLD ok"))
	}
	s.write("baml_src/tests.baml", strings.Join(tests, ""))
	if hooked {
		assert.NilError(t, goModule(s.dir))
		s.write("baml_tests/hooks_test.go", emptyHook)
	}
	p := s.start("bamltest", "test", "--parallel", "2", "--output-format", "json", "--junit")
	s.await(p, "three requests", func() bool { return s.provider.requests.Load() == 3 })
	return s, p
}

func TestSignals(t *testing.T) {
	interrupt := func(s *sandbox, p *process) {
		assert.NilError(s.t, p.Process.Signal(os.Interrupt))
		s.awaitOutput(p, "Stopping", 1)
		time.Sleep(200 * time.Millisecond) // a quicker second signal would count as the same key press
	}
	const finishedOnly = "passed skipped skipped skipped skipped skipped"
	ways := []struct {
		name, want string
		end        func(*sandbox, *process)
	}{
		{"Ctrl+C lets the running finish", "passed passed passed skipped skipped skipped", func(s *sandbox, p *process) {
			interrupt(s, p)
			close(s.provider.release)
		}},
		{"a second one aborts them", finishedOnly, func(s *sandbox, p *process) {
			interrupt(s, p)
			assert.NilError(s.t, p.Process.Signal(os.Interrupt))
		}},
		{"SIGTERM aborts them", finishedOnly, func(s *sandbox, p *process) { assert.NilError(s.t, p.Process.Signal(syscall.SIGTERM)) }},
	}
	for _, hooked := range []bool{false, true} {
		for _, way := range ways {
			t.Run(fmt.Sprintf("hooked=%v/%s", hooked, way.name), func(t *testing.T) {
				t.Parallel()
				s, p := heldRun(t, hooked)
				way.end(s, p)
				assert.Equal(t, p.exitCode(), 3, p.output())
				var statuses []string
				for _, status := range gjson.Get(p.stdout.String(), "tests.#.status").Array() {
					statuses = append(statuses, status.Str)
				}
				assert.Equal(t, strings.Join(statuses, " "), way.want)
				assert.Equal(t, s.provider.requests.Load(), int64(3))
				junit, err := os.ReadFile(s.path("junit-report.xml"))
				assert.NilError(t, err)
				assert.Check(t, cmp.Contains(string(junit), "</testsuites>"))
			})
		}
	}
}

func TestTheTestBinaryEndsWithAKilledCommand(t *testing.T) {
	t.Parallel()
	s, p := heldRun(t, true)
	assert.NilError(t, p.Process.Kill())
	s.await(p, "the requests to be dropped", func() bool { return s.provider.running.Load() == 0 })
	assert.Equal(t, s.provider.requests.Load(), int64(3))
}

func TestAnInterruptedTestBinaryDoesNotPass(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("baml_src/tests.baml", sayTest("A", "HOLD ok")+sayTest("B", "HOLD ok"))
	assert.NilError(t, goModule(s.dir))
	s.run(0, "bamltest", "generate")
	s.run(0, "go", "test", "-c", "-o", "tests", "./baml_tests")
	binary := s.path("tests")
	s.dir = s.path("baml_tests")
	p := s.start(binary, "-test.parallel=1")
	s.await(p, "a request", func() bool { return s.provider.requests.Load() == 1 })
	assert.NilError(t, p.Process.Signal(syscall.SIGTERM))
	assert.Equal(t, p.exitCode(), 1, p.output())
	assert.Check(t, cmp.Contains(p.output(), "the run was interrupted"))
}

func TestAClosedPipeStopsTheRunAndLosesNoCall(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	var tests strings.Builder
	for i := range 2000 {
		tests.WriteString(sayTest(fmt.Sprint("T", i), "SLEEP 30ms ok"))
	}
	s.write("baml_src/tests.baml", tests.String())
	p := s.run(0, "/bin/sh", "-c", `{ "$0" test --mode record --junit; echo "exit $?" >&2; } | true`, filepath.Join(binDir, "bamltest"))
	assert.Equal(t, p.output(), "exit 3\n")
	recordings, err := filepath.Glob(s.path("baml_recordings/*.json"))
	assert.NilError(t, err)
	assert.Equal(t, int64(len(recordings)), s.provider.requests.Load())
	junit, err := os.ReadFile(s.path("junit-report.xml"))
	assert.NilError(t, err)
	assert.Check(t, cmp.Contains(string(junit), "<skipped"))
}
