package constraint

import (
	"errors"
	"fmt"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/jinja"
)

// A closedMap has all the keys that it could have, so reading another is a mistake.
type closedMap struct {
	entries *jinja.Map
	message string // with verbs for the key and a hint
}

func closed(m *jinja.Map, message string) jinja.Value { return m.Value().From(closedMap{m, message}) }

func (m closedMap) Read(name string, found bool) error {
	if found {
		return nil
	}
	return fmt.Errorf(m.message, name, diag.Suggest(name, m.entries.Keys()))
}

// underscore is the origin of _.
type underscore struct{ entries *jinja.Map }

func (u underscore) Read(name string, found bool) error {
	if !found && name == "row" {
		return errors.New("there is no _.row, because this test has no .csv or .jsonl file")
	}
	return closedMap{u.entries, "_ has no field %q%s"}.Read(name, found)
}

// columns is the origin of _.row.
type columns struct{ entries *jinja.Map }

func (c columns) Read(name string, found bool) error {
	return closedMap{c.entries, "the row has no column %q%s"}.Read(name, found)
}
