package jinja

import (
	"bytes"
	"strings"
	"sync"

	"github.com/bamltest/bamltest/internal/value"
)

// An escaping is what an autoescape block does to printed values.
type escaping uint8

const (
	noEscaping escaping = iota
	htmlEscaping
	jsonEscaping
)

var (
	htmlEscaper = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;", `"`, "&quot;", "'", "&#x27;", "/", "&#x2f;")
	})
	scriptEscaper = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`)
	})
)

// Safe returns a string that the escape filter and autoescape leave as it is.
func Safe(s string) Value { return Value{kind: StringKind, str: s, safe: true} }

func (r *renderer) escapingFor(v Value) escaping {
	switch {
	case v.kind != StringKind && r.equal(v, Bool(true)), v.str == "html":
		return htmlEscaping
	case v.str == "json":
		return jsonEscaping
	case v.kind == StringKind && v.str != "none":
		r.fail(`autoescape takes true, false, "html", "json" or "none"`)
	}
	return noEscaping
}

func escapeFilter(c *call) Value { return c.escaped(c.operand, max(c.escape, htmlEscaping)) }

func (r *renderer) escaped(v Value, how escaping) Value {
	switch {
	case v.safe:
		return v
	case how == jsonEscaping:
		return Safe(r.json(v, -1))
	}
	return r.replaceAll(htmlEscaper(), r.text(v))
}

func (r *renderer) replaceAll(replacer *strings.Replacer, s string) Value {
	s = replacer.Replace(s)
	r.scan(len(s) * perCharacter)
	return Safe(s)
}

func tojsonFilter(c *call) Value {
	indent, width := c.optional(), -1
	if indent.absent() {
		indent = c.keyword("indent")
	}
	if indent.kind == BoolKind && indent.Truth() {
		width = 2
	} else if indent.kind > BoolKind {
		width = c.amount(indent, 0)
	}
	return c.replaceAll(scriptEscaper(), c.json(c.operand, width))
}

// json returns v as JSON: compact if width is negative, else indented by that much.
func (r *renderer) json(v Value, width int) string {
	w := jsonWriter{renderer: r, width: width}
	w.value(v, 0)
	r.scan(len(w.out) * perCharacter)
	return string(w.out)
}

type jsonWriter struct {
	*renderer
	out   []byte
	width int
}

func (w *jsonWriter) value(v Value, depth int) {
	w.fitText(float64(len(w.out)))
	inner := w.descend(depth)
	switch v.kind {
	case UndefinedKind, NoneKind:
		w.out = append(w.out, "null"...)
	case BoolKind, IntKind:
		w.out = append(w.out, brief(v)...)
	case FloatKind:
		w.out = value.AppendJSON(w.out, value.Float(v.float()))
	case StringKind, ObjectKind:
		if v.hollow() {
			w.out = append(w.out, "{}"...)
		} else {
			w.out = value.AppendString(w.out, w.text(v))
		}
	case ListKind:
		w.bracket("[]", len(v.Items()), depth, func(i int) { w.value(v.Items()[i], inner) })
	case MapKind, EnumKind: // MiniJinja sees an enum as a map that cannot be listed
		w.bracket("{}", v.Map().Len(), depth, func(i int) {
			e := v.Map().entries[i]
			if !e.key.numeric() && e.key.kind != StringKind {
				w.fail("%s cannot be a key in JSON", e.key.kind)
			}
			w.out = append(value.AppendString(w.out, w.text(e.key)), ':')
			if w.width >= 0 {
				w.out = append(w.out, ' ')
			}
			w.value(e.value, inner)
		})
	}
}

func (w *jsonWriter) bracket(pair string, size, depth int, item func(int)) {
	w.out = append(w.out, pair[0])
	for i := range size {
		if i > 0 {
			w.out = append(w.out, ',')
		}
		w.newline(depth + 1)
		item(i)
	}
	if size > 0 {
		w.newline(depth)
	}
	w.out = append(w.out, pair[1])
}

func (w *jsonWriter) newline(depth int) {
	if w.width >= 0 {
		w.fitText(float64(len(w.out)) + float64(depth)*float64(w.width))
		w.out = append(append(w.out, '\n'), bytes.Repeat([]byte(" "), depth*w.width)...)
	}
}
