package store

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// An Encoder writes the bodies of records, from the shadow alone. Any number may
// be at work at once, while nothing changes the world.
type Encoder struct {
	Out  bitio.Writer
	Uses []uint32    // the symbols that the client needs in order to read it
	mask layout.Mask // room for the fields that a chosen connection sees
}

// Reset empties the encoder.
func (e *Encoder) Reset() {
	e.Out.Reset()
	e.Uses = e.Uses[:0]
}

// Open writes an actor's whole state, as a recipient sees it.
func (e *Encoder) Open(o *Object, to Recipient) {
	traits := to.Traits
	wire.Ownership{Owned: traits&layout.Owner != 0, Autonomous: traits&layout.Autonomous != 0, Pawn: traits&Possessing != 0}.Write(&e.Out)
	e.whole(o, to)
	extended := o.is(teleported) || o.extras != nil && o.extras.newest != nil || o.CommittedCarrier() != 0
	e.Out.Bool(extended)
	if extended {
		e.extension(o, to, 0)
	}
}

// Update writes what changed in an actor after a baseline, and returns the kind
// of record that this makes. It reports false if there is nothing to send.
func (e *Encoder) Update(o *Object, to Recipient, baseline uint64) (wire.RecordKind, bool) {
	changed := o.class.table.WriteUpdate(&e.Out, o.row, baseline, o.VisibleTo(to, &e.mask), &e.Uses)
	if !o.isExtendedAfter(baseline) {
		return wire.RecordUpdate, changed
	}
	fieldsEnd := e.Out.Len()
	e.extension(o, to, baseline)
	if e.Out.Len() > fieldsEnd+wire.EmptyExtensionBits {
		return wire.RecordExtended, true
	}
	e.Out.Truncate(fieldsEnd)
	return wire.RecordUpdate, changed
}

// OrdinaryUpdate is [Encoder.Update] for most updates: those that have only fields, need no
// symbols, and are for an audience that is not chosen and has not changed since the baseline. For any
// other it reports false, and the encoder's contents are undefined.
func (e *Encoder) OrdinaryUpdate(o *Object, traits layout.Traits, baseline uint64) bool {
	if o.mayHaveNews() && o.hasNewsAfter(baseline) {
		return false
	}
	return o.class.table.WriteUpdate(&e.Out, o.row, baseline, o.Visible(traits), &e.Uses) && len(e.Uses) == 0
}

// isExtendedAfter reports whether an actor has news since a frame that needs an extension on the wire.
func (o *Object) isExtendedAfter(frame uint64) bool {
	return o.TeleportedAfter(frame) || o.extras != nil && o.extras.extendedAt > frame
}

// mayHaveNews is false of most actors, and spares a hot loop the call of hasNewsAfter.
func (o *Object) mayHaveNews() bool { return o.extras != nil || o.is(teleported) }

// hasNewsAfter reports whether more than an actor's fields has changed since a frame.
func (o *Object) hasNewsAfter(frame uint64) bool {
	return o.isExtendedAfter(frame) || o.extras != nil && o.extras.changedAt > frame
}

// whole writes the identity and the state of one actor or subobject.
func (e *Encoder) whole(o *Object, to Recipient) {
	class, visible := o.class, o.VisibleTo(to.With(layout.Initial), &e.mask)
	wire.Identity{Class: class.number, ID: o.id}.Write(&e.Out)
	if o.extras == nil || o.extras.placed == nil {
		wire.Origin{}.Write(&e.Out)
		class.table.WriteOpen(&e.Out, o.row, class.defaults, visible, &e.Uses)
		return
	}
	p := o.extras.placed
	relative := to.Traits&HasLevelData != 0 && p.isSound
	wire.Origin{Placed: true, Key: p.key, Relative: relative, Checksum: p.checksum}.Write(&e.Out)
	if relative {
		class.table.WritePlacedOpen(&e.Out, o.row, p.row, visible, &e.Uses)
	} else {
		class.table.WriteFullOpen(&e.Out, o.row, visible, &e.Uses)
	}
}

// extension writes an actor's last teleport, its carrier and its subobjects' news after a
// baseline. With baseline 0, that is all of its subobjects.
func (e *Encoder) extension(o *Object, to Recipient, baseline uint64) {
	teleportedAt := o.class.teleports.get(o.row) // the next frame, if it missed this one's commit
	wire.Teleport{Happened: teleportedAt > baseline, FramesAgo: o.World().frame - min(teleportedAt, o.World().frame)}.Write(&e.Out)
	o.rideAfter(baseline).Write(&e.Out)
	if o.extras != nil {
		e.steps(o, to, baseline)
	}
	wire.Step{Kind: wire.StepEnd}.Write(&e.Out)
}

func (e *Encoder) steps(o *Object, to Recipient, baseline uint64) {
	x := o.extras
	for i := len(x.removals) - 1; baseline != 0 && i >= 0 && x.removals[i].frame > baseline; i-- {
		if x.removals[i].concerns(to) {
			wire.Step{Kind: wire.StepRemove, Removed: x.removals[i].id}.Write(&e.Out)
		}
	}
	for sub := range o.PartsChangedAfter(baseline) {
		e.subobject(sub, to, baseline)
	}
}

func (e *Encoder) subobject(o *Object, to Recipient, baseline uint64) {
	p, table := o.extras.part, o.class.table
	switch {
	case p.addedAt > baseline && o.IsShownTo(to.With(layout.Initial)):
		step := wire.Step{Kind: wire.StepAdd}
		if p.parent != p.root {
			step.Parent = p.parent.id
		}
		step.Write(&e.Out)
		e.whole(o, to)
	case p.addedAt <= baseline && o.IsShownTo(to) && table.ChangedSince(o.row, baseline, o.VisibleTo(to, &e.mask)):
		wire.Step{Kind: wire.StepChange}.Write(&e.Out)
		wire.Identity{Class: o.class.number, ID: o.id}.Write(&e.Out)
		table.WriteUpdate(&e.Out, o.row, baseline, o.VisibleTo(to, &e.mask), &e.Uses)
	}
}

// Weigh takes apart the update or, with baseline 0, the open that the encoder
// would write. It leaves the encoder's contents undefined.
func (e *Encoder) Weigh(o *Object, to Recipient, baseline uint64, add func(field string, bits int)) {
	class, x := o.class, o.extras
	addField := func(field, bits int) { add(class.def.Layout.Fields[field].Name, bits) }
	if baseline != 0 {
		class.table.WeighUpdate(&e.Out, o.row, baseline, o.VisibleTo(to, &e.mask), addField)
	} else {
		start := class.defaults
		if x != nil && x.placed != nil {
			start = x.placed.row
		}
		class.table.WeighOpen(&e.Out, o.row, start, o.VisibleTo(to.With(layout.Initial), &e.mask), addField)
	}
	e.Reset()
	e.extension(o, to, baseline)
	if e.Out.Len() > wire.EmptyExtensionBits {
		add("(subobjects)", e.Out.Len())
	}
}
