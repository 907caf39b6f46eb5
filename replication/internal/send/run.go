package send

import (
	"math/bits"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/wire"
)

// A run is the ordinary updates of one connection's frame. They are added in order of
// priority, and written in order of channel, so that each needs only its gap from the last.
type run []runWord

// A runWord is the part of a run for 64 neighbouring channels.
type runWord struct {
	waiting uint64 // a bit for each
	inStep  uint64 // those that can take the shared updates
	bodies  [64]body
}

// begin readies an empty run for a connection's channels, and the baseline of the shared updates.
func (r *run) begin(steps []stepWord, shared uint64) {
	if len(steps) > cap(*r) {
		*r = make(run, 2*len(steps))
	}
	*r = (*r)[:len(steps)]
	for i := range steps {
		(*r)[i].inStep = steps[i].inStep(shared)
	}
}

func (r run) add(number graph.Channel, b body) {
	word := &r[number/64]
	word.waiting |= 1 << (number % 64)
	word.bodies[number%64] = b
}

// addShared is a fast path for gather. It takes the updates whose channels are in step and that
// the store has encoded already. It copies the others to rest, and returns how many those are.
func (r run) addShared(shared []bitio.Code, updates, rest []graph.Update) (left int) {
	for len(updates) > 0 {
		taken := 0
		if i := updates[0].Channel / 64; int(i) < len(r) {
			taken = r[i].addShared(64*i, shared, updates)
		}
		if taken == 0 {
			rest[left] = updates[0]
			left, taken = left+1, 1
		}
		updates = updates[taken:]
	}
	return left
}

// addShared takes updates for as long as it can, and returns how many. The word's channels
// start at base. A busy server spends more time here than anywhere else.
//
//go:noinline
func (word *runWord) addShared(base graph.Channel, shared []bitio.Code, updates []graph.Update) (taken int) {
	waiting, inStep := word.waiting, word.inStep
	for ; taken < len(updates); taken++ {
		bit, index := updates[taken].Channel-base, uint(updates[taken].Actor.Index)
		if bit >= 64 || inStep&(1<<bit) == 0 || index >= uint(len(shared)) || shared[index] == 0 {
			break
		}
		waiting |= 1 << bit
		word.bodies[bit] = body(shared[index])
	}
	word.waiting = waiting
	return taken
}

func (r run) has(number graph.Channel) bool {
	return int(number/64) < len(r) && r[number/64].waiting>>(number%64)&1 != 0
}

func (r run) body(number graph.Channel) body { return r[number/64].bodies[number%64] }

func (r run) remove(number graph.Channel) { r[number/64].waiting &^= 1 << (number % 64) }

// next returns the lowest channel that waits, or zero. None does in the words before that of from.
func (r run) next(from graph.Channel) graph.Channel {
	for i := int(from / 64); i < len(r); i++ {
		if waiting := r[i].waiting; waiting != 0 {
			return graph.Channel(64*i + bits.TrailingZeros64(waiting))
		}
	}
	return 0
}

// writeRun sends the run, as one record in each packet that it takes.
func (w *worker) writeRun(c *Conn, p *graph.Plan) {
	for i := range w.run {
		if waiting := w.run[i].waiting; waiting != 0 {
			c.noteSent(i, waiting, uint32(w.sender.frame))
		}
	}
	for first := w.run.next(0); first != 0; first = w.run.next(first) {
		if w.makeRoom(c, wire.RecordHeaderBits(w.width)+int(wire.Gap(uint32(first)).Len())+w.run.body(first).size()) {
			first = w.writeRunRecord(c, first)
		} else {
			w.run.remove(first)
			p.Unsent = append(p.Unsent, first)
		}
	}
}

// writeRunRecord writes as much of the run as the packet has room for, and returns its last channel.
func (w *worker) writeRunRecord(c *Conn, first graph.Channel) (last graph.Channel) {
	start, count := w.out.Len(), 0
	wire.WriteRunHeader(&w.out, w.width)
	for number := first; number != 0 && w.writeInRun(number-last, w.run.body(number)); number = w.run.next(last) {
		word := &w.run[number/64]
		buf, at := w.out.Lend(w.limit)
		at, left := word.writeAfterFirst(buf, at, w.limit)
		w.out.TakeBack(at)

		written := word.waiting &^ left
		c.history.note(sentUpdate, uint32(number/64), written)
		word.waiting, count = left, count+bits.OnesCount64(written)
		last = number&^63 + graph.Channel(bits.Len64(written)-1)
	}
	wire.SetRunCount(&w.out, start, count, w.width)
	w.stats.Updates += uint64(count)
	return last
}

// writeInRun writes any one update, and reports whether there was room.
func (w *worker) writeInRun(gap graph.Channel, b body) bool {
	code := wire.Gap(uint32(gap))
	if w.out.Len()+int(code.Len())+b.size() > w.limit {
		return false
	}
	w.out.Code(code)
	if b&isLong == 0 {
		w.out.Code(bitio.Code(b))
	} else {
		w.out.Codes(w.bodies.codes[b>>32:][:(b.size()+bitio.MaxCode-1)/bitio.MaxCode])
	}
	return true
}

// writeAfterFirst is writeInRun for the updates that follow the word's first, for as long as
// each makes one code with its gap and ends within limit. It returns those that are left.
func (word *runWord) writeAfterFirst(buf []byte, at bitio.Cursor, limit int) (_ bitio.Cursor, left uint64) {
	last := bits.TrailingZeros64(word.waiting)
	for left = word.waiting & (word.waiting - 1); left != 0; left &= left - 1 {
		bit := bits.TrailingZeros64(left) & 63
		b := bitio.Code(word.bodies[bit])
		joined, size := b.Bits()<<1|1, b.Len()+1 // the size is over 128 for a long body
		if bit != last+1 {
			gap := wire.ShortGap(bit - last)
			joined, size = gap.Bits()|b.Bits()<<(gap.Len()&63), gap.Len()+b.Len()
		}
		if size > bitio.MaxCode || at.Len()+int(size) > limit {
			break
		}
		at, last = at.Put(buf, joined, size), bit
	}
	return at, left
}
