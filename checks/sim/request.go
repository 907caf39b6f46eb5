package sim

import (
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/repgraph/repgraph/replication"
)

const replyTime = 2 * time.Second

// A request is the oracle's record of a command that has a reply.
type request struct {
	*call
	session *session
	sentAt  time.Time
	ran     bool
	reply   replication.Reply[message]
	given   *outcome // by the server's game
	heard   bool
}

// An outcome is an answer, by its fingerprint, or else an error.
type outcome struct {
	print uint64
	err   error
	at    time.Time
}

// requestKinds are the requests on no actor.
type requestKinds struct {
	asks, unhandled *replication.Request[message, message]
}

func declareRequests(in *replication.Schema) requestKinds {
	return requestKinds{
		replication.NewRequest[message, message](in, "Request", replication.ReplyWithin(replyTime)),
		replication.NewRequest[message, message](in, "UnhandledRequest", replication.ReplyWithin(replyTime)),
	}
}

func requestActions() []action {
	return []action{
		{"request", Commands, 3, withPlayer((*player).request)},
		{"request on an actor", Commands, 3, withPlayer((*player).requestOnActor)},
		{"answer in a later frame", Commands, 2, (*run).answerLater},
	}
}

func (p *player) newRequest(on *object) (*request, message) {
	c, m := p.newCall(on)
	c.delivery = replication.Reliable
	q := &request{call: c, session: p.session, sentAt: p.now}
	p.requests = append(p.requests, q)
	return q, m
}

func (p *player) request() bool {
	q, m := p.newRequest(nil)
	if p.chance(0.1) {
		q.given = &outcome{err: replication.ErrNoHandler, at: p.now}
		return p.didFor(p.session, p.unhandled.Send(p.client, m, p.hearer(q)), "it sends %v, which has no handler", q)
	}
	return p.sent(q.call, p.asks.Send(p.client, m, p.hearer(q)))
}

func (p *player) requestOnActor() bool {
	o, replica := p.anyTarget()
	if o == nil {
		return false
	}
	q, m := p.newRequest(o)
	return p.sent(q.call, o.class.request(replica, m, p.hearer(q)))
}

func (r *run) onRequest(conn *replication.Conn, on replication.ID, m message, reply replication.Reply[message]) {
	q := r.requests[slices.IndexFunc(r.requests, func(q *request) bool { return q.serial == m.Serial })]
	q.ran, q.reply, q.given = true, reply, &outcome{err: replication.ErrFailed, at: r.now}
	r.onCommand(conn, on, m) // which may panic
	q.given = nil
	if r.chance(0.6) {
		r.answer(q)
		r.mayPanic("a request's handler, after its answer")
	}
}

// answerLater may also pick a request that has had its answer, or whose client has gone.
func (r *run) answerLater(*actor, *session) bool {
	again := r.chance(0.2)
	q := pickIf(r.dice, r.requests, func(q *request) bool { return q.ran && (q.given != nil) == again })
	if q != nil {
		r.answer(q)
	}
	return q != nil
}

func (r *run) answer(q *request) {
	c, m := r.newCall(nil)
	given := &outcome{print: c.print, at: r.now}
	if r.chance(0.3) {
		given = &outcome{err: replication.Refusal(c.String()), at: r.now}
	}
	err := q.reply.Send(m, given.err)
	r.log("%v: %v is answered, with the error %v; sending that gives %v", q.session, q, given.err, err)
	switch {
	case err == nil && q.given != nil:
		r.fail(calls, "%v: %v is answered twice", q.session, q)
	case err == nil:
		q.given = given
		if given.err == nil {
			q.session.wire.allow(c.tag)
		}
	case q.given == nil && !q.session.doomed && !r.mayHaveTimedOut(q):
		r.fail(calls, "%v: %v cannot be answered: %v", q.session, q, err)
	}
}

// mayHaveTimedOut allows for a client whose own time is that of its last frame.
func (r *run) mayHaveTimedOut(q *request) bool {
	return r.has(ClockSteps|Pauses) || r.now.Sub(q.sentAt) >= replyTime-time.Second/4
}

// hearer returns the function that checks a request's outcome.
func (p *player) hearer(q *request) func(message, error) {
	return func(m message, err error) {
		defer p.mayPanic()
		p.log("%v: %v ends, with the error %v", q.session, q, err)
		kind, due := p.judgeOutcome(q, m, err)
		if q.heard || !due {
			p.fail(calls, "%v: %v ends again, or with an outcome that is not its own: %v", q.session, q, err)
		}
		q.heard = true
		p.reach("request " + kind)
	}
}

func (p *player) judgeOutcome(q *request, m message, err error) (kind string, due bool) {
	switch {
	case errors.Is(err, replication.ErrDisconnected):
		return "cut off", q.session.doomed
	case errors.Is(err, replication.ErrTimedOut):
		const slowing = linkFaults | hindrances | Budgets | Bursts | LargeCalls | Stragglers | ClockSteps
		answeredInTime := q.given != nil && q.given.at.Sub(q.sentAt) < replyTime/2
		return "timed out", p.mayHaveTimedOut(q) && (!answeredInTime || p.has(slowing) || q.session.doomed)
	case errors.Is(err, replication.ErrNotOwner):
		return "on another's actor", !q.ran && q.target != nil // its mailbox tells whether it should have run
	case q.given == nil:
		return "", false
	case err == nil:
		return "answered", q.given.err == nil && q.given.print == fingerprint(reflect.ValueOf(&m).Elem(), 0)
	}
	return "refused or failed", errors.Is(err, q.given.err)
}

func (p *player) requestDivergence() *Violation {
	for _, q := range p.requests {
		if q.session.player == p && !q.heard && !p.hung {
			return p.violation(calls, "%v: %v never ends", q.session, q)
		}
	}
	return nil
}
