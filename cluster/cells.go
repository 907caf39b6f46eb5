package cluster

import (
	"slices"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/introspect"
)

// A Share is how a game server stands in a world of several. Its counts are from its start.
type Share struct {
	// Coordinator says that it keeps the map just now.
	Coordinator bool `json:"coordinator"`
	Cells       int  `json:"cells"`
	Ghosts      int  `json:"ghosts"`
	// FrameSeconds is how long its frames have taken in the last second or so. Cells are balanced by it.
	FrameSeconds float64 `json:"frame_seconds"`
	// SkippedFrames are those that it has not played, to keep up with the others.
	SkippedFrames uint64 `json:"skipped_frames"`

	// These count the actors that it has given to other servers, taken from them, and taken from checkpoints.
	HandedOver uint64 `json:"handed_over"`
	Received   uint64 `json:"received"`
	Restored   uint64 `json:"restored"`
	// Recoveries is how often it has gone on for servers that had died or closed.
	Recoveries  uint64 `json:"recoveries"`
	Checkpoints uint64 `json:"checkpoints"`
}

// A Map says which game server has each cell.
type Map struct {
	// West and South are the first cell's corner.
	West     float64 `json:"west"`
	South    float64 `json:"south"`
	CellSize float64 `json:"cell_size"`
	Columns  int     `json:"columns"`
	Rows     int     `json:"rows"`
	// Cells go from west to east along each row, from the southernmost on.
	Cells []Cell `json:"cells"`
	// Recovering has the IDs of the servers that have gone, until another's checkpoint holds what they left.
	Recovering []string `json:"recovering,omitempty"`
}

// A Cell is one square of a [Map].
type Cell struct {
	// Owner is the ID of its game server, or empty.
	Owner string `json:"owner"`
	// Epoch is how many times it has been given to a server.
	Epoch uint32 `json:"epoch"`
	// Actors is how many were in it a few seconds ago.
	Actors int `json:"actors"`
}

// cellReport is a game server's part of a [report]. Only a coordinator sends the map.
type cellReport struct {
	Map         *checkedMap `json:"map,omitempty"`
	CellActors  map[int]int `json:"cell_actors,omitempty"`
	MapRevision uint64      `json:"map_revision,omitempty"`
}

// A checkedMap is refused as it is read if it is damaged.
type checkedMap cellmap.Map

func (c *checkedMap) UnmarshalJSON(data []byte) error {
	m, err := cellmap.ReadMap(data)
	if err == nil {
		*c = checkedMap(*m)
	}
	return err
}

func describeShare(status introspect.ShardStatus, r *report) {
	r.Actors, r.CellActors, r.MapRevision = status.Actors, status.Lease.Actors, status.Revision
	r.Share = &Share{
		Coordinator: status.IsCoordinator, Ghosts: status.Ghosts, FrameSeconds: status.Lease.FrameTime.Seconds(), SkippedFrames: status.SkippedFrames,
		HandedOver: status.HandedOver, Received: status.Received, Restored: status.Restored, Recoveries: status.Recoveries, Checkpoints: status.Checkpoints,
	}
	if status.Map != nil {
		r.Share.Cells = status.Map.CellCount(status.ID)
	}
	if status.IsCoordinator {
		r.Map = (*checkedMap)(status.Map)
	}
	if status.Lease.Draining {
		r.State = Draining
	} else if !status.Lease.Ready {
		r.State = Starting
	}
}

// isFenced reports whether a game server has been left out of a later map than its own, and not by its wish.
func (r *roll) isFenced(answer report) bool {
	isIt := func(m cellmap.Member) bool { return m.ID.String() == answer.ID }
	return answer.MapRevision != 0 && answer.MapRevision < r.coordinator.MapRevision && answer.State != Draining &&
		!slices.ContainsFunc(r.coordinator.Map.Members, isIt)
}

// worldMap returns the latest that any answer has had, or nil.
func (r *roll) worldMap() *Map {
	latest := r.coordinator.Map
	if latest == nil {
		return nil
	}
	grid, owners := latest.Grid, map[int]string{}
	m := &Map{West: grid.West, South: grid.South, CellSize: grid.Side, Columns: grid.Columns, Rows: grid.Rows, Cells: make([]Cell, grid.Len())}
	for _, member := range latest.Members {
		owners[member.Number] = member.ID.String()
	}
	for i := range m.Cells {
		m.Cells[i] = Cell{Owner: owners[latest.Owners[i]], Epoch: latest.Epochs[i]}
	}
	for _, answer := range r.answered {
		for i, actors := range answer.CellActors {
			if i >= 0 && i < len(m.Cells) && !r.isFenced(answer) {
				m.Cells[i].Actors += actors
			}
		}
	}
	for _, grave := range latest.Dead {
		m.Recovering = append(m.Recovering, grave.ID.String())
	}
	return m
}
