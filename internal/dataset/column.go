package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// fileSuffix ends the header of a column whose fields name text files.
const fileSuffix = ".file"

// A column is a CSV header or a JSON key, and what the test makes of it.
type column struct {
	header string         // as written, trimmed
	name   string         // its parameter's name, else the folded header
	param  *project.Param // or nil
	used   []string       // its spellings in assertions
	isFile bool
}

// fold returns a name without what spreadsheets and people add: capitals, blanks and invisible characters.
func fold(name string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, isGap), "_"))
}

var rowAccess = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b_\s*(?:\.\s*row|\[\s*["']row["']\s*\])\s*(?:\.\s*([\pL\pN_]+)|\[\s*"([^"]*)"|\[\s*'([^']*)')`)
})

// usedColumns finds the columns that test's assertions name, so that a header can take their spelling.
func usedColumns(test *project.Test) map[string][]string {
	used := map[string][]string{}
	for _, c := range test.Constraints {
		for _, match := range rowAccess().FindAllStringSubmatch(c.Source, -1) {
			name := cmp.Or(match[1:]...)
			if folded := fold(name); !slices.Contains(used[folded], name) {
				used[folded] = append(used[folded], name)
			}
		}
	}
	return used
}

func (r *reader) column(header string) *column {
	c := &column{header: strings.TrimSpace(header)}
	c.name, c.isFile = strings.CutSuffix(fold(header), fileSuffix)
	c.used = r.used[c.name]
	for _, param := range r.params {
		if param.Name == c.header || c.param == nil && fold(param.Name) == c.name {
			c.param = param
		}
	}
	if c.param != nil {
		c.name = c.param.Name
	}
	return c
}

func (c *column) isID() bool { return !c.isFile && strings.EqualFold(c.name, "id") }

// matters reports whether the column has any effect on the test.
func (c *column) matters() bool { return c.param != nil || c.used != nil || c.isID() }

// set puts a field into _.row, under each name that an assertion may know it by.
func (c *column) set(row *Row, v value.Value) {
	if c.used == nil {
		row.Columns.Set(c.name, v)
	}
	for _, name := range c.used {
		row.Columns.Set(name, v)
	}
}

// checkColumns refuses columns that would run the test on other data than their author meant.
func (r *reader) checkColumns(columns []*column) error {
	for i, c := range columns {
		if !c.matters() {
			continue
		}
		for _, other := range columns[:i] {
			if other.name == c.name && other.isFile == c.isFile {
				return fmt.Errorf("the columns %q and %q have the same name; keep only one", other.header, c.header)
			}
		}
	}
	for _, param := range r.params {
		i := slices.IndexFunc(columns, func(c *column) bool { return !c.matters() && isSlip(c.name, strings.ToLower(param.Name)) })
		if i >= 0 && !slices.ContainsFunc(columns, func(c *column) bool { return c.param == param }) {
			return fmt.Errorf("%s has no parameter %q (did you mean %q?); correct the column, or give it a more distinct name",
				r.test.FunctionName, columns[i].header, param.Name)
		}
	}
	if slices.ContainsFunc(columns, (*column).matters) {
		return nil
	}
	names := make([]string, len(r.params))
	for i, param := range r.params {
		names[i] = param.Name
	}
	return fmt.Errorf("no column is named like a parameter of %s(%s) or is read as _.row.NAME; is the header missing?",
		r.test.FunctionName, strings.Join(names, ", "))
}

// isSlip reports whether typed is one slip of the finger from name. It is stricter than diag.Nearest, which takes
// note for name: this decides whether a file is refused. Short names and numbered ones are too easily alike.
func isSlip(typed, name string) bool {
	if len(name) < len("text") {
		return false
	}
	for typed != "" && name != "" && typed[0] == name[0] {
		typed, name = typed[1:], name[1:]
	}
	for typed != "" && name != "" && typed[len(typed)-1] == name[len(name)-1] {
		typed, name = typed[:len(typed)-1], name[:len(name)-1]
	}
	swapped := len(typed) == 2 && len(name) == 2 && typed[0] == name[1] && typed[1] == name[0]
	return (swapped || max(len(typed), len(name)) == 1) && !strings.ContainsAny(typed+name, "0123456789")
}
