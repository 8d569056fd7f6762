package jsonish

import "strings"

// A fenceLine is a line that opens or closes a code block. Only an opener has a label, and CRLF makes neither.
type fenceLine struct {
	start, end int // end is past the newline
	label      string
}

func (f fenceLine) opens() bool { return f.label != "" }

func fenceLines(text string) []fenceLine {
	if !strings.Contains(text, "```") {
		return nil
	}
	var found []fenceLine
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		label, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "```")
		if label = strings.TrimSuffix(label, "\n"); ok && !strings.ContainsFunc(label, outsideLabel) {
			found = append(found, fenceLine{end - len(line), end, label})
		}
	}
	return found
}

func outsideLabel(c rune) bool {
	return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != ' '
}

// fences returns each readable code block and, unless there is just one and nothing after it, the list of them
// and the text after the last. Text before and between the blocks is ignored.
func (r *reader) fences(text string) []Node {
	first, tail := len(r.pending), text
	for lines := fenceLines(text); len(lines) > 0; {
		opener := lines[0]
		if lines = lines[1:]; !opener.opens() {
			continue
		}
		for len(lines) > 0 && lines[0].opens() {
			lines = lines[1:]
		}
		if len(lines) == 0 {
			r.block(opener, text[opener.end:])
			break
		}
		// The block may hold fences of its own, so a later closer may be the one that makes it readable.
		closer := 0
		for i := 0; i < len(lines) && !lines[i].opens(); i++ {
			if r.block(opener, text[opener.end:lines[i].start]) {
				closer = i
				break
			}
		}
		tail, lines = text[lines[closer].end:], lines[closer+1:]
	}
	blocks := r.take(first)
	if blocks == nil || strings.TrimSpace(tail) == "" {
		return eachAndAll(blocks)
	}
	after, ok := r.read(tail, 0)
	if !ok {
		after = Node{Kind: String, Text: tail}
	}
	return append(blocks, Node{Kind: List, Items: blocks}, after)
}

func (r *reader) block(opener fenceLine, content string) bool {
	n, ok := r.read(strings.TrimSpace(content), 0)
	if ok {
		r.push(Node{Kind: Fence, Text: strings.TrimSpace(opener.label), Items: []Node{n}})
	}
	return ok
}
