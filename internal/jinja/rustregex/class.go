package rustregex

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A set holds characters as ordered pairs of the first and the last of a range. It is never changed.
type set []rune

func (s set) regexp() *syntax.Regexp {
	if len(s) == 0 {
		return &syntax.Regexp{Op: syntax.OpNoMatch}
	}
	return &syntax.Regexp{Op: syntax.OpCharClass, Rune: s}
}

func (s set) complement() set {
	var gaps set
	from := rune(0)
	for pair := range slices.Chunk(s, 2) {
		if pair[0] > from {
			gaps = append(gaps, from, pair[0]-1)
		}
		from = pair[1] + 1
	}
	if from <= unicode.MaxRune {
		gaps = append(gaps, from, unicode.MaxRune)
	}
	return gaps
}

// merge returns the set of pairs, which may be in any order and overlap.
func merge(pairs []rune) set {
	var s set
	for _, pair := range slices.SortedFunc(slices.Chunk(pairs, 2), func(a, b []rune) int { return cmp.Compare(a[0], b[0]) }) {
		if last := len(s) - 1; last > 0 && pair[0] <= s[last]+1 {
			s[last] = max(s[last], pair[1])
		} else {
			s = append(s, pair...)
		}
	}
	return s
}

func (s set) minus(t set) set { return merge(slices.Concat(s.complement(), t)).complement() }

func fromTables(tables ...*unicode.RangeTable) set {
	var pairs []rune
	add := func(first, last, stride rune) {
		if stride == 1 {
			pairs = append(pairs, first, last)
			return
		}
		for r := first; r <= last; r += stride {
			pairs = append(pairs, r, r)
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return merge(pairs)
}

func wordTables() []*unicode.RangeTable {
	return []*unicode.RangeTable{unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic, unicode.Join_Control}
}

var wordSet = sync.OnceValue(func() set { return fromTables(wordTables()...) })

// goClass returns a class that Go writes as Rust does, or nil.
func goClass(source string) set {
	re, err := syntax.Parse(source, syntax.Perl)
	if err != nil || re.Op != syntax.OpCharClass {
		return nil
	}
	return re.Rune
}

// counted returns s, after adding it to the size of the pattern.
func (p *parser) counted(s set) set {
	if p.ranges += len(s) / 2; p.ranges > maxRanges {
		panic(refusal("the pattern is too large"))
	}
	return s
}

// folded adds the other cases of the letters of s, if case is ignored.
func (p *parser) folded(s set) set {
	if !p.fold {
		return p.counted(s)
	}
	pairs := slices.Clone(s)
	fold := func(from, to rune) {
		for r := from; r <= to; r++ {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				pairs = append(pairs, other, other)
			}
		}
	}
	for pair := range slices.Chunk(s, 2) {
		fold(max(pair[0], 'ß'), min(pair[1], 'ß')) // it has no case of its own to map to, so no range below holds it
		first, _ := slices.BinarySearchFunc(unicode.CaseRanges, pair[0], func(c unicode.CaseRange, r rune) int { return cmp.Compare(rune(c.Hi), r) })
		for _, cased := range unicode.CaseRanges[first:] {
			if rune(cased.Lo) > pair[1] {
				break
			}
			fold(max(pair[0], rune(cased.Lo)), min(pair[1], rune(cased.Hi)))
		}
	}
	return merge(p.counted(pairs))
}

// bracket = '[' ['^'] members {('&&' | '--' | '~~') members} ']'
func (p *parser) bracket() set {
	p.descend()
	negated := p.accept("^")
	s := p.members(true)
	for !p.accept("]") {
		op := p.rest[:2]
		p.rest = p.rest[2:]
		switch other := p.members(false); op {
		case "&&":
			s = s.minus(other.complement())
		case "--":
			s = s.minus(other)
		default:
			s = merge(slices.Concat(s.minus(other), other.minus(s)))
		}
		p.counted(s)
	}
	p.depth--
	if negated {
		return s.complement()
	}
	return s
}

func (p *parser) at(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(p.rest, prefix) })
}

// members = {'[:' name ':]' | bracket | member ['-' member]}
func (p *parser) members(first bool) set {
	var pairs []rune
	for first && p.accept("-") {
		pairs = append(pairs, '-', '-')
	}
	if first && pairs == nil && p.accept("]") {
		pairs = append(pairs, ']', ']')
	}
	for p.skipBlank(); !p.at("]", "&&", "--", "~~"); p.skipBlank() {
		if p.accept("[") {
			pairs = append(pairs, p.counted(p.nested())...)
			continue
		}
		from := p.member()
		if p.at("-") && !p.at("-]", "--") {
			p.next()
			to := p.member()
			if len(from) != 2 || len(to) != 2 || from[0] != from[1] || to[0] != to[1] || from[0] > to[0] {
				panic(refusal("a range in a class is not valid"))
			}
			from = set{from[0], to[0]}
		}
		pairs = append(pairs, p.counted(from)...)
	}
	return p.folded(merge(pairs))
}

func (p *parser) nested() set {
	if name, _, closed := strings.Cut(p.rest[:min(len(p.rest), len(":^xdigit:]"))], ":]"); closed && p.at(":") {
		if s := goClass("[[" + name + ":]]"); s != nil && !strings.ContainsAny(name, `[]\`) {
			p.through(":]")
			return s
		}
	}
	return p.bracket()
}

func (p *parser) member() set {
	r := p.next()
	if r == '\\' {
		return p.escape()
	}
	return set{r, r}
}

// escape reads what follows a backslash.
func (p *parser) escape() set {
	r := p.next()
	switch r {
	case 'd', 's', 'w', 'p':
		return p.class(r)
	case 'D', 'S', 'W', 'P':
		return p.folded(p.class(unicode.ToLower(r))).complement()
	case 'x':
		r = p.codePoint(2)
	case 'u':
		r = p.codePoint(4)
	case 'U':
		r = p.codePoint(8)
	default:
		if i := strings.IndexRune("aftnrv", r); i >= 0 {
			r = rune("\a\f\t\n\r\v"[i])
		} else if r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r) || r == '<' || r == '>' {
			panic(refusal(`\` + string(r) + " is not supported"))
		}
	}
	return set{r, r}
}

func (p *parser) codePoint(width int) rune {
	digits := p.rest[:min(width, len(p.rest))]
	if p.accept("{") {
		digits, width = p.through("}"), 0
	} else {
		p.accept(digits)
	}
	n, err := strconv.ParseUint(digits, 16, 31)
	if err != nil || len(digits) < width || !utf8.ValidRune(rune(n)) {
		panic(refusal("a character code is not valid"))
	}
	return rune(n)
}

func (p *parser) class(letter rune) set {
	switch {
	case letter == 'p' && p.accept("{"):
		name := p.through("}")
		if _, wanted, negated := strings.Cut(name, "!="); negated {
			return property(wanted).complement()
		}
		return property(name[strings.IndexAny(name, "=:")+1:])
	case letter == 'p':
		return property(string(p.next()))
	case letter == 's' && p.unicode:
		return fromTables(unicode.White_Space)
	case letter == 's':
		return goClass("[[:space:]]")
	case !p.unicode:
		return goClass(`\` + string(letter))
	case letter == 'd':
		return fromTables(unicode.Nd)
	}
	return wordSet()
}

// loose returns a name as Unicode compares it.
func loose(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' || r == ' ' }), ""))
}

// property returns a general category, a script or a binary property.
func property(name string) set {
	wanted := loose(name)
	switch wanted {
	case "alphabetic", "alpha":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic)
	case "lowercase", "lower":
		return fromTables(unicode.Ll, unicode.Other_Lowercase)
	case "uppercase", "upper":
		return fromTables(unicode.Lu, unicode.Other_Uppercase)
	case "space":
		return fromTables(unicode.White_Space)
	case "emoji":
		return emoji
	case "emojipresentation", "epres":
		return emojiPresentation
	case "extendedpictographic", "extpict":
		return extendedPictographic
	case "any":
		return set(nil).complement()
	}
	if s := goClass(`\p{` + wanted + `}`); s != nil && !strings.HasPrefix(wanted, "^") {
		return s
	}
	for _, tables := range []map[string]*unicode.RangeTable{unicode.Categories, unicode.Scripts, unicode.Properties} {
		for known, table := range tables {
			if loose(known) == wanted {
				return fromTables(table)
			}
		}
	}
	panic(refusal("unknown Unicode property " + strconv.Quote(name)))
}
