package send

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// siteNews is what one client has yet to hear of placed actors that it does not
// hold: that one was destroyed or torn off, or that its name was placed again.
type siteNews struct {
	owed   []*store.Site // oldest first
	isOwed siteSet
	// altered has the sites whose copies may not be as they were placed: the client
	// has held the actor, or heard that it is gone. That outlasts the loading of a
	// level, since such news may arrive after it.
	altered siteSet
	// allAltered is for a client that has rejoined, of whose copies nothing is known.
	allAltered bool

	// It last looked for tombstones from these points, in that epoch.
	searchedFrom []spatial.Vec3
	epoch        uint32
	mustSearch   bool // some level has not been searched

	// holders has the channel on which the client may have each name's actor. It
	// goes by key, since a name that is forgotten and placed again has a new site.
	holders map[wire.Key]graph.Channel
}

func (n *siteNews) owe(site *store.Site) {
	if !n.isOwed.has(site) {
		n.isOwed.add(site)
		n.owed = append(n.owed, site)
	}
}

// DoubtCopies has a client hear of every tombstone in its levels, and of every later change, at any distance.
func (c *Conn) DoubtCopies() { c.siteNews.allAltered = true }

// tellSites is for a world that has tombstones, or news of its sites.
func (w *worker) tellSites(c *Conn, p *graph.Plan) {
	w.viewers = w.viewers[:0]
	for _, v := range p.Viewpoints {
		w.viewers = append(w.viewers, v.Position)
	}
	for _, site := range w.sender.world.Sites().News() {
		c.noteChanged(site, w.viewers)
	}
	if len(c.levels.placed) > 0 {
		c.searchTombstones(w.viewers)
	}
	c.sendOwedSites()
	c.owesSites = len(c.siteNews.owed) > 0
}

// noteChanged owes the client news of a site if it is near, or if what the client
// believes of it would otherwise be wrong.
func (c *Conn) noteChanged(site *store.Site, viewers []spatial.Vec3) {
	n := &c.siteNews
	symbol, isReferredTo := site.Symbol()
	due := isReferredTo && c.vocabulary.told.Contains(symbol)
	level := c.levels.byName[site.Level]
	switch {
	case !site.Fate().Gone:
		due = due || n.allAltered || n.altered.has(site)
		n.altered.remove(site)
		if level != nil {
			level.told.remove(site)
		}
	case level != nil && level.hasCopies:
		due = due || n.allAltered || n.altered.has(site) || c.sender.world.Sites().Tombstones().IsNear(site, viewers)
		if due {
			level.told.add(site)
		}
	}
	if due {
		n.owe(site)
	}
}

// searchTombstones owes the client those that have come near, nearest first.
func (c *Conn) searchTombstones(viewers []spatial.Vec3) {
	n, t := &c.siteNews, c.sender.world.Sites().Tombstones()
	moved := n.epoch != t.Epoch() || !slices.EqualFunc(viewers, n.searchedFrom, func(now, then spatial.Vec3) bool {
		return now.Distance(then) <= t.Stride()
	})
	if !moved && !n.mustSearch {
		return
	}
	first := len(n.owed)
	for _, level := range c.levels.placed {
		if level.searched && !moved {
			continue
		}
		search := func(sites []*store.Site) {
			for _, site := range sites {
				if !level.told.has(site) && (n.allAltered || t.IsNear(site, viewers)) {
					level.told.add(site)
					n.owe(site)
				}
			}
		}
		if n.allAltered && !level.searched {
			search(t.In(level.name))
		} else {
			t.Around(level.name, viewers, search)
		}
		level.searched = true
	}
	slices.SortFunc(n.owed[first:], func(a, b *store.Site) int {
		return cmp.Or(cmp.Compare(t.Distance(a, viewers), t.Distance(b, viewers)), cmp.Compare(a.Serial(), b.Serial()))
	})
	n.mustSearch = false
	if moved {
		n.searchedFrom, n.epoch = append(n.searchedFrom[:0], viewers...), t.Epoch()
	}
}

// sendOwedSites sends no faster than the client takes them, so that calls do not
// queue behind a whole forest.
func (c *Conn) sendOwedSites() {
	const maxQueued = 8 << 10
	n := &c.siteNews
	for len(n.owed) > 0 && c.flow.Queued() < min(maxQueued, c.maxQueue/2) && c.failure == nil {
		site := n.owed[0]
		n.owed = n.owed[1:]
		n.isOwed.remove(site)
		if site.Fate().Gone {
			n.altered.add(site)
		}
		c.Post(site.Fate().Message(), "a destroyed placed actor")
	}
	if len(n.owed) == 0 {
		n.owed = nil
	}
}

// ForgetSites drops what is known of the clients' copies at sites that the world has forgotten.
func (s *Sender) ForgetSites(sites []*store.Site) {
	for _, site := range sites {
		for _, c := range s.conns {
			if c != nil {
				c.forgetSite(site)
			}
		}
	}
}

func (c *Conn) forgetSite(site *store.Site) {
	c.siteNews.altered.remove(site)
	if level := c.levels.byName[site.Level]; level != nil {
		level.told.remove(site)
	}
}

// waitsForName reports whether the client may still have an earlier actor of a
// channel's placed name. One replica serves them all, in turn.
func (c *Conn) waitsForName(number graph.Channel) bool {
	x := c.extrasOf(number)
	if x == nil || x.site == nil {
		return false
	}
	holder, held := c.siteNews.holders[x.site.Key()]
	return held && c.extras[holder].placedID != x.placedID
}

// announce notes that the client may from now on have a channel's actor.
func (c *Conn) announce(number graph.Channel) {
	c.channels[number].flags |= announced
	x := c.extrasOf(number)
	if x == nil || x.site == nil {
		return
	}
	if c.siteNews.holders == nil {
		c.siteNews.holders = map[wire.Key]graph.Channel{}
	}
	c.siteNews.holders[x.site.Key()] = number
}

// releaseName is for a channel whose client no longer has its actor.
func (c *Conn) releaseName(number graph.Channel) {
	x := c.extrasOf(number)
	if x == nil || x.site == nil {
		return
	}
	if c.siteNews.holders[x.site.Key()] == number {
		delete(c.siteNews.holders, x.site.Key())
	}
	// The client takes the name for gone, and may have missed that it has been placed again.
	if fate := x.site.Fate(); !fate.Gone && fate.ID != x.placedID {
		c.siteNews.owe(x.site)
		c.owesSites = true
	}
	x.site = nil
}
