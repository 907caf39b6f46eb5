package follow

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A Source is what a follower has from one game server.
type Source struct {
	ID      feed.ID
	Dialect Dialect

	feeds  map[feed.Key]*heldFeed
	slots  slotTable
	ranges []relay.Range
}

// A heldFeed is the actors that one of a source's feeds has.
type heldFeed struct {
	source  *Source
	members []*actor
}

// A hold is an actor's place in one.
type hold struct {
	feed  *heldFeed
	slot  uint32
	index int32 // among the members
}

func (s *Source) feed(key feed.Key) *heldFeed {
	if s.feeds == nil {
		s.feeds = map[feed.Key]*heldFeed{}
	}
	if s.feeds[key] == nil {
		s.feeds[key] = &heldFeed{source: s}
	}
	return s.feeds[key]
}

// Ranges returns the tiers in which it has had actors.
func (s *Source) Ranges() []relay.Range { return s.ranges }

func (s *Source) setRanges(ranges []relay.Range) error {
	for i, r := range ranges {
		if !r.IsValid() || i > 0 && r.Tier <= ranges[i-1].Tier {
			return relay.ErrMalformed
		}
	}
	s.ranges = ranges
	return nil
}

func (a *actor) holdIn(f *heldFeed) int {
	return slices.IndexFunc(a.holds, func(h hold) bool { return h.feed == f })
}

func (a *actor) hold(f *heldFeed, slot uint32) error {
	other := f.source.slots.get(slot)
	if other != nil && other != a || other == nil && a.isHeldBy(f.source) {
		return fmt.Errorf("%w: two actors have one slot, or one has two", relay.ErrMalformed)
	}
	if a.holdIn(f) < 0 {
		a.holds, f.members = append(a.holds, hold{f, slot, int32(len(f.members))}), append(f.members, a)
		f.source.slots.set(slot, a)
	}
	return nil
}

func (a *actor) isHeldBy(s *Source) bool {
	return slices.ContainsFunc(a.holds, func(h hold) bool { return h.feed.source == s })
}

func (a *actor) release(f *heldFeed) {
	at := a.holdIn(f)
	if at < 0 {
		return
	}
	h, last := a.holds[at], len(f.members)-1
	moved := f.members[last]
	moved.holds[moved.holdIn(f)].index, f.members[h.index] = h.index, moved
	f.members = slices.Delete(f.members, last, last+1)
	a.holds = slices.Delete(a.holds, at, at+1)
	if !a.isHeldBy(f.source) {
		f.source.slots.set(h.slot, nil)
	}
}

func (a *actor) releaseAll() {
	for len(a.holds) > 0 {
		a.release(a.holds[0].feed)
	}
}

// Unfollow lets go of what a source's feed has, as the next frame finishes.
func (f *Follower) Unfollow(source *Source, key feed.Key) {
	held := source.feeds[key]
	delete(source.feeds, key)
	for held != nil && len(held.members) > 0 {
		a := held.members[len(held.members)-1]
		a.release(held)
		f.exits = append(f.exits, a)
	}
}

// A slotTable finds actors by slot. It has pages only where there have been some.
type slotTable []*[slotPage]*actor

const slotPage = 256

func (t slotTable) get(slot uint32) *actor {
	if page := int(slot / slotPage); page < len(t) && t[page] != nil {
		return t[page][slot%slotPage]
	}
	return nil
}

func (t *slotTable) set(slot uint32, a *actor) {
	page := int(slot / slotPage)
	if lacking := page + 1 - len(*t); lacking > 0 {
		*t = append(*t, make(slotTable, lacking)...)
	}
	if (*t)[page] == nil {
		(*t)[page] = new([slotPage]*actor)
	}
	(*t)[page][slot%slotPage] = a
}
