// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Hint returns `; did you mean "name"?` for the known name closest to the one
// given, ready to append to a message, or "" if none is close.
func Hint(given string, known []string) string {
	const longest = 128
	if len(given) > longest {
		return ""
	}
	best, bestDistance := "", utf8.RuneCountInString(given)/3+2
	for _, name := range known {
		if len(name) > longest {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(given), strings.ToLower(name))
		if distance < bestDistance && distance < utf8.RuneCountInString(name) {
			best, bestDistance = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
