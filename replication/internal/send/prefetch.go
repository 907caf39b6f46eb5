package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/prefetch"
)

// mostPrefetched bounds each kind of prefetch for one connection.
const mostPrefetched = 16

func front[T any](s []T) []T { return s[:min(len(s), mostPrefetched)] }

// prefetch asks for the memory that a series of plans will need, and changes nothing. Each pass
// reads only what the one before has asked for, so the cache misses of the whole
// series overlap.
func (w *worker) prefetch(first *graph.Plan) {
	s := w.sender
	actors := s.world.Actors()
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if int(p.Conn.Index) < len(s.conns) && s.conns[p.Conn.Index] != nil {
			c := s.conns[p.Conn.Index]
			prefetch.Before(c, &c.vocabulary)
		}
		for _, e := range front(p.Enters) {
			if int(e.Actor.Index) < len(actors) {
				prefetch.Value(&actors[e.Actor.Index])
			}
		}
	}
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if c := s.conn(p.Conn); c != nil {
			c.prefetch(p)
		}
		if shared := s.shared; shared.Count() > 1<<12 { // fewer stay in the cache
			prefetch.Indexed(shared.ByIndex(), p.Updates[:min(len(p.Updates), 8*mostPrefetched)])
		}
	}
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if c := s.conn(p.Conn); c != nil {
			c.prefetchTracked()
		}
		for _, e := range front(p.Enters) {
			if o := s.actor(e.Actor); o != nil {
				o.Prefetch()
			}
		}
	}
}

func (c *Conn) prefetch(p *graph.Plan) {
	h, actors := &c.history, c.sender.world.Actors()
	if !h.packets.empty() || len(p.Updates) > 0 {
		prefetch.Slice(front(h.packets.items))
		prefetch.Slice(front(c.behind))
		prefetch.Interface(c.link)
	}
	if len(p.Updates) > 0 && len(h.inStep.items) > 0 {
		rest := h.inStep.items[h.inStep.tail&uint32(len(h.inStep.items)-1):]
		prefetch.Slice(rest[:min(len(rest), len(p.Updates), 4*mostPrefetched)])
	}
	if len(h.tracked.items) > 0 && (!h.tracked.empty() || len(p.Enters)+len(p.Leaves) > 0) {
		rest := h.tracked.items[h.tracked.head&uint32(len(h.tracked.items)-1):]
		prefetch.Slice(rest[:min(len(rest), int(h.tracked.tail-h.tracked.head)+1, 16*mostPrefetched)])
	}
	for _, e := range front(p.Enters) {
		c.prefetchChannel(e.Channel)
		if int(e.Actor.Index) < len(actors) {
			prefetch.Value(actors[e.Actor.Index])
		}
	}
	for i := len(p.Updates) - 1; i >= max(len(p.Updates)-mostPrefetched, 0) && p.Updates[i].Waited > maxSharedWait; i-- {
		c.prefetchChannel(p.Updates[i].Channel)
	}
	for _, leave := range front(p.Leaves) {
		c.prefetchChannel(leave.Channel)
		prefetch.Next(c.closes)
	}
}

// prefetchTracked is for the channels whose acks are next.
func (c *Conn) prefetchTracked() {
	h := &c.history
	if h.tracked.empty() {
		return
	}
	end := h.packets.at(h.packets.head).trackedEnd
	for at := h.tracked.head; at != end && at-h.tracked.head < 16*mostPrefetched; at++ {
		c.prefetchChannel(*h.tracked.at(at) &^ closeMark)
	}
}

func (c *Conn) prefetchChannel(number graph.Channel) {
	if int(number) < len(c.channels) {
		prefetch.Value(&c.channels[number])
	}
}

// prefetchRows is for the rows that a late connection's updates are made from.
func (s *Sender) prefetchRows(updates []graph.Update) {
	updates, actors := updates[:min(len(updates), 4*mostPrefetched)], s.world.Actors()
	prefetch.Indexed(actors, updates)
	for _, u := range updates {
		if int(u.Actor.Index) < len(actors) {
			prefetch.Value(actors[u.Actor.Index])
		}
	}
	for _, u := range updates {
		if o := s.actor(u.Actor); o != nil {
			o.Prefetch()
		}
	}
}
