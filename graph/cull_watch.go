package graph

import "math/bits"

// A watch is what a connection remembers of one block: which slots were in range,
// and the channels of those that are relevant. The watch is said to hold those.
// Comparing its masks with the block's gives what entered, left and changed.
type watch struct {
	block     *block
	columns   *columns       // the block's, so that both can be prefetched at once
	channels  *channelColumn // of the held slots
	pending   *pacedChanges  // if it is paced
	held      uint64         // the slots that make their actors relevant
	due       uint64         // held before this frame too, and dirty
	inner     uint64         // within their cull distance
	outer     uint64         // within that plus their hysteresis
	vetoed    uint64         // known to be vetoed
	tail      bool           // the block was the last of its list
	filtered  bool
	paced     bool
	listIndex int32 // its list's among those gathered; or with a parent, its block's in the list

	parent         Channel // the channel whose dependents the block lists
	asked, allowed uint64  // the filters' answers
}

// A watchKey is the little of a watch that is read in every frame: its block's
// ID, and some flags.
type watchKey uint32

const (
	// keyCullOnMove means that the block is culled whenever a viewer moves. A
	// watch without it has no distance test, or relies on the shell.
	keyCullOnMove watchKey = 1 << 31
	// keyCrossed means that it needs a visit: its masks have changed, or changes wait in it.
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
	wt.tail, next.tail, next.listIndex, next.filtered, next.paced = false, true, wt.listIndex, wt.filtered, wt.paced
	c.addWatch(next)
	return true
}

// findActive lists the watches in which something may have happened, or all of them.
func (j *job) findActive(touched *touchedBlocks, all bool) {
	c, flags := j.conn, keyCrossed
	if j.moved {
		flags |= keyCullOnMove
	}
	for i, key := range c.keys {
		if key&flags != 0 || touched.has(uint32(key)) || all {
			j.active = append(j.active, int32(i))
		}
	}
}

// cullActive brings the active watches' masks up to date.
func (w *worker) cullActive(j *job) {
	g, c := w.g, j.conn
	for n := 0; n < len(j.active); n++ { // it grows on the way
		i := int(j.active[n])
		wt, key := &c.watches[i], c.keys[i]&^(keyCrossed|keyNew)
		switch {
		case wt.columns == nil:
			g.cull(c, wt)
		case j.anchored:
			key = w.cullAtAnchor(c, i)
		case wt.block.shifted || c.keys[i]&keyNew != 0 || key&keyCullOnMove != 0 && j.moved:
			key |= keyCullOnMove // the shell does not speak for it
			g.cull(c, wt)
		}
		c.keys[i] = key
		if wt.tail && c.extend(i) {
			j.active = append(j.active, int32(len(c.watches)-1))
		}
	}
}

// inRange counts the actors in range of the active watches.
func (j *job) inRange() (n int) {
	for _, i := range j.active {
		wt := &j.conn.watches[i]
		n += bits.OnesCount64(wt.inner &^ wt.block.vetoable)
	}
	return n
}

// visit turns a watch's masks into holds and releases, and notes what is due.
func (w *worker) visit(c *conn, wt *watch) {
	b := wt.block
	replaced := b.replaced
	if c.recheck {
		replaced |= b.vetoable
	}
	stayed := wt.held &^ replaced
	now := (wt.inner | stayed&wt.outer) & b.live
	if wt.filtered {
		now &= wt.allowed
	}
	if b.vetoable|wt.vetoed != 0 && !c.SeesAll {
		wt.vetoed &^= replaced
		for slot := range slotsOf(now & b.vetoable &^ stayed &^ wt.vetoed) {
			setBit(&wt.vetoed, slot, w.g.bars(c, wt, b.actors[slot].Index))
		}
		now &^= wt.vetoed
	}
	stayed &= now
	wt.due = stayed & b.dirty
	if stayed == wt.held && stayed == now {
		return
	}
	w.letGo(c, wt, wt.held&^stayed)
	for slot := range slotsOf(now &^ stayed) {
		w.hold(c, wt, slot)
	}
}

// letGo releases some of a watch's slots.
func (w *worker) letGo(c *conn, wt *watch, slots uint64) {
	for slot := range slotsOf(slots) {
		w.released = append(w.released, wt.channels[slot])
	}
	if wt.pending != nil && slots != 0 {
		w.handOver(c, wt, slots)
	}
	wt.held &^= slots
}

// drop releases all that a watch holds.
func (w *worker) drop(c *conn, wt *watch) {
	w.letGo(c, wt, wt.held)
	if wt.pending != nil {
		w.sparePending = append(w.sparePending, wt.pending)
	}
	if wt.channels != nil {
		w.spareColumns = append(w.spareColumns, wt.channels)
	}
}

// holdByHysteresis looks for a watch that has an actor between its two edges,
// when the last that held it has let go. So hysteresis belongs to the actor's
// stay, and survives a move to another cell or node.
func (w *worker) holdByHysteresis(c *conn, a Actor) {
	g := w.g
	if g.settingsOn(a.Index, c.handle).Hysteresis == 0 || g.veto(a.Index, c) != NoVeto || g.lacksCarrier(c, a.Index) {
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
