package follow

import (
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/spatial"
)

// An Interest follows the feeds that anyone needs, and for a while those that nobody does any more.
type Interest struct {
	subscriber *feed.Subscriber
	feeds      map[feed.Key]*need
	idle       []idleFeed // in order of their frames
	room       []area
}

type need struct {
	count     int
	idleSince uint64
}

type idleFeed struct {
	key   feed.Key
	since uint64
}

// NewInterest returns one that follows nothing.
func NewInterest(subscriber *feed.Subscriber) *Interest {
	return &Interest{subscriber: subscriber, feeds: map[feed.Key]*need{}}
}

// Len returns how many feeds it follows.
func (in *Interest) Len() int { return len(in.feeds) }

// Needs are the feeds that one player could get actors from.
type Needs struct {
	areas       []area
	scope       uint32
	cells, rest []feed.Key
}

// An area is a rectangle of one tier's cells.
type area struct {
	tier                     relay.Tier
	west, south, east, north int64
}

// SetGroups has a player need the feeds of just those groups.
func (in *Interest) SetGroups(n *Needs, groups []string, frame uint64) {
	keys := make([]feed.Key, len(groups))
	for i, group := range groups {
		keys[i] = relay.GroupKey(group)
	}
	in.Replace(&n.rest, keys, frame)
}

// SetViewers has a player need the cells from which actors could reach some viewers. A margin
// has those arrive before a viewer that moves needs them.
func (in *Interest) SetViewers(n *Needs, viewers []spatial.Vec3, scope uint32, ranges []relay.Range, up spatial.Up, frame uint64) {
	areas := in.room[:0]
	for _, v := range viewers {
		x, y := up.Ground(v)
		for _, r := range ranges {
			t, reach := r.Tier, r.Reach+r.Tier.Side()/16
			areas = append(areas, area{t, t.Index(x - reach), t.Index(y - reach), t.Index(x + reach), t.Index(y + reach)})
		}
	}
	in.room = areas
	if scope == n.scope && slices.Equal(areas, n.areas) {
		return
	}
	n.areas, n.scope = append(n.areas[:0], areas...), scope
	var keys []feed.Key
	for _, a := range areas {
		keys = a.appendKeys(keys, 0)
		if scope != 0 {
			keys = a.appendKeys(keys, scope)
		}
	}
	in.Replace(&n.cells, keys, frame)
}

func (a area) appendKeys(keys []feed.Key, scope uint32) []feed.Key {
	const most = 3 // cells along a side, however the floats round
	for x := range min(a.east-a.west+1, most) {
		for y := range min(a.north-a.south+1, most) {
			keys = append(keys, relay.Cell{Scope: scope, Tier: a.tier, X: a.west + x, Y: a.south + y}.Key())
		}
	}
	return keys
}

// Release is for a player that has gone.
func (in *Interest) Release(n *Needs, frame uint64) {
	in.Replace(&n.cells, nil, frame)
	in.Replace(&n.rest, nil, frame)
	n.areas = nil
}

// AreMetBy reports whether a source has given all of them.
func (n *Needs) AreMetBy(source *feed.Source) bool {
	lacks := func(key feed.Key) bool { return !source.IsLive(key) }
	return !slices.ContainsFunc(n.cells, lacks) && !slices.ContainsFunc(n.rest, lacks)
}

// Replace swaps one list of needed feeds for another.
func (in *Interest) Replace(old *[]feed.Key, keys []feed.Key, frame uint64) {
	for _, key := range keys {
		if in.feeds[key] == nil {
			in.feeds[key] = new(need)
			in.subscriber.Follow(key)
		}
		in.feeds[key].count++
	}
	for _, key := range *old {
		n := in.feeds[key]
		n.count--
		if n.count == 0 {
			n.idleSince, in.idle = frame, append(in.idle, idleFeed{key, frame})
		}
	}
	*old = keys
}

// Expire stops following the feeds that nobody has needed since a frame, and gives each to dropped.
func (in *Interest) Expire(since uint64, dropped func(feed.Key)) {
	for ; len(in.idle) > 0 && in.idle[0].since <= since; in.idle = in.idle[1:] {
		key := in.idle[0].key
		if n := in.feeds[key]; n != nil && n.count == 0 && n.idleSince <= since {
			delete(in.feeds, key)
			in.subscriber.Unfollow(key)
			dropped(key)
		}
	}
}

// Close stops following all.
func (in *Interest) Close() {
	for key := range in.feeds {
		in.subscriber.Unfollow(key)
	}
	in.feeds, in.idle = map[feed.Key]*need{}, nil
}
