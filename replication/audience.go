package replication

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
)

// allTraits is the number of combinations of traits.
const allTraits = int(layout.Group) << 1

// These go with a connection's traits, since an open depends on them, but no
// condition can test them.
const (
	possessing   = layout.Group << 1 // the actor is its pawn
	hasLevelData = layout.Group << 2 // it has placed the actor as the server did
)

// An audience is what decides which of an actor's fields a connection sees.
// When that changes for a connection, its channel opens again.
type audience struct {
	owner      graph.Conn
	group      string
	autonomous bool
	version    uint32      // counts changes of conditions, its subobjects' included
	changedAt  graph.Frame // by which the last change to any of these is in force
}

// traits returns what a connection is to an actor.
func (s *Server) traits(c *Conn, o *object) layout.Traits {
	traits, x := layout.Simulated, o.extras
	if x == nil {
		return traits
	}
	if x.owner == c.handle {
		traits |= layout.Owner
		if c.pawn.is(o) {
			traits |= possessing
		}
		if x.autonomous || c.pawn.is(o) {
			traits ^= layout.Simulated | layout.Autonomous
		}
	}
	if x.group != "" && s.driver.IsMember(c.handle, x.group) {
		traits |= layout.Group
	}
	return traits
}

// visible returns the fields of an object that a connection with traits sees.
func (o *object) visible(traits layout.Traits) layout.Mask {
	if o.extras != nil && o.extras.conditions != nil {
		return o.extras.conditions.masks[int(traits)%allTraits]
	}
	return o.store.def.layout.Visible(traits)
}

// isPublic reports whether a connection with traits gets an actor's shared update.
func (o *object) isPublic(traits layout.Traits) bool {
	return traits == layout.Simulated || !o.store.conditional && (o.extras == nil || o.extras.conditions == nil)
}

func (s *Server) audienceChanged(o *object) {
	// A change can come after the frame's packets, as when a torn-off owner goes.
	o.more().changedAt = s.frame + 1
	if !o.is(removed | newborn) {
		o.stir()
		_ = s.driver.Force(o.actor) // without it, the change goes at the actor's period
	}
}

func (s *Server) groupChanged(group string) {
	byID := func(a, b *object) int { return cmp.Compare(a.id, b.id) }
	for _, o := range slices.SortedFunc(maps.Keys(s.world.sharedWith[group]), byID) {
		s.audienceChanged(o)
	}
}

func (s *Server) groupRemoved(group string) {
	s.groupChanged(group)
	for o := range s.world.sharedWith[group] {
		s.world.unshare(o)
	}
}

// SetOwner gives an actor to a connection or, with nil, to nobody. The owner
// sees its to=owner fields and may send commands on it. [graph.Graph.SetOwnerActor]
// makes chains of owners.
func (h AnyActor) SetOwner(owner *Conn) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	var handle graph.Conn
	if owner != nil {
		if handle = owner.handle; owner.server != h.server() {
			return h.o.faultOf("", errors.New("the owner is a connection of another server"))
		}
	}
	return h.server().driver.SetOwner(h.o.actor, handle)
}

// Owner returns the connection that owns the actor, through any chain, or nil.
func (h AnyActor) Owner() *Conn {
	if !h.Alive() || h.o.root().extras == nil {
		return nil
	}
	return h.server().ConnOf(h.o.root().extras.owner)
}

// SetAutonomous gives the actor's owner the [Autonomous] role for it, as it has
// for its pawn.
func (h AnyActor) SetAutonomous(autonomous bool) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	if x := h.o.more(); x.autonomous != autonomous {
		x.autonomous = autonomous
		h.server().audienceChanged(h.o)
	}
	return nil
}

// ShareWith names the one group of the graph whose connections see the actor's
// to=group fields and subobjects. With "", none does. Removing the group ends the
// sharing, so a later group of the same name sees nothing.
func (h AnyActor) ShareWith(group string) error {
	if err := h.checkActor(); err != nil {
		return err
	}
	s := h.server()
	if group != "" {
		if _, err := s.driver.Members(group); err != nil {
			return err
		}
	}
	s.world.unshare(h.o)
	if group != "" {
		s.world.share(h.o, group)
	}
	s.audienceChanged(h.o)
	return nil
}

func (w *world) share(o *object, group string) {
	if w.sharedWith[group] == nil {
		w.sharedWith[group] = map[*object]struct{}{}
	}
	w.sharedWith[group][o] = struct{}{}
	o.more().group = group
}

func (w *world) unshare(o *object) {
	x := o.extras
	if x == nil || x.group == "" {
		return
	}
	delete(w.sharedWith[x.group], o)
	if len(w.sharedWith[x.group]) == 0 {
		delete(w.sharedWith, x.group)
	}
	x.group = ""
}
