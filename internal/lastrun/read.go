package lastrun

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/bamltest/bamltest/internal/result"
)

// ErrNoRun says that the project has no last run.
var ErrNoRun = errors.New("no tests have run here yet; run bamltest test first")

// Read returns the results of the last run that did not pass, as [Writer.Add] keeps them, sorted, or [ErrNoRun].
// Of a case that ran twice, the later result counts.
func Read(root string) ([]*result.Test, error) {
	latest := map[string]*result.Test{}
	err := eachLine(logPath(root), func(status, name, rest []byte) {
		t := &result.Test{Sample: result.Sample{Status: result.Status(status)}}
		rest = bytes.TrimSuffix(rest, []byte("}"))
		if t.Status == result.Passed {
			delete(latest, string(name))
		} else if t.Status != earlier && json.Unmarshal(name, &t.ID) == nil && json.Unmarshal(rest, t) == nil {
			latest[string(name)] = t
		}
	})
	return slices.SortedFunc(maps.Values(latest), func(a, b *result.Test) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.Test, b.Test), cmp.Compare(a.Client, b.Client),
			cmp.Compare(len(a.Row), len(b.Row)), cmp.Compare(a.Row, b.Row)) // row 9 before row 10
	}), err
}

// NotPassed returns the stored ID of each case that did not pass when it last ran, in whichever run that was,
// or [ErrNoRun].
func NotPassed(root string) (map[result.ID]bool, error) {
	open, err := openCases(logPath(root))
	ids := make(map[result.ID]bool, len(open))
	for name := range open {
		var id result.ID
		if json.Unmarshal([]byte(name), &id) == nil {
			ids[id] = true
		}
	}
	return ids, err
}

// openCases returns the cases whose last line is not a pass, as the log names them.
func openCases(path string) (map[string]struct{}, error) {
	open := map[string]struct{}{}
	return open, eachLine(path, func(status, name, _ []byte) {
		// A row's result settles its test as a whole, whose dataset may have been unreadable or absent before.
		if test, _, isRow := bytes.Cut(name, []byte(rowField)); isRow && string(status) != string(earlier) {
			delete(open, string(test)+"}")
		}
		if string(status) == string(result.Passed) {
			delete(open, string(name))
		} else {
			open[string(name)] = struct{}{}
		}
	})
}

// eachLine cuts the lines of the log into their parts. It passes over one that was torn before its result.
func eachLine(path string, visit func(status, name, rest []byte)) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoRun
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	for lines.Scan() {
		rest, hasStatus := bytes.CutPrefix(lines.Bytes(), []byte(statusField))
		status, rest, _ := bytes.Cut(rest, []byte(caseField))
		if name, rest, hasResult := bytes.Cut(rest, []byte(resultField)); hasStatus && hasResult {
			visit(status, name, rest)
		}
	}
	return lines.Err()
}
