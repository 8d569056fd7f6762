package review

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/bamltest/bamltest/internal/jsondiff"
	"github.com/bamltest/bamltest/internal/result"
	"github.com/bamltest/bamltest/internal/text"
	"github.com/bamltest/bamltest/internal/value"
)

// argumentBytes is how much of each text among the arguments is shown. The value is never clipped.
const argumentBytes = 2000

// An item is a test to review, with the value that is approved now, or nil.
type item struct {
	test     *result.Test
	approved json.RawMessage
}

type screen struct {
	out   io.Writer
	color bool
}

func (s screen) paint(c text.Colour, words string) string { return c.Paint(s.color, words) }

func (s screen) show(it item, number, total int) error {
	t := it.test
	var b strings.Builder
	fmt.Fprintf(&b, "\n%s  %s\n", s.paint(text.Bold, text.Line(fmt.Sprintf("[%d/%d] %s", number, total, t.Name()))),
		s.paint(text.Dim, text.Line(fmt.Sprintf("%s:%d", t.File, t.Line))))
	section := func(heading string, c text.Colour, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&b, "%s\n%s\n", s.paint(text.Bold, heading+":"), s.paint(c, text.Block("  ", strings.Join(lines, "\n"))))
		}
	}
	if len(t.Args) > len("{}") {
		section("arguments", "", outline(t.Args, argumentBytes))
	}
	section("value", "", outline(t.Value, math.MaxInt))
	var falseChecks []string
	for _, a := range t.Assertions {
		if !a.Passed {
			falseChecks = append(falseChecks, a.Explain())
		}
	}
	section("false checks", text.Red, falseChecks)
	section("notes", text.Yellow, t.Notes)
	if it.approved != nil {
		section("changes from the approved value", text.Yellow, result.Changes(it.approved, t.Value))
	}
	section("repeats", text.Yellow, otherValues(t))
	_, err := io.WriteString(s.out, b.String())
	return err
}

func (s screen) ask() { fmt.Fprint(s.out, s.paint(text.Bold, "[a]pprove  [r]eject  [s]kip  [q]uit: ")) }

func (s screen) answer(c choice) {
	fmt.Fprintln(s.out, s.paint(map[choice]text.Colour{approve: text.Green, reject: text.Red}[c], string(c)))
}

// otherValues warns that approving the value on show does nothing for the samples that gave another.
func otherValues(t *result.Test) []string {
	var lines []string
	for i, sample := range t.Repeats {
		if sample.Status == result.NeedsReview && !jsondiff.Equal(sample.Value, t.Value) {
			changes := strings.Join(result.Changes(t.Value, sample.Value), "; ")
			lines = append(lines, fmt.Sprintf("sample %d differs, and would still need review: %s", i+1, text.Clip(changes, argumentBytes)))
		}
	}
	return lines
}

// outline lays a value out with a line for each field and item, and text of several lines as it reads.
func outline(document json.RawMessage, textBytes int) []string {
	v, err := value.ParseJSON(string(document))
	if err != nil {
		return []string{string(document)}
	}
	var lines []string
	var add func(indent, label string, v value.Value)
	add = func(indent, label string, v value.Value) {
		inner := indent
		open := func() {
			if label != "" {
				lines, inner = append(lines, indent+strings.TrimSuffix(label, " ")), indent+"  "
			}
		}
		s, _ := v.(value.String)
		if s != "" {
			s = value.String(text.Clip(string(s), textBytes))
			v = s
		}
		m, _ := v.(*value.Map)
		list, _ := v.(value.List)
		switch {
		case m.Len() > 0:
			open()
			for key, field := range m.All() {
				add(inner, text.Line(key)+": ", field)
			}
		case len(list) > 0:
			open()
			for i, item := range list {
				add(inner, fmt.Sprintf("[%d] ", i), item)
			}
		case strings.Contains(string(s), "\n"):
			open()
			for line := range strings.SplitSeq(string(s), "\n") {
				lines = append(lines, inner+"| "+text.Line(line))
			}
		default:
			lines = append(lines, indent+label+string(value.JSON(v)))
		}
	}
	add("", "", v)
	return lines
}
