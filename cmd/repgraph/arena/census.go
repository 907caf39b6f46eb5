package arena

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

// The game knows what its world must hold, whatever its servers say: a match, each numbered creature
// and chest, and three actors for each player.

// censusName also reports whether the actor, or one whose place it has taken, is from a checkpoint.
func censusName(a truth) (name string, rolledBack bool) {
	switch state := a.State.(type) {
	case creature:
		return fmt.Sprint("Creature ", state.number), state.rolledBack
	case chest:
		return fmt.Sprint("Chest ", state.number), false
	}
	return a.Class + " " + a.Owner, false
}

func censusNames(bots []*Bot) []string {
	names := []string{"Match "}
	for number := range creatureCount {
		names = append(names, fmt.Sprint("Creature ", number))
	}
	for number := range chestCount {
		names = append(names, fmt.Sprint("Chest ", number))
	}
	for _, b := range bots {
		names = append(names, "Player "+b.name, "Inventory "+b.name, "Score "+b.name)
	}
	return names
}

// census counts as doubled each further copy of an ID, on the servers or on one bot, and each further actor
// of a name. It counts as lost each name that no actor has, and each ID that a bot holds and no server.
//
// A rollback can undo a creature's death while the one that took its place lives on another server.
// Those are two actors, and neither is doubled.
func (c *Check) census(bots []*Bot) (doubled, lost int) {
	ids, names, rolledBack := map[replication.ID]bool{}, map[string]bool{}, map[string]bool{}
	for _, a := range c.Actors {
		switch {
		case ids[a.ID], names[a.Name] && !a.RolledBack:
			doubled++
		case a.RolledBack:
			rolledBack[a.Name] = true
		case a.Owner != "" || !isOwned(a.State): // an earlier demo's absent players have no names
			names[a.Name] = true
		}
		ids[a.ID] = true
	}
	for _, name := range censusNames(bots) {
		if !names[name] && !rolledBack[name] {
			lost++
		}
	}
	strays := map[replication.ID]bool{}
	for _, b := range bots {
		held := map[replication.ID]bool{}
		for r := range b.client.Replicas() {
			if held[r.ID()] {
				doubled++
			}
			if held[r.ID()] = true; !ids[r.ID()] {
				strays[r.ID()] = true
			}
		}
	}
	return doubled, lost + len(strays)
}

func isOwned(state any) bool {
	switch state.(type) {
	case player, inventory, score:
		return true
	}
	return false
}
