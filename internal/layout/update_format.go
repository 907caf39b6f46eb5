package layout

import "errors"

// The writer of updates, in package shadow, and their readers agree on these.

// SpareRemovals is how many removals a collection remembers beyond one for each
// element that it has. With more, the whole would be about as short.
const SpareRemovals = 64

// MaxDeltas is the length of a chain of deltas: enough for a round trip of a
// quarter of a second at 60 Hz, with a change in every frame.
const MaxDeltas = 16

// ErrMismatch is the cause of an error when an update cannot follow the state
// that its reader holds, which a correct server never brings about.
var ErrMismatch = errors.New("the update does not follow the state last received")

// ErrIndex is the cause of an error when an update sets an element that its slice or array lacks.
var ErrIndex = errors.New("an index is beyond the end of its slice or array")
