package graph

import "math/bits"

// A channelIndex finds a connection's channel by its actor. It is an open-addressed
// table that closes the gap at each removal, so unlike a map it never allocates
// while actors come and go at a steady rate.
//
// There are a power of two of entries, and more than any channel's number. So an entry
// has the number in its low bits, and above that the high bits of its actor's hash, which
// spare a search from reading other actors' channels. A free entry is zero.
type channelIndex struct {
	entries []uint32
	len     int32
	shift   uint8
}

func hashOf(a Actor) uint32 { return (a.Index + a.Generation<<20) * 0x9e3779b1 }

func (x *channelIndex) mask() uint32 { return uint32(len(x.entries) - 1) }

// home returns where the search for a hash starts.
func (x *channelIndex) home(hash uint32) uint32 { return hash >> (x.shift & 31) }

// channelOf returns an actor's channel, or zero.
func (t *channelTable) channelOf(a Actor) Channel {
	x := &t.index
	if x.len == 0 {
		return 0
	}
	hash, mask := hashOf(a), x.mask()
	for at := x.home(hash); x.entries[at] != 0; at = (at + 1) & mask {
		if e := x.entries[at]; e^hash <= mask && t.channels[e&mask].actor == a {
			return Channel(e & mask)
		}
	}
	return 0
}

// indexSize returns how many entries serve the numbers below n.
func indexSize(n int) int { return max(16, 1<<bits.Len(uint(n*4/3))) }

// reserveIndex makes room for the numbers below n.
func (t *channelTable) reserveIndex(n int) {
	if n*4 >= len(t.index.entries)*3 {
		t.reindex(indexSize(n))
	}
}

func (t *channelTable) reindex(size int) {
	t.index = channelIndex{entries: make([]uint32, size), shift: uint8(32 - bits.TrailingZeros(uint(size)))}
	for number := range t.channels {
		if a := t.channels[number].actor; a != (Actor{}) {
			t.index.add(a, Channel(number))
		}
	}
}

// add is for an actor that has no entry.
func (x *channelIndex) add(a Actor, number Channel) {
	hash, mask := hashOf(a), x.mask()
	at := x.home(hash)
	for x.entries[at] != 0 {
		at = (at + 1) & mask
	}
	x.entries[at] = hash&^mask | uint32(number)
	x.len++
}

// unindex removes a channel's entry.
func (t *channelTable) unindex(number Channel) {
	x := &t.index
	gap, mask := x.home(hashOf(t.channels[number].actor)), x.mask()
	for x.entries[gap]&mask != uint32(number) {
		gap = (gap + 1) & mask
	}
	for at := (gap + 1) & mask; x.entries[at] != 0; at = (at + 1) & mask {
		if (at-t.homeOfEntry(x.entries[at]))&mask >= (at-gap)&mask {
			x.entries[gap], gap = x.entries[at], at
		}
	}
	x.entries[gap] = 0
	x.len--
}

func (t *channelTable) homeOfEntry(e uint32) uint32 {
	x := &t.index
	if len(x.entries) > 1<<16 { // the entry has too little of the hash
		return x.home(hashOf(t.channels[e&x.mask()].actor))
	}
	return x.home(e)
}
