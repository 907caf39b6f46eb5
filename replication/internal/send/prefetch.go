package send

import (
	"math/bits"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/prefetch"
)

// mostPrefetched bounds each kind of prefetch for one connection.
const mostPrefetched = 64

func front[T any](s []T) []T { return s[:min(len(s), mostPrefetched)] }

// prefetch asks for the memory that a series of plans will need, and changes nothing. Each pass
// reads only what the one before has asked for, so the cache misses of the whole
// series overlap.
func (w *worker) prefetch(first *graph.Plan) {
	const fewStayCached = 1 << 12
	s, actors := w.sender, w.sender.world.Actors()
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if int(p.Conn.Index) < len(s.conns) && s.conns[p.Conn.Index] != nil {
			c := s.conns[p.Conn.Index]
			prefetch.Before(c, &c.vocabulary)
		}
		prefetch.Indexed(actors, front(p.Enters))
	}
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if c := s.conn(p.Conn); c != nil {
			c.prefetch(p)
		}
		if s.world.Committed() > fewStayCached {
			prefetch.Indexed(s.shared.ByIndex, front(p.Updates))
		}
	}
	for p := first; p != nil; p = p.Next(fastpath.Key{}) {
		if c := s.conn(p.Conn); c != nil {
			c.prefetchOutOfStep(p)
		}
		for _, e := range front(p.Enters) {
			if o := s.actor(e.Actor); o != nil {
				o.Prefetch()
			}
		}
	}
}

// prefetchActors is for the updates that are about to be encoded.
func (w *worker) prefetchActors(updates []graph.Update) {
	actors := w.sender.world.Actors()
	for i := range updates {
		if index := int(updates[i].Actor.Index); index < len(actors) {
			prefetch.Value(actors[index])
		}
	}
	for i := range updates {
		if o := w.sender.actor(updates[i].Actor); o != nil {
			o.Prefetch()
		}
	}
}

func (c *Conn) prefetch(p *graph.Plan) {
	if h := &c.history; !h.packets.empty() || len(p.Updates) > 0 {
		prefetch.Slice(front(h.packets.items))
		prefetch.Slice(front(h.records.items))
		prefetch.Slice(front(c.steps))
		prefetch.Interface(c.link)
	}
	for _, e := range front(p.Enters) {
		c.prefetchChannel(e.Channel)
		if actors := c.sender.world.Actors(); int(e.Actor.Index) < len(actors) {
			prefetch.Value(actors[e.Actor.Index])
		}
	}
	for _, leave := range front(p.Leaves) {
		c.prefetchChannel(leave.Channel)
	}
}

// prefetchOutOfStep is for the channels whose records the next acks and the updates will read.
func (c *Conn) prefetchOutOfStep(p *graph.Plan) {
	if h := &c.history; !h.packets.empty() {
		for at, end := h.records.head, h.packets.at(h.packets.head).recordsEnd; at != end; at++ {
			records := *h.records.at(at)
			if records.kind == sentUpdate {
				records.channels = c.steps[records.word].acked &^ records.channels
			}
			for rest := records.channels; rest != 0; {
				const perLine = 4
				bit := bits.TrailingZeros64(rest)
				c.prefetchChannel(graph.Channel(64*int(records.word) + bit))
				rest &^= (1<<perLine - 1) << (bit &^ (perLine - 1))
			}
		}
	}
	for _, u := range front(p.Updates) {
		if i := int(u.Channel / 64); i < len(c.steps) && c.steps[i].sent&c.steps[i].acked&(1<<(u.Channel%64)) == 0 {
			c.prefetchChannel(u.Channel)
		}
	}
}

func (c *Conn) prefetchChannel(number graph.Channel) {
	if int(number) < len(c.channels) {
		prefetch.Value(&c.channels[number])
	}
}
