package replica

import (
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
)

// LoadLevel tells the server, now and on each later connection, that the client
// is ready for a streaming level's actors. Its copies start afresh.
func (c *Client) LoadLevel(name string) error {
	ps := &c.world.placements
	if ps.isLoaded(name) && name != "" {
		return nil
	}
	if name == "" || len(name) > wire.MaxNameLength || ps.loaded == wire.MaxLevels {
		return fmt.Errorf("replication: a client loads up to %d levels, with names of 1 to %d bytes", wire.MaxLevels, wire.MaxNameLength)
	}
	level := ps.level(name)
	c.world.setLoaded(level, true)
	c.tellLoad(level)
	return nil
}

// UnloadLevel undoes [Client.LoadLevel]. Its copies are kept for the next load.
func (c *Client) UnloadLevel(name string) {
	ps := &c.world.placements
	if name == "" || !ps.isLoaded(name) {
		return
	}
	level := ps.levels[name]
	c.world.setLoaded(level, false)
	c.tellLevel(level)
	if len(level.copies) == 0 {
		delete(ps.levels, name)
	}
}

// ForgetLevel unloads a level, and lets go of the replicas that were placed in it.
func (c *Client) ForgetLevel(name string) {
	c.UnloadLevel(name)
	c.world.forgetLevel(name)
}

// levelRefused unloads a level, unless the server had yet to hear of its present load.
func (c *Client) levelRefused(f wire.Refusal) {
	ps := &c.world.placements
	if ps.isLoaded(f.Level) && ps.levels[f.Level].loadMessage <= f.Heard {
		c.UnloadLevel(f.Level)
		c.notifier.note(note{kind: EventLevelRefused, level: f.Level})
	}
}

func (c *Client) tellLoad(level *placedLevel) {
	c.tellLevel(level)
	s := c.speaker()
	level.loadMessage = s.levelsTold
	if level.name != "" {
		s.view.lastLoad = level.loadMessage
	}
}

func (c *Client) tellLevel(level *placedLevel) {
	level.hasNews = false
	if s := c.speaker(); s.isOpen() {
		s.levelsTold++
		s.uplink.addMessage(wire.Level{Name: level.name, Loaded: level.loaded, HasCopies: len(level.copies) > 0}.Message())
	}
}

func (c *Client) tellLoadedLevels() {
	levels := c.world.placements.levels
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		if levels[name].loaded {
			c.tellLoad(levels[name])
		}
	}
}

// tellNewCopies says again that those levels are loaded in which the game has
// placed more replicas, so that the server tells of their tombstones.
func (c *Client) tellNewCopies() {
	ps := &c.world.placements
	for _, level := range ps.withNews {
		if level.hasNews {
			c.tellLevel(level)
		}
	}
	ps.withNews = nil
}
