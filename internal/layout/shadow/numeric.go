package shadow

import (
	"unsafe"

	"github.com/repgraph/repgraph/internal/layout"
)

// Most changes in a game are to positions and numbers. This file commits those
// without the table's scratch space or the game's codecs, so that several
// goroutines can do it for different rows.

// CommitNumeric is [Table.Commit] for as long as it meets only good positions and
// numbers. If it reports false, Commit must finish the job, and the two changes
// together are the result.
func (t *Table) CommitNumeric(row Row, v layout.Ptr, frame uint64) (change Change, done bool) {
	r := t.data(row)
	if r.stamp(0) == 0 || len(t.raw.always) > 0 || t.HasFault(row) {
		return 0, false
	}
	if s := t.position; s != nil {
		change = r.commitPosition(s, v.Addr(), frame)
		if change == badPosition {
			return 0, false
		}
	}
	if len(t.raw.words) > 0 {
		numbers, done := t.raw.commitNumeric(r, v.Addr(), frame)
		return change | numbers, done
	}
	n, numbers := r.commitNumbers(t.others, v.Addr(), frame)
	return change | numbers, n == len(t.others)
}

// commitNumeric takes a word into the copy only once all its fields are committed.
func (s *rawCopy) commitNumeric(r rowData, v unsafe.Pointer, frame uint64) (change Change, done bool) {
	copied := unsafe.Slice(r.word(s.start), len(s.words))
	for i := s.next(0, copied, v); i < len(copied); i = s.next(i+1, copied, v) {
		word := rawWord(v, s.words[i])
		for _, part := range s.parts[i] {
			if part.bits&(word^copied[i]) == 0 {
				continue
			}
			n, number := r.commitNumbers([]*slot{part.slot}, v, frame)
			change |= number
			if n == 0 {
				return change, false
			}
		}
		copied[i] = word
	}
	return change, true
}
