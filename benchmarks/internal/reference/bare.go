package reference

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/repgraph/repgraph/benchmarks/workload"
)

// bareLoop is repgraph's design with everything general left out: one class, a
// period of one frame, no budget and no loss. It shows the least that the design costs.
type bareLoop struct {
	w       *workload.World
	layers  [2]layer
	actors  []bareActor
	conns   []*bareConn
	touched []*block
	spare   []watch
	vector  bool // the processor can run cullVector
}

// Moving and still actors lie in separate layers, each with cells sized for its own density.
type layer struct {
	grid
	cells  [][]*block
	radius float32
}

const (
	moving = iota
	still

	// Still actors are culled afresh once the viewer has moved by skin. Until then only those
	// within skin of the cull distance, the shell, can cross it.
	skin = 3
)

func newLayer(w *workload.World, population int, radius float32) layer {
	const perCell = 44
	g := newGrid(w, min(400, max(cullDistance/2, w.Side*float32(math.Sqrt(perCell/float64(max(population, 1)))))))
	return layer{g, make([][]*block, g.across*g.across), radius}
}

type bareActor struct {
	shadow state
	block  *block
	cell   int32
	slot   uint8
}

func newBareLoop(w *workload.World) loop {
	l := &bareLoop{w: w, vector: hasVector(), actors: make([]bareActor, w.Actors)}
	l.layers[moving], l.layers[still] = newLayer(w, w.Movers, cullDistance), newLayer(w, w.Actors-w.Movers, cullDistance+skin)
	for i := range l.actors {
		l.actors[i] = bareActor{shadow: quantize(&w.Bodies[i]), cell: -1}
		l.commit(uint32(i))
	}
	for i := range w.Conns {
		l.conns = append(l.conns, &bareConn{id: i, culledAt: workload.Body{Z: -100}, byActor: map[uint32]uint16{}})
	}
	return l
}

// touch lists a block, once, to have its masks cleared when the frame ends.
func (l *bareLoop) touch(b *block) {
	if b.dirty|b.replaced == 0 {
		l.touched = append(l.touched, b)
	}
}

// relist moves an actor to a free slot in a cell.
func (l *bareLoop) relist(id uint32, in *layer, cell int32) {
	a := &l.actors[id]
	var carried encoded
	if a.block != nil {
		a.block.live &^= 1 << a.slot
		carried = a.block.encoded[a.slot]
	}
	at := slices.IndexFunc(in.cells[cell], func(b *block) bool { return ^b.live != 0 })
	if at < 0 {
		at = len(in.cells[cell])
		in.cells[cell] = append(in.cells[cell], new(block))
	}
	b := in.cells[cell][at]
	slot := bits.TrailingZeros64(^b.live)
	l.touch(b)
	b.live |= 1 << slot
	b.replaced |= 1 << slot
	b.actor[slot], b.cullSq[slot], b.encoded[slot] = id, in.radius*in.radius, carried
	a.block, a.cell, a.slot = b, cell, uint8(slot)
}

func gap(a, b uint32) uint32 { return max(a, b) - min(a, b) }

// commit encodes an actor's change, once for all connections.
func (l *bareLoop) commit(id uint32) {
	a, body, in := &l.actors[id], &l.w.Bodies[id], &l.layers[moving]
	if int(id) >= l.w.Movers {
		in = &l.layers[still]
	}
	if cell := int32(in.cellOf(body)); cell != a.cell {
		l.relist(id, in, cell)
	}
	b, slot, now := a.block, a.slot&63, quantize(body)
	l.touch(b)
	b.dirty |= 1 << slot
	b.x[slot], b.y[slot], b.z[slot] = body.X, body.Y, body.Z
	e := &b.encoded[slot]
	e.odometer += max(gap(now.x, a.shadow.x), gap(now.y, a.shadow.y), gap(now.z, a.shadow.z))
	e.low8 = now.x&255 | now.y&255<<8 | now.z&255<<16 | uint32(now.yaw)<<24
	a.shadow = now
}

func (l *bareLoop) frame(frame uint32, out *sink) {
	for _, id := range l.w.Changed {
		l.commit(id)
	}
	if frame%256 == 1 { // neighbours in turn, so that they find their blocks in cache
		slices.SortFunc(l.conns, func(a, b *bareConn) int { return cmp.Compare(l.actors[a.id].cell, l.actors[b.id].cell) })
	}
	for _, c := range l.conns {
		acked := &c.inFlight[frame%ackDelay]
		for _, s := range *acked {
			c.channels[s.channel].ackedOdometer = s.odometer
		}
		*acked = (*acked)[:0]
		viewer, v := &l.w.Bodies[c.id], &c.views[moving]
		l.gather(frame, c, v, &l.layers[moving])
		for i := range v.watches {
			l.schedule(frame, c, &v.watches[i], v.watches[i].block.near(viewer, l.vector), out)
		}
		v = &c.views[still]
		if viewer.DistanceSq(&c.culledAt) > skin*skin {
			l.gather(frame, c, v, &l.layers[still])
			c.cullStill(viewer, l.vector)
		} else {
			c.cullShell(viewer)
		}
		for i := range v.watches {
			if w := &v.watches[i]; w.crossed != 0 || w.block.dirty&w.inRange != 0 {
				l.schedule(frame, c, w, w.inRange^w.crossed, out)
				w.crossed = 0
			}
		}
		c.closeExpired(frame, out)
		out.flush(c.id)
	}
	for _, b := range l.touched {
		b.dirty, b.replaced = 0, 0
	}
	l.touched = l.touched[:0]
}

// gather lists the blocks around the viewer and keeps the watches of those it had already.
func (l *bareLoop) gather(frame uint32, c *bareConn, v *view, in *layer) {
	around, blocks := in.around(&l.w.Bodies[c.id], in.radius), 0
	in.each(around, noSpan(), func(cell int) { blocks += len(in.cells[cell]) })
	if around == v.span && blocks == v.blocks {
		return
	}
	old := append(l.spare[:0], v.watches...)
	v.span, v.blocks, v.watches, l.spare = around, blocks, v.watches[:0], old
	in.each(around, noSpan(), func(cell int) {
		for _, b := range in.cells[cell] {
			if at := slices.IndexFunc(old, func(w watch) bool { return w.block == b }); at >= 0 {
				v.watches = append(v.watches, old[at])
				old[at].inRange = 0
			} else {
				v.watches = append(v.watches, watch{block: b, channel: new([64]uint16)})
			}
		}
	})
	for i := range old {
		c.release(frame, &old[i], old[i].inRange)
	}
}

// schedule writes a block's enters and updates, given the slots now in range.
func (l *bareLoop) schedule(frame uint32, c *bareConn, w *watch, now uint64, out *sink) {
	b := w.block
	stayed := now & w.inRange &^ b.replaced
	c.release(frame, w, w.inRange&^stayed)
	w.inRange = now
	for entered := now &^ stayed; entered != 0; entered &= entered - 1 {
		slot := bits.TrailingZeros64(entered)
		id := b.actor[slot]
		number, open := c.byActor[id]
		if !open {
			number = c.numbers.take()
			if int(number) == len(c.channels) {
				c.channels = append(c.channels, bareChannel{})
			}
			c.byActor[id], c.channels[number] = number, bareChannel{actor: id, ackedOdometer: b.encoded[slot].odometer}
		}
		c.channels[number].lists++
		w.channel[slot] = number
		out.open(number, id, l.actors[id].shadow)
	}
	record := c.inFlight[frame%ackDelay]
	for due := stayed & b.dirty; due != 0; due &= due - 1 {
		slot := bits.TrailingZeros64(due) & 63
		number, e := w.channel[slot], b.encoded[slot]
		switch id := b.actor[slot]; {
		case int(id) >= l.w.Movers:
			out.header(number, kindHealth)
			out.put(uint64(l.actors[id].shadow.health), 16)
		case e.odometer-c.channels[number].ackedOdometer < 128:
			out.put(uint64(number)|kindLow8<<channelBits|uint64(e.low8)<<headerBits, headerBits+32)
		default:
			out.header(number, kindFull)
			out.pose(l.actors[id].shadow)
		}
		record = append(record, sent{number, e.odometer})
	}
	out.updates += bits.OnesCount64(stayed & b.dirty)
	c.inFlight[frame%ackDelay] = record
}
