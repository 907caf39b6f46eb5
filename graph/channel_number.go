package graph

import "math/bits"

// channelNumbers hands out a connection's numbers in runs, each of which goes
// either to movers or to still actors. So the channels that are updated together
// lie close together: they share cache lines, and the gaps between them are short.
type channelNumbers struct {
	runs   []numberRun
	lowest [2]int32 // by kind: no earlier run has a number for it
	inUse  int32
}

type numberRun struct {
	taken uint16
	kind  numberKind
}

const runLength = 16

type numberKind uint8

const (
	forStill numberKind = iota
	forMovers
)

// numberKindOf takes an actor that has moved in the last two seconds to go on moving.
func (g *Graph) numberKindOf(a *actor) numberKind {
	if uint32(g.frame)-a.movedAt < uint32(2*g.config.TickRate) {
		return forMovers
	}
	return forStill
}

// take returns the lowest free number of a kind. It settles for the other kind
// where a new run would leave the highest number far above the count.
func (n *channelNumbers) take(kind numberKind) Channel {
	at, found := n.find(kind)
	if free := at*runLength - int(n.inUse); !found && free > 2*runLength+int(n.inUse)/8 {
		at, found = n.find(kind ^ 1)
	}
	if !found {
		n.runs = append(n.runs, numberRun{})
	}
	run := &n.runs[at]
	if run.taken == 0 {
		run.kind = kind
	}
	bit := bits.TrailingZeros16(^run.taken)
	run.taken |= 1 << bit
	n.inUse++
	return Channel(at*runLength + bit + 1)
}

// find returns the first run with a number for a kind. The very first run serves
// both, so that a connection with few actors counts them 1, 2, 3.
func (n *channelNumbers) find(kind numberKind) (at int, found bool) {
	for at = int(n.lowest[kind&1]); at < len(n.runs); at++ {
		if run := n.runs[at]; ^run.taken != 0 && (run.kind == kind || run.taken == 0 || at == 0) {
			break
		}
	}
	n.lowest[kind&1] = int32(at)
	return at, at < len(n.runs)
}

func (n *channelNumbers) give(number Channel) {
	at := int32((number - 1) / runLength)
	run := &n.runs[at]
	run.taken &^= 1 << ((number - 1) % runLength)
	n.inUse--
	for kind := range n.lowest {
		if run.kind == numberKind(kind) || run.taken == 0 || at == 0 {
			n.lowest[kind] = min(n.lowest[kind], at)
		}
	}
}
