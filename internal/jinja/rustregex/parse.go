package rustregex

import (
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxNesting = 250     // as in Rust
	maxStates  = 200_000 // once counts are written out; Rust's limit of 10 MB is of this order
	maxRanges  = 500_000 // in all the classes of a pattern; \w has about 800
)

// A refusal unwinds the parser.
type refusal string

type flags struct{ fold, multiline, dotAll, verbose, unicode, crlf bool }

type parser struct {
	flags
	rest   string
	depth  int
	states int
	ranges int
}

func parse(source string) *syntax.Regexp {
	p := &parser{flags: flags{unicode: true}, rest: source}
	re := p.alternation()
	if p.rest != "" {
		panic(refusal(`a ")" closes no group`))
	}
	return re
}

// skipBlank passes the whitespace and comments of verbose mode.
func (p *parser) skipBlank() {
	for p.verbose {
		if p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace); !strings.HasPrefix(p.rest, "#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	if size == 0 {
		panic(refusal("the pattern ends too early"))
	}
	p.rest = p.rest[size:]
	return r
}

func (p *parser) through(closing string) string {
	inside, rest, found := strings.Cut(p.rest, closing)
	if !found {
		panic(refusal("a " + strconv.Quote(closing) + " is missing"))
	}
	p.rest = rest
	return inside
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxNesting {
		panic(refusal("the pattern is nested too deeply"))
	}
}

func (p *parser) grow(states, times int) {
	if times > maxStates || states*times > maxStates-p.states {
		panic(refusal("the pattern is too large"))
	}
	p.states += states * times
}

// alternation = sequence {'|' sequence}
func (p *parser) alternation() *syntax.Regexp {
	re := &syntax.Regexp{Op: syntax.OpAlternate}
	for first := true; first || p.accept("|"); first = false {
		p.grow(1, 1)
		re.Sub = append(re.Sub, p.sequence())
	}
	return re
}

// sequence = {atom {repetition}}
func (p *parser) sequence() *syntax.Regexp {
	re := &syntax.Regexp{Op: syntax.OpConcat}
	for p.skipBlank(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.skipBlank() {
		start, depth := p.states, p.depth
		p.grow(1, 1)
		atom := p.atom()
		if atom == nil {
			continue
		}
		for p.skipBlank(); p.rest != "" && strings.IndexByte("*+?{", p.rest[0]) >= 0; p.skipBlank() {
			p.descend()
			least, most := p.repetition()
			p.grow(p.states-start+1, max(least, most, 1)-1)
			atom = &syntax.Regexp{Op: syntax.OpRepeat, Min: least, Max: most, Sub: []*syntax.Regexp{atom}}
		}
		p.depth = depth
		re.Sub = append(re.Sub, atom)
	}
	return re
}

// repetition = ('*' | '+' | '?' | '{' n [',' [n]] '}') ['?']
func (p *parser) repetition() (least, most int) {
	defer p.accept("?") // greed does not change whether there is a match
	switch p.next() {
	case '*':
		return 0, -1
	case '+':
		return 1, -1
	case '?':
		return 0, 1
	}
	number := func(digits string) int {
		n, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 31)
		if err != nil {
			panic(refusal(`a "{" starts no count; write "\{"`))
		}
		return int(n)
	}
	from, to, ranged := strings.Cut(p.through("}"), ",")
	switch least = number(from); {
	case !ranged:
		return least, least
	case to == "":
		return least, -1
	case number(to) < least:
		panic(refusal("a count runs backwards"))
	}
	return least, number(to)
}

// atom returns nil for a change of flags.
func (p *parser) atom() *syntax.Regexp {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return p.bracket().regexp()
	case '.':
		switch {
		case p.dotAll:
			return set(nil).complement().regexp()
		case p.crlf:
			return set{'\n', '\n', '\r', '\r'}.complement().regexp()
		}
		return set{'\n', '\n'}.complement().regexp()
	case '^':
		return p.anchor(syntax.OpBeginText, syntax.OpBeginLine, crlfLineStart)
	case '$':
		return p.anchor(syntax.OpEndText, syntax.OpEndLine, crlfLineEnd)
	case '*', '+', '?', '{':
		panic(refusal("a repetition has nothing to repeat"))
	case '\\':
		if re := p.boundary(); re != nil {
			return re
		}
		return p.folded(p.escape()).regexp()
	default:
		return p.folded(set{r, r}).regexp()
	}
}

func (p *parser) anchor(text, line syntax.Op, crlf assertion) *syntax.Regexp {
	switch {
	case !p.multiline:
		return &syntax.Regexp{Op: text}
	case p.crlf:
		return crlf.regexp()
	}
	return &syntax.Regexp{Op: line}
}

func (a assertion) regexp() *syntax.Regexp {
	return &syntax.Regexp{Op: syntax.OpCapture, Cap: int(a), Sub: []*syntax.Regexp{{Op: syntax.OpEmptyMatch}}}
}

// boundary reads what follows a backslash if it matches no character, and returns nil otherwise.
func (p *parser) boundary() *syntax.Regexp {
	var a assertion
	switch {
	case p.accept("A"):
		return &syntax.Regexp{Op: syntax.OpBeginText}
	case p.accept("z"):
		return &syntax.Regexp{Op: syntax.OpEndText}
	case p.accept("<"), p.accept("b{start}"):
		a = wordStart
	case p.accept(">"), p.accept("b{end}"):
		a = wordEnd
	case p.accept("b{start-half}"):
		a = wordStart | outsideWord
	case p.accept("b{end-half}"):
		a = wordEnd | outsideWord
	case p.accept("b"):
		a = wordStart | wordEnd
	case p.accept("B"):
		a = insideWord | outsideWord
	default:
		return nil
	}
	if !p.unicode {
		a |= asciiWords
	}
	return a.regexp()
}

// group = '(' ['?' (['P'] '<' name '>' | flags ':')] alternation ')' | '(?' flags ')'
func (p *parser) group() *syntax.Regexp {
	outer := p.flags
	switch {
	case p.accept("?="), p.accept("?!"), p.accept("?<="), p.accept("?<!"):
		panic(refusal("look-ahead and look-behind are not supported"))
	case p.accept("?P<"), p.accept("?<"):
		if p.through(">") == "" {
			panic(refusal("a group's name is empty"))
		}
	case p.accept("?)"):
		panic(refusal("a repetition has nothing to repeat"))
	case p.accept("?"):
		if p.setFlags() == ')' {
			return nil
		}
	}
	p.descend()
	re := p.alternation()
	p.depth--
	p.through(")")
	p.flags = outer
	return re
}

// setFlags reads flags through the ":" or ")" after them, which it returns.
func (p *parser) setFlags() rune {
	for on := true; ; {
		switch r := p.next(); r {
		case ':', ')':
			return r
		case '-':
			on = false
		case 'i':
			p.fold = on
		case 'm':
			p.multiline = on
		case 's':
			p.dotAll = on
		case 'x':
			p.verbose = on
		case 'u':
			p.unicode = on
		case 'R':
			p.crlf = on
		case 'U':
		default:
			panic(refusal("unknown flag " + strconv.QuoteRune(r)))
		}
	}
}
