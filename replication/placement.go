package replication

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/netcore"
)

// A placement is what a client knows of one name in the level data: what the
// game placed there, and what the server has said of it.
type placement struct {
	replica  *replica      // nil until the game places it
	baseline reflect.Value // points to the state it was placed with
	shown    reflect.Value // points to the state it last left with, if it has left
	level    string
	unloaded bool
	parts    map[string]*placement // an actor's placed subobjects
	actor    *placement            // a subobject's actor

	id   layout.ID // zero until the server has named it
	gone bool
}

// standing reports whether a placed replica is there even without the server.
func (p *placement) standing() bool {
	return p != nil && !p.gone && !p.unloaded && (p.actor == nil || p.actor.standing())
}

// rememberShown keeps the state that a replica leaves with. The game goes on
// showing that, so it is what the next enter is a change from.
func (p *placement) rememberShown(r *replica) {
	l := r.class.def.layout
	p.shown = newState(l)
	l.Copy(layout.PtrOf(p.shown), r.state)
}

// lastShown returns a pointer to the state that the game last knew the replica in.
func (p *placement) lastShown() reflect.Value {
	if p.shown.IsValid() {
		return p.shown
	}
	return p.baseline
}

// forgetIDs is for a new connection, on which the old IDs may name other actors.
func forgetIDs(placements map[string]*placement) {
	for _, p := range placements {
		if p.replica != nil {
			p.replica.id = 0
		}
		forgetIDs(p.parts)
	}
}

func (p *placement) forgetServer() {
	p.id, p.gone = 0, false
	for _, part := range p.parts {
		part.forgetServer()
	}
}

// PlaceReplica is a client's half of [Class.Place], with the same placement and
// state. The replica is present at once, and stays so while it is irrelevant.
// It enters and leaves as the server starts and stops updating it. If it is
// destroyed while irrelevant, it enters and leaves at once, so OnLeave hears of
// every destruction.
//
// Place a level's replicas before [Client.LoadLevel], and those in no level
// before connecting. Placing a name again returns the same replica.
func (c *Class[T]) PlaceReplica(client *Client, at Placement, state T) (Replica[T], error) {
	if err := at.check(); err != nil {
		return Replica[T]{}, err
	}
	if c.def.subobject {
		return Replica[T]{}, &Fault{Class: c.def.name, Err: errors.New("it is a subobject; use AttachPlacedReplica")}
	}
	w := &client.world
	p := w.placementOf(at.Name)
	isNew := p.replica == nil
	if err := p.fill(client, &c.def, reflect.ValueOf(&state).Elem()); err != nil {
		return Replica[T]{}, err
	}
	_, loaded := client.levels[at.Level]
	if p.level, p.unloaded = at.Level, at.Level != "" && !loaded; isNew && p.id != 0 {
		w.bind(p)
		if p.gone {
			w.flash(p.replica)
		}
	}
	return replicaOf[T](p.replica), nil
}

// AttachPlacedReplica is a client's half of [Class.AttachPlaced].
func (c *Class[T]) AttachPlacedReplica(parent AnyReplica, name string, state T) (Replica[T], error) {
	if parent.r == nil || parent.r.placement == nil || !c.def.subobject {
		return Replica[T]{}, &Fault{Class: c.def.name, Err: errors.New("a placed subobject needs the Subobject option and a placed parent")}
	}
	actor := parent.r.actor().placement
	p := actor.parts[name]
	if p == nil {
		p = &placement{actor: actor}
	}
	if err := p.fill(parent.r.class.client, &c.def, reflect.ValueOf(&state).Elem()); err != nil {
		return Replica[T]{}, err
	}
	if actor.parts == nil {
		actor.parts = map[string]*placement{}
	}
	actor.parts[name], p.replica.root, p.replica.parent = p, actor.replica, parent.r
	return replicaOf[T](p.replica), nil
}

func (p *placement) fill(c *Client, def *classDef, state reflect.Value) error {
	number, err := c.catalog.numberOfClass(def)
	switch {
	case err != nil:
		return err
	case p.replica != nil && p.replica.class.def != def:
		return &Fault{Class: def.name, Err: fmt.Errorf("a %s is already placed under that name", p.replica.class.def.name)}
	case p.replica != nil:
		return nil
	}
	if p.baseline, err = startingState(def.layout, state); err != nil {
		return &Fault{Class: def.name, Err: err}
	}
	p.replica = c.world.classes[number].newReplica()
	p.replica.placement = p
	def.layout.Copy(p.replica.state, layout.PtrOf(p.baseline))
	return nil
}

func (w *replicaWorld) placementOf(name string) *placement {
	if w.placements[name] == nil {
		w.placements[name] = new(placement)
	}
	return w.placements[name]
}

// bind lets references to a placed actor's ID find its replica.
func (w *replicaWorld) bind(p *placement) {
	if holder := w.byID[p.id]; holder != nil && holder.phase != absent {
		return // only a broken server gives one ID twice
	}
	p.replica.id, w.byID[p.id] = p.id, p.replica
	if p.standing() {
		w.client.notifier.appeared = append(w.client.notifier.appeared, p.id)
	}
}

// placedNamed takes the ID that the server has for a name. A second one means
// that the first actor was destroyed and another placed there.
func (w *replicaWorld) placedNamed(sym symbol) {
	p := w.placementOf(sym.text)
	if sym.placed <= p.id {
		return
	}
	old := p.replica
	replaced := p.id != 0
	if p.forgetServer(); old != nil && replaced {
		w.succeed(p)
	}
	if p.id = sym.placed; old != nil {
		w.bind(p)
	}
}

// succeed gives a name fresh replicas. The old ones may still have a leave to come.
func (w *replicaWorld) succeed(p *placement) {
	successors := map[*replica]*replica{}
	for _, q := range append(slices.Collect(maps.Values(p.parts)), p) {
		old := q.replica
		q.replica, q.shown = old.class.newReplica(), reflect.Value{}
		q.replica.placement, q.replica.data, successors[old] = q, old.data, q.replica
		q.replica.root, q.replica.parent = old.root, old.parent
		old.class.def.layout.Copy(q.replica.state, layout.PtrOf(q.baseline))
		if old.placement = (&placement{replica: old, baseline: q.baseline, gone: true}); old.phase == absent && w.byID[old.id] == old {
			delete(w.byID, old.id)
		}
	}
	for _, r := range successors {
		r.root, r.parent = successors[r.root], successors[r.parent]
	}
}

// placedGone notes that a placed actor has been destroyed.
func (w *replicaWorld) placedGone(sym symbol) {
	p := w.placementOf(sym.text)
	if p.id != sym.placed || p.gone {
		return
	}
	if p.gone = true; p.replica != nil && p.replica.phase == absent {
		w.flash(p.replica)
	}
}

// flash tells the game of a placed replica that was destroyed while irrelevant.
func (w *replicaWorld) flash(r *replica) {
	w.unresolve(r.id) // an open that was already on its way may bring it back for a while
	w.client.notifier.note(note{kind: EventEnter, replica: r})
	w.client.notifier.note(note{kind: EventLeave, replica: r, reason: Destroyed})
}

// placedFor returns the replica that the game placed for an open.
func (w *replicaWorld) placedFor(s objectState, parent *replica) (*replica, error) {
	p := w.placements[s.placed]
	if parent != nil {
		if p = nil; parent.actor().placement != nil {
			p = parent.actor().placement.parts[s.placed]
		}
	}
	switch {
	case p == nil || p.replica == nil || p.replica.class != s.class:
		return nil, netcore.Reason{
			Code: netcore.Incompatible,
			Text: fmt.Sprintf("the server has a %s placed as %q, and the client has not placed it", s.class.def.name, s.placed),
		}
	case parent == nil && p.id != s.id: // a late open of the one that was there before
		r := s.class.newReplica()
		r.placement = &placement{replica: r, baseline: p.baseline, gone: true, parts: map[string]*placement{}}
		for name, q := range p.parts {
			part := q.replica.class.newReplica()
			part.placement = &placement{replica: part, baseline: q.baseline, gone: true}
			r.placement.parts[name] = part.placement
		}
		return r, nil
	case p.replica.phase != absent:
		return nil, errContradiction
	case parent != nil:
		p.gone = false
	}
	return p.replica, nil
}

// buryPlacedParts tells the game of the placed subobjects that an actor has
// entered without.
func (w *replicaWorld) buryPlacedParts(r *replica) {
	for _, name := range slices.Sorted(maps.Keys(r.placement.parts)) {
		if p := r.placement.parts[name]; p.replica.phase == absent && !p.gone {
			p.gone = true
			w.flash(p.replica)
		}
	}
}

// placedLeft readies a placed actor's replica for its next stay, if it can have one.
func (w *replicaWorld) placedLeft(r *replica, why Reason, seen bool) {
	r.parts, r.stale = nil, false
	if !seen && (why == Destroyed || why == TornOff) {
		w.flash(r)
	}
}

func (w *replicaWorld) setLevelLoaded(level string, loaded bool) {
	n := &w.client.notifier
	for _, p := range w.placements {
		if p.level != level || p.replica == nil {
			continue
		}
		was := p.replica.present()
		switch p.unloaded = !loaded; {
		case p.id == 0 || was == p.replica.present():
		case loaded:
			n.appeared = append(n.appeared, p.id)
		default:
			w.unresolve(p.id)
		}
		for _, part := range p.parts {
			if part.replica.present() {
				n.appeared = append(n.appeared, part.replica.id)
			} else {
				w.unresolve(part.replica.id)
			}
		}
	}
}
