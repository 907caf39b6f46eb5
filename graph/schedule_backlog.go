package graph

import (
	"cmp"
	"slices"
)

// A backlog is a connection's updates that are due but have not fitted.
//
// Waiting favours them all alike, so their order never changes. Each is ranked
// once and put in the bucket for its rank. A bucket is a chain of chunks, which is
// written and read in order. A frame then costs in proportion to what is sent, and
// nothing for what waits.
type backlog struct {
	len       int
	buckets   []rankBucket   // by rank
	entries   []backlogEntry // in chunks
	nextChunk []int32        // by chunk: the one after it in its bucket
	spare     []int32        // the chunks that are in no bucket
	places    []int32        // by channel: where its entry is
	blanks    int            // how many entries in the buckets have been withdrawn
}

const chunkLength = 16

// A rankBucket holds the entries of one rank, oldest first.
type rankBucket struct {
	rank       int64
	first, end int32 // in entries; end is zero if it is empty
}

// A backlogEntry is one update in a backlog. It stands for itself, so a channel that was
// not slow is never read on its account.
type backlogEntry struct {
	actor    uint32
	queuedAt uint32  // the low bits of a frame
	channel  Channel // zero once it is withdrawn
	waited   uint32  // by then
}

func (e *backlogEntry) fill(u *Update, frame uint32) {
	e.actor, e.queuedAt = u.Actor.Index, frame
	e.channel, e.waited = u.Channel, u.Waited
}

// late returns for how many frames an entry has been in the backlog.
func (e *backlogEntry) late(frame Frame) Frame { return Frame(uint32(frame) - e.queuedAt) }

func (e *backlogEntry) since(frame Frame) Frame { return frame - e.late(frame) - Frame(e.waited) }

// add returns a channel's new entry, for the caller to fill. Copying one that has
// just been written would stall.
func (b *backlog) add(rank int64, number Channel) *backlogEntry {
	at := b.find(rank)
	in := &b.buckets[at]
	if in.end%chunkLength == 0 {
		b.lengthen(in)
	}
	b.places[number] = in.end
	in.end++
	b.len++
	return &b.entries[in.end-1]
}

// find returns where a rank's bucket is. If it has to make that, it also fills the
// narrow gaps on either side with empty buckets, so that most are found with no search.
func (b *backlog) find(rank int64) int {
	const narrow = 8
	if last := len(b.buckets) - 1; last >= 0 {
		if at := uint64(int64(last) - (b.buckets[last].rank - rank)); at <= uint64(last) && b.buckets[at].rank == rank {
			return int(at)
		}
	}
	at, found := slices.BinarySearchFunc(b.buckets, rank, func(in rankBucket, rank int64) int { return cmp.Compare(in.rank, rank) })
	if found {
		return at
	}
	from, to := rank, rank
	if at > 0 && b.buckets[at-1].rank+narrow >= rank {
		from = b.buckets[at-1].rank + 1
	}
	if at < len(b.buckets) && rank+narrow >= b.buckets[at].rank {
		to = b.buckets[at].rank - 1
	}
	var added [2 * narrow]rankBucket
	for i := range to - from + 1 {
		added[i].rank = from + i
	}
	b.buckets = slices.Insert(b.buckets, at, added[:to-from+1]...)
	return at + int(rank-from)
}

// lengthen gives a bucket one more chunk.
func (b *backlog) lengthen(in *rankBucket) {
	chunk := int32(len(b.nextChunk))
	if n := len(b.spare); n > 0 {
		chunk, b.spare = b.spare[n-1], b.spare[:n-1]
	} else {
		b.entries = append(b.entries, make([]backlogEntry, chunkLength)...)
		b.nextChunk = append(b.nextChunk, 0)
	}
	if in.end == 0 {
		in.first = chunk * chunkLength
	} else {
		b.nextChunk[in.end/chunkLength-1] = chunk
	}
	in.end = chunk * chunkLength
}

// front returns the entries of a bucket's first chunk. Some may be blank.
func (b *backlog) front(in *rankBucket) []backlogEntry {
	if chunk := in.first / chunkLength; chunk != (in.end-1)/chunkLength {
		return b.entries[in.first : (chunk+1)*chunkLength]
	}
	return b.entries[in.first:in.end]
}

// skip moves a bucket past the first n entries of its front, which is at least one.
// It reports whether those were the last of their chunk.
func (b *backlog) skip(in *rankBucket, n int) (left bool) {
	chunk := in.first / chunkLength
	in.first += int32(n)
	switch {
	case in.first == in.end:
		in.end = 0
	case in.first%chunkLength == 0:
		in.first = b.nextChunk[chunk] * chunkLength
	default:
		return false
	}
	return true
}

// discard is skip for entries that are done with.
func (b *backlog) discard(in *rankBucket, n int) {
	chunk := in.first / chunkLength
	if left := b.skip(in, n); left {
		b.spare = append(b.spare, chunk)
	}
}

// remove blanks a channel's entry, and returns the first frame of its changes.
func (b *backlog) remove(number Channel, frame Frame) (since Frame) {
	e := &b.entries[b.places[number]]
	e.channel = 0
	b.len--
	b.blanks++
	return e.since(frame)
}

// tidy bounds the blanks, and gives back the room of a long backlog that has emptied.
func (b *backlog) tidy() {
	const few, many = 256, 4096
	if b.len+b.blanks == 0 {
		b.buckets = b.buckets[:0]
	}
	if b.blanks <= b.len+few && (b.len > 0 || len(b.entries) < many) {
		return
	}
	old := *b
	*b = backlog{places: old.places}
	for _, in := range old.buckets {
		for in.end != 0 {
			entries := old.front(&in)
			for _, e := range entries {
				if e.channel != 0 {
					*b.add(in.rank, e.channel) = e
				}
			}
			old.discard(&in, len(entries))
		}
	}
}

func (t *channelTable) isQueued(number Channel) bool {
	return t.marks[number/64].queued>>(number%64)&1 != 0
}

func (t *channelTable) markQueued(number Channel) { t.marks[number/64].queued |= 1 << (number % 64) }

func (t *channelTable) unqueue(number Channel) { t.marks[number/64].queued &^= 1 << (number % 64) }

// withdraw takes a channel out of the queue that it waits in, if any, to be ranked again.
func (t *channelTable) withdraw(number Channel, frame Frame) {
	switch {
	case !t.isQueued(number):
	case t.channels[number].is(entered):
		t.unqueue(number)
		t.owe(number, t.backlog.remove(number, frame), frame)
	default:
		t.unqueueEnter(number)
	}
}
