package arena

import (
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

// restore fills an empty game from a save. Its players are absent until their bots join.
func (h *Host) restore(path string) error {
	info, err := h.server.RestoreFile(path, replication.RestoreConfig{})
	if err != nil {
		return err
	}
	for match := range h.schema.matches.All(h.server) {
		h.match = match
	}
	if !h.match.Alive() {
		return fmt.Errorf("%s has no Match, so it is not a save of the arena", path)
	}
	h.match.Edit().Players = 0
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
