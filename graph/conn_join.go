package graph

// A joinStage is how far a connection has come towards its first view.
type joinStage uint8

const (
	// An idle connection waits for its turn, and costs nothing.
	idle joinStage = iota
	// A tracking one waits too, but knows what is relevant to it, so that calls
	// and tear-offs reach it. Nothing else enters.
	tracking
	admitted
)

// startTracking readies a connection for a call or a tear-off, which cannot wait.
func (c *conn) startTracking() { c.stage = max(c.stage, tracking) }

// admitJoins lets the next few connections have their first views.
func (g *Graph) admitJoins() {
	for room := g.config.JoinsPerFrame; room > 0 && len(g.joining) > 0; g.joining = g.joining[1:] {
		if c := g.conn(g.joining[0]); c != nil {
			c.stage = admitted
			room--
		}
	}
	if g.changes.openingCall || len(g.changes.tornOff) > 0 {
		for _, on := range g.joining {
			if c := g.conn(on); c != nil {
				c.startTracking()
			}
		}
	}
	g.changes.openingCall = false
}

// firstViewSent reports whether nothing that was relevant when a connection was
// admitted still waits for its budget.
func (w *worker) firstViewSent(c *conn) bool {
	if c.open >= w.g.config.MaxChannels && !c.SeesAll {
		return true
	}
	for _, number := range c.waiting {
		if ch := &c.channels[number]; ch.status() == StatusWaiting && c.frameOf(ch.since) <= c.budget.startedAt {
			return false
		}
	}
	return !c.queuedSince(c.budget.startedAt)
}
