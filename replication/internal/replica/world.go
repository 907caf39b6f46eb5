package replica

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// A world is a client's replicas, and applies records to them.
type world struct {
	client   *Client
	classes  []*Class // by number
	channels channelTable
	byID     map[layout.ID]*Object
	entered  int
	height   layout.Height         // as the server last said
	departed map[layout.ID]*Object // those that have left and are still drawn, of all classes
	frame    float64               // of the record that is being applied, or was last

	pawn       *Object
	pawnFrame  uint64 // of the open that named it
	placements placements
	referrers  map[layout.ID]map[*Object]struct{}
	resumed    []*Object
	lingering  map[*Object]wire.Reason
	orphans    map[*Object]bool
	heldBytes  int
}

func (w *world) init(c *Client) {
	w.client, w.byID, w.placements = c, map[layout.ID]*Object{}, newPlacements()
	w.departed, w.orphans = map[layout.ID]*Object{}, map[*Object]bool{}
	w.referrers, w.lingering = map[layout.ID]map[*Object]struct{}{}, map[*Object]wire.Reason{}
	for _, def := range c.catalog.Classes {
		w.classes = append(w.classes, newClass(c, def))
	}
}

// Find returns the object with an ID if it is present, or else nil.
func (c *Client) Find(id layout.ID) *Object { return c.world.present(id) }

// Pawn returns the actor that the client possesses if that has entered, or else nil.
func (c *Client) Pawn() *Object {
	if pawn := c.world.pawn; pawn != nil && pawn.phase == entered {
		return pawn
	}
	return nil
}

func (w *world) present(id layout.ID) *Object {
	if r := w.byID[id]; r.Present() {
		return r
	}
	return nil
}

var errContradiction = errors.New("the server's state contradicts what it sent before")

// apply acts on a record, unless its channel has a newer one.
func (w *world) apply(rec *record, frame uint64) error {
	if rec.kind == wire.RecordSymbol && rec.id != 0 {
		w.placements.hear(rec.Key, rec.id, false)
	}
	if rec.kind == wire.RecordCall || rec.kind == wire.RecordSymbol {
		return nil
	}
	ch := w.channels.at(rec.channel)
	if frame <= ch.frame {
		return nil
	}
	previous, r := ch.frame, ch.replica
	ch.frame, w.frame = frame, float64(frame)
	switch {
	case rec.kind == wire.RecordOpen:
		return w.open(ch, rec, previous)
	case rec.kind == wire.RecordClose && r != nil:
		ch.replica, r.channel = nil, 0
		w.close(r, rec.reason)
	case rec.kind == wire.RecordKeep && r != nil && !r.stale:
		r.stale = true
		w.client.notifier.noteAbout(r, note{kind: EventStale})
	case rec.kind == wire.RecordClose, rec.kind == wire.RecordKeep:
	case r == nil || r.class != rec.class:
		return errContradiction
	default:
		if err := w.changeActor(r, rec.objectState, false, rec.ride); err != nil {
			return err
		}
		return w.extend(r, rec, frame, previous)
	}
	return nil
}

func (w *world) open(ch *channel, rec *record, previous uint64) (err error) {
	r, isNew := ch.replica, ch.replica == nil
	if isNew {
		r, err = w.replicaFor(rec.objectState, nil)
		if err != nil {
			return err
		}
		if w.orphans[r] {
			delete(w.orphans, r)
			previous = min(r.stateFrame, ch.frame)
		}
		ch.replica, ch.class, r.channel = r, r.class, rec.channel
		r.calls, ch.calls = append(r.calls, ch.calls...), nil
	}
	if r.id != rec.id || r.class != rec.class {
		return errContradiction
	}
	status := r.stale || r.owned != rec.ownership.Owned || r.autonomous != rec.ownership.Autonomous
	w.noteOpen(r)
	r.stale, r.owned, r.autonomous = false, rec.ownership.Owned, rec.ownership.Autonomous
	status = status || r.autonomous && rec.ownership.Pawn != (w.pawn == r)
	w.notePawn(r, rec.ownership.Pawn, ch.frame)
	arriving := r.phase == absent
	if arriving {
		r.phase = deferred
	}
	if err := w.changeActor(r, rec.objectState, status, wire.Ride{Told: true, Carrier: rec.ride.Carrier}); err != nil {
		return err
	}
	if err := w.extend(r, rec, ch.frame, previous); err != nil {
		return err
	}
	if arriving {
		w.admit(r)
	} else if r.phase == entered && len(r.calls) > 0 { // an orphan, whose calls came ahead of its open
		w.deliverHeld(r)
	}
	return nil
}

// notePawn takes what an open says. The new pawn's and the old one's may arrive
// in either order.
func (w *world) notePawn(r *Object, isPawn bool, frame uint64) {
	switch {
	case isPawn && frame >= w.pawnFrame:
		w.pawn, w.pawnFrame = r, frame
	case !isPawn && w.pawn == r:
		w.pawn = nil
	}
}

// replicaFor returns the replica that an open is for: one that the game placed,
// an orphan, one that left while it was deferred, or a new one.
func (w *world) replicaFor(s objectState, parent *Object) (*Object, error) {
	r := w.byID[s.id]
	switch {
	case w.orphans[r] && parent == nil:
		return r, nil
	case w.lingering[r] != 0 && parent == nil:
		delete(w.lingering, r)
		return r, nil
	case r != nil && r.channel != 0 && parent == nil:
		// Its old channel's close has yet to arrive, and need not be waited for.
		w.channels.at(r.channel).replica, r.channel = nil, 0
		w.close(r, wire.Relevancy)
		return w.replicaFor(s, nil)
	case r != nil && r.phase != absent:
		return nil, errContradiction
	case r == nil && len(w.byID) >= w.client.config.MaxReplicas:
		return nil, netcore.Reason{Code: netcore.Overflow, Text: fmt.Sprintf("over %d replicas; raise ClientConfig.MaxReplicas", w.client.config.MaxReplicas)}
	case s.Placed:
		r = w.placedFor(s, parent)
	default:
		r = s.class.newReplica()
	}
	r.id, w.byID[s.id] = s.id, r
	if parent != nil {
		r.root, r.parent, r.unknown = parent.actor(), parent, s.class.unknown || parent.unknown
		if r.root.parts == nil {
			r.root.parts = map[layout.ID]*Object{}
		}
		r.root.parts[r.id] = r
	}
	return r, nil
}

// extend applies a record's teleport and subobjects.
func (w *world) extend(r *Object, rec *record, frame, previous uint64) error {
	teleported := rec.teleport.Happened && rec.teleport.FramesAgo < frame-previous
	r.noteRecord(frame, teleported)
	if teleported {
		w.noteTeleport(r)
	}
	if len(rec.steps) == 0 && (rec.kind != wire.RecordOpen || len(r.parts) == 0) {
		return nil
	}
	if rec.kind == wire.RecordOpen {
		for _, part := range slices.Backward(r.sortedParts()) {
			if _, listed := slices.BinarySearchFunc(rec.steps, part.id, func(s step, id layout.ID) int { return cmp.Compare(s.id, id) }); !listed {
				w.removePart(part, wire.Destroyed)
			}
		}
	}
	for _, s := range slices.Backward(rec.steps) {
		if part := r.parts[s.id]; s.kind == wire.StepRemove && part != nil {
			w.removePart(part, wire.Destroyed)
		}
	}
	for _, s := range rec.steps {
		if s.kind != wire.StepRemove {
			if err := w.applyStep(r, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *world) applyStep(r *Object, s step) (err error) {
	part := r.parts[s.id]
	if part != nil {
		if part.class != s.class {
			return errContradiction
		}
		return w.change(part, s.objectState, false)
	}
	parent := r
	if s.parent != 0 {
		parent = r.parts[s.parent]
	}
	if parent == nil || s.kind != wire.StepAdd || s.id <= parent.id {
		return errContradiction
	}
	part, err = w.replicaFor(s.objectState, parent)
	if err != nil {
		return err
	}
	if err := w.change(part, s.objectState, false); err != nil {
		return err
	}
	part.phase = deferred
	if r.phase == entered {
		w.enter(part)
	}
	return nil
}

// change applies a patch to one replica, and notes what the game must be told.
func (w *world) change(r *Object, s objectState, status bool) error {
	n, class, patch := &w.client.notifier, r.class, s.patch
	baseline := layout.PtrOf(class.def.Defaults)
	if s.Relative {
		baseline = s.baseline
	} else if s.Placed && r.placement != nil {
		baseline = layout.PtrOf(r.placement.baseline) // for the fields that do not replicate
	}
	if r.phase != entered {
		return r.applyPatch(patch, baseline, nil)
	}
	changed := note{kind: EventChange, replica: r, old: n.copyOld(r), status: status}
	firstField, firstElement := len(n.changes.Fields), len(n.changes.Elements)
	n.changes.Watch, n.changes.KeepOld = class.watched, changed.old.IsValid()
	if err := r.applyPatch(patch, baseline, &n.changes); err != nil {
		return err
	}
	changed.fields, changed.elements = n.changes.Fields[firstField:], n.changes.Elements[firstElement:]
	if len(changed.fields) > 0 || status {
		w.trackReferences(r, changed.fields)
		n.note(changed)
	}
	return nil
}

func (r *Object) applyPatch(patch *mirror.Patch, baseline layout.Ptr, changes *mirror.Changes) error {
	if err := r.mirror.Apply(patch, r.state, baseline, changes); err != nil {
		return fmt.Errorf("%s %d: %w", r.class.def.Name, r.id, err)
	}
	if r.class.smoothed || r.course != nil {
		r.class.client.world.sample(r, patch)
	}
	for _, err := range patch.Faults() {
		r.class.client.notifier.noteFault(fault.In(r.class.def.Name, r.id, err))
	}
	return nil
}

// enter makes a replica known to the game.
func (w *world) enter(r *Object) {
	if r.unknown {
		return
	}
	class := r.class
	r.phase, r.place, class.replicas = entered, len(class.replicas), append(class.replicas, r)
	w.entered++
	w.client.notifier.noteEnter(r)
}

// close ends an actor's stay.
func (w *world) close(r *Object, why wire.Reason) {
	delete(w.orphans, r)
	if w.linger(r, why) {
		return
	}
	if p := r.placement; p != nil {
		why = p.endStay(why) // first, so that references to it unresolve
	}
	for _, part := range slices.Backward(r.sortedParts()) {
		w.leave(part, why)
	}
	seen := r.phase == entered
	w.leave(r, why)
	if r.placement != nil {
		w.placedLeft(r, why, seen)
	}
}

func (w *world) removePart(part *Object, why wire.Reason) {
	if part.placement != nil {
		part.placement.goneReported = true // first, so that references to it unresolve
	}
	w.leave(part, why)
	delete(part.root.parts, part.id)
}

func (w *world) leave(r *Object, why wire.Reason) {
	w.depart(r, why)
	if r.phase == entered {
		class := r.class
		last := class.replicas[len(class.replicas)-1]
		class.replicas[r.place], last.place = last, r.place
		class.replicas[len(class.replicas)-1], class.replicas = nil, class.replicas[:len(class.replicas)-1]
		w.entered--
		w.client.notifier.note(note{kind: EventLeave, replica: r, reason: why})
		if r.placement != nil {
			r.placement.rememberShown(r)
		}
	}
	if r.phase == deferred && r.placement != nil {
		w.client.notifier.appeared = append(w.client.notifier.appeared, r.id) // it is present again
	}
	w.dropCalls(r.calls)
	w.forgetReferences(r)
	delete(w.lingering, r)
	if w.pawn == r {
		w.pawn = nil
	}
	if r.placement == nil && w.placements.arrived[r.key] == r {
		delete(w.placements.arrived, r.key)
	}
	r.phase, r.calls = absent, nil
	r.mirror.Reset()
	if r.placement == nil {
		delete(w.byID, r.id)
	}
}

// actors returns those that have entered or are deferred, by ID.
func (w *world) actors() []*Object {
	var actors []*Object
	for _, r := range w.byID {
		if r.root == nil && r.phase != absent {
			actors = append(actors, r)
		}
	}
	slices.SortFunc(actors, func(a, b *Object) int { return cmp.Compare(a.id, b.id) })
	return actors
}

// clear has every replica leave, as the connection has ended.
func (w *world) clear() {
	for _, r := range w.actors() {
		r.channel = 0
		w.close(r, wire.Disconnected)
	}
	w.forgetDeparted(true)
	w.frame = 0
	clear(w.byID)
	w.channels, w.resumed, w.heldBytes, w.pawnFrame = channelTable{}, nil, 0, 0
}
