package jinja

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String returns v as the string filter and ~ give it. {{ v }} differs only in printing none as "null".
// A value past the limits of size or depth is cut short.
func (v Value) String() string {
	if v.kind == StringKind {
		return v.str
	}
	var p printer
	p.plain(v)
	return string(p.out)
}

// A printer writes values as Rust's formatter does for MiniJinja and BAML.
type printer struct {
	out      []byte
	indent   int // levels of opened-up lists and maps
	depth    int // levels of all lists and maps
	overflow bool
}

// plain writes v as it appears on its own.
func (p *printer) plain(v Value) {
	switch {
	case v.kind == StringKind || v.cell:
		p.out = append(p.out, v.str...)
	case v.kind == UndefinedKind:
	case v.kind == FloatKind:
		p.out = appendFloat(p.out, v.float(), false)
	default:
		p.nested(v, false)
	}
}

// nested writes v as it appears inside a list or a map: on one line or, if open, with one line for each item.
func (p *printer) nested(v Value, open bool) {
	switch v.kind {
	case UndefinedKind:
		p.write("undefined")
	case NoneKind:
		p.write("none")
	case BoolKind:
		p.out = strconv.AppendBool(p.out, v.number != 0)
	case IntKind:
		if wide := v.wide(); wide != nil {
			p.out = wide.Append(p.out, 10)
		} else {
			p.out = strconv.AppendInt(p.out, v.number, 10)
		}
	case FloatKind:
		p.out = appendFloat(p.out, v.float(), true)
	case StringKind:
		p.out = appendQuoted(p.out, v.str)
	case ListKind:
		l, items := v.ref.(*list), v.Items()
		if l.opaque {
			p.write("<iterator>")
			return
		}
		p.bracket("[", "]", len(items), open, func(i int) { p.item(items[i], l.data, open) })
	case MapKind:
		m := v.Map()
		open = open || m.class
		p.bracket("{", "}", m.Len(), open, func(i int) {
			p.nested(m.shownKey(i), open)
			p.write(": ")
			p.item(m.entries[i].value, m.class, open)
		})
	case EnumKind:
		p.lines(v.ref.(string))
	case ObjectKind:
		p.lines(v.Object().String())
	}
}

func (p *printer) item(v Value, data, open bool) {
	if data && v.kind == NoneKind {
		p.write("null")
	} else {
		p.nested(v, open)
	}
}

func (p *printer) bracket(opening, closing string, size int, open bool, item func(int)) {
	p.write(opening)
	p.depth++
	open = open && size > 0
	if open {
		p.indent++
	}
	for i := range size {
		if p.overflow = p.overflow || p.depth > maxValueNest || len(p.out) > maxText; p.overflow {
			break
		}
		if open {
			p.newline()
		} else if i > 0 {
			p.write(", ")
		}
		item(i)
		if open {
			p.write(",")
		}
	}
	if open {
		p.indent--
		p.newline()
	}
	p.depth--
	p.write(closing)
}

func (p *printer) write(s string) { p.out = append(p.out, s...) }

func (p *printer) newline() {
	p.write("\n")
	for range p.indent {
		p.write("    ")
	}
}

func (p *printer) lines(s string) {
	for p.indent > 0 {
		line, rest, found := strings.Cut(s, "\n")
		if !found {
			break
		}
		p.write(line)
		p.newline()
		s = rest
	}
	p.write(s)
}

// appendFloat writes the shortest digits that give f back. Only a nested float may have an exponent.
func appendFloat(b []byte, f float64, nested bool) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "inf"...)
	case math.IsInf(f, -1):
		return append(b, "-inf"...)
	case nested && size != 0 && (size < 1e-4 || size >= 1e16):
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		return strconv.AppendInt(append(append(b, digits...), 'e'), int64(power), 10)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(b, f, 'f', -1, 64), ".0"...)
	}
	return strconv.AppendFloat(b, f, 'f', -1, 64)
}

// appendQuoted writes s as Rust's Debug does.
func appendQuoted(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		if r >= ' ' && r <= '~' && r != '"' && r != '\\' {
			b = append(b, byte(r))
		} else if i := strings.IndexRune("\"\\\n\t\r\x00", r); i >= 0 {
			b = append(b, '\\', `"\ntr0`[i])
		} else if unicode.IsPrint(r) && !unicode.In(r, unicode.Mn, unicode.Me, unicode.Other_Grapheme_Extend) {
			b = utf8.AppendRune(b, r)
		} else {
			b = append(strconv.AppendInt(append(b, `\u{`...), int64(r), 16), '}')
		}
	}
	return append(b, '"')
}
