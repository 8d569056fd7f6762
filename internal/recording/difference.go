package recording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/bamltest/bamltest/internal/casefile"
	"github.com/bamltest/bamltest/internal/text"
)

// How much of a difference is shown.
const (
	contextLines = 2
	shownLines   = 40
	lineWidth    = 200 // bytes
)

// Difference shows how current's request differs from the recorded one, as the changed lines of its file
// with a few around them. The text has not been made safe for a terminal.
func Difference(recorded, current Call) string {
	before, after := casefile.Format(recorded.asked())+"\n", casefile.Format(current.asked())+"\n"
	diff, err := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	if err != nil || len(diff.Hunks) == 0 {
		return "the recorded request is the same, so the change is in what a recording does not show, such as another member of a fallback or round-robin"
	}
	lines := []string{"--- recorded", "+++ now"}
	for i, hunk := range diff.Hunks {
		if i > 0 {
			lines = append(lines, "  …")
		}
		lines = append(lines, drawHunk(hunk.Lines)...)
	}
	if len(lines) > shownLines {
		lines = append(lines[:shownLines], fmt.Sprintf("  … and %s", text.Count(len(lines)-shownLines, "more line")))
	}
	return strings.Join(lines, "\n")
}

// drawHunk cuts long lines around the first place where a removed line and its replacement part ways.
func drawHunk(lines []udiff.Line) []string {
	first := func(kind udiff.OpKind) string {
		if i := slices.IndexFunc(lines, func(l udiff.Line) bool { return l.Kind == kind }); i >= 0 {
			return lines[i].Content
		}
		return ""
	}
	removed, added := first(udiff.Delete), first(udiff.Insert)
	common := 0
	for common < min(len(removed), len(added)) && removed[common] == added[common] {
		common++
	}
	drawn := make([]string, len(lines))
	for i, line := range lines {
		mark, content := "  ", strings.TrimSuffix(line.Content, "\n")
		switch line.Kind {
		case udiff.Delete:
			mark = "- "
		case udiff.Insert:
			mark = "+ "
		}
		if common > lineWidth/2 && len(content) > lineWidth && strings.HasPrefix(content, removed[:common]) {
			content = "… " + strings.ToValidUTF8(content[common-lineWidth/4:], "")
		}
		drawn[i] = mark + text.Clip(content, lineWidth)
	}
	return drawn
}
