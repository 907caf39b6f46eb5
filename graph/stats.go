package graph

// Stats describe a graph as of its last step.
type Stats struct {
	_ struct{}

	Actors, Conns int
	// Channels is the actors held, summed over connections.
	Channels int
	// Waiting is the enters and updates that were due but did not fit.
	Waiting int
	// LongestWait is the most frames by which an update in that step was late.
	LongestWait int
}

// Stats returns the graph's counts.
func (g *Graph) Stats() Stats {
	s := Stats{Actors: g.alive, Conns: len(g.order)}
	for _, w := range g.pool.workers {
		s.Channels += w.stats.Channels
		s.Waiting += w.stats.Waiting
		s.LongestWait = max(s.LongestWait, w.stats.LongestWait)
	}
	return s
}
