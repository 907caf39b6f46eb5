package replication

import (
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
)

// An update carries every field that changed after its base: a frame whose
// state the client is known to have. So any packet that arrives gives a true
// state, and a loss needs no more than another update.
//
// Most channels are in step: each change went out within a few frames of being
// made, and none was lost. They share one base, which the ledger keeps, and
// neither sending nor acking touches them. A channel that is opening, waited
// longer, has lost a packet or sees private fields is behind: it has a base of
// its own, which acks move, until it is in step again.

const never graph.Frame = math.MaxUint64

type channel struct {
	// base is that of its updates while it is behind. While it is opening or
	// closing, it is the frame in which that began. No ack from before it counts.
	base graph.Frame
	// until is the frame whose ack, or a later one's, puts it back in step.
	until   graph.Frame
	extras  *channelExtras
	version uint32 // of the actor's conditions, when it was opened
	flags   channelFlags
	traits  layout.Traits
	reason  graph.Reason
}

type channelFlags uint16

const (
	active      channelFlags = 1 << iota // the driver has it entered
	opening                              // every update is an open, until one is acked
	confirmed                            // the client is known to have the actor
	announced                            // the client may have it, or a call on it
	private                              // it cannot use the shared updates
	closing                              // its close is not yet acked
	keeping                              // that close leaves a stale copy
	inCloses                             // it is in the queue of closes
	inFirstView                          // the client's first view waits for it
	inPacket                             // its open is in the packet being written
)

func (ch *channel) is(anyOf channelFlags) bool { return ch.flags&anyOf != 0 }

// channelExtras holds what most channels do without.
type channelExtras struct {
	parcel   *parcel
	lastCall uint64 // the message that its close must follow
	// Its open must not arrive before that of the channel after, unless that
	// number has since been given to another actor.
	after     graph.Channel
	afterLife uint32
	life      uint32
	site      *site // if its actor is placed
	placedID  layout.ID
	lane      *callLane
	oversized bool // that has been reported
}

func (ch *channel) more() *channelExtras {
	if ch.extras == nil {
		ch.extras = new(channelExtras)
	}
	return ch.extras
}

func (ch *channel) parcel() *parcel {
	if ch.extras == nil {
		return nil
	}
	return ch.extras.parcel
}

// A channelSet has a bit for each channel.
type channelSet []uint64

func (s channelSet) has(number graph.Channel) bool { return s[number/64]&(1<<(number%64)) != 0 }
func (s channelSet) add(number graph.Channel)      { s[number/64] |= 1 << (number % 64) }
func (s channelSet) remove(number graph.Channel)   { s[number/64] &^= 1 << (number % 64) }

type channelTable struct {
	behind   channelSet
	channels []channel
	closes   []graph.Channel // to be sent, or sent again
}

// reach makes room for a channel number.
func (t *channelTable) reach(number graph.Channel) {
	for int(number) >= len(t.channels) {
		if t.channels = append(t.channels, channel{}); len(t.channels) > 64*len(t.behind) {
			t.behind = append(t.behind, 0)
		}
	}
}

// fallBehind gives a channel that was in step a base of its own.
func (t *channelTable) fallBehind(number graph.Channel, base graph.Frame) {
	if !t.behind.has(number) {
		t.behind.add(number)
		t.channels[number].base = base
	}
}

// enter starts an actor's stay on a channel.
func (c *Conn) enter(number, after graph.Channel, o *object, inFirst bool) {
	c.reach(number)
	ch := &c.channels[number]
	ch.flags = ch.flags&^(closing|keeping|confirmed) | active
	if inFirst && !ch.is(inFirstView) {
		ch.flags |= inFirstView
		c.unconfirmed++
	}
	if ch.extras != nil {
		ch.extras.after = 0
	}
	if st := o.site(); st != nil {
		x := ch.more()
		x.site, x.placedID = st, o.id
	}
	if after != 0 && int(after) < len(c.channels) {
		x := ch.more()
		x.after, x.afterLife = after, c.channels[after].more().life
	}
	c.reopen(number, o, c.server.traits(c, o))
}

// reopen has a channel send its actor's whole state, until that is acked.
func (c *Conn) reopen(number graph.Channel, o *object, traits layout.Traits) {
	c.fallBehind(number, 0)
	ch := &c.channels[number]
	ch.base, ch.until, ch.traits, ch.version = c.server.frame, never, traits, 0
	if ch.flags = ch.flags&^private | opening; !o.isPublic(traits) {
		ch.flags |= private
	}
	if o.extras != nil {
		ch.version = o.extras.version
	}
	c.abandonParcel(ch)
}

// waitsForParent reports whether a channel's open would risk arriving before
// that of the actor it depends on.
func (c *Conn) waitsForParent(ch *channel, samePacket channelFlags) bool {
	if ch.extras == nil || ch.extras.after == 0 || ch.is(confirmed) {
		return false
	}
	parent := &c.channels[ch.extras.after]
	return parent.is(active) && parent.extras.life == ch.extras.afterLife && !parent.is(confirmed|samePacket) &&
		!c.isStranded(ch.extras.after)
}

// isStranded reports whether a channel's open was lost, and will not be resent
// because its actor has gone out of range. Nothing may wait for such a one.
func (c *Conn) isStranded(number graph.Channel) bool {
	ch := &c.channels[number]
	return ch.until == never && ch.parcel() == nil && !c.replan(number)
}

// leave ends an actor's stay. New state stops at once, and the close is sent
// when the calls before it have arrived.
func (c *Conn) leave(l graph.Leave) {
	c.reach(l.Channel)
	c.fallBehind(l.Channel, 0)
	ch := &c.channels[l.Channel]
	c.abandonParcel(ch)
	c.leaveFirstView(ch)
	ch.base, ch.reason = c.server.frame, l.Reason
	if ch.flags = ch.flags&^(active|opening|confirmed|keeping) | closing; l.Kept {
		ch.flags |= keeping
	}
	if x := ch.extras; x != nil {
		x.life++
		if x.site != nil {
			c.siteNews.altered.add(x.site) // its copy stays as it last was
		}
	}
	if ch.is(announced) || ch.parcel() != nil {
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
	if c.stage != reaped {
		c.server.driver.Release(c.handle, number)
	}
}

// arrived notes that the client has a channel's state as of a frame.
func (c *Conn) arrived(number graph.Channel, frame graph.Frame) {
	ch := &c.channels[number]
	if !ch.is(active) || !c.behind.has(number) || frame < ch.base {
		return
	}
	ch.base, ch.flags = frame, ch.flags&^opening|confirmed
	c.leaveFirstView(ch)
	if frame >= ch.until && !ch.is(private) && ch.parcel() == nil {
		c.behind.remove(number)
	}
}

// missed notes that a channel's state in a packet was lost, and has the driver
// plan it again.
func (c *Conn) missed(number graph.Channel, p *sentPacket) {
	ch := &c.channels[number]
	if !ch.is(active) || c.behind.has(number) && p.frame < ch.base {
		return
	}
	c.fallBehind(number, p.base())
	ch.until = never
	c.replan(number)
}
