package udp

import (
	"slices"
	"sync"
)

// A sendQueue holds the sessions that have something to send. Senders take a
// batch of them at a time, so a slow core takes fewer, and a small game wakes only one.
//
// A session is in the queue or with one sender, never both. It comes back only
// once its datagrams are written, so those of the next sender cannot overtake them.
type sendQueue struct {
	ready chan struct{} // has a value when a sender should look

	mu       sync.Mutex
	sessions []*session
	taken    int // from the start of sessions
}

// A turn is a sender's hold on a session.
type turn struct {
	session *session
	wakes   int32 // those that it answers
}

func newSendQueue() *sendQueue { return &sendQueue{ready: make(chan struct{}, 1)} }

// wake has a sender serve the session, at some time after this call.
func (q *sendQueue) wake(s *session) {
	if s.wakes.Add(1) == 1 {
		q.push(s)
	}
}

func (q *sendQueue) push(s *session) {
	q.mu.Lock()
	wasEmpty := q.taken == len(q.sessions)
	q.sessions = append(q.sessions, s)
	q.mu.Unlock()
	if wasEmpty {
		offer(q.ready, struct{}{})
	}
}

// take fills the capacity of turns with the sessions that have waited longest.
// If it leaves some, it calls on another sender.
func (q *sendQueue) take(turns []turn) []turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	turns = turns[:min(cap(turns), len(q.sessions)-q.taken)]
	for i := range turns {
		s := q.sessions[q.taken+i]
		turns[i] = turn{s, s.wakes.Load()}
	}
	q.taken += len(turns)
	if 2*q.taken >= len(q.sessions) {
		q.sessions, q.taken = slices.Delete(q.sessions, 0, q.taken), 0
	}
	if len(q.sessions) > 0 {
		offer(q.ready, struct{}{})
	}
	return turns
}

// finish ends some turns. A session that was woken during its own goes back in the queue.
func (q *sendQueue) finish(turns []turn) {
	for _, t := range turns {
		if t.session.wakes.Add(-t.wakes) > 0 {
			q.push(t.session)
		}
	}
	clear(turns)
}
