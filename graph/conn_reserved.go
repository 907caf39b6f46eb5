package graph

// Reserved reports whether a connection is [ConnConfig.Reserved], and has yet to be claimed.
func (g *Graph) Reserved(on Conn) bool {
	c := g.conn(on)
	return c != nil && !c.hasJoined()
}

// No step visits a reserved connection, so its viewers do not follow their targets. They
// catch up when it is claimed, or else here, before a destroyed target's position is lost.

// awaitedTargets has the connections that were reserved when they took an actor for a target.
type awaitedTargets map[Actor][]Conn

func (t *awaitedTargets) add(target Actor, on Conn) {
	if *t == nil {
		*t = awaitedTargets{}
	}
	if conns := (*t)[target]; len(conns) == 0 || conns[len(conns)-1] != on {
		(*t)[target] = append(conns, on)
	}
}

func (g *Graph) followToTheEnd(destroyed Actor) {
	for _, on := range g.awaited[destroyed] {
		if c := g.conn(on); c != nil && !c.hasJoined() {
			g.followViewers(c)
			c.jumped = true
		}
	}
	delete(g.awaited, destroyed)
}
