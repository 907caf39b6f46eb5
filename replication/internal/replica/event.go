package replica

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
)

// An Event is something that the game's callbacks were, or would have been, called for.
type Event struct {
	Kind   EventKind
	Object *Object
	Reason wire.Reason // of a leave
	Call   string
	Args   any
	Level  string // that was refused
}

// An EventKind says what an [Event] is.
type EventKind uint8

// The kinds of event. The public ones have the same values.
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
	EventViewIncomplete
	EventViewComplete
	EventRollback
)

// Events returns, in order, what happened in the last Receive.
func (c *Client) Events() []Event { return c.notifier.events }

// Hooks are the game's callbacks for the connection as a whole.
type Hooks struct {
	Connect, Complete, Disconnect []func()
	LevelRefused                  []func(level string)
	Away                          []func(why error)
	Back, Rollback                []func()
	ViewChange                    []func(complete bool)
}

// Hooks returns the client's, to be added to.
func (c *Client) Hooks() *Hooks { return &c.notifier.hooks }

// A CallHandler takes a call's actor, or nil, and a pointer to its arguments.
type CallHandler func(target *Object, args reflect.Value)

// HandleCall adds a handler.
func (c *Client) HandleCall(def *schema.Call, f CallHandler) {
	number, err := c.catalog.NumberOfCall(def)
	if err != nil {
		c.log.Report(err)
		return
	}
	c.notifier.calls[number] = append(c.notifier.calls[number], f)
}
