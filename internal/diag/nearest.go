package diag

import (
	"fmt"
	"iter"
	"strings"
)

// longestName bounds the quadratic comparison: nobody misspells a longer name.
const longestName = 200

// Nearest returns the candidate that name most likely misspells, or "" if none is close.
// Of equally near ones it returns the least, so the order of the candidates does not matter.
func Nearest(name string, candidates iter.Seq[string]) string {
	if len(name) > longestName {
		return ""
	}
	folded := strings.ToLower(name)
	best, limit := "", (len(name)+2)/3
	for candidate := range candidates {
		if candidate == name || max(len(candidate)-len(name), len(name)-len(candidate)) > limit {
			continue
		}
		d := editDistance(folded, strings.ToLower(candidate))
		if d < limit || d == limit && (best == "" || candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

// Suggest returns ` (did you mean "x"?)` for the nearest candidate, or "".
func Suggest(name string, candidates iter.Seq[string]) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	return ""
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range len(b) {
			replaced := previous[j]
			if a[i] != b[j] {
				replaced++
			}
			row[j+1] = min(replaced, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
