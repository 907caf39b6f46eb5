package graph

// A tearOffMatch is a watch's finding that an actor is relevant in the frame in which
// it is torn off.
type tearOffMatch struct{ channel, parent Channel }

// confirmTearOffs believes all but those that came through a parent which has
// since turned out not to be relevant.
func (w *worker) confirmTearOffs(c *conn) {
	for _, match := range w.tearOffMatches {
		if match.parent == 0 || c.channels[match.parent].isHeld() {
			w.confirmTearOff(c, match.channel)
		}
	}
	w.tearOffMatches = w.tearOffMatches[:0]
}

// confirmTearOff also takes in the dependents that are torn off with the actor,
// which no watch finds, since the connection does not hold their parent.
func (w *worker) confirmTearOff(c *conn, number Channel) {
	g, ch := w.g, &c.channels[number]
	if ch.is(getsTearOff) || g.lacksCarrier(c, ch.actor.Index) {
		return
	}
	ch.set(getsTearOff, true)
	if !g.actors[ch.actor.Index].is(hasDependents) {
		return
	}
	for a := range g.details[ch.actor.Index].extras.dependents.All() {
		if g.actors[a.Index].is(tearingOff) && (c.SeesAll || g.veto(a.Index, c) == NoVeto) {
			dependent := c.channelFor(a, forStill)
			w.review(c, dependent)
			w.confirmTearOff(c, dependent)
		}
	}
}

// orderTearOffs puts each of the plan's tear-offs after its actor's parent. A last
// state cannot wait, so the parent enters past every limit, as it does for a call.
func (w *worker) orderTearOffs(c *conn) {
	for i := range w.plan.Leaves {
		l := &w.plan.Leaves[i]
		if l.Reason != TornOff || !w.g.Alive(l.Actor) {
			continue
		}
		var ready bool
		l.After, ready = w.g.parentFor(c, l.Actor.Index)
		if !ready {
			w.noteCall(c, l.After, true)
		}
	}
}
