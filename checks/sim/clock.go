package sim

import (
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// A clock is one machine's, which may have been stepped away from the run's.
type clock struct {
	offset time.Duration
	steps  int
}

// stepClock has a few steps to give each clock, as each may count for a second
// of a time-out.
func (r *run) stepClock(c *clock, whose any) bool {
	const most = 2
	if c.steps == most {
		return false
	}
	step := pick(r.dice, -1, time.Duration(1)) * pick(r.dice, 300*time.Millisecond, 20*time.Second, 48*time.Hour)
	r.log("the clock of %v steps by %v", whose, step)
	c.offset, c.steps, r.disturbedAt = c.offset+step, c.steps+1, r.frame
	return true
}

func (r *run) stepServerClock(*actor, *session) bool {
	if r.has(Gateways) && r.flip() {
		g := pick(r.dice, r.gateways...)
		return r.stepClock(&g.clock, g)
	}
	return r.stepClock(&r.serverClock, "the server")
}

func (p *player) stepOwnClock() bool { return !p.isRecordable() && p.stepClock(&p.clock, p.session) }

// onTrueTime is a transport whose links keep the run's time, whatever the clock
// of the side that polls it says.
type onTrueTime struct {
	netcore.Transport
	run *run
}

func (t onTrueTime) Poll(_ time.Time, h netcore.Handler) { t.Transport.Poll(t.run.now, h) }
