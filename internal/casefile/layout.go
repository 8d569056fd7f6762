package casefile

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/bamltest/bamltest/internal/value"
)

// Files are indented JSON, laid out for diffs: text of several lines is {"$lines": [...]}, and text that is
// not UTF-8 is {"$base64": "..."}. A real key that looks like one of those gains a "$".
const (
	linesKey  = "$lines"
	base64Key = "$base64"
)

// maxIndent keeps the size of a deeply nested value linear.
const maxIndent = 32

// Format returns v as a file has it.
func Format(v value.Value) string { return string(appendValue(nil, v, 0)) }

func appendValue(b []byte, v value.Value, depth int) []byte {
	switch v := v.(type) {
	case value.String:
		return appendText(b, string(v), depth)
	case value.List:
		if len(v) == 0 {
			break
		}
		b = append(b, '[')
		for _, item := range v {
			b = append(appendValue(appendBreak(b, depth+1), item, depth+1), ',')
		}
		return append(appendBreak(b[:len(b)-1], depth), ']')
	case *value.Map:
		if v.Len() == 0 {
			break
		}
		b = append(b, '{')
		for key, item := range v.All() {
			if isReserved(key) {
				key = "$" + key
			}
			b = append(value.AppendString(appendBreak(b, depth+1), key), ": "...)
			b = append(appendValue(b, item, depth+1), ',')
		}
		return append(appendBreak(b[:len(b)-1], depth), '}')
	}
	return value.AppendJSON(b, v)
}

func appendText(b []byte, s string, depth int) []byte {
	switch {
	case !utf8.ValidString(s):
		return append(base64.StdEncoding.AppendEncode(append(b, `{"`+base64Key+`": "`...), []byte(s)), `"}`...)
	case strings.Contains(s, "\n"):
		b = append(b, `{"`+linesKey+`": [`...)
		for line := range strings.SplitSeq(s, "\n") {
			b = append(value.AppendString(appendBreak(b, depth+1), line), ',')
		}
		return append(appendBreak(b[:len(b)-1], depth), "]}"...)
	}
	return value.AppendString(b, s)
}

func appendBreak(b []byte, depth int) []byte {
	b = append(b, '\n')
	for range min(depth, maxIndent) {
		b = append(b, "  "...)
	}
	return b
}

func isReserved(key string) bool {
	bare := strings.TrimLeft(key, "$")
	return bare != key && (bare == linesKey[1:] || bare == base64Key[1:])
}

// Text returns the text that a part of a file stands for, if it is text.
func Text(r gjson.Result) (string, bool) {
	s, ok := Value(r).(value.String)
	return string(s), ok
}

// Value returns the value that a part of a file stands for.
func Value(r gjson.Result) value.Value {
	switch {
	case r.IsObject():
		m := &value.Map{}
		for key, item := range r.ForEach {
			if !isReserved(key.Str) {
				m.Set(key.Str, Value(item))
			} else if text, ok := wrappedText(key.Str, item); ok {
				return value.String(text)
			} else {
				m.Set(key.Str[1:], Value(item))
			}
		}
		return m
	case r.IsArray():
		list := value.List{}
		for _, item := range r.ForEach {
			list = append(list, Value(item))
		}
		return list
	case r.Type == gjson.String:
		return value.String(r.Str)
	}
	if scalar, err := value.ParseJSON(r.Raw); err == nil {
		return scalar
	}
	return value.Null{}
}

func wrappedText(key string, r gjson.Result) (string, bool) {
	switch {
	case key == linesKey && r.IsArray():
		var text strings.Builder
		text.Grow(len(r.Raw))
		for _, line := range r.ForEach {
			if line.Type != gjson.String {
				return "", false
			}
			text.WriteString(line.Str)
			text.WriteByte('\n')
		}
		return strings.TrimSuffix(text.String(), "\n"), true
	case key == base64Key && r.Type == gjson.String:
		data, err := base64.StdEncoding.DecodeString(r.Str)
		return string(data), err == nil
	}
	return "", false
}
