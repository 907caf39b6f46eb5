package graph

// pacedChanges are the slots of a paced watch whose changes wait for their turns,
// by the period that each had when it changed. A slot that changes again at another
// period goes at whichever turn comes first. Their channels know nothing of them.
type pacedChanges struct {
	slots   [7]uint64 // with the periods, one cache line
	periods [7]uint8
}

// longestMaskedPeriod bounds the tables of turns, and by how much [Update.Waited] may
// be too high. At a longer period, a change waits in its channel.
const longestMaskedPeriod = 64

// add reports false if there is no room for the pace's period.
func (p *pacedChanges) add(changed pace) bool {
	at := -1
	for i, period := range p.periods {
		if int(period) == changed.period {
			p.slots[i] |= changed.slots
			return true
		}
		if at < 0 && p.slots[i] == 0 {
			at = i
		}
	}
	if at < 0 || changed.period > longestMaskedPeriod {
		return false
	}
	p.slots[at], p.periods[at] = changed.slots, uint8(changed.period)
	return true
}

// take removes the slots that are ready and those whose turn it is. It returns them
// all, with the longest that any may have waited, and whether others are left.
func (p *pacedChanges) take(b *block, frame Frame, ready uint64) (taken uint64, waited Frame, more bool) {
	for i, period := range p.periods {
		if p.slots[i] != 0 {
			ready |= p.slots[i] & b.turnsIn(frame, int(period))
		}
	}
	var left uint64
	for i, period := range p.periods {
		if p.slots[i]&ready != 0 {
			waited = max(waited, longestWait(frame, int(period)))
		}
		p.slots[i] &^= ready
		left |= p.slots[i]
	}
	return ready, waited, left != 0
}

// longestWait returns for how many frames a change can have waited for a period.
func longestWait(frame Frame, period int) Frame { return min(Frame(period), frame) - 1 }

// takePaced is takeChanges for a watch with a pacer. It reports whether changes are
// left to wait.
func (w *worker) takePaced(c *conn, wt *watch) (more bool) {
	b := wt.block
	if wt.pending == nil {
		wt.pending = w.newPacedChanges()
	}
	offered := wt.due & (b.special | b.periodic)
	ready := wt.due &^ offered
	if wt.due != 0 {
		unpaced := offered
		for _, p := range w.g.findPaces(c, wt, wt.due, &w.paces) {
			if p.period == 1 || p.slots == 0 {
				continue
			}
			ready, unpaced = ready&^p.slots, unpaced&^p.slots
			if wt.pending.add(pace{p.period, p.slots &^ offered}) {
				c.longestPace = max(c.longestPace, uint8(p.period))
				p.slots &= offered
			}
			offered |= p.slots
			w.offerChanges(c, wt, p)
		}
		w.offerChanges(c, wt, pace{1, unpaced})
	}
	ready, waited, more := wt.pending.take(b, w.g.frame, ready)
	w.costUnknown = w.costUnknown || waited > 0 // a block knows the costs of this frame's changes
	w.oweSlots(c, wt, ready&offered, waited)
	w.takeSlots(c, wt, ready&^offered, waited)
	return more
}

// handOver leaves the pending changes of slots that a watch lets go to their channels.
func (w *worker) handOver(c *conn, wt *watch, slots uint64) {
	p, frame := wt.pending, w.g.frame
	for i, period := range p.periods {
		for slot := range slotsOf(p.slots[i] & slots) {
			number := wt.channels[slot]
			if ch := &c.channels[number]; w.g.mayLackChanges(c, ch) {
				c.owe(number, frame-longestWait(frame, int(period)), turnAfter(frame, int(period), ch.actor))
			}
		}
		p.slots[i] &^= slots
	}
}

func (w *worker) newPacedChanges() *pacedChanges {
	n := len(w.sparePending)
	if n == 0 {
		return new(pacedChanges)
	}
	p := w.sparePending[n-1]
	w.sparePending = w.sparePending[:n-1]
	*p = pacedChanges{}
	return p
}

// pendingTurn returns when the change in a slot will be sent, or never if none waits there.
func (wt *watch) pendingTurn(slot uint8, frame Frame) Frame {
	due := never
	if p := wt.pending; p != nil {
		for i, period := range p.periods {
			if p.slots[i]>>slot&1 != 0 {
				due = min(due, turnAfter(frame, int(period), wt.block.actors[slot]))
			}
		}
	}
	return due
}
