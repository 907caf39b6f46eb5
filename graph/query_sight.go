package graph

import "github.com/repgraph/repgraph/internal/scratch"

// A Sighting says that an actor has become relevant to a connection, or is so no longer.
type Sighting struct {
	_ struct{}

	Actor Actor
	Conn  Conn
	Seen  bool
}

// WatchSightings has f told whom a class's actors are relevant to: at once of what holds now,
// and then of each change, in the step or the [Graph.Disconnect] that makes it. Connections that
// see all are left out. The order within a step depends on the workers. f must not change the graph.
func (g *Graph) WatchSightings(className string, f func(Sighting)) error {
	watched := g.classes[className]
	if watched == nil {
		return g.unknownClass(className)
	}
	watched.spotters = append(watched.spotters, f)
	g.spotting = true
	for _, c := range g.conns {
		for i := 0; c != nil && !c.SeesAll && i < len(c.channels); i++ {
			if ch := &c.channels[i]; ch.is(relevant) && g.details[ch.actor.Index].class == watched {
				g.callSpotter(f, Sighting{Actor: ch.actor, Conn: c.handle, Seen: true})
			}
		}
	}
	return nil
}

// setRelevant is for a channel whose relevancy changes.
func (w *worker) setRelevant(c *conn, ch *channel, on bool) {
	ch.set(relevant, on)
	if w.g.spotting {
		w.noteSighting(c, ch.actor, on)
	}
}

func (w *worker) noteSighting(c *conn, a Actor, seen bool) {
	if !c.SeesAll && w.g.details[a.Index].class.spotters != nil {
		w.sightings = append(w.sightings, Sighting{Actor: a, Conn: c.handle, Seen: seen})
	}
}

// reportSightings passes on those that the workers have noted in this step.
func (g *Graph) reportSightings() {
	for _, w := range g.pool.workers {
		for _, s := range w.sightings {
			g.reportSighting(s)
		}
		w.sightings = scratch.Emptied(w.sightings, g.frame)
	}
}

// endSightings is for a connection that goes.
func (g *Graph) endSightings(c *conn) {
	for i := 0; g.spotting && !c.SeesAll && i < len(c.channels); i++ {
		if ch := &c.channels[i]; ch.is(relevant) {
			g.reportSighting(Sighting{Actor: ch.actor, Conn: c.handle})
		}
	}
}

func (g *Graph) reportSighting(s Sighting) {
	for _, f := range g.details[s.Actor.Index].class.spotters {
		g.callSpotter(f, s)
	}
}

func (g *Graph) callSpotter(f func(Sighting), s Sighting) {
	defer g.faults.catch("the function given to WatchSightings")
	f(s)
}
