package store

import (
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/wire"
)

// placed is what the server remembers of how an object was placed.
type placed struct {
	at       wire.Placement
	key      wire.Key
	row      shadow.Row // of the state that it was placed with
	state    layout.Ptr // that state exactly, for saves
	checksum uint32
	isSound  bool  // the state had no bad value, so a client can have it too
	site     *Site // nil for a subobject
}

func (w *World) place(o *Object, at wire.Placement) error {
	if err := at.Check(); err != nil {
		return err
	}
	site, err := w.sites.occupy(at, o)
	if err != nil {
		return err
	}
	w.keepPlacedState(o, at).site = site
	return nil
}

func (w *World) placeSubobject(o, parent *Object, name string) error {
	x, at := parent.Root().extras, wire.Placement{Name: name}
	if _, taken := x.names[at.Key()]; taken {
		return fmt.Errorf("its actor already has, or had, a subobject placed as %q", name)
	}
	if parent.extras.placed == nil {
		return errors.New("its parent is not placed; use Attach")
	}
	if err := at.Check(); err != nil {
		return err
	}
	if x.names == nil {
		x.names = map[wire.Key]struct{}{}
	}
	x.names[at.Key()] = struct{}{}
	w.keepPlacedState(o, at)
	return nil
}

func (w *World) keepPlacedState(o *Object, at wire.Placement) *placed {
	// A copy is committed, since a keyed list's marks serve one row only.
	l, table := o.class.def.Layout, o.class.table
	state := layout.PtrOf(o.class.def.NewState())
	o.copyState(state, o.State())
	checksum, err := wire.Checksum(l, state)
	p := &placed{at: at, key: at.Key(), row: table.Add(), state: state, checksum: checksum, isSound: err == nil}
	table.Commit(p.row, state, w.frame)
	o.more().placed = p
	return p
}

// Site returns where an actor was placed, or nil.
func (o *Object) Site() *Site {
	if o.extras == nil || o.extras.placed == nil {
		return nil
	}
	return o.extras.placed.site
}
