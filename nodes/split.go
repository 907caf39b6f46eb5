package nodes

import "github.com/repgraph/repgraph/graph"

// A split is a node that keeps each actor in one of two others: that for actors
// at rest, or that for the rest. It thinks again when an actor's dormancy changes.
type split struct {
	graph           *graph.Graph
	resting, active wrapper
	rests           func(graph.Actor) bool
	sides           column[side]
	len             int
}

type side uint8

const (
	absent side = iota
	restingSide
	activeSide
)

func (s *split) sideOf(a graph.Actor) side {
	if !s.graph.Alive(a) {
		return absent
	}
	return s.sides.get(a)
}

func (s *split) sideFor(a graph.Actor) side {
	if s.rests(a) {
		return restingSide
	}
	return activeSide
}

func (s *split) node(of side) wrapper {
	if of == restingSide {
		return s.resting
	}
	return s.active
}

// Add puts an actor in the node.
func (s *split) Add(a graph.Actor) {
	if s.graph.Alive(a) && s.sides.get(a) == absent {
		to := s.sideFor(a)
		s.sides.set(a, to)
		s.len++
		s.node(to).Add(a)
	}
}

// Remove takes an actor out of the node.
func (s *split) Remove(a graph.Actor) {
	if from := s.sideOf(a); from != absent {
		s.sides.set(a, absent)
		s.len--
		s.node(from).Remove(a)
	}
}

// reconsider moves an actor to the other side if it belongs there.
func (s *split) reconsider(a graph.Actor) {
	if from := s.sideOf(a); from != absent && from != s.sideFor(a) {
		s.Remove(a)
		s.Add(a)
	}
}

// Len returns how many actors the node holds.
func (s *split) Len() int { return s.len }

// Explain implements [graph.Explainer].
func (s *split) Explain(a graph.Actor) graph.Cause { return s.node(s.sideOf(a)).Explain(a) }

func (s *split) holds(a graph.Actor) bool { return s.sideOf(a) != absent }

// Culls implements [graph.Culler].
func (s *split) Culls() bool { return s.resting.Culls() && s.active.Culls() }

// Reach implements [graph.Bounded].
func (s *split) Reach() float64 { return max(s.resting.Reach(), s.active.Reach()) }

// IsBounded implements [graph.Bounded].
func (s *split) IsBounded(a graph.Actor) bool { return s.resting.IsBounded(a) && s.active.IsBounded(a) }

// Gather implements [graph.Node].
func (s *split) Gather(v *graph.View) {
	if resting, active := v.Gather(s.resting.inner), v.Gather(s.active.inner); resting && active {
		v.Steady()
	}
}

// Prepare implements [graph.Preparer].
func (s *split) Prepare() {
	s.resting.Prepare()
	s.active.Prepare()
}

// Notify implements [graph.Observer].
func (s *split) Notify(e graph.Event) {
	s.resting.Notify(e)
	s.active.Notify(e)
	switch e.Kind {
	case graph.DormancyChanged:
		s.reconsider(e.Actor)
	case graph.ActorDestroyed, graph.ActorTornOff:
		s.Remove(e.Actor) // the graph does so only if it was routed here
	}
}

// Close empties the node.
func (s *split) Close() {
	if s.len > 0 {
		for a := range s.graph.Actors() {
			s.Remove(a)
		}
	}
	s.sides = nil
	s.resting.Close()
	s.active.Close()
}

func (s *split) filterDepth() int { return max(s.resting.filterDepth(), s.active.filterDepth()) }
