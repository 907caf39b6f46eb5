package replica

import (
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// A placed replica's life, between the game's placing it and the server's news:
//
//	           bind             open
//	unbound ─────────▶ standing ────▶ entered
//	   ▲                │    ◀────────  │
//	   │           news │     irrelevant │ destroyed
//	   │                ▼                │
//	   └────────────── gone ◀────────────┘
//	  placed again, by either side, or loaded again
//
// News of a name is only noted as it arrives. The replica follows it once a whole
// packet is applied, and never during a stay.

// hear notes that the server has, or had, the actor with an ID under a name.
func (ps *placements) hear(key wire.Key, id layout.ID, gone bool) {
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

func (w *world) reconcilePlacements() {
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

func (w *world) reconcile(p *placement) {
	ps := &w.placements
	if p.id != p.bound {
		if p.bound != 0 && !p.goneReported {
			w.reportGone(p) // another actor has taken its name
		}
		if p.leftAt == ps.frame { // this frame's events must show the old ID
			ps.nextTime = append(ps.nextTime, p)
			return
		}
		w.rebind(p, p.id)
		w.register(p)
	}
	if p.gone && !p.goneReported {
		w.reportGone(p)
	}
}

// rebind has a replica stand for another actor, or for none.
func (w *world) rebind(p *placement, id layout.ID) {
	if p.bound != 0 {
		w.unbind(p)
		w.resetCopy(p)
	}
	p.bound = id
}

func (w *world) unbind(p *placement) {
	for _, part := range p.parts {
		w.unbind(part)
	}
	w.unregister(p.replica)
	p.replica.id = 0
}

// register lets references to a placed actor's ID find its replica.
func (w *world) register(p *placement) {
	if w.byID[p.id] == nil && p.id != 0 { // else it has come as another class
		p.replica.id, w.byID[p.id] = p.id, p.replica
		w.notePresence(p)
	}
}

func (w *world) unregister(r *Object) {
	if w.byID[r.id] == r {
		delete(w.byID, r.id)
		w.unresolve(r.id)
	}
}

// resetCopy gives a replica that has not entered its placed state again.
func (w *world) resetCopy(p *placement) {
	for _, part := range p.parts {
		w.resetCopy(part)
	}
	if p.goneReported || p.actor != nil && p.actor.goneReported {
		p.shown = reflect.Value{} // the game has done away with what it showed
	}
	if p.goneReported && p.actor != nil {
		w.unbind(p)
	}
	p.goneReported, p.replica.ride = false, nil
	p.class.copyState(p.replica.state, layout.PtrOf(p.baseline))
}

// restart is for a copy that the game has placed or loaded afresh. If its actor
// is gone, the server will say so again.
func (w *world) restart(p *placement) {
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
func (w *world) restartPlacements() {
	for _, p := range w.placements.byKey {
		p.id, p.gone = 0, false
		w.restart(p)
	}
}

// reportGone tells the game of a placed replica that was destroyed while irrelevant.
func (w *world) reportGone(p *placement) {
	p.goneReported = true
	w.notePresence(p)
	if p.actor == nil && !p.level.loaded {
		return // the game shows nothing of it
	}
	p.leftAt = w.placements.frame
	w.client.notifier.note(note{kind: EventEnter, replica: p.replica})
	w.client.notifier.note(note{kind: EventLeave, replica: p.replica, reason: wire.Destroyed})
}

// findBaselines finds the placed states that an open builds on, and reports
// whether the client has them all.
func (w *world) findBaselines(rec *record) bool {
	p := w.placements.byKey[rec.Key]
	found := rec.findBaseline(p)
	for i := range rec.steps {
		var part *placement
		if p != nil {
			part = p.parts[rec.steps[i].Key]
		}
		found = found && rec.steps[i].findBaseline(part)
	}
	return found
}

func (s *objectState) findBaseline(p *placement) bool {
	if !s.Relative || s.class.unknown && len(s.class.def.Layout.Fields) == 0 {
		return true
	}
	if p == nil || s.class.bridge != nil || p.class != s.class || p.checksum != s.Checksum {
		return false
	}
	s.baseline = layout.PtrOf(p.baseline)
	return true
}

// placedFor returns the replica for the open of a placed object: the game's copy
// or, if it has none of that class, a new one.
func (w *world) placedFor(s objectState, parent *Object) *Object {
	if parent != nil {
		return w.placedPartFor(s, parent.actor())
	}
	ps := &w.placements
	ps.hear(s.Key, s.id, false)
	p := ps.byKey[s.Key]
	if p != nil && p.replica.phase != absent {
		w.renew(p) // an earlier actor of the name is still deferred, with calls to deliver
	}
	if p != nil && p.class == s.class {
		if p.bound != s.id {
			w.rebind(p, s.id)
		}
		p.goneReported = false
		return p.replica
	}
	if p != nil && p.id == s.id { // what the game placed is not what stands there
		w.unbind(p)
		p.bound, p.gone = p.id, true
	}
	r := s.class.newReplica()
	r.key, ps.arrived[s.Key] = s.Key, r
	return r
}

func (w *world) placedPartFor(s objectState, actor *Object) *Object {
	if actor.placement != nil {
		if p := actor.placement.parts[s.Key]; p != nil && p.class == s.class && p.replica.phase == absent {
			w.unregister(p.replica)
			p.goneReported = false
			return p.replica
		}
	}
	r := s.class.newReplica()
	r.key = s.Key
	return r
}

// reportMissingParts tells the game of the placed subobjects that an actor has
// entered without.
func (w *world) reportMissingParts(r *Object) {
	parts := r.placement.parts
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		if p := parts[key]; p.replica.phase == absent && !p.goneReported {
			w.reportGone(p)
		}
	}
}

// endStay takes the server's reason for a leave, and returns the one for the game.
func (p *placement) endStay(why wire.Reason) wire.Reason {
	superseded := p.id > p.bound
	if why != wire.TornOff && why != wire.Disconnected && (p.gone || superseded) {
		why = wire.Destroyed
	}
	if why == wire.Destroyed || why == wire.TornOff {
		p.goneReported, p.gone = true, p.gone || !superseded
	}
	return why
}

// placedLeft readies a placed actor's replica for its next stay.
func (w *world) placedLeft(r *Object, why wire.Reason, seen bool) {
	p := r.placement
	r.parts, r.stale, p.leftAt = nil, false, w.placements.frame
	if !seen && p.goneReported {
		w.reportGone(p)
	}
	if why == wire.TornOff {
		w.renew(p) // the copy is the game's own now
	}
	w.placements.review(p)
}
