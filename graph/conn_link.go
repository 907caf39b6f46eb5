package graph

// mention records that an actor holds something for one connection: a veto,
// settings or a sleep. Each side knows of the other, so that whichever goes
// first leaves nothing behind.
func (g *Graph) mention(a Actor, c *conn) {
	c.mentionedBy.add(a)
	g.extrasFor(a.Index).mentions.Set(c.handle.Index)
}

// unmention has connections forget an actor that is being destroyed.
func (g *Graph) unmention(a Actor) {
	if x := g.details[a.Index].extras; x != nil {
		x.mentions.Range(func(index uint32) {
			if c := g.conns[index]; c != nil {
				delete(c.mentionedBy, a)
			}
		})
	}
}

// forgetConn has an actor forget a connection that has gone.
func (g *Graph) forgetConn(a Actor, on Conn) {
	x := g.details[a.Index].extras
	x.mentions.Remove(on.Index)
	x.asleepOn.Remove(on.Index)
	delete(x.formerMembers, on)
	if x.hiddenFrom.Contains(on.Index) {
		x.hiddenFrom.Remove(on.Index)
		g.reguard(a)
	}
	if x.overrides[on] != nil {
		delete(x.overrides, on)
		g.resolveSettings(a)
	}
}
