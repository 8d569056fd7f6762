package notation

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/value"
)

// TOONOptions are the settings of Token-Oriented Object Notation.
type TOONOptions struct {
	Indent       int    // spaces for each level
	Delimiter    string // between the items of a row
	LengthMarker string // before the length of each list; may be empty
}

// TOON returns v as the toon crate 0.1.2 writes it. That predates the format's specification:
// it sorts keys, and leaves out a list that is deeper than a list of lists.
func TOON(v value.Value, options TOONOptions) string {
	w := toonWriter{TOONOptions: options}
	switch v := v.(type) {
	case value.List:
		w.list(0, "", v)
	case *value.Map:
		w.fields(0, v, sortedKeys(v))
	default:
		return w.scalar(v)
	}
	return strings.Join(w.lines, "\n")
}

type toonWriter struct {
	TOONOptions
	lines []string
}

func (w *toonWriter) line(depth int, text string) {
	w.lines = append(w.lines, strings.Repeat(" ", depth*w.Indent)+text)
}

func (w *toonWriter) fields(depth int, m *value.Map, keys []string) {
	for _, key := range keys {
		v, _ := m.Get(key)
		w.field(depth, toonKey(key), v, depth+1)
	}
}

func (w *toonWriter) field(depth int, label string, v value.Value, innerDepth int) {
	switch v := v.(type) {
	case value.List:
		w.list(depth, label, v)
	case *value.Map:
		w.line(depth, label+":")
		w.fields(innerDepth, v, sortedKeys(v))
	default:
		w.line(depth, label+": "+w.scalar(v))
	}
}

// list writes scalars on one line, maps of the same scalar fields as a table, and anything else item by item.
func (w *toonWriter) list(depth int, label string, items value.List) {
	header := label + "[" + w.LengthMarker + strconv.Itoa(len(items)) + strings.TrimPrefix(w.Delimiter, ",") + "]"
	switch columns := tableColumns(items); {
	case len(items) == 0:
		w.line(depth, header+":")
	case allScalars(items):
		w.line(depth, header+": "+w.row(items))
	case columns != nil:
		w.table(depth, header, columns, items)
	default:
		w.line(depth, header+":")
		w.items(depth+1, items)
	}
}

func (w *toonWriter) table(depth int, header string, columns []string, rows value.List) {
	labels := make([]string, len(columns))
	for i, column := range columns {
		labels[i] = toonKey(column)
	}
	w.line(depth, header+"{"+strings.Join(labels, w.Delimiter)+"}:")
	cells := make(value.List, len(columns))
	for _, row := range rows {
		for i, column := range columns {
			cells[i], _ = row.(*value.Map).Get(column)
		}
		w.line(depth+1, w.row(cells))
	}
}

func (w *toonWriter) items(depth int, items value.List) {
	for _, item := range items {
		switch item := item.(type) {
		case value.List:
			if allScalars(item) {
				w.list(depth, "- ", item)
			}
		case *value.Map:
			w.mapItem(depth, item)
		default:
			w.line(depth, "- "+w.scalar(item))
		}
	}
}

// mapItem puts the first field on the line of the dash.
func (w *toonWriter) mapItem(depth int, m *value.Map) {
	keys := sortedKeys(m)
	if len(keys) == 0 {
		w.line(depth, "-")
		return
	}
	label := "- " + toonKey(keys[0])
	first, _ := m.Get(keys[0])
	if list, _ := first.(value.List); allScalars(list) || tableColumns(list) != nil {
		w.field(depth, label, first, depth+2)
	} else {
		w.line(depth, label+"["+strconv.Itoa(len(list))+"]:")
		if slices.ContainsFunc(list, func(v value.Value) bool { _, isMap := v.(*value.Map); return !isMap }) {
			w.list(depth+1, "", list)
		} else {
			w.items(depth+1, list)
		}
	}
	w.fields(depth+1, m, keys[1:])
}

// tableColumns returns the keys that all the items have, or nil unless they are maps of only those, all scalars.
func tableColumns(items value.List) []string {
	var columns []string
	for i, item := range items {
		m, _ := item.(*value.Map)
		if i == 0 {
			columns = sortedKeys(m)
		}
		if m.Len() != len(columns) {
			return nil
		}
		for _, column := range columns {
			if cell, ok := m.Get(column); !ok || isCollection(cell) {
				return nil
			}
		}
	}
	return columns
}

func sortedKeys(m *value.Map) []string { return slices.Sorted(m.Keys()) }

func allScalars(items value.List) bool { return !slices.ContainsFunc(items, isCollection) }

func isCollection(v value.Value) bool {
	switch v.(type) {
	case value.List, *value.Map:
		return true
	}
	return false
}

func (w *toonWriter) row(cells value.List) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = w.scalar(cell)
	}
	return strings.Join(texts, w.Delimiter)
}

var (
	toonOtherScalar = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(|true|false|null|-?\p{Nd}+(\.\p{Nd}+)?(e[-+]?\p{Nd}+)?)$`)
	})
	toonBareKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[A-Za-z_][\pL\pM\p{Nd}\p{Nl}\p{Pc}.]*$`)
	})
	toonEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
)

func (w *toonWriter) scalar(v value.Value) string {
	switch v := v.(type) {
	case value.Int:
		return w.scalar(value.Float(v)) // all its numbers are floats, so a large integer is rounded
	case value.Float:
		return strconv.FormatFloat(float64(v), 'f', -1, 64)
	case value.String:
		s := string(v)
		if s != strings.TrimSpace(s) || strings.ContainsAny(s, ":\"\\[]{}\n\r\t"+w.Delimiter) ||
			strings.HasPrefix(s, "- ") || toonOtherScalar().MatchString(s) {
			return toonQuoted(s)
		}
		return s
	}
	return string(value.JSON(v))
}

func toonKey(key string) string {
	if toonBareKey().MatchString(key) {
		return key
	}
	return toonQuoted(key)
}

func toonQuoted(s string) string { return `"` + toonEscapes.Replace(s) + `"` }
