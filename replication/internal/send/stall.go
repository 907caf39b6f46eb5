package send

import (
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A gateway's frames are its game server's, so they can stop for a while, and then come in a rush.

// KeepAlive serves a connection between two frames that are far apart. It sends acks and about so many
// bytes of reliable messages, and no state. The caller then deals with [Sender.EndStep].
func (s *Sender) KeepAlive(now time.Duration, c *Conn, room int) {
	s.now = now
	w := s.workers[0]
	if err := c.flow.Tick(now); err != nil {
		w.takeFlowError(c, err)
	}
	if c.failure != nil && c.joined && !c.left {
		w.failed = append(w.failed, c.handle)
	}
	if c.failure != nil || c.flow.Paused() {
		return
	}
	c.Wake()
	if c.joined && !c.left {
		w.settle(c)
	}
	w.begin(c)
	const least = flow.MinRoom + flow.MaxHeader
	room = max(room, least)
	for c.flow.Due(now) && w.spent == 0 || w.spent+least <= room && c.flow.Waiting() > 0 && c.flow.Writable() {
		before := w.spent
		w.start(c)
		if c.flow.Writable() {
			w.ship(c, room-w.spent-flow.MaxHeader)
		} else {
			w.ship(c, 0)
		}
		if w.spent-before <= flow.MaxHeader {
			break // nothing could go
		}
	}
}

// SetRushed has the next frames send nothing, or ends that. Their enters and updates wait for the
// first that is not rushed, and their unreliable calls are lost.
func (s *Sender) SetRushed(rushed bool) { s.rushed = rushed }

// CallMark returns the number of a message by which all calls on no actor so far will have arrived,
// if that is known yet.
func (c *Conn) CallMark() (message uint64, ok bool) {
	if len(c.posted.onChannel) > 0 {
		message = c.posted.onChannel[0]
	}
	return message, c.lanes.of(0) == nil
}

// TagMark is CallMark for the calls that have tags.
func (c *Conn) TagMark() (message uint64, ok bool) {
	isTagged := func(item laneItem) bool { return item.call != nil && item.call.Tag != 0 }
	return c.posted.last, !slices.ContainsFunc(c.lanes.all, func(lane *callLane) bool { return slices.ContainsFunc(lane.queue, isTagged) })
}

// postTag comes just before a call, and does nothing if that has no tag.
func (c *Conn) postTag(number graph.Channel, call *store.Call) {
	if call.Tag != 0 {
		c.posted.add(number, c.Post(wire.Tag{Channel: wire.Channel(number), Number: call.Tag}.Message(), "the tag of a call"))
	}
}

// SetOrigin has a connection count its frames as its game server does.
func (c *Conn) SetOrigin(frame uint64) {
	c.origin = frame
	c.history.settled = max(c.history.settled, frame)
}

// LoadedLevels returns those that the client has, in order.
func (c *Conn) LoadedLevels() (levels []wire.Level) {
	for _, name := range slices.Sorted(maps.Keys(c.levels.byName)) {
		levels = append(levels, wire.Level{Name: name, Loaded: true, HasCopies: c.levels.byName[name].hasCopies})
	}
	return levels
}

// Opening returns a small packet with the first messages that have been posted, for the caller to send.
func (c *Conn) Opening(now time.Duration) []byte {
	const room = 64
	packet, _ := c.flow.Finish(c.flow.Start(nil), room, now)
	return packet
}
