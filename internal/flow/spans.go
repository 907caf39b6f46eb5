package flow

import (
	"slices"
	"sort"
)

// A span is the bytes of a stream from start up to, and not including, end.
type span struct{ start, end uint64 }

func (s span) size() int { return int(s.end - s.start) }

// spans is a set of bytes, as spans in order that do not touch.
type spans []span

// add puts in a span that overlaps none in the set.
func (ss *spans) add(s span) {
	set := *ss
	i := sort.Search(len(set), func(i int) bool { return set[i].end >= s.start })
	j := i
	for ; j < len(set) && set[j].start <= s.end; j++ {
		s = span{min(s.start, set[j].start), max(s.end, set[j].end)}
	}
	*ss = slices.Replace(set, i, j, s)
}

// trim takes n bytes off the first span.
func (ss *spans) trim(n int) {
	first := &(*ss)[0]
	first.start += uint64(n)
	if first.size() == 0 {
		*ss = slices.Delete(*ss, 0, 1)
	}
}
