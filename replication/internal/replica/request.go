package replica

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// ErrBusy is for a request that is one more than may wait.
var ErrBusy = errors.New("too many requests wait for their replies")

// A ReplyHandler takes a request's outcome and, if that is an answer, a pointer to the reply.
type ReplyHandler func(outcome wire.Outcome, reply reflect.Value)

// A request is a command that waits for its outcome.
type request struct {
	number   uint64
	def      *schema.Call
	deadline time.Duration
	done     ReplyHandler
}

// Request is [Client.Command] for one that has a reply. Unless it returns an error,
// done is called exactly once.
func (c *Client) Request(def *schema.Call, target layout.ID, args layout.Ptr, done ReplyHandler) error {
	if len(c.requests) == wire.MaxRequests {
		return &fault.Fault{Class: def.Name, Err: ErrBusy}
	}
	if err := c.Command(def, target, args); err != nil {
		return err
	}
	c.requests = append(c.requests, request{c.LastCommand(), def, c.now + def.Timeout, done})
	return nil
}

// takeReply ends the request that a call answers, unless that has timed out.
func (c *Client) takeReply(def *schema.Call, reply receivedCall) {
	i, found := slices.BinarySearchFunc(c.requests, reply.outcome.Request, func(q request, number uint64) int {
		return cmp.Compare(q.number, number)
	})
	if !found || c.requests[i].def.Reply.Name != def.Name {
		return
	}
	done := c.requests[i].done
	c.requests = slices.Delete(c.requests, i, i+1)
	if reply.fault != nil {
		c.log.Report(reply.fault)
		reply.outcome.Code = wire.Failed
	}
	c.run(inCallback, func() { done(reply.outcome, reply.args) })
}

// expireRequests ends those whose time is up.
func (c *Client) expireRequests() {
	c.endRequests(wire.TimedOut, func(q request) bool { return q.deadline <= c.now })
}

// failRequests ends those among some commands, which cannot be sent.
func (c *Client) failRequests(numbers []uint64) {
	c.endRequests(wire.Failed, func(q request) bool { return slices.Contains(numbers, q.number) })
}

// cutRequests ends all of them, as the connection has ended.
func (c *Client) cutRequests() { c.endRequests(wire.Cut, func(request) bool { return true }) }

func (c *Client) endRequests(code wire.OutcomeCode, ends func(request) bool) {
	var ended []request
	for _, q := range c.requests {
		if ends(q) {
			ended = append(ended, q)
		}
	}
	c.requests = slices.DeleteFunc(c.requests, ends) // first, since a callback may make more
	for _, q := range ended {
		c.run(inCallback, func() { q.done(wire.Outcome{Request: q.number, Code: code}, reflect.Value{}) })
	}
}
