package graph

// A turnQueue holds the changed actors of a list that limits updates per frame.
type turnQueue struct {
	actors []Actor
	active bool // whether the list is among the graph's limiters
}

func (g *Graph) queueForTurn(a Actor, s *schedule) {
	if s.queuedIn != nil && s.queuedIn.Has(a) {
		return
	}
	s.queuedIn = nil
	for p := range g.places(a.Index) {
		if l := p.block.list; l.config.PerFrame > 0 {
			s.queuedIn, l.turns.actors = l, append(l.turns.actors, a)
			if !l.turns.active {
				l.turns.active, g.pending.limiters = true, append(g.pending.limiters, l)
			}
			return
		}
	}
}

func (g *Graph) giveTurns() {
	active := g.pending.limiters[:0]
	for _, l := range g.pending.limiters {
		turns, waiting := l.config.PerFrame, l.turns.actors[:0]
		for i, a := range l.turns.actors {
			if turns == 0 {
				waiting = append(waiting, l.turns.actors[i:]...)
				break
			}
			if !g.Alive(a) || g.details[a.Index].schedule.queuedIn != l {
				continue
			}
			s := g.details[a.Index].schedule
			if s.turnAt != 0 && g.frame-s.turnAt < Frame(max(g.actors[a.Index].settings.PeriodFrames, l.config.Period)) {
				waiting = append(waiting, a)
				continue
			}
			s.queuedIn, s.wantsTurn, s.turnAt = nil, false, g.frame
			g.publish(a.Index, byTurn)
			turns--
		}
		l.turns = turnQueue{waiting, len(waiting) > 0}
		if l.turns.active {
			active = append(active, l)
		}
	}
	clear(g.pending.limiters[len(active):])
	g.pending.limiters = active
}
