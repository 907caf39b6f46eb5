package replication

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// siteNews is what one client has yet to hear of placed actors that it does not
// hold: that one was destroyed, or that its name was placed again.
type siteNews struct {
	owed   []*site // oldest first
	isOwed siteSet
	// altered has the sites whose copies may not be as they were placed: the client
	// has held the actor, or heard that it is gone. That outlasts the loading of a
	// level, since such news may arrive after it.
	altered siteSet

	// It last looked for tombstones from these points, in that epoch.
	searchedFrom []graph.Viewpoint
	epoch        uint32
	mustSearch   bool // some level has not been searched

	// holders has the channel on which the client may have each name's actor. It
	// goes by key, since a name that is forgotten and placed again has a new site.
	holders map[placedKey]graph.Channel
}

func (n *siteNews) owe(st *site) {
	if !n.isOwed.has(st) {
		n.isOwed.add(st)
		n.owed = append(n.owed, st)
	}
}

// tellSites is for a world that has tombstones, or news of its sites.
func (w *sender) tellSites(c *Conn) {
	s := w.server
	w.viewers = w.viewers[:0]
	if s.graph != nil && len(c.levels.placed) > 0 {
		w.viewers = s.graph.AppendViewpoints(w.viewers, c.handle)
	}
	for _, st := range s.world.sites.news {
		c.noteChanged(st, w.viewers)
	}
	if len(c.levels.placed) > 0 {
		c.searchTombstones(w.viewers)
	}
	c.sendOwedSites()
}

// noteChanged owes the client news of a site if it is near, or if what the client
// believes of it would otherwise be wrong.
func (c *Conn) noteChanged(st *site, viewers []graph.Viewpoint) {
	n, gone := &c.siteNews, st.actor == nil
	due := st.symbol != 0 && c.vocabulary.told.Contains(st.symbol-1)
	level := c.levels.byName[st.Level]
	switch {
	case !gone:
		due = due || n.altered.has(st)
		n.altered.remove(st)
		if level != nil {
			level.told.remove(st)
		}
	case level != nil && level.hasCopies:
		due = due || n.altered.has(st) || c.server.world.sites.tombstones.isNear(st, viewers)
		if due {
			level.told.add(st)
		}
	}
	if due {
		n.owe(st)
	}
}

// searchTombstones owes the client those that have come near, nearest first.
func (c *Conn) searchTombstones(viewers []graph.Viewpoint) {
	n, t := &c.siteNews, &c.server.world.sites.tombstones
	moved := n.epoch != t.epoch || !slices.EqualFunc(viewers, n.searchedFrom, func(now, then graph.Viewpoint) bool {
		return now.Position.Sub(then.Position).Length() <= t.shortest/4
	})
	if !moved && !n.mustSearch {
		return
	}
	first := len(n.owed)
	for _, level := range c.levels.placed {
		if level.searched && !moved {
			continue
		}
		level.searched = true
		t.around(level.name, viewers, func(cell []*site) {
			for _, st := range cell {
				if !level.told.has(st) && t.isNear(st, viewers) {
					level.told.add(st)
					n.owe(st)
				}
			}
		})
	}
	slices.SortFunc(n.owed[first:], func(a, b *site) int {
		return cmp.Or(cmp.Compare(t.distance(a, viewers), t.distance(b, viewers)), cmp.Compare(a.serial, b.serial))
	})
	n.mustSearch = false
	if moved {
		n.searchedFrom, n.epoch = append(n.searchedFrom[:0], viewers...), t.epoch
	}
}

// sendOwedSites sends no faster than the client takes them, so that calls do not
// queue behind a whole forest.
func (c *Conn) sendOwedSites() {
	const maxQueued = 8 << 10
	n := &c.siteNews
	for len(n.owed) > 0 && c.flow.Queued() < min(maxQueued, c.maxQueue/2) && c.served() {
		st := n.owed[0]
		n.owed = n.owed[1:]
		n.isOwed.remove(st)
		if st.actor == nil {
			n.altered.add(st)
		}
		c.post(message(messageFate, func(w *bitio.Writer) {
			st.key.write(w)
			layout.WriteID(w, st.id)
			w.Bool(st.actor == nil)
		}), "a destroyed placed actor")
	}
	if len(n.owed) == 0 {
		n.owed = nil
	}
}

// forgetSite drops what is known of the client's copy at a site that is forgotten.
func (c *Conn) forgetSite(st *site) {
	c.siteNews.altered.remove(st)
	if level := c.levels.byName[st.Level]; level != nil {
		level.told.remove(st)
	}
}

// waitsForName reports whether the client may still have an earlier actor of a
// channel's placed name. One replica serves them all, in turn.
func (c *Conn) waitsForName(ch *channel) bool {
	if ch.extras == nil || ch.extras.site == nil {
		return false
	}
	holder, held := c.siteNews.holders[ch.extras.site.key]
	return held && c.channels[holder].extras.placedID != ch.extras.placedID
}

// announce notes that the client may from now on have a channel's actor.
func (c *Conn) announce(number graph.Channel) {
	ch := &c.channels[number]
	ch.flags |= announced
	if ch.extras == nil || ch.extras.site == nil {
		return
	}
	if c.siteNews.holders == nil {
		c.siteNews.holders = map[placedKey]graph.Channel{}
	}
	c.siteNews.holders[ch.extras.site.key] = number
}

// releaseName is for a channel whose client no longer has its actor.
func (c *Conn) releaseName(number graph.Channel) {
	x := c.channels[number].extras
	if x == nil || x.site == nil {
		return
	}
	if c.siteNews.holders[x.site.key] == number {
		delete(c.siteNews.holders, x.site.key)
	}
	x.site = nil
}
