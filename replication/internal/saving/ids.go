package saving

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A server goes on giving out IDs after a save, and they reach its clients, its replays and the
// game's database. So a restore skips a margin of them. That would give each restore of one
// save the same IDs, so a file has a lease, which each takes further. For a save that has no
// lease, a restore also skips a random number.
const (
	serial = 1 << layout.ServerBits // the step from one of a server's IDs to the next
	// Margin is how far a server may go past its last save, or past its restore.
	Margin layout.ID = 1 << 26 * serial
	spread           = 1 << 27
)

// IDs is what a server remembers of the IDs in its saves.
type IDs struct {
	// Until the world gives out an ID past skippedTo, the last that it really gave is lastGiven.
	skippedTo, lastGiven layout.ID
	// hasHistory says that the server has saved or restored, so its own IDs may be a save's.
	hasHistory bool
}

// ForSave returns the last ID that a save of the world should tell of.
func (ids *IDs) ForSave(w *store.World) layout.ID {
	ids.hasHistory = true
	return ids.last(w)
}

func (ids *IDs) last(w *store.World) layout.ID {
	if w.LastID() == ids.skippedTo {
		return ids.lastGiven
	}
	return w.LastID()
}

// After returns the ID that a world must skip through as it restores a save, or zero if it need
// not. The lease is that of the save's file. First, if not zero, is the game's choice of the next ID.
func (ids *IDs) After(w *store.World, save *savefile.Header, lease, first layout.ID) (layout.ID, error) {
	own, isOurs := w.LastID(), save.LastID%serial == w.LastID()%serial
	switch {
	case isOurs && !ids.hasHistory && own >= serial:
		return 0, errors.New("this server has already given out IDs that the saved one gave out too; " +
			"restore before the first spawn, or give the two servers different ServerIDs")
	case first > layout.MaxID-Margin || first != 0 && isOurs && first/serial <= save.LastID/serial:
		return 0, fmt.Errorf("FirstID is %d; use one well above the save's last, %d, and below %d", first, save.LastID, layout.MaxID-Margin)
	case first != 0:
		return max(first, serial) - serial, nil
	case !isOurs && !save.Whole, !save.Whole && own >= save.LastID: // a later run of ours has skipped already
		return 0, nil
	}
	var random [4]byte
	_, _ = rand.Read(random[:]) // it never fails
	through := max(save.LastID+Margin, lease) + layout.ID(binary.LittleEndian.Uint32(random[:])%spread)*serial
	if through > layout.MaxID-Margin {
		return 0, errors.New("the world has used up its IDs, of which each restore skips some; give a FirstID")
	}
	return through, nil
}

// Skip follows a restore for which After returned an ID.
func (ids *IDs) Skip(w *store.World, save *savefile.Header, through layout.ID) {
	ids.hasHistory = true
	last := max(ids.last(w), save.LastID-save.LastID%serial+w.LastID()%serial)
	if through != 0 {
		w.SkipIDs(max(through, save.LastID))
		ids.skippedTo, ids.lastGiven = w.LastID(), last
	}
}

// LeaseFor returns how far the lease of a file must reach, for a server whose last ID is
// the one given. It changes seldom, so that few saves have to write it.
func LeaseFor(last layout.ID) layout.ID {
	const step = Margin / 4
	return min(last+Margin+step-last%step, layout.MaxID)
}
