package layout

import (
	"math"
	"unsafe"
)

// Most changes in a game are to positions and numbers. This file commits and
// encodes those without the table's scratch space, the game's codecs or a
// writer, so it is quick, and several goroutines can do it for different rows.

// CommitPlain is [Table.Commit] for as long as it meets only good positions and
// numbers. If it reports false, Commit must finish the job, and the two changes
// together are the result.
func (t *Table) CommitPlain(row Row, v Ptr, frame uint64) (change Change, done bool) {
	r := t.record(row)
	if r.stamp(0) == 0 || len(t.sieve.always) > 0 || len(t.faults) > 0 && t.faults[row] != nil {
		return 0, false
	}
	if s := t.position; s != nil {
		if change = r.commitPosition(s, v.p, frame); change == badPosition {
			return 0, false
		}
	}
	if len(t.sieve.words) > 0 {
		numbers, done := t.sieve.commitPlain(r, v.p, frame)
		return change | numbers, done
	}
	n, numbers := r.commitNumbers(t.others, v.p, frame)
	return change | numbers, n == len(t.others)
}

// commitPlain takes a word into the copy only once all its fields are committed.
func (s *sieve) commitPlain(r record, v unsafe.Pointer, frame uint64) (change Change, done bool) {
	copied := unsafe.Slice(r.word(s.start), len(s.words))
	for i := s.next(0, copied, v); i < len(copied); i = s.next(i+1, copied, v) {
		word := rawWord(v, s.words[i])
		for _, share := range s.shares[i] {
			if share.bits&(word^copied[i]) == 0 {
				continue
			}
			n, number := r.commitNumbers([]*slot{share.slot}, v, frame)
			if change |= number; n == 0 {
				return change, false
			}
		}
		copied[i] = word
	}
	return change, true
}

// PackUpdate gives the n bits that [Table.WriteUpdate] would write, if they are
// at most 56, for a layout of few fields, and some of the bases that give the
// same. Otherwise, or if no field changed, n is 0.
func (t *Table) PackUpdate(row Row, base uint64, visible Mask) (bits uint64, n uint, span Span) {
	slots := t.slots
	if len(slots) > maxPlainMask {
		return 0, 0, Span{}
	}
	r, wanted := t.record(row), visible[0]
	out, span := packer{0, uint(len(slots))}, Span{0, math.MaxUint64}
	for i := range slots {
		s, stamp := &slots[i], r.stamp(i)
		switch {
		case wanted>>(i&63)&1 == 0:
			continue
		case stamp <= base:
			span.From = max(span.From, stamp)
			continue
		}
		var next packer
		if s.width != 0 {
			next = packer{r.code(s), uint(s.width)}
		} else if s.form == formPosition {
			move, same := r.move(s, base)
			next, span = packer(move), span.Intersect(same)
		}
		if next.n == 0 || out.n+next.n > packerBits {
			return 0, 0, Span{}
		}
		out, span.To = out.add(next.bits, next.n), min(span.To, stamp-1)
		out.bits |= 1 << (i & 63)
	}
	if out.n == uint(len(slots)) {
		return 0, 0, Span{}
	}
	return out.bits, out.n, span
}
