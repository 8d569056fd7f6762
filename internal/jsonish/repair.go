package jsonish

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A position is the place of a token in its container. It decides what ends the token.
type position uint8

const (
	atTop position = iota
	atKey
	atValue
	atItem
)

// A repairer reads text that is nearly JSON in one pass, and never fails: commas and colons are optional, strings
// may have any quotes or none, comments are skipped, and the end of the text closes everything.
// Its oddities are BAML's (jsonish's fixing_parser), since they change the values that applications get.
type repairer struct {
	*reader
	rest string
}

// repair returns the one value at the top of text or, if there are several, its lists and objects.
func (r *reader) repair(text string) []Node {
	first := len(r.pending)
	p := repairer{r, text}
	for p.rest != "" {
		if n, ok := p.token(atTop, 1); ok {
			r.push(n)
		}
	}
	found := r.take(first)
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(n Node) bool { return n.Kind != List && n.Kind != Object })
	}
	if len(found) == 0 || found[0].Kind == String && found[0].Text == text {
		return nil
	}
	if len(found) > 1 {
		for i, n := range found {
			found[i] = Node{Kind: Repaired, Items: []Node{n}}
		}
	}
	return found
}

// token reads a value, or passes over something that is none.
func (p *repairer) token(at position, depth int) (Node, bool) {
	c, size := utf8.DecodeRuneInString(p.rest)
	switch c {
	case '{':
		return p.container(Object, '}', depth), true
	case '[':
		return p.container(List, ']', depth), true
	case '"', '\'', '`':
		return p.quoted(at), true
	case '/':
		switch {
		case strings.HasPrefix(p.rest, "//"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case strings.HasPrefix(p.rest, "/*"):
			_, p.rest, _ = strings.Cut(p.rest[2:], "*/")
		case at == atKey || at == atValue:
			return p.bare(at, charsEnd(p.rest, 2)), true
		default:
			p.rest = p.rest[1:]
		}
		return Node{}, false
	}
	if unicode.IsSpace(c) {
		p.rest = p.rest[size:]
		return Node{}, false
	}
	return p.bare(at, size), true
}

func (p *repairer) container(kind Kind, closer byte, depth int) Node {
	if depth > maxDepth {
		panic(refusal{fmt.Errorf("the reply nests more than %d deep, which is the limit", maxDepth)})
	}
	first, at, key := len(p.pending), atItem, ""
	if kind == Object {
		at = atKey
	}
	for p.rest = p.rest[1:]; p.rest != ""; {
		switch c := p.rest[0]; {
		case c == closer:
			p.rest = p.rest[1:]
			return Node{Kind: kind, Items: p.take(first)}
		case c == ' ' || c == ',' || c == ':' && kind == Object:
			p.rest = p.rest[1:]
			continue
		}
		n, ok := p.token(at, depth+1)
		switch {
		case !ok:
		case at == atKey:
			if key, at = n.String(), atValue; n.Kind != String {
				p.spend(len(key))
			}
		case at == atValue:
			n.Key, at = key, atKey
			p.push(n)
		default:
			p.push(n)
		}
	}
	return Node{Kind: kind, Flaw: Cut, Items: p.take(first)}
}

// bare reads a token with no quotes, whose first bytes are content whatever they are.
func (p *repairer) bare(at position, first int) Node {
	end, resume := bareEnd(p.rest, first, at)
	token := strings.TrimSpace(p.rest[:end])
	n, ok := scalar(token)
	if !ok {
		n = Node{Kind: String, Text: token}
	}
	// BAML counts the token in bytes and moves on by as many characters.
	p.skipTo(first+charsEnd(p.rest[first:], resume-first), end, &n)
	return n
}

// skipTo moves on to offset next, though n ended at end, and marks n if that skips anything of substance.
func (p *repairer) skipTo(next, end int, n *Node) {
	if next > end && strings.Trim(p.rest[end:next], " \t\r\n,:") != "" {
		n.Flaw = Overrun
	}
	p.rest = p.rest[next:]
}

// bareEnd returns where the token at the start of s ends, and where reading goes on.
func bareEnd(s string, first int, at position) (end, resume int) {
	if at == atValue {
		return bareValueEnd(s, first)
	}
	if i := strings.IndexAny(s[first:], [...]string{atTop: "{[", atKey: ":", atItem: ",]"}[at]); i >= 0 {
		return first + i, first + i
	}
	return len(s), len(s)
}

// bareValueEnd ends a value at a closing brace, or at a comma that does not seem to be part of a sentence.
func bareValueEnd(s string, first int) (end, resume int) {
	sentence := false
	for i := first; i < len(s); i++ {
		if s[i] == '}' || s[i] == ',' && (i+1 == len(s) || s[i+1] == '\n') {
			return i, i
		}
		if s[i] != ',' || s[i+1] != ' ' {
			continue
		}
		if sentence = sentence || isSentence(s[:i]); !sentence {
			return i, i
		}
		next, closes := afterComma(s[i+1:])
		if closes {
			return i, i
		}
		// What was looked at is content, even a brace. If that uses up the text, it is read a second time.
		if i+1+next == len(s) {
			return len(s), i + 1
		}
		i += next
	}
	return len(s), len(s)
}

func isSentence(token string) bool {
	if !strings.ContainsAny(token, " (") {
		return false
	}
	token = strings.TrimSpace(token)
	_, number := ParseNumber(token)
	return !number && !strings.EqualFold(token, "true") && !strings.EqualFold(token, "false") && !strings.EqualFold(token, "null")
}

// afterComma looks past spaces for a new line, a key or a comment. If there is none, it says how far it looked.
func afterComma(s string) (looked int, closes bool) {
	blank := true
	for i, c := range s {
		switch {
		case c == '"', c == '\n' && blank, startsComment(s[i:]):
			return 0, true
		case c == '/':
			blank = false
		case c != ' ' && c != '\n':
			return i + utf8.RuneLen(c), false
		}
	}
	return len(s), false
}

func startsComment(s string) bool { return strings.HasPrefix(s, "//") || strings.HasPrefix(s, "/*") }

// charsEnd returns the offset after the first n characters of s, or its length.
func charsEnd(s string, n int) int {
	for i := range s {
		if n == 0 {
			return i
		}
		n--
	}
	return len(s)
}
