package graph

// linkConn notes that an actor holds something for one connection: a veto,
// settings or a sleep. Each side knows of the other, so that whichever goes
// first leaves nothing behind.
func (g *Graph) linkConn(a Actor, c *conn) {
	c.linkedActors.add(a)
	g.extrasFor(a.Index).linkedConns.Set(c.handle.Index)
}

// unlinkConns has connections forget an actor that is being destroyed.
func (g *Graph) unlinkConns(a Actor) {
	if x := g.details[a.Index].extras; x != nil {
		x.linkedConns.Range(func(index uint32) {
			if c := g.conns[index]; c != nil {
				delete(c.linkedActors, a)
			}
		})
	}
}

// forgetConn has an actor forget a connection that has gone.
func (g *Graph) forgetConn(a Actor, on Conn) {
	x := g.details[a.Index].extras
	x.linkedConns.Remove(on.Index)
	x.asleepOn.Remove(on.Index)
	delete(x.formerMembers, on)
	if x.hiddenFrom.Contains(on.Index) {
		x.hiddenFrom.Remove(on.Index)
		g.vetoesChanged(a)
	}
	if x.overrides != nil && x.overrides.byConn[on] != nil {
		g.override(a, on, nil)
	}
}
