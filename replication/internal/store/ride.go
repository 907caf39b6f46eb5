package store

import (
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/internal/transform"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/spatial"
)

// While an actor rides on a carrier, its position and its facing are relative to that.
// Its carrier is committed with those fields, so no record has the one without the others.
// The store takes the caller's word that no chain of carriers is a cycle.

// A ride is an actor's part in that, as a rider or as a carrier.
type ride struct {
	carrier *Object
	riders  []*Object
	seat    int // its place among its carrier's riders

	committed layout.ID // its carrier's, as of its last commit
	changedAt uint64    // the frame in which that last changed

	inWorld transform.Transform // as last committed, if it rides
	stirred bool                // that of it and of its riders must be worked out again
}

// rides is what a world keeps of them all.
type rides struct {
	everUsed bool
	stirred  []*Object
	carried  []Carriage
}

// A Carriage is where a commit has left a rider, or an actor that has just got off.
type Carriage struct {
	Actor Handle
	To    spatial.Vec3
}

func (o *Object) ride() *ride {
	if o.extras == nil {
		return nil
	}
	return o.extras.ride
}

func (o *Object) ownRide() *ride {
	if x := o.more(); x.ride == nil {
		x.ride = new(ride)
		o.World().rides.everUsed = true
	}
	return o.extras.ride
}

// Carrier returns what an actor rides on, or nil.
func (o *Object) Carrier() *Object {
	if r := o.ride(); r != nil {
		return r.carrier
	}
	return nil
}

// CommittedCarrier returns the ID of what an actor's last commit is relative to, or zero.
func (o *Object) CommittedCarrier() layout.ID {
	if r := o.ride(); r != nil {
		return r.committed
	}
	return 0
}

// Riders returns a copy of the actors that ride directly on an actor, with those that are dying.
func (o *Object) Riders() []*Object {
	if r := o.ride(); r != nil {
		return slices.Clone(r.riders)
	}
	return nil
}

// SetCarrier has an actor ride on another or, with nil, get off. It changes the actor's
// state so that it stays where it is in the world.
func (o *Object) SetCarrier(carrier *Object) {
	if carrier == o.Carrier() {
		return
	}
	o.ToWorld(o.State())
	if carrier != nil {
		o.class.def.Layout.Rebase(o.State(), carrier.WorldTransform().Inverse(), o.World().Height())
	}
	o.Mount(carrier)
}

// Mount is [Object.SetCarrier] for an actor whose state is in the new terms already.
func (o *Object) Mount(carrier *Object) {
	o.unseat()
	if carrier != nil {
		r, theirs := o.ownRide(), carrier.ownRide()
		r.carrier, r.seat = carrier, len(theirs.riders)
		theirs.riders = append(theirs.riders, o)
	}
	o.markNews()
	o.World().feed.publish(CarrierChanged, o)
}

func (o *Object) unseat() {
	if o.Carrier() == nil {
		return
	}
	r := o.ride()
	theirs := r.carrier.ride()
	last := len(theirs.riders) - 1
	theirs.riders[last].ride().seat = r.seat
	theirs.riders[r.seat] = theirs.riders[last]
	theirs.riders = slices.Delete(theirs.riders, last, last+1)
	r.carrier = nil
}

// WorldTransform returns where an actor is in the world, by the game's latest writes. One
// whose state is out of range counts as it was last committed.
func (o *Object) WorldTransform() transform.Transform {
	own := o.class.def.Layout.Transform(o.State(), o.World().Height())
	if !own.Valid() {
		own = o.class.table.Transform(o.row)
	}
	if carrier := o.Carrier(); carrier != nil {
		return carrier.WorldTransform().Apply(own)
	}
	return own
}

// ToWorld puts a copy of an actor's state in the world's terms, if the actor rides.
func (o *Object) ToWorld(state layout.Ptr) {
	if carrier := o.Carrier(); carrier != nil {
		o.class.def.Layout.Rebase(state, carrier.WorldTransform(), o.World().Height())
	}
}

// committedInWorld returns where an actor's last commit, and those of its carriers, put it.
func (o *Object) committedInWorld() transform.Transform {
	own := o.class.table.Transform(o.row)
	if carrier := o.Carrier(); carrier != nil {
		return o.roundedOn(carrier.committedInWorld(), own)
	}
	return own
}

func (o *Object) roundedOn(basis, own transform.Transform) transform.Transform {
	t := basis.Apply(own)
	t.Position = o.class.def.Layout.RoundPosition(t.Position)
	return t
}

// Carried returns where the last commit has left the riders that it moved in the world.
// Their [Change]s say nothing of that.
func (w *World) Carried() []Carriage { return w.rides.carried }

// commitRides follows the commit of the first dirty objects, one for each change.
func (w *World) commitRides(changes []Change) {
	all := &w.rides
	all.carried = scratch.Emptied(all.carried, w.frame)
	for i, o := range w.dirty[:len(changes)] {
		r, change := o.ride(), &changes[i]
		if r == nil {
			continue
		}
		o.commitCarrier()
		if change.What == 0 {
			continue
		}
		if r.carrier != nil {
			change.What = change.What&^shadow.Moved | shadow.Changed
		}
		r.stirred = true
		all.stirred = append(all.stirred, o)
	}
	for _, o := range all.stirred {
		if o.ride().stirred && !o.hasStirredCarrier() {
			w.carry(o, o.committedInWorld())
		}
	}
	clear(all.stirred)
	all.stirred = scratch.Emptied(all.stirred, w.frame)
}

func (o *Object) commitCarrier() {
	r, frame := o.ride(), o.World().frame
	var carrier layout.ID
	if r.carrier != nil {
		carrier = r.carrier.id
	}
	if carrier == r.committed {
		return
	}
	r.committed, r.changedAt, o.extras.extendedAt = carrier, frame, frame
	if o.extras.conditions != nil || o.class.def.Layout.HasConditionalTransform() {
		// An update might leave out the fields that have changed their meaning, so it opens again.
		o.extras.version++
		o.extras.changedAt = max(o.extras.changedAt, frame)
	}
}

func (o *Object) hasStirredCarrier() bool {
	carrier := o.Carrier()
	return carrier != nil && (carrier.ride().stirred || carrier.hasStirredCarrier())
}

// carry notes where an actor is in the world, and has its riders follow.
func (w *World) carry(o *Object, to transform.Transform) {
	r := o.ride()
	isNews := r.changedAt == w.frame || r.carrier != nil && to != r.inWorld
	r.inWorld, r.stirred = to, false
	if isNews && !o.is(removed) {
		w.rides.carried = append(w.rides.carried, Carriage{o.handle, to.Position})
		if !o.is(dying) {
			w.feed.publish(Carried, o)
		}
	}
	for _, rider := range r.riders {
		w.carry(rider, rider.roundedOn(to, rider.class.table.Transform(rider.row)))
	}
}

// rideAfter returns what an extension from a baseline says of an actor's carrier.
func (o *Object) rideAfter(baseline uint64) wire.Ride {
	r := o.ride()
	if r == nil || r.changedAt <= baseline || baseline == 0 && r.committed == 0 {
		return wire.Ride{}
	}
	return wire.Ride{Told: true, Carrier: r.committed}
}

// applyCarrier gives an actor the carrier that its original in another world has.
func (w *World) applyCarrier(o, from *Object) {
	o.SetState(from.State())
	var carrier *Object
	if theirs := from.Carrier(); theirs != nil {
		carrier = w.Find(theirs.id)
	}
	o.Mount(carrier)
}
