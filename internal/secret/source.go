package secret

import "strings"

// shortestLiteral is the length from which a word after a credential's name is taken for its value.
const shortestLiteral = 12

// MaskSource returns a line of source with a * for each byte of what looks like a credential, so that columns hold.
// It goes by the look of the line, since one that does not parse has added nothing to a [Set].
func MaskSource(line string) string {
	masked := []byte(line)
	hide := func(start, size int) { copy(masked[start:], strings.Repeat("*", size)) }
	named, at := false, 0
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\"'#,()[]{}", r) }) {
		at += strings.Index(line[at:], word)
		switch {
		case strings.Contains(word, "://"):
			_, credentials := SplitURL(word)
			for _, credential := range credentials {
				hide(at+strings.LastIndex(word, credential), len(credential))
			}
		case named && len(word) >= shortestLiteral && !strings.HasPrefix(word, "env."):
			hide(at, len(word))
			named = false
		case word != "=":
			named = IsCredential(word)
		}
		at += len(word)
	}
	return string(masked)
}
