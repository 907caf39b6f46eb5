package replication

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/netcore"
)

// AllowLevel has allow asked whenever a client says that it has loaded a level.
// If that returns false, the client gets none of the level's actors, and
// [Client.OnLevelRefused] is called. Without it, every level is allowed.
func (s *Server) AllowLevel(allow func(c *Conn, level string) bool) {
	s.hooks.level = append(s.hooks.level, allow)
}

// RefuseLevel takes a level back from a client that has it loaded, as if
// [Server.AllowLevel] had refused it.
func (c *Conn) RefuseLevel(name string) {
	if name != "" && c.levels.byName[name] != nil && !c.ended() {
		c.unloadLevel(name)
		c.tellRefusal(name)
	}
}

func (c *Conn) tellRefusal(name string) {
	c.post(message(messageRefusal, func(w *bitio.Writer) { w.Bytes([]byte(name)) }), "the refusal of a level")
}

// loadedLevels are those that one client has loaded. The empty name stands for
// the placed actors that are in none.
type loadedLevels struct {
	byName map[string]*loadedLevel
	placed []*loadedLevel // those in which the client has placed copies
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

func (c *Conn) takeLevel(r *bitio.Reader) {
	loaded, hasCopies, name := r.Bool(), r.Bool(), readText(r, MaxNameLength)
	if name == "" && !loaded {
		r.Fail(errMalformed)
	}
	if r.Err() != nil || !c.charge() {
		return
	}
	if !loaded {
		c.unloadLevel(name)
		return
	}
	level := c.levels.byName[name]
	if level == nil {
		level = c.loadLevel(name)
	}
	if level == nil {
		return
	}
	// A client that has placed more copies says so again, and they start afresh.
	level.differs, level.searched, level.told = false, false, nil
	c.siteNews.mustSearch = true
	if hasCopies && !level.hasCopies {
		level.hasCopies = true
		c.levels.placed = append(c.levels.placed, level)
	}
}

// loadLevel returns nil if the level is not to be had.
func (c *Conn) loadLevel(name string) *loadedLevel {
	s := c.server
	if len(c.levels.byName) > MaxLevels {
		c.end(netcore.Reason{Code: netcore.Flooding, Text: fmt.Sprintf("a client can have %d levels loaded", MaxLevels)})
		return nil
	}
	if name != "" {
		if !s.allowsLevel(c, name) {
			c.tellRefusal(name)
			return nil
		}
		if c.ended() || s.report(s.driver.SetLevelLoaded(c.handle, name, true)) != nil {
			return nil
		}
	}
	if c.levels.byName == nil {
		c.levels.byName = map[string]*loadedLevel{}
	}
	level := &loadedLevel{name: name}
	c.levels.byName[name] = level
	return level
}

func (s *Server) allowsLevel(c *Conn, name string) bool {
	for _, allow := range s.hooks.level {
		allowed := false
		s.log.run("AllowLevel", func() { allowed = allow(c, name) })
		if !allowed {
			return false
		}
	}
	return true
}

func (c *Conn) unloadLevel(name string) {
	level := c.levels.byName[name]
	if level == nil {
		return
	}
	delete(c.levels.byName, name)
	if level.hasCopies {
		level.hasCopies = false
		c.levels.placed = slices.DeleteFunc(c.levels.placed, func(other *loadedLevel) bool { return other == level })
	}
	c.server.Report(c.server.driver.SetLevelLoaded(c.handle, name, false))
}

// takeLacks is for a client that has treated a packet as lost, because it has no
// copy with the checksum in one of its opens.
func (c *Conn) takeLacks(r *bitio.Reader) {
	st := c.server.world.sites.byKey[readPlacedKey(r)]
	if r.Err() != nil || !c.charge() || st == nil {
		return
	}
	if level := c.levels.byName[st.Level]; level != nil {
		level.differs = true
	}
}

// sharesLevelData reports whether an actor's open may build on the client's copy.
func (c *Conn) sharesLevelData(o *object) bool {
	st := o.site()
	if st == nil {
		return false
	}
	level := c.levels.byName[st.Level]
	return level != nil && level.hasCopies && !level.differs
}

// A siteSet has a bit for each of some sites, by serial.
type siteSet map[uint64]uint64

func (s siteSet) has(st *site) bool { return s[st.serial/64]&(1<<(st.serial%64)) != 0 }

func (s *siteSet) add(st *site) {
	if *s == nil {
		*s = siteSet{}
	}
	(*s)[st.serial/64] |= 1 << (st.serial % 64)
}

func (s siteSet) remove(st *site) {
	if word := s[st.serial/64] &^ (1 << (st.serial % 64)); word != 0 {
		s[st.serial/64] = word
	} else {
		delete(s, st.serial/64)
	}
}
