package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A channel's life, on the sender's side:
//
//	        enter             an open is acked
//	free ──────────▶ opening ─────────────────▶ steady
//	 ▲                 ▲ ▲                       │ │
//	 │                 │ └─ its audience changes ┘ │
//	 │           enter │                           │
//	 │                 │     leave, from either    │
//	 └─────────────  closing ◀─────────────────────┘
//	the close is       │ ▲
//	acked              ▼ │ leave
//	                   kept      a Keep is acked; an enter opens it again
//
// Opening, every update is an open. Steady, each starts from its baseline, which acks
// move. Closing, it sends no new state, and its close waits for its calls and its
// snapshot. A channel that the client never heard of skips closing.
//
// The package's comment explains the baselines, and channel_step.go when these fields lag.
type channel struct {
	// baseline is that of its updates. While it is opening or closing, it is the frame
	// in which that began. No ack from before it counts.
	baseline uint64
	sentAt   uint32 // the low bits of the last frame in which it had state to send
	flags    channelFlags
	traits   layout.Traits // its audience: what the connection was to the actor when it opened
	reason   graph.Reason
}

type channelFlags uint16

const (
	active       channelFlags = 1 << iota // the driver has it entered
	opening                               // every update is an open, until one is acked
	confirmed                             // the client is known to have the actor
	announced                             // the client may have it, or a call on it
	openInFlight                          // its last record is an open, which is not known to be lost
	frozen                                // it has a snapshot
	closing                               // its close is not yet acked
	keeping                               // that close leaves a stale copy
	inCloses                              // it is in the queue of closes
	inHeld                                // it is in the queue of opens that wait for their parents
	inFirstView                           // the client's first view waits for it
	inPacket                              // its open is in the packet being written
	chosen                                // its connection is shown more than its traits say, so no other shares its records
)

func (ch *channel) is(anyOf channelFlags) bool { return ch.flags&anyOf != 0 }

// beginUpdate settles the baseline of a steady channel's update, whose oldest change has
// waited so many frames.
func (ch *channel) beginUpdate(frame uint64, waited uint32) {
	if allAcked := uint32(ch.baseline) == ch.sentAt; allAcked && frame-ch.baseline > uint64(waited) {
		ch.baseline = frame - uint64(waited) - 1
	}
	ch.sentAt = uint32(frame)
}

type channelTable struct {
	channels []channel
	held     []graph.Channel  // see channel_held.go
	steps    []stepWord       // for each 64
	closes   []graph.Channel  // to be sent, or sent again
	extras   []*channelExtras // by number, up to the highest that has any
}

// isSteady reports whether a channel can take an ordinary update.
func (t *channelTable) isSteady(number graph.Channel) bool {
	return int(number) < len(t.channels) && t.channels[number].flags&(active|opening|frozen|chosen) == active
}

// reach makes room for a channel number.
func (t *channelTable) reach(number graph.Channel) {
	for int(number) >= len(t.channels) {
		t.channels = append(t.channels, channel{})
		if len(t.channels) > 64*len(t.steps) {
			t.steps = append(t.steps, stepWord{})
		}
	}
}

// enter starts an actor's stay on a channel.
func (c *Conn) enter(number, after graph.Channel, o *store.Object, inFirst bool) {
	c.reach(number)
	ch := &c.channels[number]
	ch.flags = ch.flags&^(closing|keeping|confirmed) | active
	if inFirst && !ch.is(inFirstView) {
		ch.flags |= inFirstView
		c.unconfirmed++
	}
	if x := c.extrasOf(number); x != nil {
		x.after, x.afterCloses = 0, 0
	}
	if frame := o.ReturnedAt(); frame != 0 {
		c.awaitEarlierLife(number, frame)
	}
	if site := o.Site(); site != nil {
		x := c.extrasFor(number)
		x.site, x.placedID = site, o.ID()
	}
	if after != 0 && int(after) < len(c.channels) {
		x := c.extrasFor(number)
		x.after, x.afterLife = after, c.extrasFor(after).life
	}
	c.reopen(number, o, c.Traits(o))
}

// reopen has a channel send its actor's whole state, until that is acked.
func (c *Conn) reopen(number graph.Channel, o *store.Object, traits layout.Traits) {
	ch := c.outOfStep(number)
	ch.baseline, ch.traits, ch.flags = c.sender.frame, traits, ch.flags&^(openInFlight|chosen)|opening
	if traits&store.Possessing != 0 {
		c.namedPawn = o.ID()
	}
	version := o.VersionFor(store.Handle(c.handle))
	if version != c.versionOf(number) {
		c.extrasFor(number).version = version
	}
	if version.IsChosen() {
		ch.flags |= chosen
	}
	c.abandonSnapshot(number)
}

// recipientOn returns whom a channel's records are for, as of its last open.
func (c *Conn) recipientOn(ch *channel) store.Recipient {
	if ch.is(chosen) {
		return store.Recipient{Traits: ch.traits, Conn: store.Handle(c.handle)}
	}
	return store.Recipient{Traits: ch.traits}
}

// holdForParent returns true if a channel's open must wait, lest it arrive before
// that of the actor it depends on. It then makes sure that the other is coming.
func (c *Conn) holdForParent(number graph.Channel, samePacket channelFlags) (held bool) {
	x := c.extrasOf(number)
	if x == nil || x.after == 0 || c.channels[number].is(confirmed) {
		return false
	}
	parent := &c.channels[x.after]
	if !parent.is(active) || c.extras[x.after].life != x.afterLife || parent.is(confirmed|samePacket) {
		return false
	}
	if parent.isHeld() && !c.channels[number].is(inHeld) {
		return true // only a retry chases it, or a whole chain would be planned in each frame
	}
	return c.chaseOpen(x.after)
}

// chaseOpen has a channel's open planned again unless it is on its way, and returns
// whether it will come. It will not if it was lost and its actor has since gone out
// of range. Nothing may wait for such a one.
func (c *Conn) chaseOpen(number graph.Channel) (coming bool) {
	if ch := &c.channels[number]; ch.is(openInFlight | frozen) {
		return true
	}
	return c.replan(number)
}

// refresh opens a channel again if its connection now sees other fields, or has come
// back to it from another pawn.
func (c *Conn) refresh(number graph.Channel, o *store.Object) {
	ch, traits := &c.channels[number], c.Traits(o)
	isPawnAgain := traits&store.Possessing != 0 && c.namedPawn != o.ID()
	if traits != ch.traits || isPawnAgain || o.VersionFor(store.Handle(c.handle)) != c.versionOf(number) {
		c.reopen(number, o, traits)
	}
}

// leave ends an actor's stay. New state stops at once, and the close is sent
// when the calls before it have arrived.
func (c *Conn) leave(l graph.Leave) {
	c.reach(l.Channel)
	ch := c.outOfStep(l.Channel)
	c.abandonSnapshot(l.Channel)
	c.leaveFirstView(ch)
	ch.baseline, ch.reason = c.sender.frame, l.Reason
	ch.flags = ch.flags&^(active|opening|confirmed|keeping) | closing
	if l.Kept {
		ch.flags |= keeping
	}
	if x := c.extrasOf(l.Channel); x != nil {
		x.life++
		if x.site != nil {
			c.siteNews.altered.add(x.site) // its copy stays as it last was
		}
	}
	if ch.is(announced) || c.snapshotOf(l.Channel) != nil || c.lanes.of(l.Channel) != nil {
		c.queueClose(l.Channel)
	} else {
		c.closed(l.Channel)
	}
}

func (t *channelTable) queueClose(number graph.Channel) {
	if ch := &t.channels[number]; !ch.is(inCloses) {
		ch.flags |= inCloses
		t.closes = append(t.closes, number)
	}
}

// closed finishes with a channel whose client knows that its actor has left.
func (c *Conn) closed(number graph.Channel) {
	ch := &c.channels[number]
	ch.flags &^= closing
	if ch.is(keeping) {
		return
	}
	ch.flags &^= announced
	c.releaseName(number)
	if !c.left {
		c.sender.driver.Release(c.handle, number)
	}
}

// arrived notes that the client has a channel's open or snapshot of a frame.
func (c *Conn) arrived(number graph.Channel, frame uint64) {
	ch := &c.channels[number]
	if ch.is(active) && frame >= ch.baseline {
		ch.baseline, ch.flags = frame, ch.flags&^opening|confirmed
		c.leaveFirstView(ch)
	}
}
