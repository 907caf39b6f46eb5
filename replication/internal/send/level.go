package send

import (
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// loadedLevels are those that one client has loaded. The empty name stands for
// the placed actors that are in none.
type loadedLevels struct {
	byName map[string]*loadedLevel
	placed []*loadedLevel // those in which the client has placed copies
	heard  uint64         // the client's messages about them, up to its last load
}

// A loadedLevel is what the server knows of a client's copies in one level.
type loadedLevel struct {
	name      string
	hasCopies bool
	// differs says that the client has met an actor that it did not place as the
	// server did, so that opens must not build on level data.
	differs bool

	searched bool    // for tombstones, from where the viewers are
	told     siteSet // it knows, or is about to hear, that these are destroyed
}

// HasLevel reports whether the client has a level loaded.
func (c *Conn) HasLevel(name string) bool { return c.levels.byName[name] != nil }

// Levels returns how many it has.
func (c *Conn) Levels() int { return len(c.levels.byName) }

// LoadLevel notes that the client has one. A client that has placed more copies in
// a level says so again, and they start afresh.
func (c *Conn) LoadLevel(name string, hasCopies bool) {
	level := c.levels.byName[name]
	if level == nil {
		if c.levels.byName == nil {
			c.levels.byName = map[string]*loadedLevel{}
		}
		level = &loadedLevel{name: name}
		c.levels.byName[name] = level
	}
	level.differs, level.searched, level.told = false, false, nil
	c.siteNews.mustSearch = true
	c.Wake()
	if hasCopies && !level.hasCopies {
		level.hasCopies = true
		c.levels.placed = append(c.levels.placed, level)
	}
}

// UnloadLevel undoes [Conn.LoadLevel].
func (c *Conn) UnloadLevel(name string) {
	level := c.levels.byName[name]
	delete(c.levels.byName, name)
	if level != nil && level.hasCopies {
		c.levels.placed = slices.DeleteFunc(c.levels.placed, func(other *loadedLevel) bool { return other == level })
	}
}

// NoteLacking is for a client that has treated a packet as lost, because it has no
// copy with the checksum in the open of a placed actor.
func (c *Conn) NoteLacking(key wire.Key) {
	site := c.sender.world.Sites().Find(key)
	if site == nil {
		return
	}
	if level := c.levels.byName[site.Level]; level != nil {
		level.differs = true
	}
}

// sharesLevelData reports whether an actor's open may build on the client's copy.
func (c *Conn) sharesLevelData(o *store.Object) bool {
	site := o.Site()
	if site == nil {
		return false
	}
	level := c.levels.byName[site.Level]
	return level != nil && level.hasCopies && !level.differs
}

// A siteSet has a bit for each of some sites, by serial.
type siteSet map[uint64]uint64

func (s siteSet) has(site *store.Site) bool { return s[site.Serial()/64]&(1<<(site.Serial()%64)) != 0 }

func (s *siteSet) add(site *store.Site) {
	if *s == nil {
		*s = siteSet{}
	}
	(*s)[site.Serial()/64] |= 1 << (site.Serial() % 64)
}

func (s siteSet) remove(site *store.Site) {
	if word := s[site.Serial()/64] &^ (1 << (site.Serial() % 64)); word != 0 {
		s[site.Serial()/64] = word
	} else {
		delete(s, site.Serial()/64)
	}
}
