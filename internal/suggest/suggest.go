// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
)

// Hint returns `; did you mean "name"?` for the known name closest to the one
// given, ready to append to a message, or "" if none is close.
func Hint(given string, known []string) string {
	const longest = 128
	if len(given) > longest {
		return ""
	}
	best, bestDistance := "", len(given)/3+2
	for _, name := range known {
		if len(name) > longest {
			continue
		}
		if d := distance(strings.ToLower(given), strings.ToLower(name)); d < bestDistance && d < len(name) {
			best, bestDistance = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
