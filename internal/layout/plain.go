package layout

import "unsafe"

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

// A Packed is an update that fits in one word.
type Packed struct {
	Bits uint64
	Len  int // zero if it does not fit, or is not of positions and numbers alone
	Span Span
}

// PackUpdate gives what [Table.WriteUpdate] would write, if that is at most 56
// bits, for a layout of few fields. It reports whether any field changed.
func (t *Table) PackUpdate(row Row, base uint64, visible Mask) (p Packed, changed bool) {
	n := len(t.slots)
	if n > maxPlainMask {
		return Packed{}, false
	}
	r := t.record(row)
	mask, span := r.changedAfter(n, base, visible[0])
	var move move
	if s := t.position; s != nil && mask>>(s.index&63)&1 != 0 {
		var same Span
		move, same = r.move(s, base)
		span = span.Intersect(same)
	}
	out, rest := r.pack(packer{mask, uint(n)}, t.slots, mask, move)
	if rest != 0 {
		return Packed{}, false
	}
	return Packed{out.bits, int(out.n), span}, mask != 0
}
