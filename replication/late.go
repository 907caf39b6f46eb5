package replication

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/prefetch"
)

// A connection is late while its base is earlier than the shared one: on a long
// path, or from a loss until that is found. Its channels are in step all the same,
// so it needs only the shared updates over again, from its own base.

// lateUpdates is one worker's cache of those. The bits never depend on it.
type lateUpdates struct {
	entries *[lateEntries]lateUpdate // nil until some connection is late
	frame   graph.Frame
	out     bitio.Writer
}

const lateEntries = 1 << 12

type lateUpdate struct {
	code  bitio.Code // zero if it cannot be shared
	actor uint32
	lag   int32 // zero if the entry is empty
}

func (l *lateUpdates) begin(frame graph.Frame) {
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

// encode is for an actor whose shared update is quick.
func (l *lateUpdates) encode(o *object, base graph.Frame) bitio.Code {
	if o == nil || base == 0 || o.extras != nil && !o.extras.isOrdinary(base) || !o.store.table.IsSmall() {
		return 0
	}
	l.out.Reset()
	if o.store.table.WriteUpdate(&l.out, o.row, base, o.visible(layout.Simulated), nil); l.out.Len() > bitio.MaxCode {
		return 0
	}
	return bitio.NewCode(l.out.Word(), uint(l.out.Len()))
}

// gatherLate is gather for a late connection.
func (w *sender) gatherLate(c *Conn, updates []graph.Update, room int) int {
	world, r := &w.server.world, &w.run
	for i := range updates {
		u := &updates[i]
		e := r.entryFor(u, world.shared.byIndex, c.behind)
		if e == nil || e.stamp&quick == 0 || u.Waited > r.waited {
			return i
		}
		code := bitio.NewCode(e.bits, uint(e.size))
		if r.lag > e.stamp.maxLag() {
			own, filled := w.late.entry(u.Actor, r.lag)
			if !filled {
				*own = lateUpdate{w.late.encode(world.actor(u.Actor), c.ledger.base), u.Actor.Index, r.lag}
			}
			code = own.code
		}
		size := uint(r.width) + code.Len()
		if room -= int(size); code == 0 || room < 0 || size > bitio.MaxCode {
			return i
		}
		r.set(i, u.Channel, code.Bits(), size)
	}
	return len(updates)
}

// warmLate prefetches the rows that a late connection's updates are made from.
func (w *world) warmLate(updates []graph.Update) {
	updates = updates[:min(len(updates), 4*mostWarmed)]
	prefetch.Indexed(w.byIndex, updates)
	for _, u := range updates {
		if int(u.Actor.Index) < len(w.byIndex) {
			prefetch.Value(w.byIndex[u.Actor.Index])
		}
	}
	for _, u := range updates {
		if o := w.actor(u.Actor); o != nil {
			o.store.table.Prefetch(o.row)
		}
	}
}
