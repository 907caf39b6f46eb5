package replication

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/netcore"
)

// A replicaWorld is a client's replicas, and applies records to them.
type replicaWorld struct {
	client   *Client
	classes  []*replicaClass // by number
	channels clientChannels
	byID     map[layout.ID]*replica
	entered  int

	pawn       *replica
	pawnFrame  uint64 // of the open that named it
	placements placements
	referrers  map[layout.ID]map[*replica]struct{}
	resumed    []*replica
	lingering  map[*replica]Reason
	heldBytes  int
}

// A clientChannel outlives its actor, so that late packets can be read and ignored.
type clientChannel struct {
	frame   uint64 // of the last record applied
	class   *replicaClass
	replica *replica
	calls   []heldCall // that came before their actor's open
}

// clientChannels is paged, so that a high number costs little memory.
type clientChannels struct{ pages []*[channelPage]clientChannel }

const channelPage = 64

func (t *clientChannels) peek(number graph.Channel) clientChannel {
	if page := int(number / channelPage); page < len(t.pages) && t.pages[page] != nil {
		return t.pages[page][number%channelPage]
	}
	return clientChannel{}
}

func (t *clientChannels) at(number graph.Channel) *clientChannel {
	page := int(number / channelPage)
	if page >= len(t.pages) {
		t.pages = append(t.pages, make([]*[channelPage]clientChannel, page+1-len(t.pages))...)
	}
	if t.pages[page] == nil {
		t.pages[page] = new([channelPage]clientChannel)
	}
	return &t.pages[page][number%channelPage]
}

func (w *replicaWorld) init(c *Client) {
	w.client, w.byID, w.placements = c, map[layout.ID]*replica{}, newPlacements()
	w.referrers, w.lingering = map[layout.ID]map[*replica]struct{}{}, map[*replica]Reason{}
	for _, def := range c.catalog.classes {
		w.classes = append(w.classes, newReplicaClass(c, def))
	}
}

func (w *replicaWorld) present(id layout.ID) *replica {
	if r := w.byID[id]; r.present() {
		return r
	}
	return nil
}

var errContradiction = errors.New("the server's state contradicts what it sent before")

// apply acts on a record, unless its channel has a newer one.
func (w *replicaWorld) apply(rec *record, frame uint64) error {
	if rec.kind == recordSymbol && rec.id != 0 {
		w.placements.hear(rec.key, rec.id, false)
	}
	if rec.kind == recordCall || rec.kind == recordSymbol {
		return nil
	}
	ch := w.channels.at(rec.channel)
	if frame <= ch.frame {
		return nil
	}
	previous, r := ch.frame, ch.replica
	ch.frame = frame
	switch {
	case rec.kind == recordOpen:
		return w.open(ch, rec, previous)
	case rec.kind == recordClose && r != nil:
		ch.replica, r.channel = nil, 0
		w.close(r, rec.reason)
	case rec.kind == recordKeep && r != nil && !r.stale:
		r.stale = true
		w.client.notifier.noteAbout(r, note{kind: EventStale})
	case rec.kind == recordClose, rec.kind == recordKeep:
	case r == nil || r.class != rec.class:
		return errContradiction
	default:
		if err := w.change(r, rec.objectState, false); err != nil {
			return err
		}
		return w.extend(r, rec, frame, previous)
	}
	return nil
}

func (w *replicaWorld) open(ch *clientChannel, rec *record, previous uint64) (err error) {
	r, isNew := ch.replica, ch.replica == nil
	if isNew {
		if r, err = w.replicaFor(rec.objectState, nil); err != nil {
			return err
		}
		ch.replica, ch.class, r.channel = r, r.class, rec.channel
		r.calls, ch.calls = append(r.calls, ch.calls...), nil
	}
	if r.id != rec.id || r.class != rec.class {
		return errContradiction
	}
	status := r.stale || r.role != rec.role || r.owned != rec.owned
	if r.stale { // however it got to where it is, the client did not see it move
		rec.teleported, rec.framesAgo = true, 0
	}
	r.stale, r.role, r.owned = false, rec.role, rec.owned
	status = status || rec.pawn != (w.pawn == r) && r.role == Autonomous
	w.notePawn(r, rec.pawn, ch.frame)
	arriving := r.phase == absent
	if arriving {
		r.phase = deferred
	}
	if err := w.change(r, rec.objectState, status); err != nil {
		return err
	}
	if err := w.extend(r, rec, ch.frame, previous); err != nil {
		return err
	}
	if arriving {
		w.admit(r)
	}
	return nil
}

// notePawn takes what an open says. The new pawn's and the old one's may arrive
// in either order.
func (w *replicaWorld) notePawn(r *replica, isPawn bool, frame uint64) {
	switch {
	case isPawn && frame >= w.pawnFrame:
		w.pawn, w.pawnFrame = r, frame
	case !isPawn && w.pawn == r:
		w.pawn = nil
	}
}

// replicaFor returns the replica that an open is for: one that the game placed,
// one that left while it was deferred, or a new one.
func (w *replicaWorld) replicaFor(s objectState, parent *replica) (*replica, error) {
	r := w.byID[s.id]
	switch {
	case w.lingering[r] != 0 && parent == nil:
		delete(w.lingering, r)
		return r, nil
	case r != nil && r.channel != 0 && parent == nil:
		// Its old channel's close has yet to arrive, and need not be waited for.
		w.channels.at(r.channel).replica, r.channel = nil, 0
		w.close(r, Relevancy)
		return w.replicaFor(s, nil)
	case r != nil && r.phase != absent:
		return nil, errContradiction
	case r == nil && len(w.byID) >= w.client.config.MaxReplicas:
		return nil, netcore.Reason{Code: netcore.Overflow, Text: fmt.Sprintf("over %d replicas; raise ClientConfig.MaxReplicas", w.client.config.MaxReplicas)}
	case s.placed:
		r = w.placedFor(s, parent)
	default:
		r = s.class.newReplica()
	}
	if r.id, w.byID[s.id] = s.id, r; parent != nil {
		if r.root, r.parent = parent.actor(), parent; r.root.parts == nil {
			r.root.parts = map[layout.ID]*replica{}
		}
		r.root.parts[r.id] = r
	}
	return r, nil
}

// extend applies a record's teleport and subobjects.
func (w *replicaWorld) extend(r *replica, rec *record, frame, previous uint64) error {
	w.trace(r, frame, rec.teleported && rec.framesAgo < frame-previous)
	if len(rec.steps) == 0 && (rec.kind != recordOpen || len(r.parts) == 0) {
		return nil
	}
	if rec.kind == recordOpen {
		for _, part := range slices.Backward(r.sortedParts()) {
			if _, listed := slices.BinarySearchFunc(rec.steps, part.id, func(s step, id layout.ID) int { return cmp.Compare(s.id, id) }); !listed {
				w.removePart(part, Destroyed)
			}
		}
	}
	for _, s := range slices.Backward(rec.steps) {
		if part := r.parts[s.id]; s.kind == subobjectRemove && part != nil {
			w.removePart(part, Destroyed)
		}
	}
	for _, s := range rec.steps {
		if s.kind != subobjectRemove {
			if err := w.applyStep(r, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *replicaWorld) applyStep(r *replica, s step) (err error) {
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
	if parent == nil || s.kind != subobjectOpen || s.id <= parent.id {
		return errContradiction
	}
	if part, err = w.replicaFor(s.objectState, parent); err != nil {
		return err
	}
	if err := w.change(part, s.objectState, false); err != nil {
		return err
	}
	if part.phase = deferred; r.phase == entered {
		w.enter(part)
	}
	return nil
}

// change applies a patch to one replica, and notes what the game must be told.
func (w *replicaWorld) change(r *replica, s objectState, status bool) error {
	n, class, patch := &w.client.notifier, r.class, s.patch
	baseline := layout.PtrOf(class.def.defaults)
	if s.relative {
		baseline = s.baseline
	} else if s.placed && r.placement != nil {
		baseline = layout.PtrOf(r.placement.baseline) // for the fields that do not replicate
	}
	if r.phase != entered {
		return r.applyPatch(patch, baseline, nil)
	}
	changed := note{kind: EventChange, replica: r, old: n.snapshot(r), status: status}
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

func (r *replica) applyPatch(patch *mirror.Patch, baseline layout.Ptr, changes *mirror.Changes) error {
	if err := r.mirror.Apply(patch, r.state, baseline, changes); err != nil {
		return fmt.Errorf("%s %d: %w", r.class.def.name, r.id, err)
	}
	for _, err := range patch.Faults() {
		r.class.client.notifier.noteFault(faultIn(r.class.def, r.id, err))
	}
	return nil
}

// enter makes a replica known to the game.
func (w *replicaWorld) enter(r *replica) {
	class := r.class
	r.phase, r.place, class.replicas = entered, len(class.replicas), append(class.replicas, r)
	w.entered++
	w.client.notifier.noteEnter(r)
}

// close ends an actor's stay.
func (w *replicaWorld) close(r *replica, why Reason) {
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

func (w *replicaWorld) removePart(part *replica, why Reason) {
	if part.placement != nil {
		part.placement.buried = true // first, so that references to it unresolve
	}
	w.leave(part, why)
	delete(part.root.parts, part.id)
}

func (w *replicaWorld) leave(r *replica, why Reason) {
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
	r.phase, r.calls, r.trail = absent, nil, nil
	if r.mirror.Reset(); r.placement == nil {
		delete(w.byID, r.id)
	}
}

// clear has every replica leave, as the connection has ended.
func (w *replicaWorld) clear() {
	var actors []*replica
	for _, r := range w.byID {
		if r.root == nil && r.phase != absent {
			actors = append(actors, r)
		}
	}
	slices.SortFunc(actors, func(a, b *replica) int { return cmp.Compare(a.id, b.id) })
	for _, r := range actors {
		r.channel = 0
		w.close(r, Disconnected)
	}
	clear(w.byID)
	w.channels, w.resumed, w.heldBytes, w.pawnFrame = clientChannels{}, nil, 0, 0
}
