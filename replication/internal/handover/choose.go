package handover

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/savefile"
)

// A Choice is the part of a cargo that is to be restored.
type Choice struct {
	*Cargo
	File *savefile.File
	// Outdated has the objects and the players that are not.
	Outdated        map[layout.ID]bool
	OutdatedPlayers map[string]bool
}

// Choose takes the checkpoints of the dead and the reports of all the living, and says what to
// restore, oldest first. The error is for a save that is damaged.
func Choose(dead []*Checkpoint, living []*Report) ([]Choice, error) {
	var cargoes []*Cargo
	actors, players := map[layout.ID]uint64{}, map[string]uint64{} // the highest epoch that is accounted for
	note := func(offers []Cargo, receipts []Receipt) {
		for i := range offers {
			cargoes = append(cargoes, &offers[i])
		}
		for _, r := range receipts {
			for _, id := range r.Actors {
				actors[id] = max(actors[id], r.Epoch)
			}
			for _, name := range r.Players {
				players[name] = max(players[name], r.Epoch)
			}
		}
	}
	for _, c := range dead {
		cargoes = append(cargoes, &c.Cargo)
		note(c.Offers, c.Receipts)
	}
	for _, r := range living {
		note(r.Offers, r.Receipts)
	}

	slices.SortStableFunc(cargoes, func(a, b *Cargo) int { return cmp.Compare(a.Epoch, b.Epoch) })
	choices := make([]Choice, len(cargoes))
	for i, cargo := range slices.Backward(cargoes) {
		file, err := ReadSave(cargo.Save)
		if err != nil {
			return nil, err
		}
		choices[i] = Choice{cargo, file, map[layout.ID]bool{}, map[string]bool{}}
		for object := range file.Objects() {
			claim(actors, object.ID, cargo.Epoch, choices[i].Outdated)
		}
		for _, p := range cargo.Players {
			claim(players, p.Name, cargo.Epoch, choices[i].OutdatedPlayers)
		}
	}
	return choices, nil
}

func claim[K comparable](highest map[K]uint64, key K, epoch uint64, outdated map[K]bool) {
	if highest[key] >= epoch {
		outdated[key] = true
	} else {
		highest[key] = epoch
	}
}

// HasTakenMail reports whether any server has a receipt for that of a dead one.
func HasTakenMail(of feed.ID, dead []*Checkpoint, living []*Report) bool {
	isIt := func(r Receipt) bool { return r.MailOf == of }
	return slices.ContainsFunc(dead, func(c *Checkpoint) bool { return slices.ContainsFunc(c.Receipts, isIt) }) ||
		slices.ContainsFunc(living, func(r *Report) bool { return slices.ContainsFunc(r.Receipts, isIt) })
}

// ReadSave reads a cargo's.
func ReadSave(save []byte) (*savefile.File, error) {
	return savefile.Read(bytes.NewReader(save), max(int64(len(save)), savefile.DefaultMaxBytes))
}
