package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Rust follows Unicode's SpecialCasing.txt, where package strings maps one letter to one.
// golang.org/x/text/cases does too, but would add 6% to the cold build of a user's tests.

func isASCII(s string) bool { return consistsOf(s, func(r rune) bool { return r < utf8.RuneSelf }) }

func upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	var b strings.Builder
	for _, r := range s {
		if hasLongCapital(r) {
			b.WriteString(longCapital(r))
		} else {
			b.WriteRune(unicode.ToUpper(r))
		}
	}
	return b.String()
}

// hasLongCapital reports whether the capital of r may be several characters, as that of a ligature is.
func hasLongCapital(r rune) bool {
	return strings.ContainsRune("ßŉǰΐΰևẖẗẘẙẚ", r) || r >= 'ὐ' && r <= 'ῼ' && unicode.IsLetter(r) || r >= 'ﬀ' && r <= 'ﬗ'
}

func longCapital(r rune) string {
	const iotaSubscript = "\u0345"
	parts := norm.NFKD.String(string(r))
	switch letter, subscripted := strings.CutSuffix(parts, iotaSubscript); {
	case r == 'ß':
		return "SS"
	case subscripted:
		return upper(norm.NFC.String(letter)) + "Ι"
	case unicode.IsLower(r) && unicode.ToUpper(r) == r:
		return strings.ToUpper(parts)
	}
	return string(unicode.ToUpper(r))
}

func lower(s string) string {
	if !strings.Contains(s, "İ") && !strings.Contains(s, "Σ") {
		return strings.ToLower(s)
	}
	var b strings.Builder
	for at, r := range s {
		switch {
		case r == 'İ':
			b.WriteString("i\u0307")
		case r == 'Σ' && endsWord(s[:at], s[at+len("Σ"):]):
			b.WriteRune('ς')
		default:
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return b.String()
}

// endsWord is Unicode's condition Final_Sigma, for the letter between two texts.
func endsWord(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, isCaseIgnorable))
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(after, isCaseIgnorable))
	return isCased(previous) && !isCased(next)
}

func isCased(r rune) bool { return isLower(r) || isUpper(r) || unicode.IsTitle(r) }

func isCaseIgnorable(r rune) bool {
	const insideWords = "'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a"
	return unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Lm, unicode.Sk) || strings.ContainsRune(insideWords, r)
}

// fold returns the same string for those that differ only in case.
func fold(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return strings.ToLower(upper(s))
}

func capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return upper(s[:size]) + lower(s[size:])
}

// title capitalizes what follows whitespace or ASCII punctuation.
func title(s string) string {
	var b strings.Builder
	start := 0
	for at, r := range s {
		if unicode.IsSpace(r) || r < utf8.RuneSelf && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			b.WriteString(capitalize(s[start:at]))
			b.WriteRune(r)
			start = at + utf8.RuneLen(r)
		}
	}
	return b.String() + capitalize(s[start:])
}
