package graph

// TearOff ends an actor's replication after the next step. In that step, every
// connection that holds it, or to which it is relevant, gets a [Leave] with the
// reason [TornOff], which should carry its last state. The actor itself lives
// until it is destroyed, and that may be at once.
func (g *Graph) TearOff(a Actor) error {
	if err := g.writable(a); err != nil {
		return err
	}
	if actor := &g.actors[a.Index]; !actor.is(tearing | tornOff) {
		actor.set(tearing, true)
		g.news.tornOff = append(g.news.tornOff, a)
		g.refile(a.Index)
		g.alert(a)
	}
	return nil
}

// A glimpse is a watch's finding that an actor is relevant in the frame in which
// it is torn off.
type glimpse struct{ channel, parent Channel }

// confirmGlimpses believes all but those that came through a parent which has
// since turned out not to be relevant.
func (w *worker) confirmGlimpses(c *conn) {
	for _, gl := range w.glimpses {
		if gl.parent == 0 || c.channels[gl.parent].holds > 0 {
			w.confirmGlimpse(c, gl.channel)
		}
	}
	w.glimpses = w.glimpses[:0]
}

// confirmGlimpse also takes in the dependents that are torn off with the actor,
// which no watch finds, since the connection does not hold their parent.
func (w *worker) confirmGlimpse(c *conn, number Channel) {
	g, ch := w.g, &c.channels[number]
	if ch.is(glimpsed) {
		return
	}
	ch.set(glimpsed, true)
	if !g.actors[ch.actor.Index].is(hasDependents) {
		return
	}
	for a := range g.details[ch.actor.Index].extras.dependents.All() {
		if g.actors[a.Index].is(tearing) && (c.SeesAll || g.veto(a.Index, c) == NoVeto) {
			dependent := c.channelFor(a)
			w.unsettle(c, dependent)
			w.confirmGlimpse(c, dependent)
		}
	}
}

func (g *Graph) finishTearOffs() {
	// An observer may tear off more, which belong to the next frame.
	finished := len(g.news.tornOff)
	for i := range finished {
		a := g.news.tornOff[i]
		destroy := g.actors[a.Index].is(doomed)
		g.actors[a.Index].set(doomed, false)
		g.emit(Event{Kind: ActorTornOff, Actor: a})
		g.withdraw(a)
		destroy = destroy || g.actors[a.Index].is(doomed)
		g.actors[a.Index].set(tearing|doomed, false)
		g.actors[a.Index].set(tornOff, true)
		if destroy {
			_ = g.Destroy(a) // it is alive, and the graph is not busy
		}
	}
	g.news.tornOff = append(g.news.tornOff[:0], g.news.tornOff[finished:]...)
}
