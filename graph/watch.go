package graph

import "github.com/repgraph/repgraph/spatial"

// A watch is what a connection remembers of one block.
type watch struct {
	block    *block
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
// ID, and two flags.
type watchKey uint32

const (
	// keyRestless means that the block is culled whenever a viewer moves. A
	// watch without it has no distance test, or relies on the shell.
	keyRestless watchKey = 1 << 31
	// keyCrossed means that its masks have changed and it needs a visit.
	keyCrossed watchKey = 1 << 30
)

func (c *conn) addWatch(wt watch) {
	c.watches = append(c.watches, wt)
	c.keys = append(c.keys, watchKey(wt.block.id)|keyCrossed)
}

// scan visits the watches in which something may have happened.
func (w *worker) scan(c *conn, moved, anchored bool) {
	touched := &w.g.news.touched
	wake := keyCrossed
	if moved {
		wake |= keyRestless
	}
	for i, known := 0, len(c.keys); i < len(c.keys); i++ {
		key := c.keys[i]
		if key&wake == 0 && !touched.has(uint32(key)) && !c.recheck && !anchored {
			continue
		}
		wt := &c.watches[i]
		b := wt.block
		switch key &^= keyCrossed; {
		case b.columns == nil:
			w.visit(c, wt, true)
		case anchored:
			key = w.cullAtAnchor(c, i)
			w.visit(c, wt, false)
		case b.shifted || i >= known:
			key |= keyRestless // the shell no longer speaks for it
			w.visit(c, wt, true)
		default:
			w.visit(c, wt, key&keyRestless != 0 && moved)
		}
		c.keys[i] = key
		if wt.due != 0 {
			w.dueWatches = append(w.dueWatches, int32(i))
		}
		if wt.tail && b.next != nil {
			wt.tail = false
			c.addWatch(watch{block: b.next, naming: wt.naming, tail: true, filtered: wt.filtered, paced: wt.paced})
		}
	}
}

// cull works out which of a block's actors are in range.
func (g *Graph) cull(c *conn, wt *watch) {
	b := wt.block
	if b.columns == nil {
		wt.inner, wt.outer = b.live, b.live
		return
	}
	wt.inner = g.within(b, c, enterEdge, 0)
	if wt.outer = wt.inner; b.loose&b.live != 0 {
		wt.outer = g.within(b, c, leaveEdge, 0)
	}
}

// visit turns a watch's masks into holds and releases, and notes what is due.
func (w *worker) visit(c *conn, wt *watch, cull bool) {
	if cull {
		w.g.cull(c, wt)
	}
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
