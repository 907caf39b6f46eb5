package graph

import (
	"math/bits"
	"slices"
	"sync/atomic"
	"time"
)

// A Phase names a part of a frame.
type Phase string

// The phases of a step, in order. What drives a graph may add its own.
const (
	PhasePrepare     Phase = "prepare"     // nodes bring their lists up to date
	PhaseConnections Phase = "connections" // each connection is planned and sent
	PhaseIdle        Phase = "idle"        // the frame is over
)

// A Probe follows a graph's steps in order to measure them, with a clock of its
// own. It must not change the world. Package inspect has one.
type Probe interface {
	// Begin says that one phase has ended and another begins.
	Begin(Phase)
	// Planned gets each plan once it has been sent. It runs on the workers, under
	// the same rules as the function given to [Graph.Step].
	Planned(*Plan)
}

// probing is how a graph is being measured, if it is.
type probing struct {
	probe     Probe
	nodeClock func() time.Time
}

// SetProbe replaces the graph's one probe. Nil removes it.
func (g *Graph) SetProbe(p Probe) { g.probe = p }

// TimeNodes has every later Prepare and Gather timed by a clock, which workers
// may call at once, for [Graph.NodeStats]. Nil stops that.
func (g *Graph) TimeNodes(now func() time.Time) { g.nodeClock = now }

// nodeTimes are the nanoseconds that a node has taken while it was timed.
type nodeTimes struct{ preparing, gathering atomic.Int64 }

func (p *probing) charge(account *atomic.Int64, since time.Time) {
	account.Add(int64(p.nodeClock().Sub(since)))
}

// NodeStats say what one global node costs and yields.
type NodeStats struct {
	_ struct{}

	Name string
	// Prepare and Gather are its total times while [Graph.TimeNodes] was on.
	Prepare, Gather time.Duration
	// Blocks is how many blocks of up to 64 actors it gives the connections to
	// cull, and Held how many of those actors are relevant.
	Blocks, Held int
}

// NodeStats describes the global nodes, in order. Its counts are summed over the
// connections given, as of the last step.
func (g *Graph) NodeStats(conns ...Conn) []NodeStats {
	nodes := slices.DeleteFunc(slices.Clone(g.nodes), func(e *entry) bool { return e.draining })
	stats := make([]NodeStats, len(nodes))
	for i, e := range nodes {
		stats[i] = NodeStats{Name: e.name, Prepare: time.Duration(e.preparing.Load()), Gather: time.Duration(e.gathering.Load())}
	}
	for _, on := range conns {
		c := g.conn(on)
		for w := 0; c != nil && w < len(c.watches); w++ {
			wt := &c.watches[w]
			if i := slices.Index(nodes, c.gathered[wt.listIndex].node); i >= 0 {
				stats[i].Blocks++
				stats[i].Held += bits.OnesCount64(wt.held)
			}
		}
	}
	return stats
}
