package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/secret"
	"github.com/bamltest/bamltest/internal/text"
)

// A Diagnostic is a message about a place in the source.
type Diagnostic struct {
	Span    Span
	Message string
	Warning bool

	Experimental bool // it is about BAML's experimental syntax, which --features beta accepts in silence
}

// Errorf returns an error at span.
func Errorf(span Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Span: span, Message: fmt.Sprintf(format, args...)}
}

// Warnf returns a warning at span.
func Warnf(span Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{Span: span, Message: fmt.Sprintf(format, args...), Warning: true}
}

// Error draws the place, the message and the source line with the span marked.
func (d *Diagnostic) Error() string {
	message := d.Message
	if d.Warning {
		message = "warning: " + message
	}
	if d.Span.File == nil {
		return message
	}
	return fmt.Sprintf("%s: %s\n%s", d.Span, message, d.Span.excerpt())
}

// How many bytes of a long line, on each side of a span's start, are shown, and searched for a key.
const (
	excerptWidth = 120
	maskedWidth  = 1000
)

func (s Span) excerpt() string {
	number, lineStart := s.File.line(s.Start)
	start := max(lineStart, s.Start-maskedWidth)
	line := s.File.Text[start:min(len(s.File.Text), s.Start+maskedWidth)]
	if end := strings.IndexAny(line[s.Start-start:], "\r\n"); end >= 0 {
		line = line[:s.Start-start+end]
	}
	line = secret.MaskSource(line)
	before, after := line[:s.Start-start], line[s.Start-start:]
	before, after = before[max(0, len(before)-excerptWidth):], after[:min(len(after), excerptWidth)]
	shown := func(source string) string {
		return text.Line(strings.ReplaceAll(strings.ToValidUTF8(source, ""), "\t", "  "))
	}
	width := func(source string) int { return utf8.RuneCountInString(shown(source)) }
	gutter := fmt.Sprintf("  %d", number)
	return fmt.Sprintf("%s | %s\n%*s | %*s%s", gutter, shown(before+after), len(gutter), "", width(before), "",
		strings.Repeat("^", max(1, width(after[:min(len(after), s.End-s.Start)]))))
}

// A List is all the diagnostics of one job.
type List []*Diagnostic

// Sort orders the list by file and place.
func (l List) Sort() {
	path := func(d *Diagnostic) string {
		if d.Span.File == nil {
			return ""
		}
		return d.Span.File.Path
	}
	slices.SortStableFunc(l, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(path(a), path(b)), cmp.Compare(a.Span.Start, b.Span.Start))
	})
}

// Err returns the sorted list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	l.Sort()
	return l
}

func (l List) Error() string {
	drawn := make([]string, len(l))
	for i, d := range l {
		drawn[i] = d.Error()
	}
	return strings.Join(drawn, "\n")
}

// Unwrap lets errors.As find the first diagnostic.
func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, d := range l {
		errs[i] = d
	}
	return errs
}
