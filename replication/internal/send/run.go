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
	codes   []bitio.Code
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
		if !w.makeRoom(c, headerBits+int(wire.Gap(uint32(first)).Len())+int(r.bodies[first].bits)) {
			r.waiting[first/64] &^= 1 << (first % 64)
			p.Unsent = append(p.Unsent, first)
			continue
		}
		count := r.take(w.limit-w.out.Len()-headerBits, w.bodies.codes, &c.history)
		wire.WriteRunHeader(&w.out, count, w.width)
		w.out.Codes(r.codes)
		w.stats.Updates += uint64(count)
	}
}

// take makes codes of as many of the waiting updates as fit in so many bits, and
// notes them in the history. It returns how many that is.
func (r *run) take(room int, cached []bitio.Code, h *history) (count int) {
	codes, last := r.codes[:0], 0
	for ; r.word < len(r.waiting); r.word++ {
		all := r.waiting[r.word]
		if all == 0 {
			continue
		}
		left, base := all, 64*r.word
		for bodies := (*[64]body)(r.bodies[base:]); left != 0; left &= left - 1 {
			bit := bits.TrailingZeros64(left) & 63
			gap, b := wire.Gap(uint32(base+bit-last)), bodies[bit]
			room -= int(gap.Len()) + int(b.bits)
			if room < 0 {
				break
			}
			if gap.Len() > wire.ShortGapBits {
				codes, gap = append(codes, gap), 0
			}
			codes = append(codes, gap.Then(cached[b.at]))
			for i := uint32(1); i < uint32(b.codes); i++ {
				codes = append(codes, cached[b.at+i])
			}
			last = base + bit
		}
		r.waiting[r.word] = left
		h.note(sentUpdate, uint32(r.word), all&^left)
		count += bits.OnesCount64(all &^ left)
		if left != 0 {
			break
		}
	}
	r.codes = codes
	return count
}
