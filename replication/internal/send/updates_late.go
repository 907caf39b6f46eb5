package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// This file is a fast path too. A connection is late while its baseline is earlier than the shared one: on a long
// path, or from a loss until that is found. Its channels are in step all the same,
// so it needs only the shared updates over again, from its own baseline.

// lateUpdates is one worker's cache of those. The bits never depend on it.
type lateUpdates struct {
	entries *[lateEntries]lateUpdate // nil until some connection is late
	frame   uint64
	encoder store.Encoder
}

const lateEntries = 1 << 12

type lateUpdate struct {
	code  bitio.Code // zero if it cannot be shared
	actor uint32
	lag   int32 // zero if the entry is empty
}

func (l *lateUpdates) begin(frame uint64) {
	if l.entries == nil {
		l.entries = new([lateEntries]lateUpdate)
	} else if l.frame != frame {
		clear(l.entries[:])
	}
	l.frame = frame
}

func (l *lateUpdates) entry(a graph.Actor, lag int32) (e *lateUpdate, filled bool) {
	e = &l.entries[(a.Index+uint32(lag)*521)%lateEntries]
	return e, e.actor == a.Index && e.lag == lag
}

// gatherLate is gather for a late connection.
func (w *worker) gatherLate(c *Conn, updates []graph.Update, room int) int {
	s, b := w.sender, &w.batch
	for i := range updates {
		u := &updates[i]
		e := b.entryFor(u, s.shared.ByIndex(), c.behind)
		if e == nil || e.Validity&store.Quick == 0 || u.Waited > b.waited {
			return i
		}
		code := bitio.NewCode(e.Bits, uint(e.Size))
		if b.lag > e.Validity.MaxLag() {
			own, filled := w.late.entry(u.Actor, b.lag)
			if !filled {
				*own = lateUpdate{actor: u.Actor.Index, lag: b.lag}
				if o := s.actor(u.Actor); o != nil {
					own.code = w.late.encoder.QuickUpdate(o, c.history.baseline)
				}
			}
			code = own.code
		}
		size := uint(b.width) + code.Len()
		room -= int(size)
		if code == 0 || room < 0 || size > bitio.MaxCode {
			return i
		}
		b.set(i, u.Channel, code.Bits(), size)
	}
	return len(updates)
}
