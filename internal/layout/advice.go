package layout

import (
	"strings"

	"github.com/repgraph/repgraph/internal/suggest"
)

// advice returns the end of an error message about an unknown word: the nearest
// known word if one is near, and otherwise the choices.
func advice(word string, known []string) string {
	const mostListed = 20
	switch hint := suggest.Hint(word, known); {
	case hint != "":
		return hint
	case len(known) == 0:
		return "; there are none"
	case len(known) > mostListed:
		return "; choose from " + strings.Join(known[:mostListed], ", ") + ", …"
	}
	return "; choose from " + strings.Join(known, ", ")
}
