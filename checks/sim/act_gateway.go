package sim

import (
	"time"

	"github.com/repgraph/repgraph/internal/bus"
)

func gatewayActions() []action {
	return []action{
		{"change the bus's faults", BusFaults, 1, (*run).changeBusFaults},
		{"partition the bus", Partitions, 1, (*run).partition},
		{"pause a gateway", Partitions, 1, withGateway((*gateway).pause)},
	}
}

func withGateway(do func(*gateway) bool) func(*run, *actor, *session) bool {
	return func(r *run, _ *actor, _ *session) bool { return do(pick(r.dice, r.gateways...)) }
}

func (r *run) newBusFaults() bus.Faults {
	if !r.has(BusFaults) || r.healing {
		return bus.Faults{}
	}
	return bus.Faults{
		Loss: pick(r.dice, 0, 0.02, 0.1, 0.25), Duplication: pick(r.dice, 0, 0.05, 0.25),
		Latency: r.milliseconds(pick(r.dice, 0, 20, 100)), Jitter: r.milliseconds(pick(r.dice, 0, 20, 100)),
	}
}

func (r *run) processes() []*process {
	all := []*process{r.home}
	for _, g := range r.gateways {
		all = append(all, g.process)
	}
	return all
}

func (r *run) changeBusFaults(*actor, *session) bool {
	p := pick(r.dice, r.processes()...)
	p.port.Faults = r.newBusFaults()
	r.log("the bus to process %d has %+v", uint64(p.endpoint.ID())-1, p.port.Faults)
	return true
}

// mayBreak reports whether all have had time to get over their last partitions and pauses, so that
// those never add up to a time-out.
func (r *run) mayBreak() bool {
	for _, p := range r.processes() {
		if r.now.Sub(p.healsAt) < time.Second {
			return false
		}
	}
	return true
}

// partition cuts one process off, or has it hear nothing from one other.
func (r *run) partition(*actor, *session) bool {
	if !r.mayBreak() {
		return false
	}
	p, other := r.home, pick(r.dice, r.gateways...).process
	if r.flip() {
		p, other = other, p
	}
	length := r.milliseconds(pick(r.dice, 300, 1000, 3000))
	p.healsAt, p.port.Cut, p.port.Deaf = r.now.Add(length), r.flip(), []*bus.Port{other.port}
	r.log("process %d is deaf to process %d for %v; that it is cut off from all is %v", uint64(p.endpoint.ID())-1, uint64(other.endpoint.ID())-1, length, p.port.Cut)
	return true
}

func (g *gateway) pause() bool {
	if !g.mayBreak() {
		return false
	}
	length := g.milliseconds(pick(g.dice, 300, 1000, 2500))
	g.healsAt, g.paused = g.now.Add(length), true
	g.log("%v pauses for %v", g, length)
	return true
}

// timeForTheBusToHeal is that of the partitions under way, and then of a gateway's longest wait before it sends again.
func (r *run) timeForTheBusToHeal() (d time.Duration) {
	if !r.has(busFaults) {
		return 0
	}
	for _, p := range r.processes() {
		d = max(d, p.healsAt.Sub(r.now))
	}
	return d + time.Second
}

// healPartitions ends those that are due, and the pauses.
func (r *run) healPartitions() {
	for _, p := range r.processes() {
		if !r.now.Before(p.healsAt) {
			p.port.Cut, p.port.Deaf = false, nil
		}
		if r.healing {
			p.port.Faults = bus.Faults{}
		}
	}
	for _, g := range r.gateways {
		g.paused = g.paused && r.now.Before(g.healsAt)
	}
}
