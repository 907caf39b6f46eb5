package replication

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A Placement identifies an actor of the level data.
type Placement struct {
	_ struct{}

	// Name is unique among the world's placed actors.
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

// placed is what the server remembers of how an object was placed.
type placed struct {
	symbol   uint32
	baseline layout.Row
}

// placements tracks which names are taken, and which placed actors have been
// destroyed: every client must hear of those, as it makes them itself.
type placements struct {
	taken     map[string]*object
	graves    []grave
	graveOf   map[string]uint64 // by name, the one that still counts
	lastGrave uint64
}

type grave struct {
	serial uint64
	symbol uint32
	name   string
}

func (s *Server) place(o *object, at Placement) error {
	p := &s.world.placements
	if err := at.check(); err != nil {
		return err
	}
	if other := p.taken[at.Name]; other != nil {
		return fmt.Errorf("%s %d is already placed as %q; give each its own name", other.store.def.name, other.id, at.Name)
	}
	number, err := s.world.symbols.add(symbol{at.Name, o.id})
	if err != nil {
		return err
	}
	if p.taken == nil {
		p.taken, p.graveOf = map[string]*object{}, map[string]uint64{}
	}
	p.taken[at.Name] = o
	s.keepBaseline(o, number)
	if _, buried := p.graveOf[at.Name]; buried {
		p.dig(o) // clients that were told of the last one must hear of this
	}
	return nil
}

func (s *Server) placeSubobject(o, parent *object, name string) error {
	x := parent.root().extras
	if _, taken := x.names[name]; taken {
		return fmt.Errorf("its actor already has, or had, a subobject placed as %q", name)
	}
	if parent.extras.placed == nil {
		return errors.New("its parent is not placed; use Attach")
	}
	if err := (Placement{Name: name}).check(); err != nil {
		return err
	}
	number, err := s.world.symbols.Name(name)
	if err != nil {
		return err
	}
	if x.names == nil {
		x.names = map[string]struct{}{}
	}
	x.names[name] = struct{}{}
	s.keepBaseline(o, number)
	return nil
}

func (s *Server) keepBaseline(o *object, symbol uint32) {
	// A copy is committed, since a keyed list's marks serve one row only.
	l, table := o.store.def.layout, o.store.table
	state := layout.PtrOf(newState(l))
	l.Copy(state, o.state)
	o.more().placed = &placed{symbol, table.Add()}
	table.Commit(o.extras.placed.baseline, state, s.frame)
}

func (o *object) placedName() string {
	return o.store.world.symbols.symbols[o.extras.placed.symbol].text
}

// vacate frees the name of a placed actor that is being destroyed.
func (p *placements) vacate(o *object) { delete(p.taken, o.placedName()) }

// bury records that an actor is gone, if it was placed.
func (p *placements) bury(o *object) {
	if o.extras != nil && o.extras.placed != nil {
		p.dig(o)
	}
}

// dig has every client told what has become of an actor's name.
func (p *placements) dig(o *object) {
	p.lastGrave++
	g := grave{p.lastGrave, o.extras.placed.symbol, o.placedName()}
	p.graves, p.graveOf[g.name] = append(p.graves, g), g.serial
	if len(p.graves) > 2*len(p.graveOf) {
		p.graves = slices.DeleteFunc(p.graves, func(g grave) bool { return p.graveOf[g.name] != g.serial })
	}
}

// tellGraves tells a client of more destroyed placed actors, no faster than it
// takes them. Where another has since been placed under the same name, it is
// told of that one.
func (c *Conn) tellGraves() {
	const maxQueued = 8 << 10
	p := &c.server.world.placements
	next, _ := slices.BinarySearchFunc(p.graves, c.lastGrave+1, func(g grave, serial uint64) int { return cmp.Compare(g.serial, serial) })
	for ; next < len(p.graves) && c.flow.Queued() < maxQueued && !c.ended(); next++ {
		g := p.graves[next]
		c.lastGrave = g.serial
		if successor := p.taken[g.name]; successor != nil {
			c.define([]uint32{successor.extras.placed.symbol})
			continue
		}
		c.define([]uint32{g.symbol})
		c.post(message(messageGone, func(w *bitio.Writer) { w.Uvarint(uint64(g.symbol)) }), "a destroyed placed actor")
	}
}
