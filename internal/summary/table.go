package summary

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bamltest/bamltest/internal/text"
)

// maxCellBytes keeps one long label from widening every row.
const maxCellBytes = 120

// A Table has names in its first column and figures in the others. Its text is not yet safe for any format.
type Table struct {
	Title  string     `json:"title"`
	Header []string   `json:"header"`
	Rows   [][]string `json:"rows"`
	Footer string     `json:"footer,omitempty"`
	Matrix bool       `json:"matrix,omitempty"` // a confusion matrix: row i and column i+1 have the same label
}

// String returns the table in aligned columns, safe for a terminal, with no newline at the end.
func (t Table) String() string {
	rows := make([][]string, 0, len(t.Rows)+1)
	widths := make([]int, len(t.Header))
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = text.Line(text.Clip(cell, maxCellBytes))
			widths[i] = max(widths[i], utf8.RuneCountInString(cells[i]))
		}
		rows = append(rows, cells)
	}
	lines := []string{text.Line(t.Title)}
	for _, row := range rows {
		row[0] = fmt.Sprintf("  %-*s", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			row[i] = fmt.Sprintf("%*s", widths[i], row[i])
		}
		lines = append(lines, strings.TrimRight(strings.Join(row, "  "), " "))
	}
	if t.Footer != "" {
		lines = append(lines, "  "+t.Footer)
	}
	return text.Block("", strings.Join(lines, "\n"))
}

// Number returns n, which is not negative, with commas between the thousands.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Millis returns a number of milliseconds to the precision that a person wants: 812ms, 1.24s, 2m5s.
func Millis(ms float64) string {
	d := time.Duration(ms * float64(time.Millisecond))
	switch {
	case d >= time.Minute:
		return d.Round(time.Second).String()
	case d >= time.Second:
		return d.Round(10 * time.Millisecond).String()
	}
	return strconv.Itoa(int(math.Round(ms))) + "ms"
}

// Percent returns a rate to one decimal. It is 0% or 100% only if the rate is.
func Percent(rate float64) string {
	const rounding = 1e-12
	if rate > rounding && rate < 1-rounding {
		rate = min(max(rate, 0.001), 0.999)
	}
	return fmt.Sprintf("%.1f%%", 100*rate)
}
