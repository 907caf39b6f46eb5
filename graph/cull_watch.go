package graph

import (
	"github.com/repgraph/repgraph/spatial"

	"math/bits"
	"slices"
)

// A watch is what a connection remembers of one block.
type watch struct {
	block    *block
	columns  *columns       // the block's, so that both can be prefetched at once
	channels *channelColumn // of the held slots
	held     uint64         // the slots that make their actors relevant
	due      uint64         // held before this frame too, and dirty
	inner    uint64         // within their cull distance
	outer    uint64         // within that plus their hysteresis
	barred   uint64         // known to be vetoed
	tail     bool           // the block was the last of its list
	filtered bool
	paced    bool
	naming   int32 // its index among the connection's namings; or

	parent         Channel // the channel whose dependents the block lists
	asked, allowed uint64  // the filters' answers
}

type channelColumn [spatial.Lanes]Channel

// A watchKey is the little of a watch that is read in every frame: its block's
// ID, and some flags.
type watchKey uint32

const (
	// keyRestless means that the block is culled whenever a viewer moves. A
	// watch without it has no distance test, or relies on the shell.
	keyRestless watchKey = 1 << 31
	// keyCrossed means that its masks have changed and it needs a visit.
	keyCrossed watchKey = 1 << 30
	// keyNew means that it has never been culled.
	keyNew watchKey = 1 << 29
)

func (c *conn) addWatch(wt watch) {
	c.watches = append(c.watches, wt)
	c.keys = append(c.keys, watchKey(wt.block.id)|keyCrossed|keyNew)
}

func newWatch(b *block) watch { return watch{block: b, columns: b.columns, tail: b.next == nil} }

// extend adds a watch for the block after that of watch i, if the list has
// grown one, and reports whether it has.
func (c *conn) extend(i int) bool {
	wt := &c.watches[i]
	if !wt.tail || wt.block.next == nil {
		return false
	}
	next := newWatch(wt.block.next)
	wt.tail, next.tail, next.naming, next.filtered, next.paced = false, true, wt.naming, wt.filtered, wt.paced
	c.addWatch(next)
	return true
}

// wake lists the watches in which something may have happened.
func (j *job) wake(touched *touchedBlocks) {
	c, wake := j.conn, keyCrossed
	if j.moved {
		wake |= keyRestless
	}
	all := c.recheck || j.anchored
	for i, key := range c.keys {
		if key&wake != 0 || touched.has(uint32(key)) || all {
			j.woken = append(j.woken, int32(i))
		}
	}
}

// cullWoken brings the woken watches' masks up to date.
func (w *worker) cullWoken(j *job) {
	g, c := w.g, j.conn
	for n := 0; n < len(j.woken); n++ { // it grows on the way
		i := int(j.woken[n])
		wt, key := &c.watches[i], c.keys[i]&^(keyCrossed|keyNew)
		switch {
		case wt.columns == nil:
			g.cull(c, wt)
		case j.anchored:
			key = w.cullAtAnchor(c, i)
		case wt.block.shifted || c.keys[i]&keyNew != 0 || key&keyRestless != 0 && j.moved:
			key |= keyRestless // the shell does not speak for it
			g.cull(c, wt)
		}
		c.keys[i] = key
		if wt.tail && c.extend(i) {
			j.woken = append(j.woken, int32(len(c.watches)-1))
		}
	}
	g.warmChannels(j)
}

// inRange counts the actors in range of the woken watches.
func (j *job) inRange() (n int) {
	for _, i := range j.woken {
		wt := &j.conn.watches[i]
		n += bits.OnesCount64(wt.inner &^ wt.block.guarded)
	}
	return n
}

// cull works out which of a block's actors are in range.
func (g *Graph) cull(c *conn, wt *watch) {
	b := wt.block
	if b.columns == nil {
		wt.inner, wt.outer = b.live, b.live
		return
	}
	if len(c.viewpoints) == 1 && b.isSimple() {
		var probe spatial.Probe
		aim(&probe, c.viewpoints[0].Position.Sub(b.origin), 0)
		wt.inner = b.probe(&probe)
		wt.outer = wt.inner
		return
	}
	wt.inner = g.within(b, c, enterEdge, 0)
	wt.outer = wt.inner
	if b.loose&b.live != 0 {
		wt.outer = g.within(b, c, leaveEdge, 0)
	}
}

// visit turns a watch's masks into holds and releases, and notes what is due.
func (w *worker) visit(c *conn, wt *watch) {
	b := wt.block
	replaced := b.replaced
	if c.recheck {
		replaced |= b.guarded
	}
	stayed := wt.held &^ replaced
	now := (wt.inner | stayed&wt.outer) & b.live
	if wt.filtered {
		now &= wt.allowed
	}
	if b.guarded|wt.barred != 0 && !c.SeesAll {
		wt.barred &^= replaced
		for slot := range slotsOf(now & b.guarded &^ stayed &^ wt.barred) {
			setBit(&wt.barred, slot, w.g.veto(b.actors[slot].Index, c) != NoVeto)
		}
		now &^= wt.barred
	}
	stayed &= now
	wt.due = stayed & b.dirty
	if stayed == wt.held && stayed == now {
		return
	}
	for slot := range slotsOf(wt.held &^ stayed) {
		w.released = append(w.released, wt.channels[slot])
	}
	wt.held = stayed
	for slot := range slotsOf(now &^ stayed) {
		w.hold(c, wt, slot)
	}
}

// drop releases all that a watch holds.
func (w *worker) drop(wt *watch) {
	for slot := range slotsOf(wt.held) {
		w.released = append(w.released, wt.channels[slot])
	}
	if wt.channels != nil {
		w.spareColumns = append(w.spareColumns, wt.channels)
	}
}

func (w *worker) newColumn() *channelColumn {
	if n := len(w.spareColumns); n > 0 {
		column := w.spareColumns[n-1]
		w.spareColumns = w.spareColumns[:n-1]
		return column
	}
	return &w.columnSlab.take(1)[0]
}

// reclaimColumns takes back those of a connection that has gone. The garbage
// collector cannot, while others from the same slabs are in use.
func (p *workerPool) reclaimColumns(c *conn) {
	w := slices.MinFunc(p.workers, func(a, b *worker) int { return len(a.spareColumns) - len(b.spareColumns) })
	for _, wt := range slices.Concat(c.watches, c.dependents) {
		if wt.channels != nil {
			w.spareColumns = append(w.spareColumns, wt.channels)
		}
	}
}

// A slab hands out pieces of large allocations.
type slab[T any] struct{ rest []T }

func (s *slab[T]) take(n int) []T {
	if len(s.rest) < n {
		s.rest = make([]T, max(n, 64))
	}
	piece := s.rest[:n:n]
	s.rest = s.rest[n:]
	return piece
}

// holdByHysteresis looks for a watch that has an actor between its two edges,
// when the last that held it has let go. So hysteresis belongs to the actor's
// stay, and survives a move to another cell or node.
func (w *worker) holdByHysteresis(c *conn, a Actor) {
	g := w.g
	if g.settingsOn(a.Index, c.handle).Hysteresis == 0 || g.veto(a.Index, c) != NoVeto {
		return
	}
	for p := range g.places(a.Index) {
		for i, key := range c.keys {
			if uint32(key)%blockIDs != p.block.id {
				continue
			}
			wt := &c.watches[i]
			if wt.block == p.block && wt.outer>>p.slot&1 != 0 && (!wt.filtered || wt.allowed>>p.slot&1 != 0) {
				w.hold(c, wt, p.slot)
				return
			}
		}
	}
}
