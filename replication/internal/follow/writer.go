package follow

import (
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// In a world of several game servers an actor has one writer: the source that had it enter under the
// highest epoch. What another source says of it goes to a muted actor, which only stands in its slot.
// Between two writers it is unclaimed, and stays as it last was, so that no client sees it leave.

type unclaimed struct {
	actor *actor
	epoch uint64
	until uint64
}

// lastEpochs has those of the actors that a follower has lately let go of. A source that is late may
// yet have one enter as it was before a handover, and nobody would then tell of it again.
type lastEpochs struct {
	byID  map[layout.ID]uint64
	queue []lastEpoch // in order of their frames
}

type lastEpoch struct {
	id           layout.ID
	epoch, until uint64
}

// rememberEpoch does so for longer than a source can be late.
func (f *Follower) rememberEpoch(id layout.ID, epoch uint64) {
	l := &f.gone
	if epoch <= l.byID[id] {
		return
	}
	if l.byID == nil {
		l.byID = map[layout.ID]uint64{}
	}
	frames := uint64(2*feed.HistoryTime.Seconds()) * uint64(f.graph.TickRate())
	l.byID[id], l.queue = epoch, append(l.queue, lastEpoch{id, epoch, f.world.Frame() + frames})
}

func (l *lastEpochs) expire(frame uint64) {
	for ; len(l.queue) > 0 && l.queue[0].until <= frame; l.queue = l.queue[1:] {
		if last := l.queue[0]; l.byID[last.id] == last.epoch {
			delete(l.byID, last.id)
		}
	}
}

// mute takes an enter from a source that is not the actor's writer.
func (f *Follower) mute(from *heldFeed, slot uint32, r *relay.Record) error {
	muted := from.source.slots.get(slot)
	if muted == nil {
		muted = new(actor)
	}
	if muted.o != nil {
		return errNoSlot
	}
	err := muted.hold(from, slot)
	f.followMuted(muted, r)
	return err
}

// followMuted frees the slot when its source does, once the frame's other feeds have had their say.
func (f *Follower) followMuted(a *actor, r *relay.Record) {
	if r.Events != nil && (r.Events.Destroyed || r.Events.Departs) {
		f.ended = append(f.ended, a)
	}
}

// disown leaves an actor with no writer, and its slots to a muted one.
func (a *actor) disown() {
	muted := new(actor)
	for _, h := range slices.Clone(a.holds) {
		a.release(h.feed)
		muted.holds, h.feed.members = append(muted.holds, hold{h.feed, h.slot, int32(len(h.feed.members))}), append(h.feed.members, muted)
	}
	for _, h := range muted.holds {
		h.feed.source.slots.set(h.slot, muted)
	}
	a.source = nil
}

// awaitClaim has an actor wait for its next writer. That comes within a frame or two, unless a server
// dies. A ghost is soon stale, and its next writer may not count it as one.
func (f *Follower) awaitClaim(a *actor) {
	seconds := 15
	if f.keepsGhosts {
		seconds = 1
	}
	a.source = nil
	f.unclaimed = append(f.unclaimed, unclaimed{a, a.epoch, f.world.Frame() + uint64(seconds*f.graph.TickRate())})
}

func (f *Follower) expireUnclaimed() {
	for ; len(f.unclaimed) > 0 && f.unclaimed[0].until <= f.world.Frame(); f.unclaimed = f.unclaimed[1:] {
		if u := f.unclaimed[0]; u.actor.o != nil && u.actor.source == nil && u.actor.epoch == u.epoch {
			f.withdraw(u.actor)
		}
	}
}

// Orphans are the actors of a source that has died.
type Orphans struct{ all []unclaimed }

// Bury leaves a dead source's actors as they are, for whoever restores them.
func (f *Follower) Bury(source *Source) (orphans Orphans) {
	for _, id := range slices.Sorted(maps.Keys(f.actors)) {
		if a := f.actors[id]; a.source == source {
			a.releaseAll()
			a.source = nil
			orphans.all = append(orphans.all, unclaimed{actor: a, epoch: a.epoch})
		}
	}
	return orphans
}

// Withdraw lets go of the orphans that nobody has claimed.
func (f *Follower) Withdraw(orphans Orphans) {
	for _, u := range orphans.all {
		if u.actor.o != nil && u.actor.source == nil && u.actor.epoch == u.epoch {
			f.withdraw(u.actor)
		}
	}
}

// WriterOf returns the source of a mirrored actor, or nil.
func (f *Follower) WriterOf(id layout.ID) *Source {
	if a := f.actors[id]; a != nil {
		return a.source
	}
	return nil
}

// Yield destroys a ghost, if there is one, as its actor is about to be this server's own.
func (f *Follower) Yield(id layout.ID) {
	if a := f.actors[id]; a != nil {
		a.disown()
		f.remove(a)
	}
}

// Inherit makes a ghost from the whole record of an actor that this server has just handed over.
// A [Follower.Link] and a [Follower.Finish] follow.
func (f *Follower) Inherit(record []byte) error {
	r, err := f.decoded.Read(record)
	if err != nil {
		return err
	}
	f.dialect = nil
	a, err := f.create(r)
	if err != nil {
		return err
	}
	a.epoch = r.Epoch
	f.awaitClaim(a)
	return f.playRecord(a, r)
}

// ChangesCalled reports whether a body could change who gets an actor that has had a call in this frame.
// A call is judged by the facts of its own frame, so such a body must wait for the next.
func (f *Follower) ChangesCalled(source *Source, body feed.Body) bool {
	_, entries, err := relay.ReadHead(body.Data)
	var e relay.Entry
	for err == nil && len(entries) > 0 {
		entries, err = e.Read(entries)
		a := source.slots.get(e.Slot)
		if err != nil || e.Kind != relay.News || a == nil || a.o == nil || !a.o.HasCalls() {
			continue
		}
		r, err := f.decoded.Read(e.Data)
		if err == nil && (r.Facts != nil || slices.ContainsFunc(r.Objects, func(o relay.Object) bool { return o.Open != nil })) {
			return true
		}
	}
	return false
}
