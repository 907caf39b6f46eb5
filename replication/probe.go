package replication

import "github.com/repgraph/repgraph/graph"

// The phases that a server adds around those of its graph.
const (
	PhaseReceive graph.Phase = "receive" // tasks, acks and commands
	PhaseGame    graph.Phase = "game"    // all between Receive and Send
	PhaseCommit  graph.Phase = "commit"  // changes are found and encoded
	PhaseFlush   graph.Phase = "flush"   // transports write their packets out
)

// SetProbe replaces the one probe of the server and its graph. Nil removes it.
// With a [Driver] that is no [Prober], the probe gets no plans.
func (s *Server) SetProbe(p graph.Probe) {
	s.probe = p
	if p != nil {
		p = stepProbe{p}
	}
	if s.driver.prober != nil {
		s.driver.prober.SetProbe(p)
	}
}

func (s *Server) beginPhase(phase graph.Phase) {
	if s.probe != nil {
		s.probe.Begin(phase)
	}
}

// A stepProbe hides the end of the graph's step, which is not that of the frame.
type stepProbe struct{ graph.Probe }

func (p stepProbe) Begin(phase graph.Phase) {
	if phase != graph.PhaseIdle {
		p.Probe.Begin(phase)
	}
}
