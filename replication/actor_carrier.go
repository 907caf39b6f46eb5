package replication

import (
	"errors"
	"fmt"
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// SetCarrier has the actor ride on another or, with nil, get off. While it rides, its
// position and its facing are relative to its carrier's, so it costs nothing to be carried.
// SetCarrier converts those two fields, and the actor stays where it is in the world.
//
// A rider goes to the clients that get its carrier, and to no others. Its own vetoes and
// filters still apply. When a carrier is destroyed or torn off, its riders get off.
func (h AnyActor) SetCarrier(carrier ActorHandle) error {
	return h.drive("SetCarrier", func(*driver, graph.Actor) error {
		s := h.server()
		if carrier == nil {
			return s.publisher.setCarrier(h.o, nil)
		}
		if _, err := s.inDriver(carrier); err != nil {
			return fmt.Errorf("the carrier: %w", err)
		}
		return s.publisher.setCarrier(h.o, carrier.object().o)
	})
}

// SpawnOn is [Class.Spawn] for an actor that rides from the start. The position and the
// facing in its state are relative to the carrier's.
func (c *Class[T]) SpawnOn(carrier ActorHandle, state T) Actor[T] {
	if carrier == nil || carrier.object().o == nil {
		return Actor[T]{}
	}
	h := carrier.object()
	s := h.server()
	defer s.log.Release(s.log.Hold())
	if err := h.checkActor(); err != nil {
		s.Report(inCall("SpawnOn", err))
		return actorOf[T](s, nil)
	}
	rider := c.Spawn(s, state)
	if !rider.Alive() {
		return rider
	}
	if err := s.publisher.mount(rider.o, h.o); err != nil {
		s.Report(inCall("SpawnOn", rider.errorOf(err)))
		rider.Destroy()
		return actorOf[T](s, nil)
	}
	s.publisher.locate(rider.o)
	return rider
}

// Carrier returns what the actor rides on. If there is nothing, that is not alive.
func (h AnyActor) Carrier() AnyActor {
	if !h.Alive() {
		return AnyActor{}
	}
	return handleOf(h.o.Carrier())
}

// Riders yields the actors that ride directly on the actor as the loop begins. The loop
// may destroy them, or have them get off.
func (h AnyActor) Riders() iter.Seq[AnyActor] {
	return func(yield func(AnyActor) bool) {
		if !h.Alive() {
			return
		}
		for _, o := range h.o.Riders() {
			if rider := handleOf(o); rider.Alive() && !yield(rider) {
				return
			}
		}
	}
}

// WorldPosition returns where the actor, or a subobject's actor, is in the world by the
// latest writes to it and to its carriers. It is zero through a stale handle.
func (h AnyActor) WorldPosition() spatial.Vec3 {
	if !h.Alive() {
		return spatial.Vec3{}
	}
	return h.o.Root().WorldTransform().Position
}

// InWorld is [Actor.Get] with a rider's position and facing in the world's terms.
func (a Actor[T]) InWorld() T {
	state := a.Get()
	if a.isUsable() {
		a.o.ToWorld(layout.PtrTo(&state))
	}
	return state
}

// setCarrier has an actor get on or off where it is.
func (p *publisher) setCarrier(rider, carrier *store.Object) error {
	var on graph.Actor
	if carrier != nil {
		on = inDriver(carrier)
		if err := errors.Join(checkFacing(rider), checkFacing(carrier)); err != nil {
			return err
		}
	}
	if p.driver.carrier == nil {
		return unsupported("carriers")
	}
	return p.driver.carrier.SetCarrier(inDriver(rider), on) // its event leads to followCarrier
}

func checkFacing(o *store.Object) error {
	def := o.Class().Def()
	if err := def.Layout.CheckFacing(); err != nil {
		return fmt.Errorf("class %s: %w", def.Name, err)
	}
	return nil
}

// mount is setCarrier for an actor whose state is relative to the carrier already.
func (p *publisher) mount(rider, carrier *store.Object) error {
	p.mounting = rider
	defer func() { p.mounting = nil }()
	return p.setCarrier(rider, carrier)
}

// locate tells the driver where a new actor is in the world, ahead of its first commit.
func (p *publisher) locate(o *store.Object) {
	at := o.Class().Def().Layout.RoundPosition(o.WorldTransform().Position)
	_ = p.driver.carrier.Carry(inDriver(o), at) // the commit reports a bad position
}

// followCarrier gives an actor in the store the carrier that it has in the driver.
func (p *publisher) followCarrier(rider *store.Object) {
	var carrier *store.Object
	if on := p.driver.carrier.Carrier(inDriver(rider)); on != (graph.Actor{}) {
		carrier = p.world.Actor(store.Handle(on))
	}
	if rider == p.mounting {
		rider.Mount(carrier)
	} else {
		rider.SetCarrier(carrier)
	}
	if !rider.IsNewborn() {
		_ = p.driver.Force(inDriver(rider)) // without it, the change goes at the actor's period
	}
}

// dropRiders has the riders get off an actor that is being destroyed. The driver would
// see to that, but it may not be told until the frame ends.
func (p *publisher) dropRiders(carrier *store.Object) {
	for _, rider := range carrier.Riders() {
		_ = p.setCarrier(rider, nil) // it fails for one that is destroyed too, which the store sees to
	}
}

// publishCarried tells the driver where the last commit has left riders.
func (p *publisher) publishCarried() {
	for _, c := range p.world.Carried() {
		a := graph.Actor(c.Actor)
		err := p.driver.carrier.Carry(a, c.To)
		if !errors.Is(err, ErrStale) { // one that is torn off and destroyed stays where it ended
			p.noteRefusal(a, err)
		}
	}
}
