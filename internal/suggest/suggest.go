// Package suggest finds the name that a user probably meant.
package suggest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// mostNames is the most names that [HintFrom] searches.
const mostNames = 100

// HintFrom is [Hint] for the keys of a map that can grow while a game runs, and in
// which a failed look-up must stay cheap. With more than 100 keys it suggests none.
func HintFrom[V any](given string, known map[string]V) string {
	if len(known) > mostNames {
		return ""
	}
	return Hint(given, slices.Sorted(maps.Keys(known)))
}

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
