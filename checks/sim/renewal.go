package sim

import "github.com/repgraph/repgraph/replication"

// A renewal is the last time that the game had a session's view renewed.
type renewal struct {
	frame uint64
	// heard says that a later reliable call has arrived, and so has the word of the renewal.
	heard bool
}

func (r *run) renewView(_ *actor, s *session) bool {
	s.renewal = renewal{frame: r.frame}
	return r.didFor(s, s.conn.RenewView(), "its view is renewed")
}

func (n *renewal) noteCall(c *call) {
	n.heard = n.heard || n.frame != 0 && c.delivery == replication.Reliable && c.frame > n.frame
}

// checkRenewal checks that a view which is said to be complete again has all that has been relevant
// since it was renewed. Deferred actors, a limit on channels and a reload may all hold some back.
func (p *player) checkRenewal() {
	s := p.session
	if !s.renewal.heard || !p.client.ViewComplete() || p.has(Deferred) || p.has(Limits) || p.has(Swaps) {
		return
	}
	p.reach("renewed view checked")
	for _, st := range s.stays {
		if st != nil && st.relevant && st.since <= s.renewal.frame && !st.entered {
			p.fail(convergence, "%v has yet to enter, and the view that was renewed in frame %d is complete", st, s.renewal.frame)
		}
	}
	s.renewal = renewal{}
}
