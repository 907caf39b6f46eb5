package replication

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// A Placement identifies an actor of the level data.
type Placement struct {
	_ struct{}

	// Name is unique among its level's placed actors.
	Name string
	// Level, if not empty, is the streaming level that the actor belongs to.
	Level string
}

func (p Placement) check() error {
	if p.Name == "" || len(p.Name) > MaxNameLength || len(p.Level) > MaxNameLength {
		return fmt.Errorf("a placed name takes 1 to %d bytes, and a level's at most that", MaxNameLength)
	}
	return nil
}

// A placedKey stands for a [Placement] on the wire. A subobject's has no level.
type placedKey uint64

func (p Placement) key() placedKey {
	h := fnv.New64a()
	_, _ = io.WriteString(h, p.Level+"\x00"+p.Name) // a hash never fails
	return placedKey(h.Sum64())
}

func (k placedKey) write(w *bitio.Writer) {
	w.Bits(uint64(uint32(k)), 32)
	w.Bits(uint64(k>>32), 32)
}

func readPlacedKey(r *bitio.Reader) placedKey { return placedKey(r.Bits(32) | r.Bits(32)<<32) }

const checksumBits = 32

// checksumOf digests a placed state, so that a client can tell whether its own is
// the same. It leaves out the fields that have conditions, which may be secret.
func checksumOf(def *classDef, state layout.Ptr) (uint32, error) {
	var w bitio.Writer
	err := def.layout.WritePublic(&w, state)
	h := fnv.New32a()
	_, _ = h.Write(w.Data()) // a hash never fails
	return h.Sum32(), err
}

// placed is what the server remembers of how an object was placed.
type placed struct {
	key      placedKey
	baseline shadow.Row
	checksum uint32
	isSound  bool  // the state had no bad value, so a client can have it too
	site     *site // nil for a subobject
}

func (s *Server) place(o *object, at Placement) error {
	if err := at.check(); err != nil {
		return err
	}
	st, err := s.world.sites.occupy(at, o)
	if err != nil {
		return err
	}
	s.keepBaseline(o, st.key).site = st
	return nil
}

func (s *Server) placeSubobject(o, parent *object, name string) error {
	x, at := parent.root().extras, Placement{Name: name}
	if _, taken := x.names[at.key()]; taken {
		return fmt.Errorf("its actor already has, or had, a subobject placed as %q", name)
	}
	if parent.extras.placed == nil {
		return errors.New("its parent is not placed; use Attach")
	}
	if err := at.check(); err != nil {
		return err
	}
	if x.names == nil {
		x.names = map[placedKey]struct{}{}
	}
	x.names[at.key()] = struct{}{}
	s.keepBaseline(o, at.key())
	return nil
}

func (s *Server) keepBaseline(o *object, key placedKey) *placed {
	// A copy is committed, since a keyed list's marks serve one row only.
	l, table := o.store.def.layout, o.store.table
	state := layout.PtrOf(newState(l))
	s.copyState(o, state, o.state)
	checksum, err := checksumOf(o.store.def, state)
	p := &placed{key: key, baseline: table.Add(), checksum: checksum, isSound: err == nil}
	table.Commit(p.baseline, state, s.frame)
	o.more().placed = p
	return p
}

// site returns where an actor was placed, or nil.
func (o *object) site() *site {
	if o.extras == nil || o.extras.placed == nil {
		return nil
	}
	return o.extras.placed.site
}
