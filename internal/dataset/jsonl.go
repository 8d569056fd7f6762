package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bamltest/bamltest/internal/value"
)

func (r *reader) readJSONL(source string) error {
	known := map[string]*column{}
	number := 0
	for line := range strings.Lines(source) {
		number++
		// Joining files leaves a byte order mark at the start of each.
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line == "" {
			continue
		}
		if len(r.rows) == 0 && (line == "[" || line == "{") {
			return r.errorAt(number, errors.New("this is indented JSON; write each row as one object on one line"))
		}
		parsed, err := value.ParseJSON(line)
		object, isObject := parsed.(*value.Map)
		row := r.newRow(number, object.Len())
		if err := r.count(number, len(r.rows)+1, object.Len()); err != nil {
			return err
		}
		switch {
		case err != nil:
			r.fail(&row, fmt.Errorf("the row is not JSON: %w", err))
		case !isObject:
			r.fail(&row, errors.New("the row is not a JSON object; write each row as one object on one line"))
		default:
			r.readObject(&row, object, known)
		}
		r.rows = append(r.rows, row)
	}
	return nil
}

func (r *reader) readObject(row *Row, object *value.Map, known map[string]*column) {
	columns := make([]*column, 0, object.Len())
	for key, v := range object.All() {
		if known[key] == nil {
			known[key] = r.column(key)
		}
		c := known[key]
		columns = append(columns, c)
		if err := r.readEntry(row, c, v); err != nil {
			r.fail(row, fmt.Errorf("key %q: %w", key, err))
		}
	}
	for _, c := range columns {
		if c.isFile && slices.ContainsFunc(columns, func(other *column) bool { return !other.isFile && other.name == c.name }) {
			r.fail(row, fmt.Errorf("key %q: %w", c.header, errTextAndFile))
		}
	}
	r.fail(row, r.checkColumns(columns))
}

func (r *reader) readEntry(row *Row, c *column, v value.Value) (err error) {
	convert := converter{schema: r.test.Schema, mark: decimalMark{char: '.'}}
	s, isText := v.(value.String)
	switch {
	case c.isID():
		row.ID, err = idOf(v)
	case v == (value.Null{}) && c.param != nil && !r.test.Schema.Resolve(c.param.Type).Optional():
		// BAML's rule for test blocks would send a string parameter the text "null".
		return fmt.Errorf("it is null, but its parameter has the type %s", c.param.Type)
	case c.isFile && !isText:
		return errors.New("its value must be the name of a file")
	case c.isFile:
		content, err := r.fileField(c, string(s))
		if err != nil {
			return err
		}
		if v = value.String(content); c.param != nil {
			if v, err = convert.fromText(c.param.Type, content); err != nil {
				return err
			}
		}
	}
	c.set(row, v)
	if c.param != nil {
		row.Args.Set(c.name, convert.fromJSON(c.param.Type, v))
	}
	return err
}

func idOf(v value.Value) (string, error) {
	switch v := v.(type) {
	case value.String:
		return strings.TrimSpace(string(v)), nil
	case value.Int, value.Float:
		return string(value.JSON(v)), nil
	case value.Null:
		return "", nil
	}
	return "", errors.New("an id must be a text or a number")
}
