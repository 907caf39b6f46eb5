package replication

import (
	"fmt"
	"iter"
)

// An Event is something that a client's callbacks were, or would have been,
// called for.
type Event struct {
	_ struct{}

	Kind EventKind
	// Replica is what it happened to, if anything. It has its present state.
	Replica AnyReplica
	// Reason is set for a leave.
	Reason Reason
	// Call is the name of a call, and Args points to its arguments.
	Call string
	Args any
	// Level is the one that was refused.
	Level string
}

// An EventKind says what an [Event] is.
type EventKind uint8

// The kinds of event. More may be added.
const (
	EventConnect EventKind = iota + 1
	EventComplete
	EventDisconnect
	EventEnter
	EventChange
	EventStale
	EventLeave
	EventCall
	EventLevelRefused
	EventAway
	EventBack
	// These two are for the changes of [Client.ViewComplete] that do not come with EventComplete.
	EventViewIncomplete
	EventViewComplete
	EventRollback
)

var eventNames = [...]string{
	"connect", "complete", "disconnect", "enter", "change", "stale", "leave", "call", "level refused", "away", "back",
	"view incomplete", "view complete", "rollback",
}

func (k EventKind) String() string {
	if k < EventConnect || int(k) > len(eventNames) {
		return fmt.Sprintf("event %d", uint8(k))
	}
	return eventNames[k-1]
}

// Events yields, in order, what happened in the last Receive. It is for games
// that prefer a loop to callbacks.
func (c *Client) Events() iter.Seq[Event] {
	events := c.core.Events()
	return func(yield func(Event) bool) {
		for _, e := range events {
			if !yield(Event{Kind: EventKind(e.Kind), Replica: AnyReplica{e.Object}, Reason: Reason(e.Reason), Call: e.Call, Args: e.Args, Level: e.Level}) {
				return
			}
		}
	}
}

// OnConnect has f called when a server welcomes the client.
func (c *Client) OnConnect(f func()) {
	hooks := c.core.Hooks()
	hooks.Connect = append(hooks.Connect, f)
}

// OnComplete has f called when all that was relevant as the client joined has
// arrived: the moment to take down a loading screen.
func (c *Client) OnComplete(f func()) {
	hooks := c.core.Hooks()
	hooks.Complete = append(hooks.Complete, f)
}

// OnDisconnect has f called when a connection has ended and its replicas have
// left. It is given [Client.Err].
func (c *Client) OnDisconnect(f func(error)) {
	hooks := c.core.Hooks()
	hooks.Disconnect = append(hooks.Disconnect, func() { f(c.Err()) })
}
