// Package dataset reads Func.Test.csv and Func.Test.jsonl, whose rows each run a test once.
package dataset

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/files"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/value"
)

// The limits of one dataset.
const (
	maxFileSize  = 64 << 20
	maxRows      = 200_000
	maxColumns   = 1000
	maxFields    = 4_000_000 // rows times columns
	maxTextsSize = 256 << 20 // of all the text files that its rows name
)

// A Row is one case of a test.
type Row struct {
	ID      string // unique in its file, also if the row is bad
	At      result.Place
	Args    *value.Map // by parameter name, untyped; media files are relative to the data file's folder
	Columns *value.Map // _.row
	Err     error      // why the row cannot run; it starts with the file and the line
}

// Read returns the rows of file, which is test's entry in [Find]. The error is a fault of the file as a whole.
func Read(p *project.Project, test *project.Test, file string) ([]Row, error) {
	r := newReader(p, test, file)
	source, err := files.ReadText(filepath.Join(p.Dir, filepath.FromSlash(file)), maxFileSize)
	if err != nil {
		return nil, err
	}
	source = lineEnds.Replace(source)
	if line := firstBinaryLine(source); line > 0 {
		return nil, r.errorAt(line, errors.New(`this is not UTF-8 text, or holds a NUL; save the file as UTF-8 (in Excel, as "CSV UTF-8")`))
	}
	if strings.EqualFold(path.Ext(file), ".csv") {
		err = r.readCSV(source)
	} else {
		err = r.readJSONL(source)
	}
	if err != nil {
		return nil, err
	}
	if len(r.rows) == 0 {
		return nil, r.errorAt(1, errors.New("the file has no rows, so its test would check nothing"))
	}
	r.nameRows()
	return r.rows, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// firstBinaryLine returns the number of the first line that is not UTF-8 text, or 0.
func firstBinaryLine(source string) int {
	number := 0
	for line := range strings.Lines(source) {
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return number
		}
	}
	return 0
}

// A reader holds what is known while one file is read.
type reader struct {
	test   *project.Test
	params []*project.Param
	shown  string              // the file, from the root
	used   map[string][]string // by folded name, the spellings of the columns that assertions read
	texts  textFiles
	rows   []Row
	fields int
}

func newReader(p *project.Project, test *project.Test, file string) *reader {
	r := &reader{
		test:  test,
		shown: shownPath(file),
		used:  usedColumns(test),
		texts: textFiles{root: p.Dir, dir: path.Dir(file), read: map[string]string{}},
	}
	if test.Function != nil {
		r.params = test.Function.Params
	}
	return r
}

func shownPath(file string) string { return "baml_src/" + file }

func (r *reader) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", r.shown, line, err)
}

// count refuses a file that, with one more row of so many fields, is past a limit.
func (r *reader) count(line, rows, fields int) error {
	r.fields += fields
	switch {
	case rows > maxRows:
		return r.errorAt(line, fmt.Errorf("the file has more than the limit of %d rows", maxRows))
	case fields > maxColumns:
		return r.errorAt(line, fmt.Errorf("the row has more than the limit of %d columns", maxColumns))
	case r.fields > maxFields:
		return r.errorAt(line, fmt.Errorf("the file has more than the limit of %d fields", maxFields))
	}
	return nil
}

func (r *reader) newRow(line, columns int) Row {
	return Row{At: result.Place{File: r.shown, Line: line, Column: 1}, Args: &value.Map{}, Columns: value.NewMap(columns)}
}

// fail gives row its first error.
func (r *reader) fail(row *Row, err error) {
	if err != nil && row.Err == nil {
		row.Err = r.errorAt(row.At.Line, err)
	}
}

// nameRows numbers the rows that have no id, and makes all names distinct. A number never takes a name that a row asked for.
func (r *reader) nameRows() {
	lines := make(map[string]int, len(r.rows))
	claim := func(row *Row) {
		for lines[row.ID] != 0 {
			r.fail(row, fmt.Errorf("the id %q is also that of line %d; give each row an id of its own", row.ID, lines[row.ID]))
			row.ID += "@" + strconv.Itoa(row.At.Line)
		}
		lines[row.ID] = row.At.Line
	}
	for i := range r.rows {
		if r.rows[i].ID != "" {
			claim(&r.rows[i])
		}
	}
	for i := range r.rows {
		if r.rows[i].ID == "" {
			r.rows[i].ID = strconv.Itoa(i + 1)
			claim(&r.rows[i])
		}
	}
}
