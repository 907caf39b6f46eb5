package replication

import (
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
)

// A placed replica's life, between the game's placing it and the server's news:
//
//	           bind             open
//	unbound ─────────▶ standing ────▶ entered
//	   ▲                │    ◀────────  │
//	   │           gone │     irrelevant │ destroyed
//	   │                ▼                │
//	   └───────────── buried ◀───────────┘
//	  placed again, by either side, or loaded again
//
// News of a name is only noted as it arrives. The replica follows it once a whole
// packet is applied, and never during a stay.

// hear notes that the server has, or had, the actor with an ID under a name.
func (ps *placements) hear(key placedKey, id layout.ID, gone bool) {
	p := ps.byKey[key]
	if p == nil || id < p.id {
		return
	}
	p.gone = gone || p.gone && id == p.id
	p.id = id
	ps.review(p)
}

func (ps *placements) review(p *placement) {
	if !p.pending {
		p.pending = true
		ps.pending = append(ps.pending, p)
	}
}

func (ps *placements) beginFrame() {
	ps.frame++
	for _, p := range ps.nextTime {
		ps.review(p)
	}
	ps.nextTime = nil
}

func (w *replicaWorld) reconcilePlacements() {
	ps := &w.placements
	pending := ps.pending
	ps.pending = nil
	for _, p := range pending {
		p.pending = false
		if p.replica.placement == p && p.replica.phase == absent && w.client.session.link != nil {
			w.reconcile(p)
		}
	}
}

func (w *replicaWorld) reconcile(p *placement) {
	ps := &w.placements
	if p.id != p.bound {
		if p.bound != 0 && !p.buried {
			w.bury(p) // another actor has taken its name
		}
		if p.leftAt == ps.frame { // this frame's events must show the old ID
			ps.nextTime = append(ps.nextTime, p)
			return
		}
		w.rebind(p, p.id)
		w.register(p)
	}
	if p.gone && !p.buried {
		w.bury(p)
	}
}

// rebind has a replica stand for another actor, or for none.
func (w *replicaWorld) rebind(p *placement, id layout.ID) {
	if p.bound != 0 {
		w.unbind(p)
		w.resetCopy(p)
	}
	p.bound = id
}

func (w *replicaWorld) unbind(p *placement) {
	for _, part := range p.parts {
		w.unbind(part)
	}
	w.unregister(p.replica)
	p.replica.id = 0
}

// register lets references to a placed actor's ID find its replica.
func (w *replicaWorld) register(p *placement) {
	if w.byID[p.id] == nil && p.id != 0 { // else it has come as another class
		p.replica.id, w.byID[p.id] = p.id, p.replica
		w.notePresence(p)
	}
}

func (w *replicaWorld) unregister(r *replica) {
	if w.byID[r.id] == r {
		delete(w.byID, r.id)
		w.unresolve(r.id)
	}
}

// resetCopy gives a replica that has not entered its placed state again.
func (w *replicaWorld) resetCopy(p *placement) {
	for _, part := range p.parts {
		w.resetCopy(part)
	}
	if p.buried || p.actor != nil && p.actor.buried {
		p.shown = reflect.Value{} // the game has done away with what it showed
	}
	if p.buried && p.actor != nil {
		w.unbind(p)
	}
	p.buried = false
	p.class.copyState(p.replica.state, layout.PtrOf(p.baseline))
}

// restart is for a copy that the game has placed or loaded afresh. If its actor
// is gone, the server will say so again.
func (w *replicaWorld) restart(p *placement) {
	if p.gone {
		p.id, p.gone = 0, false
	}
	if p.id != p.bound {
		w.rebind(p, 0)
		w.placements.review(p)
	}
	w.resetCopy(p)
}

// restartPlacements is for a new connection, on which old IDs may name other actors.
func (w *replicaWorld) restartPlacements() {
	for _, p := range w.placements.byKey {
		p.id, p.gone = 0, false
		w.restart(p)
	}
}

// bury tells the game of a placed replica that was destroyed while irrelevant.
func (w *replicaWorld) bury(p *placement) {
	p.buried = true
	w.notePresence(p)
	if p.actor == nil && !p.level.loaded {
		return // the game shows nothing of it
	}
	p.leftAt = w.placements.frame
	w.client.notifier.note(note{kind: EventEnter, replica: p.replica})
	w.client.notifier.note(note{kind: EventLeave, replica: p.replica, reason: Destroyed})
}

// findBaselines finds the placed states that an open builds on, and reports
// whether the client has them all.
func (w *replicaWorld) findBaselines(rec *record) bool {
	p := w.placements.byKey[rec.key]
	found := rec.findBaseline(p)
	for i := range rec.steps {
		var part *placement
		if p != nil {
			part = p.parts[rec.steps[i].key]
		}
		found = found && rec.steps[i].findBaseline(part)
	}
	return found
}

func (s *objectState) findBaseline(p *placement) bool {
	if !s.relative {
		return true
	}
	if p == nil || p.class != s.class || p.checksum != s.checksum {
		return false
	}
	s.baseline = layout.PtrOf(p.baseline)
	return true
}

// placedFor returns the replica for the open of a placed object: the game's copy
// or, if it has none of that class, a new one.
func (w *replicaWorld) placedFor(s objectState, parent *replica) *replica {
	if parent != nil {
		return w.placedPartFor(s, parent.actor())
	}
	ps := &w.placements
	ps.hear(s.key, s.id, false)
	p := ps.byKey[s.key]
	if p != nil && p.replica.phase != absent {
		w.renew(p) // an earlier actor of the name is still deferred, with calls to deliver
	}
	if p != nil && p.class == s.class {
		if p.bound != s.id {
			w.rebind(p, s.id)
		}
		p.buried = false
		return p.replica
	}
	if p != nil { // what the game placed is not what stands there
		w.unbind(p)
		p.bound, p.gone = p.id, true
	}
	r := s.class.newReplica()
	r.key, ps.arrived[s.key] = s.key, r
	return r
}

func (w *replicaWorld) placedPartFor(s objectState, actor *replica) *replica {
	if actor.placement != nil {
		if p := actor.placement.parts[s.key]; p != nil && p.class == s.class && p.replica.phase == absent {
			w.unregister(p.replica)
			p.buried = false
			return p.replica
		}
	}
	r := s.class.newReplica()
	r.key = s.key
	return r
}

// buryPlacedParts tells the game of the placed subobjects that an actor has
// entered without.
func (w *replicaWorld) buryPlacedParts(r *replica) {
	parts := r.placement.parts
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		if p := parts[key]; p.replica.phase == absent && !p.buried {
			w.bury(p)
		}
	}
}

// endStay takes the server's reason for a leave, and returns the one for the game.
func (p *placement) endStay(why Reason) Reason {
	superseded := p.id > p.bound
	if why != TornOff && why != Disconnected && (p.gone || superseded) {
		why = Destroyed
	}
	if why == Destroyed || why == TornOff {
		p.buried, p.gone = true, p.gone || !superseded
	}
	return why
}

// placedLeft readies a placed actor's replica for its next stay.
func (w *replicaWorld) placedLeft(r *replica, why Reason, seen bool) {
	p := r.placement
	r.parts, r.stale, p.leftAt = nil, false, w.placements.frame
	if !seen && p.buried {
		w.bury(p)
	}
	if why == TornOff {
		w.renew(p) // the copy is the game's own now
	}
	w.placements.review(p)
}
