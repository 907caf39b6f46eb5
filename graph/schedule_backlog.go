package graph

import (
	"cmp"
	"math"
	"slices"
)

// A backlog is a connection's updates that are due but have not fitted.
//
// Waiting favours them all alike, so their order never changes. Each is ranked
// once and put in the bucket for its rank. A frame then costs in proportion to
// what is sent, and nothing for what waits.
type backlog struct {
	buckets   []rankBucket   // by rank
	entries   []backlogEntry // by channel
	len       int
	withdrawn bool // some of the entries in the buckets no longer count
}

// A rankBucket is a chain of entries of one rank, oldest first.
type rankBucket struct {
	rank        int64
	first, last Channel
}

// A backlogEntry is one update in a backlog. It stands for itself, so a channel that was
// not slow is never read on its account.
type backlogEntry struct {
	since Frame
	actor uint32
	next  Channel
}

// topRank is that of the pawn and the view targets.
const topRank = math.MinInt64

// rankOf turns a priority into the frame in which waiting brings it to zero.
// Unlike the priority, that stays the same from frame to frame.
func (g *Graph) rankOf(priority float32) int64 {
	const most = 1 << 40 // frames; adding it first also rounds down
	switch frames := float64(priority) * g.perWait; {
	case priority == topPriority:
		return topRank
	case frames > most:
		return int64(g.frame) + 2*most
	case frames < -most:
		return int64(g.frame)
	default:
		return int64(g.frame) + int64(frames+most)
	}
}

func (b *backlog) add(rank int64, number Channel, d backlogEntry) {
	at := 0
	if n := len(b.buckets); n > 0 {
		at = n - 1 - int(b.buckets[n-1].rank-rank) // right if the ranks have no gaps
	}
	if uint(at) >= uint(len(b.buckets)) || b.buckets[at].rank != rank {
		var found bool
		at, found = b.find(rank)
		if !found {
			b.buckets = slices.Insert(b.buckets, at, rankBucket{rank: rank})
		}
	}
	b.entries[number] = d
	b.link(&b.buckets[at], number)
}

func (b *backlog) find(rank int64) (int, bool) {
	return slices.BinarySearchFunc(b.buckets, rank, func(in rankBucket, rank int64) int { return cmp.Compare(in.rank, rank) })
}

func (b *backlog) link(in *rankBucket, number Channel) {
	b.entries[number].next = 0
	if in.first == 0 {
		in.first = number
	} else {
		b.entries[in.last].next = number
	}
	in.last = number
	b.len++
}

func (t *channelTable) isQueued(number Channel) bool {
	return t.marks[number/64].queued>>(number%64)&1 != 0
}

func (t *channelTable) unqueue(number Channel) { t.marks[number/64].queued &^= 1 << (number % 64) }

// withdraw takes a channel's entry, if any, out of the backlog. It stays owed.
func (t *channelTable) withdraw(number Channel, frame Frame) {
	if t.isQueued(number) {
		t.unqueue(number)
		t.owe(number, t.backlog.entries[number].since, frame)
		t.backlog.withdrawn = true
	}
}

// purge unlinks the entries that have been withdrawn.
func (t *channelTable) purge() {
	b := &t.backlog
	b.len, b.withdrawn = 0, false
	for i := range b.buckets {
		in := &b.buckets[i]
		number := in.first
		in.first = 0
		for number != 0 {
			next := b.entries[number].next
			if t.isQueued(number) {
				b.link(in, number)
			}
			number = next
		}
	}
	b.buckets = slices.DeleteFunc(b.buckets, func(in rankBucket) bool { return in.first == 0 })
}

// fitUpdates adds the plan's updates to the backlog, and refills the plan from
// its front.
func (w *worker) fitUpdates(c *conn) {
	g, p, b := w.g, w.plan, &c.backlog
	if b.withdrawn {
		c.purge()
	}
	b.entries = slices.Grow(b.entries, len(c.channels)-len(b.entries))[:len(c.channels)]
	for _, u := range p.Updates {
		forced := c.isSlow(u.Channel) && c.channels[u.Channel].is(urgent)
		priority := g.priority(c, u.Actor, Frame(u.Waited), forced, !c.budget.crowdedOut)
		b.add(g.rankOf(priority), u.Channel, backlogEntry{since: g.frame - Frame(u.Waited), actor: u.Actor.Index})
		c.marks[u.Channel/64].queued |= 1 << (u.Channel % 64)
	}

	// An enter that overran leaves the updates their half all the same.
	room := p.Budget - min(p.Spent, p.Budget/2)
	emptied := 0
	p.Updates = p.Updates[:0]
	for room > 0 && b.len > 0 {
		in := &b.buckets[emptied]
		for ; in.first != 0 && room > 0; in.first = b.entries[in.first].next {
			room -= w.takeFromBacklog(c, in.first)
			b.len--
		}
		c.budget.crowdedOut = in.rank == topRank && room <= 0 && b.len > 0
		if in.first == 0 {
			emptied++
		}
	}
	b.buckets = slices.Delete(b.buckets, 0, emptied)
	w.stats.Waiting += b.len
}

// takeFromBacklog puts a channel's entry in the plan, and returns its cost.
func (w *worker) takeFromBacklog(c *conn, number Channel) int {
	g, p, d := w.g, w.plan, &c.backlog.entries[number]
	since, actor := d.since, &g.actors[d.actor]
	c.unqueue(number)
	if !c.isSlow(number) {
		w.stats.LongestWait = max(w.stats.LongestWait, int(g.frame-since))
	} else if ch := &c.channels[number]; ch.is(owed) {
		since, ch.due = min(since, ch.since), min(ch.due, g.frame)
	}
	p.Updates = append(p.Updates, Update{Actor{d.actor, actor.generation}, number, uint32(min(g.frame-since, math.MaxUint32))})
	p.Spent += int(actor.updateCost)
	return int(actor.updateCost)
}
