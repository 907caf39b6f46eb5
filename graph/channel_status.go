package graph

import (
	"fmt"
	"iter"
)

// A Status is where an actor stands with a connection.
type Status uint8

// The statuses.
const (
	StatusAbsent  Status = iota // the client does not have it
	StatusWaiting               // it is relevant, and waits for the budget or a channel
	StatusOpen                  // the client has it and gets its changes
	StatusClosing               // the client has it, but it is counting its close frames
	StatusKept                  // the client keeps a stale copy
)

var statusNames = [...]string{"absent", "waiting", "open", "closing", "kept"}

func (s Status) String() string {
	if s > StatusKept {
		return fmt.Sprintf("status %d", uint8(s))
	}
	return statusNames[s]
}

func (ch *channel) status() Status {
	switch {
	case ch.is(relevant) && ch.is(entered):
		return StatusOpen
	case ch.is(relevant):
		return StatusWaiting
	case ch.is(entered):
		return StatusClosing
	case ch.is(kept):
		return StatusKept
	}
	return StatusAbsent
}

// Status returns where an actor stands with a connection, as of the last step.
func (g *Graph) Status(a Actor, on Conn) Status {
	if c := g.conn(on); c != nil {
		return c.channels[c.channelOf(a)].status()
	}
	return StatusAbsent
}

// Held yields the actors whose [Status] on a connection is not [StatusAbsent].
func (g *Graph) Held(on Conn) iter.Seq2[Actor, Status] {
	return func(yield func(Actor, Status) bool) {
		c := g.conn(on)
		for i := 0; c != nil && i < len(c.channels); i++ {
			if ch := &c.channels[i]; ch.status() != StatusAbsent && !yield(ch.actor, ch.status()) {
				return
			}
		}
	}
}
