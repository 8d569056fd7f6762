package value

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// JSON returns v as BAML writes it: 3.0 stays a float, an enum is its name,
// and a value with checks is {"value", "checks"}.
func JSON(v Value) []byte { return AppendJSON(nil, v) }

// AppendJSON appends JSON(v) to b.
func AppendJSON(b []byte, v Value) []byte {
	switch v := v.(type) {
	case Bool:
		return strconv.AppendBool(b, bool(v))
	case Int:
		return strconv.AppendInt(b, int64(v), 10)
	case Float:
		if math.IsInf(float64(v), 0) || math.IsNaN(float64(v)) {
			break
		}
		return append(b, v.String()...)
	case String:
		return AppendString(b, string(v))
	case Enum:
		return AppendString(b, v.Name)
	case List:
		b = append(b, '[')
		for i, item := range v {
			if i > 0 {
				b = append(b, ',')
			}
			b = AppendJSON(b, item)
		}
		return append(b, ']')
	case *Map:
		b = append(b, '{')
		for i := range v.Len() {
			if i > 0 {
				b = append(b, ',')
			}
			b = append(AppendString(b, v.entries[i].key), ':')
			b = AppendJSON(b, v.entries[i].value)
		}
		return append(b, '}')
	case *Class:
		return AppendJSON(b, v.Fields)
	case *Checked:
		return AppendJSON(b, NewMap(2).Set("value", v.Value).Set("checks", v.ChecksByName()))
	case Cell:
		return AppendJSON(b, v.Guess)
	case *Media:
		return AppendJSON(b, v.summary())
	}
	return append(b, "null"...)
}

// ChecksByName returns the checks as BAML shows them: {name: {name, expression, status}}.
func (c *Checked) ChecksByName() *Map {
	checks := NewMap(len(c.Checks))
	for _, check := range c.Checks {
		status := String("failed")
		if check.Passed {
			status = "succeeded"
		}
		checks.Set(check.Name, NewMap(3).Set("name", String(check.Name)).Set("expression", String(check.Expression)).Set("status", status))
	}
	return checks
}

// summary names the media without its content, which would swamp a report.
func (m *Media) summary() *Map {
	switch {
	case m.File != "":
		return NewMap(1).Set("file", String(m.File))
	case m.URL != "" && !strings.HasPrefix(m.URL, "data:"):
		return NewMap(1).Set("url", String(m.URL))
	}
	return NewMap(1).Set("base64", String(fmt.Sprintf("(%d characters)", len(cmp.Or(m.Base64, m.URL)))))
}

// String returns the shortest digits that give f back, as BAML's JSON has them: 2.0, 0.00001, 1e-7, 1e16.
func (f Float) String() string {
	if size := math.Abs(float64(f)); size != 0 && (size < 1e-5 || size >= 1e16) {
		return exponentSigns.Replace(strconv.FormatFloat(float64(f), 'e', -1, 64))
	}
	digits := strconv.FormatFloat(float64(f), 'f', -1, 64)
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits
}

var exponentSigns = strings.NewReplacer("e+", "e", "e-0", "e-")

// ParseJSON reads a JSON document into nulls, bools, numbers, strings, lists and maps.
func ParseJSON(document string) (Value, error) {
	// The standard library bounds the depth, and says what is wrong.
	if data := []byte(document); !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage))
	}
	r := jsonReader{document}
	return r.value(), nil
}

// A jsonReader reads valid JSON in one pass. It leaves only scalars to gjson, which scans a list or an object again at each level.
type jsonReader struct{ rest string }

// accept passes over white space and separators, and then over c if that is next.
func (r *jsonReader) accept(c byte) bool {
	for r.rest[0] <= ' ' || r.rest[0] == ',' || r.rest[0] == ':' {
		r.rest = r.rest[1:]
	}
	if r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *jsonReader) scalar() gjson.Result {
	token := gjson.Parse(r.rest)
	r.rest = r.rest[len(token.Raw):]
	return token
}

func (r *jsonReader) value() Value {
	switch {
	case r.accept('{'):
		m := &Map{}
		for !r.accept('}') {
			m.Set(r.scalar().Str, r.value())
		}
		return m
	case r.accept('['):
		list := List{}
		for !r.accept(']') {
			list = append(list, r.value())
		}
		return list
	}
	switch token := r.scalar(); token.Type {
	case gjson.True, gjson.False:
		return Bool(token.Bool())
	case gjson.String:
		return String(token.Str)
	case gjson.Number:
		if n, err := strconv.ParseInt(token.Raw, 10, 64); err == nil {
			return Int(n)
		}
		return Float(token.Num)
	}
	return Null{}
}

// AppendString appends s as a JSON string. Unlike encoding/json and gjson, it leaves <, > and & readable.
func AppendString(b []byte, s string) []byte {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\ufffd")
	}
	b = append(b, '"')
	copied := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b = append(b, s[copied:i]...)
		copied = i + 1
		if short := strings.IndexByte("\"\\\n\r\t\b\f", c); short >= 0 {
			b = append(b, '\\', `"\nrtbf`[short])
		} else {
			b = fmt.Appendf(b, `\u%04x`, c)
		}
	}
	return append(append(b, s[copied:]...), '"')
}
