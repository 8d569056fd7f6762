package jinja

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

func consistsOf(s string, class func(rune) bool) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !class(r) })
}

// These classes are Unicode's derived properties, as in Rust.

func isLower(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) }
func isUpper(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Other_Uppercase) }
func isAlphabetic(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic)
}

// perCharacter is how many times more a pass that looks at each character costs than a copy.
const perCharacter = 4

func recase(change func(string) string) builtin {
	return func(c *call) Value {
		s := c.text(c.operand)
		c.scan(len(s) * perCharacter)
		return String(change(s))
	}
}

func trimFilter(c *call) Value {
	s := c.text(c.operand)
	if set := c.optional(); !set.absent() {
		return String(strings.TrimFunc(s, among(c.text(set))))
	}
	return String(strings.TrimSpace(s))
}

// among returns a test for the characters of set, in constant time.
func among(set string) func(rune) bool {
	members := map[rune]bool{}
	for _, r := range set {
		members[r] = true
	}
	return func(r rune) bool { return members[r] }
}

// replace makes at most limit replacements, or all if it is negative.
func (r *renderer) replace(s, old, replacement string, limit int) Value {
	times := strings.Count(s, old)
	if limit >= 0 {
		times = min(times, limit)
	}
	r.fitText(float64(len(s)) + float64(times)*float64(len(replacement)-len(old)))
	s = strings.Replace(s, old, replacement, times)
	r.scan(len(s) + times*perCharacter)
	return String(s)
}

func (r *renderer) collect(texts iter.Seq[string]) []Value {
	var items []Value
	for s := range texts {
		items = append(items, String(s))
		r.fitItems(float64(len(items)))
		r.spend(2)
	}
	return items
}

// split serves the filter and the method: (separator, most splits), by default at any whitespace.
func split(c *call) []Value {
	s, separator, splits := c.str(c.operand), c.optional(), c.whole(c.optional(), -1)
	if separator.absent() {
		return c.collect(splitSpace(s, splits))
	}
	return c.collect(splitAt(s, c.str(separator), splits))
}

func splitSpace(s string, splits int64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; ; splits-- {
			rest := strings.TrimLeftFunc(s, unicode.IsSpace)
			if rest == "" {
				if splits >= 0 && s != "" { // with a limit, MiniJinja keeps trailing whitespace as a last item
					yield(s)
				}
				return
			}
			s = rest
			end := strings.IndexFunc(s, unicode.IsSpace)
			if end < 0 || splits == 0 {
				end = len(s)
			}
			if !yield(s[:end]) {
				return
			}
			s = s[end:]
		}
	}
}

// splitAt splits as Rust does, where an empty separator also matches at both ends.
func splitAt(s, separator string, splits int64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for first := true; splits != 0; splits, first = splits-1, false {
			end := strings.Index(s, separator)
			if separator == "" && !first {
				if _, end = utf8.DecodeRuneInString(s); end == 0 {
					break
				}
			}
			if end < 0 {
				break
			}
			if !yield(s[:end]) {
				return
			}
			s = s[end+len(separator):]
		}
		yield(s)
	}
}

func (r *renderer) lines(s string, keepEnds bool) Value {
	items := r.collect(strings.Lines(s))
	for i, item := range items {
		if line, ended := strings.CutSuffix(item.str, "\n"); ended && !keepEnds {
			items[i].str = strings.TrimSuffix(line, "\r")
		}
	}
	return List(items)
}

func indentFilter(c *call) Value {
	chomp := func(s string) string { return strings.TrimSuffix(strings.TrimSuffix(s, "\n"), "\r") }
	s, width, first, blank := chomp(c.text(c.operand)), c.amount(c.required(), 0), c.flag(c.optional()), c.flag(c.optional())
	c.fitText(float64(len(s)) + float64(width)*float64(strings.Count(s, "\n")+1))
	var b strings.Builder
	margin := strings.Repeat(" ", width)
	for line := range strings.SplitSeq(s, "\n") {
		if (first || b.Len() > 0) && (blank || line != "") {
			b.WriteString(margin)
		}
		b.WriteString(line)
		b.WriteByte('\n')
	}
	c.scan((b.Len() + width) * perCharacter)
	return String(chomp(b.String()))
}
