package graph

import "math/bits"

// A channelIndex finds a connection's channel by its actor's index. It is an
// open-addressed table that closes the gap at each removal, so unlike a map it
// never allocates while actors come and go at a steady rate.
type channelIndex struct {
	entries []indexEntry // a power of two of them
	len     int
	shift   uint8
}

type indexEntry struct {
	actor   uint32
	channel Channel // zero where the entry is free
}

func (x *channelIndex) home(actor uint32) int { return int(actor * 0x9e3779b1 >> (x.shift & 31)) }

// find returns where an actor's entry is, or where it would go.
func (x *channelIndex) find(actor uint32) int {
	at := x.home(actor)
	for x.entries[at].channel != 0 && x.entries[at].actor != actor {
		at = (at + 1) & (len(x.entries) - 1)
	}
	return at
}

func (x *channelIndex) get(actor uint32) Channel {
	if x.len == 0 {
		return 0
	}
	return x.entries[x.find(actor)].channel
}

// reserve makes room for n entries in all.
func (x *channelIndex) reserve(n int) {
	if n*4 < len(x.entries)*3 {
		return
	}
	old := x.entries
	x.entries = make([]indexEntry, max(16, 1<<bits.Len(uint(n*4/3))))
	x.shift = uint8(32 - bits.TrailingZeros(uint(len(x.entries))))
	for _, e := range old {
		if e.channel != 0 {
			x.entries[x.find(e.actor)] = e
		}
	}
}

func (x *channelIndex) put(actor uint32, number Channel) {
	x.reserve(x.len + 1)
	e := &x.entries[x.find(actor)]
	if e.channel == 0 {
		x.len++
	}
	*e = indexEntry{actor, number}
}

// remove forgets an actor's channel, unless a later life has taken its place.
func (x *channelIndex) remove(actor uint32, number Channel) {
	gap, mask := x.find(actor), len(x.entries)-1
	if x.entries[gap].channel != number {
		return
	}
	for at := (gap + 1) & mask; x.entries[at].channel != 0; at = (at + 1) & mask {
		if (at-x.home(x.entries[at].actor))&mask >= (at-gap)&mask {
			x.entries[gap], gap = x.entries[at], at
		}
	}
	x.entries[gap] = indexEntry{}
	x.len--
}
