package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bamltest/bamltest/internal/diag"
	"github.com/bamltest/bamltest/internal/files"
)

// maxFileBytes limits bamltest.toml and .env.
const maxFileBytes = 1 << 20

// A table is a TOML table as the library decodes it.
type table = map[string]any

// A fileReader gathers all the mistakes of one config file.
type fileReader struct {
	file     *diag.File
	problems diag.List
}

// readFile applies the config file at path, if there is one.
func (s *Settings) readFile(path string) error {
	source, err := files.ReadText(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var top table
	if err := toml.Unmarshal([]byte(source), &top); err != nil {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := bad.Position()
			path = fmt.Sprintf("%s:%d:%d", path, line, column)
		}
		return fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	r := &fileReader{file: &diag.File{Path: path, Text: source}}
	fields := maps.Collect(s.fields())
	for key, v := range r.known(top, append(slices.Collect(maps.Keys(fields)), "prices", "workspace")...) {
		switch key {
		case "prices":
			s.Prices = r.prices(s.Prices, v)
		case "workspace":
			s.Workspace = r.items("packages", r.known(r.table(key, v), "packages")["packages"])
		default:
			if err := s.set(key, fields[key], r.items(key, v), filepath.Dir(path)); err != nil {
				r.fail(key, "%s: %v", key, err)
			}
		}
	}
	return r.problems.Err()
}

// known returns the entries of t under the given keys, in whatever letter case, and reports the others.
func (r *fileReader) known(t table, keys ...string) table {
	kept := table{}
	for key, v := range t {
		if folded := strings.ToLower(key); slices.Contains(keys, folded) {
			kept[folded] = v
		} else {
			r.fail(key, "unknown key %q%s", key, diag.Suggest(key, slices.Values(keys)))
		}
	}
	return kept
}

func (r *fileReader) table(key string, v any) table {
	t, ok := v.(table)
	if !ok {
		r.fail(key, "%s must be a table, such as [%s]", key, key)
	}
	return t
}

// items spells out a value or a list of values, so that the file and the environment share one reader.
func (r *fileReader) items(key string, v any) []string {
	switch v := v.(type) {
	case nil:
		return nil
	case table:
		r.fail(key, "%s must be a value, not a table", key)
	case []any:
		items := []string{}
		for _, item := range v {
			items = append(items, r.items(key, item)...)
		}
		return items
	}
	return []string{fmt.Sprint(v)}
}

func (r *fileReader) prices(inherited map[string]Price, v any) map[string]Price {
	prices := map[string]Price{}
	maps.Copy(prices, inherited)
	for name, entry := range r.table("prices", v) {
		t, _ := entry.(table)
		input, hasInput := dollars(t["input"])
		output, hasOutput := dollars(t["output"])
		if !hasInput || !hasOutput || len(t) != 2 {
			r.fail(name, `a price looks like "gpt-4.1" = { input = 2.0, output = 8.0 }: the name in quotes, and dollars for a million tokens`)
		}
		prices[name] = Price{input, output}
	}
	return prices
}

func dollars(v any) (float64, bool) {
	if whole, ok := v.(int64); ok {
		v = float64(whole)
	}
	amount, ok := v.(float64)
	return amount, ok && amount >= 0 && !math.IsInf(amount, 0)
}

// fail reports a mistake at the first line that sets key. The library keeps no positions.
func (r *fileReader) fail(key, format string, args ...any) {
	span, start := diag.Span{File: r.file}, 0
	for line := range strings.Lines(r.file.Text) {
		code, _, _ := strings.Cut(line, "#")
		name, _, _ := strings.Cut(code, "=")
		if at := strings.Index(strings.ToLower(name), strings.ToLower(key)); at >= 0 && at+len(key) <= len(name) {
			span.Start, span.End = start+at, start+at+len(key)
			if strings.EqualFold(strings.Trim(name, " \t\"'"), key) {
				break
			}
		}
		start += len(line)
	}
	r.problems = append(r.problems, diag.Errorf(span, format, args...))
}
