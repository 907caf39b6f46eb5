package send

import (
	"math/bits"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/wire"
)

// A run is the ordinary updates of one connection's frame. They are added in order of
// priority, and written in order of channel, so that each needs only its gap from the last.
type run struct {
	waiting []uint64 // a bit for each channel
	bodies  []body   // by channel
	word    int      // of waiting; those before it are empty
}

// begin readies an empty run for a connection with so many channels.
func (r *run) begin(channels int) {
	words := (channels + 63) / 64
	if words > cap(r.waiting) {
		r.waiting, r.bodies = make([]uint64, 2*words), make([]body, 2*words*64)
	}
	r.waiting, r.word = r.waiting[:words], 0
}

func (r *run) add(number graph.Channel, b body) {
	r.waiting[number/64] |= 1 << (number % 64)
	r.bodies[number] = b
}

func (r *run) has(number graph.Channel) bool {
	return int(number/64) < len(r.waiting) && r.waiting[number/64]>>(number%64)&1 != 0
}

func (r *run) remove(number graph.Channel) { r.waiting[number/64] &^= 1 << (number % 64) }

// first returns the lowest channel that waits, or zero.
func (r *run) first() graph.Channel {
	for ; r.word < len(r.waiting); r.word++ {
		if word := r.waiting[r.word]; word != 0 {
			return graph.Channel(64*r.word + bits.TrailingZeros64(word))
		}
	}
	return 0
}

// writeRun sends the run, as one record in each packet that it takes.
func (w *worker) writeRun(c *Conn, p *graph.Plan) {
	r, headerBits := &w.run, wire.RecordHeaderBits(w.width)
	for first := r.first(); first != 0; first = r.first() {
		if !w.makeRoom(c, headerBits+int(wire.Gap(uint32(first)).Len())+r.bodies[first].size()) {
			r.remove(first)
			p.Unsent = append(p.Unsent, first)
			continue
		}
		start := w.out.Len()
		wire.WriteRunHeader(&w.out, w.width)
		count, last := 0, 0
		for fits := true; fits && r.first() != 0; fits = r.waiting[r.word] == 0 {
			taken := w.writeWord(last)
			c.history.note(sentUpdate, uint32(r.word), taken)
			r.waiting[r.word] &^= taken
			count, last = count+bits.OnesCount64(taken), 64*r.word+bits.Len64(taken)-1
		}
		wire.SetRunCount(&w.out, start, count, w.width)
		w.stats.Updates += uint64(count)
	}
}

// writeWord writes the updates that wait in the run's first word, for as long as the packet has
// room. They follow that of channel last. It returns their bits of the word.
func (w *worker) writeWord(last int) (taken uint64) {
	r := &w.run
	all, bodies := r.waiting[r.word], (*[64]body)(r.bodies[64*r.word:])
	for left, lastBit := all, last-64*r.word; left != 0; {
		bit := bits.TrailingZeros64(left)
		if !w.writeInRun(wire.Gap(uint32(bit-lastBit)), bodies[bit]) {
			return all &^ left
		}
		left, lastBit = writeNeighbours(&w.out, w.limit, bodies, left&(left-1), bit)
	}
	return all
}

// writeInRun writes any one update, and reports whether there was room.
func (w *worker) writeInRun(gap bitio.Code, b body) bool {
	if w.out.Len()+int(gap.Len())+b.size() > w.limit {
		return false
	}
	w.out.Code(gap)
	if b&isLong == 0 {
		w.out.Code(bitio.Code(b))
	} else {
		w.out.Codes(w.bodies.codes[uint32(b):][:(b.size()+bitio.MaxCode-1)/bitio.MaxCode])
	}
	return true
}

// writeNeighbours goes on from one bit of a word to those that are left, for as long as each
// update and its gap make one code and fit within limit. It returns where it has got to.
func writeNeighbours(out *bitio.Writer, limit int, bodies *[64]body, left uint64, last int) (uint64, int) {
	buf, at := out.Lend(limit)
	for ; left != 0; left &= left - 1 {
		bit := bits.TrailingZeros64(left) & 63
		gap, b := wire.ShortGap(bit-last), bitio.Code(bodies[bit])
		size := gap.Len() + b.Len() // which is over 128 for a long body
		if size > bitio.MaxCode || at.Len()+int(size) > limit {
			break
		}
		at, last = at.Put(buf, gap.Bits()|b.Bits()<<(gap.Len()&63), size), bit
	}
	out.TakeBack(at)
	return left, last
}
