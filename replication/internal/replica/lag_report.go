package replica

import (
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// A lagReport tells a server how far behind the actors of the classes that it rewinds are drawn.
type lagReport struct {
	classes map[*Class]bool
	changed []layout.ID // oldest first
	listed  map[layout.ID]bool
	sentAt  time.Duration
}

// takeRewound starts to report a class.
func (s *session) takeRewound(r *bitio.Reader) {
	l, number := &s.lags, wire.ReadRewound(r, len(s.server.classes))
	if r.Err() != nil {
		return
	}
	if l.classes == nil {
		l.classes, l.listed = map[*Class]bool{}, map[layout.ID]bool{}
	}
	class := s.server.classes[number]
	if l.classes[class] {
		return
	}
	l.classes[class] = true
	for _, actor := range class.replicas {
		l.note(actor)
	}
}

// note says that an actor's lag has changed, or is about to be forgotten.
func (l *lagReport) note(actor *Object) {
	const mostWaiting = 1 << 20
	hasLag := actor.course != nil && actor.course.lag != (wire.Lag{})
	if hasLag && l.classes[actor.class] && !l.listed[actor.id] && len(l.changed) < mostWaiting {
		l.listed[actor.id] = true
		l.changed = append(l.changed, actor.id)
	}
}

// tellLags queues a report for the next Send, unless the game's own commands have to wait.
func (s *session) tellLags() {
	const interval, mostMessages = 50 * time.Millisecond, 4
	l, now := &s.lags, s.client.now
	if len(l.changed) == 0 || len(s.uplink.queue) > 0 || now-l.sentAt < interval {
		return
	}
	l.sentAt = now
	for sent := 0; sent < mostMessages && len(l.changed) > 0; sent++ {
		report := make(wire.Lags, min(len(l.changed), wire.MaxLags))
		for i, id := range l.changed[:len(report)] {
			report[i] = wire.ActorLag{Actor: id, Lag: s.lagOf(id).Since(s.timeline.drawn)}
			delete(l.listed, id)
		}
		l.changed = l.changed[len(report):]
		s.uplink.addMessage(report.Message())
	}
}

func (s *session) lagOf(id layout.ID) wire.Lag {
	if r := s.client.world.byID[id]; r != nil && r.phase != absent && r.course != nil {
		return r.course.lag
	}
	return wire.Lag{}
}
