package graph

// TearOff ends an actor's replication after the next step. In that step, every
// connection that holds it, or to which it is relevant, gets a [Leave] with the
// reason [TornOff], which should carry its last state. The actor itself lives
// until it is destroyed, and that may be at once.
func (g *Graph) TearOff(a Actor) error {
	if err := g.editable(a); err != nil {
		return err
	}
	g.catchUp(a.Index)
	g.everything.add(a)
	if actor := &g.actors[a.Index]; !actor.is(tearingOff | tornOff) {
		for dependent := range g.dependentsOf(a) {
			g.beforeFactsChange(dependent)
		}
		actor.set(tearingOff, true)
		g.changes.tornOff = append(g.changes.tornOff, a)
		g.rewriteSlots(a.Index)
		g.alert(a)
		g.dropRiders(a)
	}
	return nil
}

// IsTornOff reports whether the step has passed that was an actor's last.
func (g *Graph) IsTornOff(a Actor) bool { return g.Alive(a) && g.actors[a.Index].is(tornOff) }

func (g *Graph) finishTearOffs() {
	// An observer may tear off more, which belong to the next frame.
	finished := len(g.changes.tornOff)
	for i := range finished {
		a := g.changes.tornOff[i]
		destroy := g.actors[a.Index].is(destroying)
		g.actors[a.Index].set(destroying, false)
		g.emit(Event{Kind: ActorTornOff, Actor: a})
		g.unlist(a)
		destroy = destroy || g.actors[a.Index].is(destroying)
		g.actors[a.Index].set(tearingOff|destroying, false)
		g.actors[a.Index].set(tornOff, true)
		if destroy {
			_ = g.Destroy(a) // it is alive, and the graph is not busy
		}
	}
	g.changes.tornOff = append(g.changes.tornOff[:0], g.changes.tornOff[finished:]...)
}
