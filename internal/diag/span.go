// Package diag holds places in source files and the messages that point at them.
package diag

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// A File is the text of one source file. It never changes, so goroutines may share it.
type File struct {
	Path string // as shown to users: with slashes, from the project's root, such as baml_src/resume.baml
	Text string

	indexOnce  sync.Once
	lineStarts []int
	columns    []int // at each multiple of columnStride
}

// columnStride bounds the bytes that finding a column reads, since one line can hold thousands of places.
const columnStride = 1024

// line returns the number, from 1, and the start of the line that holds offset. LF, CRLF and CR end a line.
func (f *File) line(offset int) (number, start int) {
	f.indexOnce.Do(f.index)
	number = sort.SearchInts(f.lineStarts, offset+1)
	return number, f.lineStarts[number-1]
}

func (f *File) index() {
	f.lineStarts, f.columns = []int{0}, []int{1}
	column := 1
	for i := range len(f.Text) {
		if c := f.Text[i]; c == '\n' || c == '\r' && !strings.HasPrefix(f.Text[i+1:], "\n") {
			f.lineStarts, column = append(f.lineStarts, i+1), 1
		} else if utf8.RuneStart(c) {
			column++
		}
		if (i+1)%columnStride == 0 {
			f.columns = append(f.columns, column)
		}
	}
}

// A Span is a range of bytes in a file. The zero Span is no place.
type Span struct {
	File       *File
	Start, End int
}

// Text returns the source that s covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// Line returns the line on which s starts, from 1.
func (s Span) Line() int {
	number, _ := s.File.line(s.Start)
	return number
}

// Column returns the character at which s starts in its line, from 1.
func (s Span) Column() int {
	_, from := s.File.line(s.Start)
	column := 1
	if mark := s.Start / columnStride; mark*columnStride > from {
		from, column = mark*columnStride, s.File.columns[mark]
	}
	for i := from; i < s.Start; i++ {
		if utf8.RuneStart(s.File.Text[i]) {
			column++
		}
	}
	return column
}

// String returns file:line:column, the form that editors and terminals link.
func (s Span) String() string {
	if s.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", s.File.Path, s.Line(), s.Column())
}

// A Snippet is text cut from a file, perhaps without its indent and carriage returns, such as a prompt.
// Each line of Text is the end of the same line of Origin.
type Snippet struct {
	Text   string
	Origin Span
}

// NewSnippet returns a snippet that is a whole file of its own.
func NewSnippet(path, text string) Snippet {
	return Snippet{text, Span{&File{Path: path, Text: text}, 0, len(text)}}
}

// Span returns the place in the file of the bytes Text[start:end]. It reads the whole snippet.
func (s Snippet) Span(start, end int) Span { return s.Spans()(start, end) }

// Spans returns [Snippet.Span] for many calls: it reads the snippet once.
func (s Snippet) Spans() func(start, end int) Span {
	origin := s.Origin.Text()
	var ends, originEnds []int
	if len(origin) != len(s.Text) {
		ends, originEnds = lineEnds(s.Text), lineEnds(origin)
	}
	offset := func(at int) int {
		if ends == nil {
			return s.Origin.Start + at
		}
		n, _ := slices.BinarySearch(ends, at)
		line, lineStart := min(n, len(originEnds)-1), 0
		if line > 0 {
			lineStart = originEnds[line-1] + 1
		}
		width := len(strings.TrimSuffix(origin[lineStart:originEnds[line]], "\r"))
		return s.Origin.Start + lineStart + max(0, width-(ends[n]-at))
	}
	return func(start, end int) Span {
		from := offset(start)
		return Span{s.Origin.File, from, max(from, offset(end))}
	}
}

// lineEnds returns the offset of each line feed, and then the length.
func lineEnds(text string) []int {
	var ends []int
	end := -1
	for line := range strings.SplitSeq(text, "\n") {
		end += len(line) + 1
		ends = append(ends, end)
	}
	return ends
}
