package replica

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// A predicted is an actor that the server is asked to confirm.
type predicted struct {
	actor  *Object
	floats []*layout.Float // in the server's order, with nil for one that the client's build lacks
	// The last confirmation, and its frame.
	wire.Confirmation
	frame uint64
}

// predictedActors are those of one session, oldest first.
type predictedActors []*predicted

// find returns an actor's entry, and makes room for one if it has none.
func (all *predictedActors) find(r *Object) *predicted {
	if i := slices.IndexFunc(*all, func(p *predicted) bool { return p.actor == r }); i >= 0 {
		return (*all)[i]
	}
	if len(*all) == wire.MaxPredicted {
		*all = slices.Delete(*all, 0, 1)
	}
	p := &predicted{actor: r, floats: r.class.client.session.server.floatsOf(r.class)}
	*all = append(*all, p)
	return p
}

// floatsOf returns where a client keeps each of the floats that the server confirms.
func (server *serverSchema) floatsOf(class *Class) (floats []*layout.Float) {
	own := map[string]*layout.Float{}
	for _, f := range class.def.Layout.Floats() {
		own[f.Name] = &f
	}
	for _, f := range server.Classes[slices.Index(server.classes, class)].Layout.Floats() {
		floats = append(floats, own[f.Name])
	}
	return floats
}

// appendIDs forgets those that the client no longer plays, and lists the rest.
func (all *predictedActors) appendIDs(ids []layout.ID) []layout.ID {
	*all = slices.DeleteFunc(*all, func(p *predicted) bool { return !p.actor.isPlayed() })
	for _, p := range *all {
		ids = append(ids, p.actor.id)
	}
	return ids
}

// confirm takes those of a receipt's confirmations whose records have come.
func (all predictedActors) confirm(receipt *wire.Receipt) {
	for _, p := range all {
		for _, c := range receipt.Confirmations {
			if p.actor.hasStateOf(c, receipt.Frame) {
				p.Confirmation, p.frame = c, receipt.Frame
			}
		}
	}
}

// hasStateOf reports whether an actor's last record had the state that was confirmed in a frame.
func (r *Object) hasStateOf(c wire.Confirmation, frame uint64) bool {
	return c.ID == r.id && r.stateFrame <= frame && frame-r.stateFrame <= c.Still
}

// noteRecord is for each record of an actor's state.
func (r *Object) noteRecord(frame uint64, teleported bool) {
	r.stateFrame = frame
	if teleported {
		r.teleported = frame
	}
}

func (r *Object) isPlayed() bool { return r.autonomous && r.phase == entered && !r.stale }

// Confirmed stores in state a shallow copy of what was last received. It returns the last frame
// in which that is known to hold, that of the last teleport, and whether its floats are exact.
func (r *Object) Confirmed(state layout.Ptr) (frame, teleported uint64, exact bool) {
	c, actor, received := r.class.client, r.actor(), r.mirror.Received()
	if received.IsNil() {
		return 0, 0, false
	}
	r.class.def.Layout.Whole.Assign(state.Addr(), received.Addr())
	s := c.session
	if !s.welcomed {
		return 0, 0, false
	}
	if actor.teleported != 0 {
		teleported = s.origin + actor.teleported
	}
	if !r.isPlayed() || s.replayed {
		return s.origin + actor.stateFrame, teleported, false
	}
	p := s.uplink.inputs.predicted.find(r)
	if !r.hasStateOf(p.Confirmation, p.frame) {
		return s.origin + r.stateFrame, teleported, false
	}
	for i, v := range p.Floats[:min(len(p.Floats), len(p.floats))] {
		if p.floats[i] != nil && !math.IsNaN(v) {
			p.floats[i].Store(state, v)
		}
	}
	return s.origin + p.frame, teleported, true
}
