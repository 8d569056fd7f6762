package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// A number such as 1,234 or 1.234 has two readings. Other numbers of its column decide between them, else those
// of the file. With no such sign, it is a fraction if its mark is the usual one for the file's separator
// (a comma with semicolons, else a point), and otherwise it is refused.

// A decimalMark is what is known about the character that starts a fraction.
type decimalMark struct {
	char  byte // '.', ',' or, if the file uses both, 0
	shown bool // by a number with only one reading; else char is only the usual one
}

// longestNumber spares long texts the attempt to read them as numbers.
const longestNumber = 64

func (t *table) findDecimalMarks() {
	seen := make([]decimalMark, len(t.columns))
	var inFile decimalMark
	for _, rec := range t.records {
		if rec.err != nil || t.checkWidth(rec.fields) != nil {
			continue
		}
		for i, c := range t.columns {
			if c.isID() || c.param != nil && c.param.Type.Kind == project.StringKind {
				continue
			}
			_, byPoint := readNumber(rec.fields[i], '.')
			if _, byComma := readNumber(rec.fields[i], ','); byPoint != byComma {
				char := byte(',')
				if byPoint {
					char = '.'
				}
				seen[i].add(char)
				if c.matters() {
					inFile.add(char)
				}
			}
		}
	}
	usual := decimalMark{char: '.'}
	if t.separator == ';' {
		usual.char = ','
	}
	for i := range seen {
		seen[i] = cmp.Or(seen[i], inFile, usual)
	}
	t.marks = seen
}

func (m *decimalMark) add(char byte) {
	if m.shown && m.char != char {
		char = 0
	}
	*m = decimalMark{char, true}
}

// number returns the Int or Float that field is, or nil if it is none, or an error if it could be either of two.
func (m decimalMark) number(field string) (value.Value, error) {
	byPoint, isByPoint := readNumber(field, '.')
	if !strings.ContainsAny(field, ".,") {
		return byPoint, nil
	}
	byComma, isByComma := readNumber(field, ',')
	switch {
	case !isByComma:
		return byPoint, nil
	case !isByPoint:
		return byComma, nil
	case m.char == 0 || !m.shown && strings.IndexByte(field, m.char) < 0:
		field = strings.TrimSpace(field)
		return nil, fmt.Errorf("%s could be a fraction or a number of thousands; write it as %s0 or as %s",
			field, field, strings.NewReplacer(",", "", ".", "").Replace(field))
	case m.char == '.':
		return byPoint, nil
	}
	return byComma, nil
}

// readNumber reads field with the given decimal mark. The other mark, a space or an apostrophe may group thousands.
func readNumber(field string, mark byte) (value.Value, bool) {
	if len(field) > longestNumber {
		return nil, false
	}
	field = strings.TrimSpace(field)
	if field == "" || strings.Trim(field, "0123456789+-\u2212.,eE() '\u2019\u00a0\u202f") != "" {
		return nil, false
	}
	if n, err := strconv.ParseInt(field, 10, 64); err == nil {
		return value.Int(n), true
	}
	field = strings.Replace(field, "\u2212", "-", 1)
	// Accounting formats write a negative number as (5) or 5-.
	if digits, ok := strings.CutSuffix(field, "-"); ok {
		field = "-" + digits
	} else if strings.HasPrefix(field, "(") && strings.HasSuffix(field, ")") {
		field = "-" + field[1:len(field)-1]
	}
	digits := strings.TrimLeft(field, "+-")
	whole, fraction, hasFraction := strings.Cut(digits, string(mark))
	plain := field[:len(field)-len(digits)] + ungroup(whole)
	if hasFraction {
		plain += "." + fraction
	} else if strings.Contains(plain, ".") {
		return nil, false
	}
	if n, err := strconv.ParseInt(plain, 10, 64); err == nil {
		return value.Int(n), true
	}
	if f, err := strconv.ParseFloat(plain, 64); err == nil {
		return value.Float(f), true
	}
	return nil, false
}

// ungroup returns digits without their marks, if those group them by three, and otherwise as they are.
func ungroup(digits string) string {
	i := strings.IndexFunc(digits, func(r rune) bool { return r < '0' || r > '9' })
	if i < 1 || i > 3 || digits[0] == '0' {
		return digits
	}
	mark, _ := utf8.DecodeRuneInString(digits[i:])
	groups := strings.Split(digits, string(mark))
	isOdd := func(group string) bool { return len(group) != 3 || strings.Trim(group, "0123456789") != "" }
	if strings.ContainsRune("eE+-()", mark) || slices.ContainsFunc(groups[1:], isOdd) {
		return digits
	}
	return strings.Join(groups, "")
}
