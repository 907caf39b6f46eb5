package replication

import (
	"errors"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// A Reply is the server's way to answer one request with an R, now or in a later frame.
// It may be copied, and the first answer through any copy is the one that counts.
type Reply[R any] struct{ to origin }

// Send answers the request with what a handler would return. Like the server's own
// methods it is for the game's goroutine, so call it from another through [Server.Do].
//
// It sends nothing, and returns [ErrTimedOut], if the request's time is up, or
// [ErrStale] if the request has had its answer or its connection has ended.
func (r Reply[R]) Send(value R, err error) error {
	to := r.to
	if to.conn == nil {
		return fmt.Errorf("an empty reply: %w", ErrStale)
	}
	if late := to.claim(); late != nil {
		return fmt.Errorf("request %q: %w", to.def.Name, late)
	}
	s := to.conn.server
	switch refusal, refused := errors.AsType[Refusal](err); {
	case err == nil:
		if err := to.post(wire.Outcome{Code: wire.Answered}, layout.PtrTo(&value)); err != nil {
			to.postFailure(wire.Outcome{Code: wire.Failed})
			s.Report(err)
		}
	case refused && !fault.IsPanic(err):
		to.postFailure(wire.Outcome{Code: wire.Refused, Text: string(refusal)})
	default:
		to.postFailure(wire.Outcome{Code: wire.Failed})
		s.Report(&Fault{Class: to.def.Name, Err: fmt.Errorf("%w (the client is told only of a Refusal)", err)})
	}
	return nil
}

// An origin is one command from one connection. If that is a request, its reply goes there.
type origin struct {
	conn     *Conn
	def      *schema.Call
	number   uint64
	deadline time.Duration
}

// admit has a request wait for its answer. It reports false, and tells the client, if too many do.
func (o origin) admit() bool {
	if o.def.Reply == nil || o.conn.requests.add(o.number, o.deadline, o.conn.server.time.now) {
		return true
	}
	o.postFailure(wire.Outcome{Code: wire.Busy})
	return false
}

// claim ends a request's wait, or else says why it can have no answer.
func (o origin) claim() error {
	waited := o.conn.requests.remove(o.number, o.deadline)
	switch {
	case o.conn.peer.isEnded():
		return o.conn.errorOf(ErrStale)
	case o.conn.server.time.now > o.deadline:
		return ErrTimedOut
	case !waited:
		return fmt.Errorf("it has had its answer: %w", ErrStale)
	}
	return nil
}

// fail gives a request an outcome, unless it has had one. It does nothing for a plain command.
func (o origin) fail(code wire.OutcomeCode) {
	if o.def.Reply != nil && o.claim() == nil {
		o.postFailure(wire.Outcome{Code: code})
	}
}

func (o origin) postFailure(outcome wire.Outcome) {
	o.conn.server.Report(o.post(outcome, layout.Ptr{}))
}

// post sends the call that answers a request. No replay has it, as none has the request.
func (o origin) post(outcome wire.Outcome, value layout.Ptr) error {
	s := o.conn.server
	number, err := s.catalog.NumberOfCall(o.def.Reply)
	if err != nil {
		return err
	}
	outcome.Request = o.number
	call, err := s.world.EncodeReply(o.def.Reply, number, outcome, value)
	if err == nil {
		o.conn.peer.sendCall(call)
	}
	return err
}

// openRequests are those of one connection that the game has yet to answer. One whose
// time is up stays until its room is needed, so no frame has to look for them.
type openRequests struct {
	deadlines map[uint64]time.Duration // by number
	earliest  time.Duration            // no deadline is before it
}

// add reports false if there is no room.
func (q *openRequests) add(number uint64, deadline, now time.Duration) bool {
	if len(q.deadlines) == MaxRequests && now > q.earliest {
		q.dropExpired(now)
	}
	if len(q.deadlines) == MaxRequests {
		return false
	}
	if q.deadlines == nil {
		q.deadlines = map[uint64]time.Duration{}
	}
	q.deadlines[number], q.earliest = deadline, min(q.earliest, deadline)
	return true
}

func (q *openRequests) dropExpired(now time.Duration) {
	q.earliest = now + longestReplyTime
	for number, deadline := range q.deadlines {
		if now > deadline {
			delete(q.deadlines, number)
		} else {
			q.earliest = min(q.earliest, deadline)
		}
	}
}

// remove reports whether the request was there. A client that has started afresh may have used its number again.
func (q *openRequests) remove(number uint64, deadline time.Duration) bool {
	if own, found := q.deadlines[number]; !found || own != deadline {
		return false
	}
	delete(q.deadlines, number)
	return true
}
