package graph

import "slices"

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

// beginFirstView makes room for a first view of n actors.
func (w *worker) beginFirstView(c *conn, n int) {
	if n == 0 {
		return
	}
	c.reserve(n)
	if spare, ok := w.g.pool.waitingLists.Get().(*[]Channel); ok {
		c.waiting = append(*spare, c.waiting...)
	}
	c.waiting = slices.Grow(c.waiting, n)
}

// endFirstView passes the connection's long list of waiting channels on to a later one.
func (w *worker) endFirstView(c *conn) {
	const usual = 32
	c.budget.complete = true
	long := c.waiting
	if cap(long) <= usual {
		return
	}
	c.waiting = make([]Channel, 0, usual)
	for _, number := range long {
		if ch := &c.channels[number]; ch.status() == StatusWaiting {
			c.waiting = append(c.waiting, number)
		} else {
			ch.set(inWaiting, false)
		}
	}
	w.g.pool.waitingLists.Put(new(long[:0]))
}

// viewSent reports whether nothing that was relevant to a connection in a frame still
// waits for its budget.
func (w *worker) viewSent(c *conn, frame Frame) bool {
	if c.open >= w.g.config.MaxChannels && !c.SeesAll {
		return true
	}
	for _, number := range c.waiting {
		if ch := &c.channels[number]; ch.status() == StatusWaiting && c.frameOf(ch.since) <= frame {
			return false
		}
	}
	return !c.queuedSince(frame)
}
