package arena

import (
	"errors"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// restore fills an empty game from a save. Its players are absent until their bots join.
func (h *Host) restore(path string) error {
	info, err := h.server.RestoreFile(path, replication.RestoreConfig{})
	if err != nil {
		return err
	}
	matches := slices.Collect(h.schema.matches.All(h.server))
	if len(matches) == 0 {
		return fmt.Errorf("%s has no Match, so it is not a save of the arena", path)
	}
	matches[0].Edit().Players = 0
	h.figures.RestoredActors = info.Actors
	return nil
}

// Save writes a [Local] world to a file, with the bots that are playing, and returns how many actors that has.
func (a *Arena) Save(path string) (actors int, err error) {
	local, ok := a.world.(*Local)
	if !ok {
		return 0, errors.New("a world in another process cannot be saved from here")
	}
	info, err := local.server.SaveFile(path, replication.SaveConfig{})
	if err != nil {
		return 0, err
	}
	return info.Actors, nil
}
