package graph_test

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// timing is what the model knows of when a stay's changes may and must be sent.
type timing struct {
	oldest      graph.Frame // its first change that no sent enter or update covers
	lost        bool
	pace        pace
	disturbedAt graph.Frame // when something last happened that may break its rhythm
	sentAt      graph.Frame
	inRhythm    bool // nothing disturbed it before its last update
}

// A pace bounds the frames between two updates.
type pace struct{ least, most graph.Frame }

func (t *timing) disturb(frame graph.Frame) { t.disturbedAt = frame }

func (m *model) disturb(a *actor) {
	for _, c := range m.conns {
		c.stay(a).disturb(m.frame)
	}
}

func (m *model) disturbAll() {
	for _, a := range m.actors {
		m.disturb(a)
	}
}

func (m *model) changed(a *actor) {
	for _, c := range m.conns {
		s := c.stay(a)
		s.oldest = cmp.Or(s.oldest, m.frame)
	}
}

// longestTurn is more than any actor can wait in a limiter's queue.
func (m *model) longestTurn() graph.Frame { return graph.Frame(2*len(m.actors) + 40) }

// paceOf applies the rule that the shortest period wins. Of the sources that
// hold an actor by hysteresis, the graph may go by any, or none.
func (m *model) paceOf(s *stay, c *conn) pace {
	own := m.settings(s.actor, c).PeriodFrames
	least, most, marginal := graph.Frame(longestPeriod), graph.Frame(0), graph.Frame(0)
	for _, from := range s.sources {
		low, high := graph.Frame(own), graph.Frame(own)
		if n := from.node; n != nil {
			low = graph.Frame(max(own, n.config.Period))
			high = low
			if n.pacer != nil {
				high = max(high, longestPace)
			}
			if n.config.PerFrame > 0 {
				low, high = 1, waitsForTurn
			}
		}
		least = min(least, low)
		if from.marginal {
			marginal = max(marginal, high)
		} else {
			most = min(cmp.Or(most, high), high)
		}
	}
	return pace{least, cmp.Or(most, marginal)}
}

const waitsForTurn = 1 << 20

func (m *model) awaitsFlush(s *stay, c *conn) bool {
	a := s.actor
	return (a.sleeping() && !m.settings(a, nil).AutoFlush || a.asleepOn[c]) && s.oldest > a.flushedAt
}

func (m *model) checkUpdates(c *conn, p *graph.Plan, roomy bool) {
	for _, s := range c.stays {
		if pace := m.paceOf(s, c); pace != s.pace || !roomy {
			s.pace = pace
			s.disturb(m.frame)
		}
	}
	for _, u := range p.Updates {
		s := m.list(c, u.Actor, u.Channel)
		if !s.relevant || !s.entered {
			m.failf("%v: an update of %v, which is not open", c.Conn, u.Actor)
		}
		if s.oldest != 0 && s.oldest < m.frame-graph.Frame(u.Waited) {
			m.failf("%v: %+v hides a change of frame %d", c.Conn, u, s.oldest)
		}
		m.checkNotEarly(c, s)
		s.updated = true
		if slices.Contains(p.Unsent, u.Channel) {
			s.lost = true
			s.disturb(m.frame + 1)
		} else {
			s.oldest, s.lost, s.sentAt = 0, false, m.frame
		}
	}
	for _, s := range c.stays {
		if roomy && s.relevant && s.entered && !s.updated {
			m.checkNotLate(c, s)
		}
	}
}

func (m *model) checkNotEarly(c *conn, s *stay) {
	calm := s.disturbedAt < s.sentAt
	switch a := s.actor.Actor; {
	case !calm || !s.inRhythm:
	case m.frame-s.sentAt < s.pace.least:
		m.failf("%v: %v is updated after %d frames, with a period of %d", c.Conn, a, m.frame-s.sentAt, s.pace.least)
	case s.oldest == 0:
		m.failf("%v: %v is updated, but has not changed", c.Conn, a)
	}
	if quiet := m.frame - s.disturbedAt; m.awaitsFlush(s, c) && s.disturbedAt <= m.frame && quiet > m.longestFlush(s.actor) {
		m.failf("%v: %v is updated in its sleep", c.Conn, s.actor.Actor)
	}
	s.inRhythm = calm
}

// longestFlush is how long a flush can be under way.
func (m *model) longestFlush(a *actor) graph.Frame {
	limits := func(n *node) bool { return n.config.PerFrame > 0 }
	if slices.ContainsFunc(m.nodes[:], limits) || slices.ContainsFunc(m.conns, func(c *conn) bool { return c.inNode[a] }) {
		return m.longestTurn()
	}
	return 2 * longestPeriod
}

func (m *model) checkNotLate(c *conn, s *stay) {
	if s.forced || s.lost {
		m.failf("%v: %v was forced or lost, but is not updated", c.Conn, s.actor.Actor)
	}
	limit := min(s.pace.most, m.longestTurn())
	if s.oldest != 0 && !m.awaitsFlush(s, c) && m.frame+1 >= max(s.oldest, s.disturbedAt)+limit {
		m.failf("%v: %v changed in frame %d and still waits, with a period of %d", c.Conn, s.actor.Actor, s.oldest, limit)
	}
}
