package sim

import (
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

const (
	// grace outlasts any outage, with a pause and the steps of both clocks.
	grace = 20 * time.Second
	// mostDrops is how many links one session may lose. It has a proof for each.
	mostDrops = 6
)

// outages are the oracle's record of a session's dropped links.
type outages struct {
	drops    int
	linkless bool
	redialAt time.Time
	// These are what each side's game has last heard.
	awayOnServer, awayOnClient bool
}

// graceOfRun returns the server's grace period.
func (r *run) graceOfRun() time.Duration {
	if r.has(Drops) {
		return grace
	}
	return 0
}

func (r *run) watchOutages() {
	r.server.OnAway(func(conn *replication.Conn, why netcore.Reason) {
		s := conn.Data.(*session)
		r.log("%v is away: %v", s, why)
		if s.awayOnServer || s.drops == 0 && !s.doomed || s.ended || !conn.Away() {
			r.fail(lifecycle, "the server has no cause to say that %v is away", s)
		}
		s.awayOnServer = true
		r.mayPanic("OnAway")
	})
	r.server.OnBack(func(conn *replication.Conn) {
		s := conn.Data.(*session)
		r.log("%v is back", s)
		if !s.awayOnServer || s.kickedAt != 0 || conn != s.conn || conn.Away() {
			r.fail(lifecycle, "the server has no cause to say that %v is back", s)
		}
		s.awayOnServer = false
		r.mayPanic("OnBack")
	})
}

func (p *player) watchOutages() {
	p.client.OnAway(func(error) {
		s := p.session
		if s.awayOnClient || s.drops == 0 && !s.doomed {
			p.fail(lifecycle, "%v has no cause to say that it is away", s)
		}
		s.awayOnClient = true
		p.mayPanic()
	})
	p.client.OnBack(func() {
		s := p.session
		if !s.awayOnClient {
			p.fail(lifecycle, "%v is back, and was never away", s)
		}
		s.awayOnClient = false
		p.reach("connection resumed")
		if s.owesMark && !s.doomed {
			s.owesMark = false
			p.markLevels()
		}
		p.mayPanic()
	})
}

// dropLink ends a link that may be in the middle of a resume. Either both sides are told, or
// neither is, and then a few outages are long enough for them to time out.
func (p *player) dropLink() bool {
	s := p.session
	if !p.client.Connected() || s.linkless || s.drops >= mostDrops || p.heir != nil && p.has(Gateways) {
		return false
	}
	length, told := p.milliseconds(pick(p.dice, 0, 300, 2000)), p.flip()
	if told {
		p.link.Break()
	} else {
		p.link.Cut()
	}
	if !told && !p.isRecordable() && !s.isInterrupted() && p.chance(0.2) {
		p.reach("outage past the time-out")
		length += timeout
	}
	if s.awayOnClient {
		p.reach("resume interrupted")
	}
	s.drops, s.linkless, s.redialAt = s.drops+1, true, p.now.Add(length)
	return p.didFor(s, nil, "its link drops for %v; that both sides are told is %v", length, told)
}

// endOutage gives a session a new link when that is due. It must resume, unless it has been kicked.
func (p *player) endOutage() {
	s := p.session
	p.followGateway()
	if !s.linkless || p.now.Before(s.redialAt) || !p.client.Connected() {
		return
	}
	if p.has(Failovers) {
		p.chooseGateway()
	}
	var conditions netcore.Conditions
	if !p.healing {
		conditions = p.newConditions()
	}
	p.log("%v dials to resume, over %+v", s, conditions)
	p.openLink(s, conditions)
	s.linkless = false
}

// checkSilence checks that a session that is away was sent nothing in this frame.
func (r *run) checkSilence(s *session) {
	const refusalSize = 1 // a request may come late, over a link that the client has given up
	if s.served().Away() && !r.has(Failovers) && s.wire.largest > refusalSize {
		r.fail(bounds, "%v is away, and is sent %d bytes", s, s.wire.bytes)
	}
}

// isInterrupted reports whether a session has yet to get over a dropped link.
func (s *session) isInterrupted() bool {
	return s.linkless || s.isSentOn || s.awayOnServer || s.awayOnClient
}
