package graph

import "github.com/repgraph/repgraph/internal/fastpath"

// LetRest is for repgraph's own server. From then on, a connection to which nothing
// has happened gets no plan if rests says that it needs none. That runs on the workers.
func (g *Graph) LetRest(_ fastpath.Key, rests func(Conn) bool) { g.rests = rests }

// canRest reports, after findWork, whether a plan would be empty and unwanted.
func (g *Graph) canRest(j *job) bool {
	c := j.conn
	return len(j.active) == 0 && !j.moved && len(j.dropped) == 0 &&
		g.rests != nil && g.rests(c.handle) && !c.hasWorkLeft()
}

// hasWorkLeft reports whether a connection's plan could have anything in it, though
// all that it gathers is as it was.
func (c *conn) hasWorkLeft() bool {
	for i := range c.dependents {
		if c.dependents[i].block.touched {
			return true
		}
	}
	return c.recheck || c.budget.renewing || len(c.notices)+len(c.confirmed)+len(c.closing)+len(c.owed)+len(c.waiting)+c.backlog.len+c.enters.len > 0
}

// rest does the little that an empty plan would.
func (w *worker) rest(c *conn) {
	c.budget.refill(&w.g.config)
	w.stats.Channels += c.open
}
