package wire

import (
	"fmt"
	"hash/fnv"
	"io"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Placement is where the level data has an actor. A subobject's has no level.
type Placement struct{ Level, Name string }

// Check returns an error if a name is missing or too long.
func (p Placement) Check() error {
	if p.Name == "" || len(p.Name) > MaxNameLength || len(p.Level) > MaxNameLength {
		return fmt.Errorf("a placed name takes 1 to %d bytes, and a level's at most that", MaxNameLength)
	}
	return nil
}

// A Key stands for a [Placement] on the wire.
type Key uint64

// Key returns the hash of the level and the name.
func (p Placement) Key() Key {
	h := fnv.New64a()
	_, _ = io.WriteString(h, p.Level+"\x00"+p.Name) // a hash never fails
	return Key(h.Sum64())
}

func (k Key) write(w *bitio.Writer) {
	w.Bits(uint64(uint32(k)), 32)
	w.Bits(uint64(k>>32), 32)
}

func readKey(r *bitio.Reader) Key { return Key(r.Bits(32) | r.Bits(32)<<32) }

// Checksum digests a placed state, so that a client can tell whether its own is
// the same. It leaves out the fields that have conditions, which may be secret.
func Checksum(l *layout.Layout, state layout.Ptr) (uint32, error) {
	var w bitio.Writer
	err := l.WritePublic(&w, state)
	h := fnv.New32a()
	_, _ = h.Write(w.Data()) // a hash never fails
	return h.Sum32(), err
}
