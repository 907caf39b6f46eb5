package replication

import (
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
)

// LoadLevel tells the server, now and on each later connection, that the client
// is ready for a streaming level's actors. Place its replicas first: they start
// from their placed states again.
func (c *Client) LoadLevel(name string) error {
	ps := &c.world.placements
	if ps.isLoaded(name) && name != "" {
		return nil
	}
	if name == "" || len(name) > MaxNameLength || ps.loaded == MaxLevels {
		return fmt.Errorf("replication: a client loads up to %d levels, with names of 1 to %d bytes", MaxLevels, MaxNameLength)
	}
	level := ps.level(name)
	c.world.setLoaded(level, true)
	c.tellLevel(level)
	return nil
}

// UnloadLevel undoes [Client.LoadLevel]. The level's actors leave, with the
// reason [LevelUnloaded], once the server has heard. Its placed replicas are kept
// for the next load.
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

// OnLevelRefused has f called when the server refuses a level, or takes it back.
// The level is then unloaded. Without an f, a refusal is a fault.
func (c *Client) OnLevelRefused(f func(level string)) {
	c.notifier.refused = append(c.notifier.refused, f)
}

func (c *Client) levelRefused(name string) {
	if c.world.placements.isLoaded(name) {
		c.UnloadLevel(name)
		c.notifier.note(note{kind: EventLevelRefused, level: name})
	}
}

func (c *Client) tellLevel(level *placedLevel) {
	level.hasNews = false
	if s := c.session; s.open() {
		s.uplink.addMessage(message(messageLevel, func(w *bitio.Writer) {
			w.Bool(level.loaded)
			w.Bool(len(level.copies) > 0)
			w.Bytes([]byte(level.name))
		}))
	}
}

func (c *Client) tellLoadedLevels() {
	levels := c.world.placements.levels
	for _, name := range slices.Sorted(maps.Keys(levels)) {
		if levels[name].loaded {
			c.tellLevel(levels[name])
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
