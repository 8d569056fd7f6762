package dataset

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// headerSearch is how many rows from the top may be the header, and headerSearchSize how many bytes.
const (
	headerSearch     = 30
	headerSearchSize = 64 << 10
)

// A record is a row of a CSV file that is not blank.
type record struct {
	line   int
	fields []string
	err    error
}

// A dialect is the way in which a CSV file was saved.
type dialect struct {
	separator rune
	padded    bool // a space follows each separator
}

// findHeader returns the dialect and the header that name the most columns that matter: of equals, the first.
// That passes over a title, and does not mistake decimal commas for separators.
func (r *reader) findHeader(source string) (best dialect, header record) {
	separators := []rune{',', ';', '\t', '|'}
	first, _, _ := strings.Cut(source, "\n")
	hint, hasHint := strings.CutPrefix(strings.ToLower(strings.TrimPrefix(first, `"`)), "sep=")
	if separator, _ := utf8.DecodeRuneInString(hint); hasHint && separator != utf8.RuneError && separator != '"' {
		separators = []rune{separator}
	}
	best, bestScore := dialect{separator: separators[0]}, -1
	for _, separator := range separators {
		seen := 0
		for rec := range (dialect{separator: separator}).records(source[:min(len(source), headerSearchSize)]) {
			if seen++; seen > headerSearch {
				break
			}
			if hasHint && rec.line == 1 {
				continue
			}
			// A header of one column fits any separator, and must not lose to a row that repeats its name.
			if score := r.countKnown(rec.fields); score > bestScore || score == bestScore && score > 0 && rec.line < header.line {
				best, header, bestScore = dialect{separator: separator}, rec, score
			}
		}
	}
	isTight := func(field string) bool { return !strings.HasPrefix(field, " ") }
	best.padded = best.separator != '\t' && len(header.fields) > 1 && !slices.ContainsFunc(header.fields[1:], isTight)
	return best, header
}

func (r *reader) countKnown(fields []string) int {
	known := map[string]bool{}
	for _, field := range fields {
		if c := r.column(strings.Trim(field, ` "`)); c.matters() {
			known[c.name] = true
		}
	}
	return len(known)
}

// records yields the rows of source. A quote inside a plain field is text, as it is to spreadsheets.
// A quoted field that does not end properly spoils only the line on which it starts.
func (d dialect) records(source string) iter.Seq[record] {
	return func(yield func(record) bool) {
		line := 1
		for strict, base, start := d.reader(source, false), 0, 0; start < len(source); {
			fields, err := strict.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			end := base + int(strict.InputOffset())
			for ; source[start] == '\n'; start++ {
				line++
			}
			if err != nil {
				fields, end, err = d.reread(source, start, err)
				strict, base = d.reader(source[end:], false), end
			}
			if (err != nil || slices.ContainsFunc(fields, isFilled)) && !yield(record{line, fields, err}) {
				return
			}
			line += strings.Count(source[start:end], "\n")
			start = end
		}
	}
}

// reread takes the record at start, which the strict reader refused, and returns where the next one starts.
func (d dialect) reread(source string, start int, refusal error) (fields []string, end int, err error) {
	first, _, _ := strings.Cut(source[start:], "\n")
	end = min(len(source), start+len(first)+1)
	// The line alone shows whether a quote is left open: only then does the added line end up in a field.
	lazy := d.reader(first+"\n.", true)
	fields, _ = lazy.Read()
	if errors.Is(refusal, csv.ErrBareQuote) && int(lazy.InputOffset()) == len(first)+1 {
		return fields, end, nil
	}
	return fields[:max(0, len(fields)-1)], end, errors.New(`a quote is not closed, or text follows it; put the whole field in quotes, and write a quote inside it as ""`)
}

func (d dialect) reader(source string, lazyQuotes bool) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(source))
	reader.Comma, reader.TrimLeadingSpace, reader.LazyQuotes, reader.FieldsPerRecord = d.separator, d.padded, lazyQuotes, -1
	return reader
}

func isFilled(field string) bool { return strings.TrimSpace(field) != "" }
