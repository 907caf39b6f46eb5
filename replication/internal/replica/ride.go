package replica

import (
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/transform"
	"github.com/repgraph/repgraph/internal/wire"
)

// Each actor's state arrives by itself, so a client may have a rider without its carrier, or
// two actors that each ride on the other. A ride always has some basis to offer meanwhile.

// A ride is one actor's stay on one carrier.
type ride struct {
	id      layout.ID
	carrier *Object // as last found, even if it has left since
	// boarded is the basis that leaves the rider where it was just before it got on.
	boarded transform.Transform
}

// CarrierID returns that of what an actor rides on, or zero.
func (r *Object) CarrierID() layout.ID {
	if r.ride == nil {
		return 0
	}
	return r.ride.id
}

// Carrier returns what an actor rides on if that is present, or else nil.
func (r *Object) Carrier() *Object {
	if r.ride == nil {
		return nil
	}
	return r.class.client.world.present(r.ride.id)
}

// find returns the ride's carrier as the client has it or last had it, or nil.
func (w *world) find(on *ride) *Object {
	if carrier := w.byID[on.id]; carrier != nil && carrier.phase != absent {
		on.carrier = carrier
	}
	return on.carrier
}

// basis returns where a ride's carrier is in the world.
func (w *world) basis(on *ride) transform.Transform {
	basis, next := transform.Identity(), on
	for range wire.MaxCarriers {
		carrier := w.find(next)
		if carrier == nil {
			return next.boarded.Apply(basis)
		}
		basis = carrier.transform().Apply(basis)
		next = carrier.ride
		if next == nil {
			return basis
		}
	}
	return on.boarded
}

func (r *Object) transform() transform.Transform {
	return r.class.def.Layout.Transform(r.state, r.class.client.world.height)
}

// WorldTransform returns where an object's actor is in the world.
func (r *Object) WorldTransform() transform.Transform {
	actor := r.actor()
	if actor.ride == nil {
		return actor.transform()
	}
	return r.class.client.world.basis(actor.ride).Apply(actor.transform())
}

// ToWorld puts a copy of an actor's state in the world's terms, if the actor rides.
func (r *Object) ToWorld(state layout.Ptr) {
	if w := &r.class.client.world; r.ride != nil {
		r.class.def.Layout.Rebase(state, w.basis(r.ride), w.height)
	}
}

// changeActor is change for an actor, which may get on or off with it.
func (w *world) changeActor(r *Object, s objectState, status bool, news wire.Ride) error {
	if !news.Told || news.Carrier == r.CarrierID() {
		return w.change(r, s, status)
	}
	before, wasShown := r.WorldTransform(), r.phase == entered
	if err := w.change(r, s, true); err != nil {
		return err
	}
	r.ride = nil
	if news.Carrier != 0 {
		r.ride = &ride{id: news.Carrier, boarded: transform.Identity()}
		if wasShown {
			r.ride.boarded = before.Apply(r.transform().Inverse())
		}
		w.find(r.ride)
	}
	r.noteRide()
	return nil
}
