package document

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/internal/suggest"
)

// maxNotes keeps a file that is wrong throughout quick to refuse.
const maxNotes = 100

// A Position is a place in a file. Both numbers start at 1, and are zero for
// the file as a whole.
type Position struct{ Line, Column int }

// A Note says something about one place in a file.
type Note struct {
	Position
	Message string
}

// A Report collects notes. The zero Report is empty.
type Report struct {
	notes   []Note
	dropped int
}

// Add makes a note.
func (r *Report) Add(at Position, format string, args ...any) {
	if len(r.notes) == maxNotes {
		r.dropped++
		return
	}
	r.notes = append(r.notes, Note{at, fmt.Sprintf(format, args...)})
}

// Len returns how many notes have been made.
func (r *Report) Len() int { return len(r.notes) + r.dropped }

// Notes returns the notes in the order of the file.
func (r *Report) Notes() []Note {
	notes := slices.Clone(r.notes)
	slices.SortStableFunc(notes, func(a, b Note) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	notes = slices.Compact(notes)
	if r.dropped > 0 {
		notes = append(notes, Note{Message: fmt.Sprintf("and %d more", r.dropped)})
	}
	return notes
}

// Choices ends a message about an unknown name with the closest known one or,
// if none is close, with the first few. The search is made only if the message
// is kept.
func Choices(given string, known []string) fmt.Stringer { return choices{given, known} }

type choices struct {
	given string
	known []string
}

func (c choices) String() string {
	const most = 20
	switch hint := suggest.Hint(c.given, c.known); {
	case hint != "":
		return hint
	case len(c.known) == 0:
		return "; there are none to choose from"
	case len(c.known) > most:
		return "; use " + Either(append(c.known[:most:most], "another"))
	}
	return "; use " + Either(c.known)
}

// Either joins words as "a, b or c".
func Either(words []string) string {
	shown := make([]string, len(words))
	for i, word := range words {
		shown[i] = Quote(word)
		if shown[i] == `"`+word+`"` {
			shown[i] = word
		}
	}
	if last := len(shown) - 1; last > 0 {
		return strings.Join(shown[:last], ", ") + " or " + shown[last]
	}
	return strings.Join(shown, "")
}

// Quote makes text from a file short and safe to print.
func Quote(text string) string {
	const longest = 64
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return strconv.Quote(text)
}
