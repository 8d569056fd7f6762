package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/poll"
)

// A sandbox is a project in a scratch folder with its own provider, for the tests that a script cannot express.
type sandbox struct {
	t        testing.TB
	dir      string
	provider *provider
	env      []string // added to each process's
}

func newSandbox(t testing.TB) *sandbox {
	dependOnSources()
	s := &sandbox{t: t, dir: t.TempDir(), provider: newProvider()}
	t.Cleanup(s.provider.Close)
	s.write("baml_src/client.baml", echoSource)
	return s
}

func (s *sandbox) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *sandbox) write(name, content string) {
	assert.NilError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	assert.NilError(s.t, os.WriteFile(s.path(name), []byte(content), 0o666))
}

// sayTest returns a test block of Say that passes when the provider answers "ok".
func sayTest(name, reply string) string {
	return fmt.Sprintf("test %s {\n  functions [Say]\n  args { reply %q }\n  @@assert({{ this == \"ok\" }})\n}\n", name, reply)
}

// A process is a program that may still be running.
type process struct {
	*exec.Cmd
	stdout, stderr lockedBuffer
}

// start runs "bamltest" or another program in the sandbox, with none of the user's variables.
func (s *sandbox) start(program string, args ...string) *process {
	if program == "bamltest" {
		program = filepath.Join(binDir, program)
	}
	p := &process{Cmd: exec.CommandContext(s.t.Context(), program, args...)}
	p.Dir, p.Stdout, p.Stderr = s.dir, &p.stdout, &p.stderr
	p.Env = slices.Concat(goEnv, []string{"PATH=" + os.Getenv("PATH"), "MOCK_URL=" + s.provider.URL}, s.env)
	assert.NilError(s.t, p.Start())
	s.t.Cleanup(func() { _ = p.Wait() })
	return p
}

// exitCode waits for the process to end.
func (p *process) exitCode() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

func (p *process) output() string { return p.stdout.String() + p.stderr.String() }

// run runs a program to its end, and requires an exit code.
func (s *sandbox) run(want int, program string, args ...string) *process {
	s.t.Helper()
	p := s.start(program, args...)
	assert.Equal(s.t, p.exitCode(), want, p.output())
	return p
}

// await waits until the condition holds. The limit is only there to end a test that has failed.
func (s *sandbox) await(p *process, what string, holds func() bool) {
	s.t.Helper()
	poll.WaitOn(s.t, func(poll.LogT) poll.Result {
		if holds() {
			return poll.Success()
		}
		return poll.Continue("waiting for %s; the output so far:\n%s", what, p.output())
	}, poll.WithTimeout(2*time.Minute), poll.WithDelay(time.Millisecond))
}

func (s *sandbox) awaitOutput(p *process, want string, times int) {
	s.t.Helper()
	s.await(p, want, func() bool { return strings.Count(p.output(), want) >= times })
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
