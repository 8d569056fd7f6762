package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// A table is a CSV file below its header.
type table struct {
	dialect
	columns []*column // through the last that has a header
	records []record
	marks   []decimalMark // of each column
}

func (r *reader) readCSV(source string) error {
	t, err := r.readTable(source)
	if err != nil {
		return err
	}
	t.findDecimalMarks()
	r.rows = make([]Row, len(t.records))
	for i, rec := range t.records {
		row := &r.rows[i]
		*row = r.newRow(rec.line, len(t.columns))
		r.fail(row, cmp.Or(rec.err, t.checkWidth(rec.fields)))
		for j, c := range t.columns[:min(len(t.columns), len(rec.fields))] {
			if c.isID() {
				row.ID = strings.TrimSpace(rec.fields[j])
			}
			if row.Err != nil || c.name == "" {
				continue
			}
			if err := r.readField(row, t, rec, j); err != nil {
				r.fail(row, fmt.Errorf("column %q: %w", c.header, err))
			}
		}
	}
	return nil
}

func (r *reader) readTable(source string) (*table, error) {
	d, found := r.findHeader(source)
	if err := r.checkSeparators(source, d.separator); err != nil {
		return nil, err
	}
	t := &table{dialect: d}
	var header []string
	for rec := range d.records(source) {
		switch {
		case rec.line < found.line:
		case rec.line == found.line:
			header = rec.fields
			if err := cmp.Or(rec.err, r.readHeader(t, header)); err != nil {
				return nil, r.errorAt(rec.line, err)
			}
		case len(t.columns) > 1 && slices.Equal(rec.fields, header): // files were joined
		default:
			t.records = append(t.records, rec)
			if err := r.count(rec.line, len(t.records), max(len(t.columns), len(rec.fields))); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// checkSeparators bounds the fields of one row before encoding/csv, which has no limit, makes room for them.
func (r *reader) checkSeparators(source string, separator rune) error {
	if strings.Count(source, string(separator)) > maxFields {
		return r.errorAt(1, fmt.Errorf("the file holds %q more often than the limit of %d fields", string(separator), maxFields))
	}
	return nil
}

func (r *reader) readHeader(t *table, header []string) error {
	for len(header) > 0 && !isFilled(header[len(header)-1]) {
		header = header[:len(header)-1]
	}
	if len(header) > maxColumns {
		return fmt.Errorf("the header has more than the limit of %d columns", maxColumns)
	}
	for _, field := range header {
		t.columns = append(t.columns, r.column(field))
	}
	return r.checkColumns(t.columns)
}

func (t *table) checkWidth(fields []string) error {
	var hint string
	switch {
	case len(fields) < len(t.columns):
	case slices.ContainsFunc(fields[len(t.columns):], isFilled):
		hint = fmt.Sprintf("; put quotes around a field that holds %q", string(t.separator))
	default:
		return nil
	}
	return fmt.Errorf("the row has %s, but the header has %d%s", text.Count(len(fields), "field"), len(t.columns), hint)
}

// twin returns the field of rec for NAME if column i is NAME.file, and the other way round.
func (t *table) twin(rec record, i int) (field string, ok bool) {
	for j, other := range t.columns {
		if other.isFile != t.columns[i].isFile && other.name == t.columns[i].name {
			return rec.fields[j], true
		}
	}
	return "", false
}

func (r *reader) readField(row *Row, t *table, rec record, i int) (err error) {
	c, field := t.columns[i], rec.fields[i]
	switch filled := isFilled(field); {
	case c.isFile && filled:
		if twin, _ := t.twin(rec, i); isFilled(twin) {
			return errTextAndFile
		}
		if field, err = r.fileField(c, field); err != nil {
			return err
		}
	case !filled && c.matters():
		if twin, ok := t.twin(rec, i); isFilled(twin) || ok && c.isFile {
			return nil
		}
	case c.param == nil || t.padded:
		field = strings.Trim(field, " \t\u00a0")
	}
	guessed, err := guess(field, t.marks[i])
	if err != nil && c.param == nil && c.used != nil && r.mayCompareNumbers() {
		return err
	}
	if c.param != nil {
		arg, err := converter{r.test.Schema, t.marks[i]}.fromText(c.param.Type, field)
		if err != nil {
			return err
		}
		row.Args.Set(c.name, arg)
		switch arg := arg.(type) {
		case value.String:
			field, guessed = string(arg), arg
		case value.Bool, value.Int, value.Float:
			guessed = arg
		}
	}
	c.set(row, value.Cell{Text: field, Guess: guessed})
	return nil
}

var errTextAndFile = errors.New("the row gives both a text and a file; keep only one")

// fileField returns what stands for a field of a NAME.file column: the file's text or, for media, still its name.
func (r *reader) fileField(c *column, name string) (string, error) {
	if c.param != nil && (converter{schema: r.test.Schema}).wantsMedia(c.param.Type) {
		return name, nil
	}
	return r.texts.get(name)
}

// mayCompareNumbers reports whether the result can hold a number. If not, a label such as 1,234 is simply text.
func (r *reader) mayCompareNumbers() bool {
	fn := r.test.Function
	return fn != nil && fn.Result.Kind != project.StringKind && fn.Result.Kind != project.EnumKind
}
