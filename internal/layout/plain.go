package layout

import "unsafe"

// Most changes in a game are to positions and numbers. This file commits those
// without the table's scratch space or the game's codecs, so that several
// goroutines can do it for different rows.

// CommitPlain is [Table.Commit] for as long as it meets only good positions and
// numbers. If it reports false, Commit must finish the job, and the two changes
// together are the result.
func (t *Table) CommitPlain(row Row, v Ptr, frame uint64) (change Change, done bool) {
	r := t.record(row)
	if r.stamp(0) == 0 || len(t.sieve.always) > 0 || t.HasFault(row) {
		return 0, false
	}
	if s := t.position; s != nil {
		change = r.commitPosition(s, v.p, frame)
		if change == badPosition {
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
			change |= number
			if n == 0 {
				return change, false
			}
		}
		copied[i] = word
	}
	return change, true
}
