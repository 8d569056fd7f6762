package reply

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/bamltest/bamltest/internal/jsonish"
	"github.com/bamltest/bamltest/internal/project"
	"github.com/bamltest/bamltest/internal/value"
)

// Text is matched to an enum, a literal or a bool in up to three passes, which change the text and the spellings alike.
// Each pass tries equality, then equality without accents, then substrings. The first try that finds anything decides.
const (
	asWritten = iota
	stripped  // only letters, digits, - and _
	lowered   // and those in lower case
	passes
)

// forms are the versions of a string that the passes compare, made as they are needed.
type forms struct {
	text, folded [passes]string
	made         int
}

func (f *forms) at(pass int) (text, folded string) {
	for ; f.made <= pass; f.made++ {
		switch f.made {
		case stripped:
			f.text[stripped] = strings.Map(keepInName, f.text[asWritten])
		case lowered:
			f.text[lowered] = lower(f.text[stripped])
		}
		f.folded[f.made] = fold(f.text[f.made])
	}
	return f.text[pass], f.folded[pass]
}

func formsOf(s string) *forms { return &forms{text: [passes]string{s}} }

// A spelling is one way to write a value.
type spelling struct {
	value value.Value
	*forms
}

// A matcher keeps what would be made again for each item of a list or each member of a union.
type matcher struct {
	names   map[string]*forms
	enums   map[*project.Enum][]spelling
	bools   []spelling
	node    *jsonish.Node // the latest that was displayed
	text    string        // of node
	subject *forms        // of text, or nil
}

func (m *matcher) forms(s string) *forms {
	if m.names[s] == nil {
		if m.names == nil {
			m.names = map[string]*forms{}
		}
		m.names[s] = formsOf(s)
	}
	return m.names[s]
}

func (m *matcher) enumSpellings(enum *project.Enum) []spelling {
	if spellings, ok := m.enums[enum]; ok {
		return spellings
	}
	spellings := make([]spelling, 0, len(enum.Values))
	for _, decl := range enum.Values {
		if decl.Skip {
			continue
		}
		var v value.Value = value.Enum{Type: enum.Name, Name: decl.Name}
		spellings = append(spellings, spelling{v, formsOf(decl.Label)})
		if description := strings.TrimSpace(decl.Description); description != "" {
			spellings = append(spellings, spelling{v, formsOf(description)}, spelling{v, formsOf(decl.Label + ": " + description)})
		}
	}
	if m.enums == nil {
		m.enums = map[*project.Enum][]spelling{}
	}
	m.enums[enum] = spellings
	return spellings
}

func (m *matcher) boolSpellings() []spelling {
	if m.bools == nil {
		for i, s := range [...]string{"true", "True", "TRUE", "false", "False", "FALSE"} {
			m.bools = append(m.bools, spelling{value.Bool(i < 3), formsOf(s)})
		}
	}
	return m.bools
}

// sameName reports whether key equals label in any pass.
func (m *matcher) sameName(key, label string) bool {
	if key == label {
		return true
	}
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(key) && key[i] < utf8.RuneSelf && keepInName(rune(key[i])) < 0 {
			i++
		}
		for j < len(label) && label[j] < utf8.RuneSelf && keepInName(rune(label[j])) < 0 {
			j++
		}
		switch {
		case i < len(key) && key[i] >= utf8.RuneSelf, j < len(label) && label[j] >= utf8.RuneSelf:
			return equalInAnyPass(m.forms(strings.TrimSpace(key)), m.forms(label))
		case i == len(key) || j == len(label):
			return i == len(key) && j == len(label)
		case unicode.ToLower(rune(key[i])) != unicode.ToLower(rune(label[j])):
			return false
		}
	}
}

func equalInAnyPass(a, b *forms) bool {
	a.at(lowered)
	b.at(lowered)
	return a.folded[asWritten] == b.folded[asWritten] || a.folded[stripped] == b.folded[stripped] || a.folded[lowered] == b.folded[lowered]
}

// display returns n as a string.
func (p *fitter) display(n *jsonish.Node) string {
	if m := &p.matcher; m.node != n {
		m.node, m.text, m.subject = n, n.String(), nil
		p.spend(len(m.text) / bytesPerStep)
	}
	return p.matcher.text
}

// match returns the value that n spells.
func (p *fitter) match(t *project.Type, n *jsonish.Node, spellings []spelling) fit {
	if text := p.display(n); p.matcher.subject == nil {
		p.matcher.subject = formsOf(strings.TrimSpace(text))
	}
	subject := p.matcher.subject
	for pass := range passes {
		f := fit{value: equalSpelling(subject, spellings, pass)}
		if f.failed() {
			found := p.occurrences(subject, spellings, pass)
			if found == nil {
				continue
			}
			best, tied := mostFrequent(found, spellings)
			if tied != nil {
				return fit{score: 1, remarks: &remark{fact: ambiguous, node: n, want: t, value: value.List{best, tied}}}
			}
			f = marked(best, substring)
			if equalSpelling(subject, spellings, lowered) != best { // else only quotes or a full stop were passed over
				f.note(remark{fact: matchedInside, node: n, value: best})
			}
		}
		if n.Kind != jsonish.String {
			f.mark(displayed)
		}
		return f
	}
	return mismatch(t, n)
}

func equalSpelling(subject *forms, spellings []spelling, pass int) (v value.Value) {
	text, folded := subject.at(pass)
	for _, s := range spellings {
		switch sText, sFolded := s.at(pass); {
		case sText == text:
			return s.value
		case sFolded == folded && v == nil:
			v = s.value
		}
	}
	return v
}

// An occurrence is a place where a spelling is found.
type occurrence struct{ start, end, spelling int }

// occurrences finds the spellings in the text or, failing that, both without accents. Words have no borders,
// an empty spelling is found everywhere, and a length is always that with accents.
func (p *fitter) occurrences(subject *forms, spellings []spelling, pass int) (found []occurrence) {
	for _, withAccents := range [...]bool{true, false} {
		for i, s := range spellings {
			text, sought := subject.text[pass], s.text[pass]
			if !withAccents {
				if text == subject.folded[pass] && sought == s.folded[pass] {
					continue
				}
				text, sought = subject.folded[pass], s.folded[pass]
			}
			p.spend(len(text) / searchedPerStep)
			for from := 0; from <= len(text); {
				at := strings.Index(text[from:], sought)
				if at < 0 {
					break
				}
				p.spend(1)
				found = append(found, occurrence{from + at, from + at + len(s.text[pass]), i})
				_, char := utf8.DecodeRuneInString(text[from+at:])
				from += at + cmp.Or(len(sought), char, 1)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// mostFrequent returns the value that is found most often, not counting overlaps, and another if there is a tie.
func mostFrequent(found []occurrence, spellings []spelling) (best, tied value.Value) {
	slices.SortFunc(found, func(a, b occurrence) int {
		return cmp.Or(a.start-b.start, b.end-a.end, a.spelling-b.spelling)
	})
	counts, end, most := map[value.Value]int{}, 0, 0
	for _, o := range found {
		if o.start < end {
			continue
		}
		v := spellings[o.spelling].value
		end = o.end
		if counts[v]++; counts[v] > most {
			best, tied, most = v, nil, counts[v]
		} else if counts[v] == most {
			tied = v
		}
	}
	return best, tied
}

// keepInName returns c if it is alphanumeric to Rust, or is - or _; else -1.
func keepInName(c rune) rune {
	if unicode.IsLetter(c) || unicode.IsNumber(c) || c == '-' || c == '_' || c >= utf8.RuneSelf && unicode.Is(unicode.Other_Alphabetic, c) {
		return c
	}
	return -1
}

// lower has the two special cases of Unicode that strings.ToLower lacks: the dotted I and the final sigma.
func lower(s string) string {
	if !strings.Contains(s, "Σ") && !strings.Contains(s, "İ") {
		return strings.ToLower(s)
	}
	chars := []rune(strings.ReplaceAll(s, "İ", "i\u0307"))
	cased := func(i int) bool {
		return i >= 0 && i < len(chars) && unicode.In(chars[i], unicode.Upper, unicode.Lower, unicode.Title)
	}
	for i, c := range chars {
		if c == 'Σ' && cased(i-1) && !cased(i+1) {
			chars[i] = 'ς'
		}
	}
	return strings.ToLower(string(chars))
}

var ligatures = strings.NewReplacer("ß", "ss", "æ", "ae", "Æ", "AE", "ø", "o", "Ø", "O", "œ", "oe", "Œ", "OE")

// fold removes accents.
func fold(s string) string {
	if !strings.ContainsFunc(s, func(c rune) bool { return c >= utf8.RuneSelf }) {
		return s
	}
	return strings.Map(func(c rune) rune {
		if c >= utf8.RuneSelf && unicode.IsMark(c) {
			return -1
		}
		return c
	}, norm.NFKD.String(ligatures.Replace(s)))
}
