package jinja

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A formatSpec is Python's [[fill]align][sign][#][0][width][grouping][.precision][type].
type formatSpec struct {
	fill             string
	align, sign      byte
	alternate, zeros bool
	width, precision int // the latter is -1 if not given
	grouping, verb   byte
}

// A cursor is the part of a format that has not been read.
type cursor string

// take consumes and returns the next byte if it is one of set, else 0.
func (c *cursor) take(set string) byte {
	if *c == "" || strings.IndexByte(set, (*c)[0]) < 0 {
		return 0
	}
	b := (*c)[0]
	*c = (*c)[1:]
	return b
}

// until consumes and returns the text before the first of set, or all of it.
func (c *cursor) until(set string) string {
	s := string(*c)
	if end := strings.IndexAny(s, set); end >= 0 {
		s = s[:end]
	}
	*c = (*c)[len(s):]
	return s
}

func (c *cursor) number() int {
	n := 0
	for digit := c.take("0123456789"); digit != 0; digit = c.take("0123456789") {
		n = min(n*10+int(digit-'0'), 2*maxText)
	}
	return n
}

func (c *cursor) precision() int {
	if c.take(".") == 0 {
		return -1
	}
	return c.number()
}

// compose returns what write writes. Unlike a captured block, it is never safe from escaping.
func (c *call) compose(write func()) Value { return String(c.capture(write).str) }

// formatMethod is Python's str.format.
func formatMethod(c *call) Value {
	rest, args, keywords := cursor(c.text(c.operand)), c.rest(), c.keywords()
	next, numbered := 0, false
	return c.compose(func() {
		for c.write(rest.until("{}")); rest != ""; c.write(rest.until("{}")) {
			brace := string(rest.take("{}"))
			if rest.take(brace) != 0 {
				c.write(brace)
				continue
			}
			name := rest.until(".[:}")
			v, found := keywords.Get(name)
			if i, err := strconv.Atoi(name); err == nil || name == "" {
				if numbered = numbered || name != ""; name == "" {
					i, next = next, next+1
				}
				if found = i >= 0 && i < len(args) && (!numbered || next == 0); found {
					v = args[i]
				}
			}
			if !found || brace == "}" {
				c.fail("format has no argument for {%s}", name)
			}
			v = c.formatPath(v, &rest)
			spec := parseBraceSpec(&rest)
			if rest.take("}") == 0 {
				c.fail(`format expected "}" before %s`, brief(String(string(rest))))
			}
			if v.numeric() && spec.verb == 's' || spec.grouping == ',' && verbBase(spec.verb)%10 != 0 {
				c.fail("cannot format %s with %q", v.kind, spec.verb)
			}
			c.write(c.formatted(v, spec))
		}
	})
}

// formatPath follows the .name and [key] parts of a field.
func (c *call) formatPath(v Value, rest *cursor) Value {
	for opener := rest.take(".["); opener != 0; opener = rest.take(".[") {
		v = c.mustFollow(v, rest.until(".[]:}"), false)
		if opener == '[' {
			rest.take("]")
		}
		if v.kind == UndefinedKind {
			c.fail("a field of the format is undefined")
		}
	}
	return v
}

func parseBraceSpec(rest *cursor) formatSpec {
	spec := formatSpec{precision: -1}
	if rest.take(":") == 0 {
		return spec
	}
	if _, size := utf8.DecodeRuneInString(string(*rest)); len(*rest) > size && strings.IndexByte("<>^", (*rest)[size]) >= 0 {
		spec.fill, *rest = string((*rest)[:size]), (*rest)[size:]
	}
	spec.align, spec.sign = rest.take("<>^"), rest.take("+- ")
	spec.alternate, spec.zeros = rest.take("#") != 0, rest.take("0") != 0
	spec.width, spec.grouping, spec.precision, spec.verb = rest.number(), rest.take(",_"), rest.precision(), rest.take("bdeEfFgGoxXs")
	return spec
}

// printfFilter is Python's % operator. Prompts have BAML's own format filter in its place.
func printfFilter(c *call) Value {
	rest := cursor(c.str(c.operand))
	return c.compose(func() {
		for c.write(rest.until("%")); rest.take("%") != 0; c.write(rest.until("%")) {
			if rest.take("%") != 0 {
				c.write("%")
				continue
			}
			var v Value
			if rest.take("(") != 0 {
				c.taken = 0
				v = c.read(c.required(), String(rest.until(")")), false)
				rest.take(")")
			} else {
				v = c.required()
			}
			spec := parsePrintfSpec(&rest)
			if spec.verb == 0 {
				c.fail("format expected a conversion such as %%s or %%d")
			}
			c.write(c.formatted(v, spec))
		}
		c.rest()
	})
}

func parsePrintfSpec(rest *cursor) formatSpec {
	spec := formatSpec{align: '>'}
	for flag := rest.take("#0- +"); flag != 0; flag = rest.take("#0- +") {
		switch flag {
		case '#':
			spec.alternate = true
		case '0':
			spec.zeros = true
		case '-':
			spec.align = '<'
		default:
			spec.sign = max(spec.sign, flag)
		}
	}
	spec.width, spec.precision = rest.number(), rest.precision()
	rest.take("hlL")
	if spec.verb = rest.take("dieEfFgGoxXs"); spec.verb == 'i' {
		spec.verb = 'd'
	}
	spec.zeros = spec.zeros && spec.align == '>'
	return spec
}

func (c *call) formatted(v Value, spec formatSpec) string {
	c.fitText(float64(spec.width + spec.precision))
	c.spend(callSteps + (spec.width+spec.precision)/perCharacter)
	if !v.numeric() || spec.verb == 's' || v.kind == BoolKind && spec.verb == 0 {
		if spec.verb != 0 && spec.verb != 's' {
			c.fail("cannot format %s with %q", v.kind, spec.verb)
		}
		s := c.text(v)
		if spec.precision >= 0 {
			s = s[:len(s)-len(c.skip(s, int64(spec.precision)))]
		}
		return spec.pad(s, '<')
	}
	var prefix, digits string
	group := 3
	if base := verbBase(spec.verb); base == 0 || spec.verb == 0 && v.kind == FloatKind {
		digits = spec.floatDigits(math.Abs(v.float()))
	} else {
		if v.kind == FloatKind {
			c.fail("cannot format a float with %q", spec.verb)
		}
		if digits = new(big.Int).Abs(v.big()).Text(base); base != 10 {
			if group = 4; spec.alternate {
				prefix = "0" + string(spec.verb)
			}
		}
	}
	if spec.verb >= 'A' && spec.verb <= 'Z' {
		digits = strings.ToUpper(digits)
	}
	if math.Signbit(v.float()) && !math.IsNaN(v.float()) {
		prefix = "-" + prefix
	} else if spec.sign == '+' || spec.sign == ' ' {
		prefix = string(spec.sign) + prefix
	}
	return spec.pad(prefix+spec.grouped(digits, group, len(prefix)), '>')
}

// verbBase returns the base in which a verb writes an int, or 0 if it is for floats.
func verbBase(verb byte) int {
	switch verb {
	case 'b':
		return 2
	case 'o':
		return 8
	case 0, 'd':
		return 10
	case 'x', 'X':
		return 16
	}
	return 0
}

func (spec formatSpec) floatDigits(f float64) string {
	precision := spec.precision
	if precision < 0 {
		precision = 6
	}
	switch verb := spec.verb | 0x20; {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return "inf"
	case verb == 'f' && precision == 0 && spec.alternate:
		return strconv.FormatFloat(f, verb, 0, 64) + "."
	case verb == 'e' || verb == 'f':
		return strconv.FormatFloat(f, verb, precision, 64)
	case f == 0:
		return "0"
	}
	precision = max(precision, 1)
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	if power, _ := strconv.Atoi(exponent); power >= -4 && power < precision {
		digits, exponent = strconv.FormatFloat(f, 'f', precision-1-power, 64), ""
	} else {
		exponent = "e" + exponent
	}
	if !spec.alternate && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if spec.verb == 0 && exponent == "" && !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + exponent
}

// grouped adds leading zeros and separators to the whole part of a number that follows a prefix.
func (spec formatSpec) grouped(number string, group, prefix int) string {
	whole, width := number, 0
	if end := strings.IndexAny(number, ".eE"); end >= 0 && group == 3 {
		whole = number[:end]
	}
	if spec.zeros {
		width = spec.width - prefix - (len(number) - len(whole))
	}
	if spec.grouping == 0 {
		return strings.Repeat("0", max(0, width-len(whole))) + number
	}
	padded := strings.Repeat("0", max(0, width-(width-1)/(group+1)-len(whole))) + whole
	var b strings.Builder
	for i := range len(padded) {
		if i > 0 && (len(padded)-i)%group == 0 {
			b.WriteByte(spec.grouping)
		}
		b.WriteByte(padded[i])
	}
	return b.String() + number[len(whole):]
}

func (spec formatSpec) pad(s string, align byte) string {
	missing, fill := max(0, spec.width-len(s)), cmp.Or(spec.fill, " ") // MiniJinja counts bytes
	before := 0
	switch cmp.Or(spec.align, align) {
	case '>':
		before = missing
	case '^':
		before = missing / 2
	}
	return strings.Repeat(fill, before) + s + strings.Repeat(fill, missing-before)
}
