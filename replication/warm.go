package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/prefetch"
)

// mostWarmed bounds each kind of prefetch for one connection.
const mostWarmed = 16

func front[T any](s []T) []T { return s[:min(len(s), mostWarmed)] }

// warm prefetches what a run of plans will need, and changes nothing. Each pass
// reads only what the one before has asked for, so the cache misses of the whole
// run overlap.
func (w *sender) warm(first *graph.Plan) {
	s := w.server
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if int(p.Conn.Index) < len(s.joined) && s.joined[p.Conn.Index] != nil {
			c := s.joined[p.Conn.Index]
			prefetch.Before(c, &c.vocabulary)
		}
		for _, e := range front(p.Enters) {
			if int(e.Actor.Index) < len(s.world.byIndex) {
				prefetch.Value(&s.world.byIndex[e.Actor.Index])
			}
		}
	}
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if c := s.ConnOf(p.Conn); c != nil {
			c.warm(p)
		}
		if shared := &s.world.shared; shared.count > 1<<12 { // fewer stay in the cache
			prefetch.Indexed(shared.byIndex, p.Updates[:min(len(p.Updates), 8*mostWarmed)])
		}
	}
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if c := s.ConnOf(p.Conn); c != nil {
			c.warmTracked()
		}
		for _, e := range front(p.Enters) {
			if o := s.world.actor(e.Actor); o != nil {
				o.store.table.Prefetch(o.row)
			}
		}
	}
}

func (c *Conn) warm(p *graph.Plan) {
	l, world := &c.ledger, &c.server.world
	if !l.packets.empty() || len(p.Updates) > 0 {
		prefetch.Slice(front(l.packets.items))
		prefetch.Slice(front(c.behind))
		prefetch.Interface(c.link)
	}
	if len(p.Updates) > 0 && len(l.plain.items) > 0 {
		rest := l.plain.items[l.plain.tail&uint32(len(l.plain.items)-1):]
		prefetch.Slice(rest[:min(len(rest), len(p.Updates), 4*mostWarmed)])
	}
	if len(l.tracked.items) > 0 && (!l.tracked.empty() || len(p.Enters)+len(p.Leaves) > 0) {
		rest := l.tracked.items[l.tracked.head&uint32(len(l.tracked.items)-1):]
		prefetch.Slice(rest[:min(len(rest), int(l.tracked.tail-l.tracked.head)+1, 16*mostWarmed)])
	}
	for _, e := range front(p.Enters) {
		if c.warmChannel(e.Channel); int(e.Actor.Index) < len(world.byIndex) {
			prefetch.Value(world.byIndex[e.Actor.Index])
		}
	}
	for i := len(p.Updates) - 1; i >= max(len(p.Updates)-mostWarmed, 0) && p.Updates[i].Waited > maxSharedWait; i-- {
		c.warmChannel(p.Updates[i].Channel)
	}
	for _, leave := range front(p.Leaves) {
		c.warmChannel(leave.Channel)
		prefetch.Next(c.closes)
	}
}

// warmTracked is for the channels whose acks are next.
func (c *Conn) warmTracked() {
	l := &c.ledger
	if l.tracked.empty() {
		return
	}
	end := l.packets.at(l.packets.head).trackedEnd
	for at := l.tracked.head; at != end && at-l.tracked.head < 16*mostWarmed; at++ {
		c.warmChannel(*l.tracked.at(at) &^ closeMark)
	}
}

func (c *Conn) warmChannel(number graph.Channel) {
	if int(number) < len(c.channels) {
		prefetch.Value(&c.channels[number])
	}
}
