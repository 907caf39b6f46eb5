package relay

import (
	"encoding/binary"
	"hash/fnv"
	"math"

	"github.com/repgraph/repgraph/internal/feed"
)

const (
	// CharterKey is the feed of the [Charter].
	CharterKey = feed.FirstKey + iota
	// WorldKey is the feed of the actors that can be relevant anywhere. Its head is a [WorldNews].
	WorldKey
)

// hashKey gives the other feeds their keys. Two that had the same would only be mirrored together.
func hashKey(name []byte) feed.Key {
	h := fnv.New64a()
	h.Write(name)
	return feed.Key(h.Sum64() | 1<<63)
}

// GroupKey returns the feed of a group's actors.
func GroupKey(group string) feed.Key { return hashKey(append([]byte{'g'}, group...)) }

// A Cell is a square of ground in one scope, for the actors of one tier.
type Cell struct {
	Scope uint32
	Tier  Tier
	X, Y  int64
}

// Key returns the feed of the cell's actors.
func (c Cell) Key() feed.Key {
	name := binary.LittleEndian.AppendUint32(append(make([]byte, 0, 24), 'c', byte(c.Tier)), c.Scope)
	name = binary.LittleEndian.AppendUint64(name, uint64(c.X))
	return hashKey(binary.LittleEndian.AppendUint64(name, uint64(c.Y)))
}

// A Tier is the actors that can be seen from about the same distance. The side of its cells is two to
// its power, and over twice that distance. So a viewer needs few of them, whatever the game's units.
type Tier int8

const (
	lowestTier Tier = -10
	// HighestTier is the last. An actor that would be above it is on the world's feed.
	HighestTier Tier = 60
)

// TierOf returns the lowest tier for a reach. It is above the highest for an infinite one.
func TierOf(reach float64) Tier {
	_, exponent := math.Frexp(min(max(2*reach, lowestTier.Side()/2), HighestTier.Side()))
	return Tier(exponent)
}

// Side returns that of the tier's cells.
func (t Tier) Side() float64 { return math.Float64frombits(uint64(1023+int(t)) << 52) }

// Index returns the cell that a coordinate is in.
func (t Tier) Index(coordinate float64) int64 { return int64(math.Floor(coordinate * (-t).Side())) }

// A Range says that some of a tier's actors can be seen from so far.
type Range struct {
	Tier  Tier
	Reach float64
}

// NewRange returns an actor's. It rounds the reach up, so that a world has few.
func NewRange(tier Tier, reach float64) Range {
	step := tier.Side() / 64
	return Range{tier, math.Ceil(reach/step) * step}
}

// IsValid reports whether [NewRange] could have made it.
func (r Range) IsValid() bool {
	return r.Tier >= lowestTier && r.Tier <= HighestTier && r.Reach >= 0 && r.Reach <= r.Tier.Side()/2
}
