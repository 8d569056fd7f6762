// Package lastrun remembers the results of a project's last run, for review and for rerunning what did not pass.
//
// They are the lines of .bamltest/last-run.jsonl. Each starts {"status":…,"case":{…},"result": in exactly that
// form, so that a new run can tell which cases did not pass without decoding any. It carries those forward
// as lines with the status "earlier" and no result.
package lastrun

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// The fixed parts of a line.
const (
	statusField = `{"status":"`
	caseField   = `","case":`
	rowField    = `,"row":`
	resultField = `,"result":`
)

const earlier result.Status = "earlier"

// Folder is the folder beside baml_src that holds what git is to ignore. [Start] makes it.
const Folder = ".bamltest"

func logPath(root string) string { return filepath.Join(root, Folder, "last-run.jsonl") }

// A Writer takes the results of one run. Goroutines may share it.
type Writer struct {
	file    *os.File
	anyOpen atomic.Bool // the log has a case that did not pass

	mu  sync.Mutex
	err error // the first
}

// Start begins a new run of the project whose baml_src is in root. It replaces the last one.
func Start(root string) (*Writer, error) {
	path := logPath(root)
	ignore := filepath.Join(filepath.Dir(path), ".gitignore")
	if _, err := os.Stat(ignore); err != nil {
		if err := files.Write(ignore, []byte("*\n")); err != nil {
			return nil, err
		}
	}
	open, err := openCases(path)
	if err != nil && !errors.Is(err, ErrNoRun) {
		return nil, err
	}
	var carried []byte
	for _, name := range slices.Sorted(maps.Keys(open)) {
		carried = append(append(carried, statusField+earlier+caseField...), name...)
		carried = append(carried, resultField+"null}\n"...)
	}
	// Windows does not replace a file that another run has open. The two then share it.
	if err := files.Write(path, carried); err != nil && (runtime.GOOS != "windows" || !errors.Is(err, fs.ErrPermission)) {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file}
	w.anyOpen.Store(len(open) > 0)
	return w, nil
}

// Add writes t at once, since under go test nothing closes w. It leaves out the calls and the coverage.
// A pass only cancels an earlier line, so a run in which all is well writes nothing. Close reports a failure.
func (w *Writer) Add(t *result.Test) {
	if t.Status != result.Passed {
		w.anyOpen.Store(true)
	} else if !w.anyOpen.Load() {
		return
	}
	line := make([]byte, 0, 256+len(t.Value))
	line = append(append(append(line, statusField...), t.Status...), caseField...)
	line, err := appendResult(append(appendCase(line, t.ID), resultField...), t)
	if err == nil {
		_, err = w.file.Write(append(line, "}\n"...))
	}
	if err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.err = cmp.Or(w.err, err)
	}
}

// Close ends the run, and returns the first error of any Add.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return cmp.Or(w.err, w.file.Close())
}

func appendCase(b []byte, id result.ID) []byte {
	b = value.AppendString(append(b, `{"function":`...), id.Function)
	b = value.AppendString(append(b, `,"test":`...), id.Test)
	if id.ClientChosen {
		b = value.AppendString(append(b, `,"client_chosen":true,"client":`...), id.Client)
	}
	if id.Row != "" {
		b = value.AppendString(append(b, rowField...), id.Row)
	}
	return append(b, '}')
}

func appendResult(b []byte, t *result.Test) ([]byte, error) {
	if t.Status == result.Passed {
		return append(b, "null"...), nil
	}
	slim := *t
	slim.Call, slim.Judges, slim.Covered, slim.Repeats = nil, nil, nil, slices.Clone(t.Repeats)
	for i := range slim.Repeats {
		slim.Repeats[i].Call, slim.Repeats[i].Judges = nil, nil
	}
	buffer := bytes.NewBuffer(b)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(&slim)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}
