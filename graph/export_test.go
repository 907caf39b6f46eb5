package graph

// Leftovers counts, by kind, the entries that an empty and idle graph should
// not have. It leaves out the kinds of which there are none.
func (g *Graph) Leftovers() map[string]int {
	counts := map[string]int{}
	count := func(kind string, n int) {
		if n != 0 {
			counts[kind] += n
		}
	}
	count("actors", int(g.actorSlots.used)-len(g.actorSlots.free))
	count("levels", len(g.levels.byName))
	count("vetoes on removed groups", len(g.outlasting.actors)+len(g.outlasting.counts))
	for _, gr := range g.groups {
		count("group vetoes", len(gr.hidden))
	}
	count("limiters", len(g.pending.limiters))
	count("changes", len(g.changes.alerts)+len(g.changes.moves.blocks)+len(g.changes.tornOff)+len(g.changes.destroyed))
	for _, slot := range g.pending.wheel {
		count("scheduled", len(slot))
	}
	for _, c := range g.order {
		for _, number := range c.confirmed {
			c.confirmLeave(number) // as its next plan would
		}
		count("channels", int(c.numbers.inUse))
		count("indexed", int(c.index.len))
		count("open", c.open)
		count("owed", len(c.owed)+c.backlog.len)
		count("waiting", len(c.waiting)+c.enters.len)
		count("closing", len(c.closing))
		count("notices", len(c.notices))
		count("dependents", len(c.dependents))
		count("owned", len(c.owned))
		if c.underfoot != nil {
			count("underfoot", c.underfoot.Len())
		}
		if c.own != nil {
			count("own", c.own.Len())
		}
		count("linked actors", len(c.linkedActors))
	}
	return counts
}

// SpareColumns counts the columns of channel numbers that wait to be reused.
func (g *Graph) SpareColumns() (n int) {
	for _, w := range g.pool.workers {
		n += len(w.spareColumns)
	}
	return n
}

// SkipIdleFrames passes over frames as if nothing had happened in them.
func (g *Graph) SkipIdleFrames(n Frame) {
	for end := g.frame + n; g.frame < end; {
		g.frame = min(g.frame+originLag/2, end)
		for _, c := range g.order {
			c.advanceOrigin(g.frame)
		}
	}
}
