package bamltest

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A hookT is the testing.TB of an [After] hook. It keeps what the hook says, which a real one would not hand back,
// so that the failure is part of the result and reaches every report.
type hookT struct {
	testing.TB
	name string

	mu       sync.Mutex
	lines    []string
	failed   bool
	helpers  []string
	cleanups []func()
}

func (t *hookT) message() string { return cmp.Or(strings.Join(t.lines, "\n"), "a hook failed") }

// callers yields the frames above the method that called it.
func callers(yield func(runtime.Frame) bool) {
	var counters [32]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.Contains(frame.Function, "(*hookT)") && !yield(frame) {
			return
		}
	}
}

func (t *hookT) Helper() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for frame := range callers {
		if !slices.Contains(t.helpers, frame.Function) {
			t.helpers = append(t.helpers, frame.Function)
		}
		break
	}
}

func (t *hookT) Log(args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := strings.TrimSuffix(fmt.Sprintln(args...), "\n")
	for frame := range callers {
		if !slices.Contains(t.helpers, frame.Function) {
			line = fmt.Sprintf("%s:%d: %s", path.Base(frame.File), frame.Line, line)
			break
		}
	}
	t.lines = append(t.lines, line)
}

func (t *hookT) Fail() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failed = true
}

func (t *hookT) Failed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failed
}

func (t *hookT) Cleanup(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, f)
}

func (t *hookT) cleanUp() {
	for _, f := range slices.Backward(t.cleanups) {
		f()
	}
}

func (t *hookT) Name() string                      { return t.name }
func (t *hookT) Logf(format string, args ...any)   { t.Log(fmt.Sprintf(format, args...)) }
func (t *hookT) Error(args ...any)                 { t.Log(args...); t.Fail() }
func (t *hookT) Errorf(format string, args ...any) { t.Logf(format, args...); t.Fail() }
func (t *hookT) FailNow()                          { t.Fail(); runtime.Goexit() }
func (t *hookT) Fatal(args ...any)                 { t.Log(args...); t.FailNow() }
func (t *hookT) Fatalf(format string, args ...any) { t.Logf(format, args...); t.FailNow() }
func (t *hookT) SkipNow()                          { runtime.Goexit() }
func (t *hookT) Skip(args ...any)                  { t.Log(args...); t.SkipNow() }
func (t *hookT) Skipf(format string, args ...any)  { t.Logf(format, args...); t.SkipNow() }
