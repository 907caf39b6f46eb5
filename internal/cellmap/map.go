package cellmap

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
)

// Format is that of the map and the leases. They are stored as JSON, so the names of their fields are
// a part of it.
const Format = 1

// MapKey is where the map is stored.
const MapKey = "map"

// LeaseKey returns where a server's lease is.
func LeaseKey(id feed.ID) string { return "lease." + id.String() }

// A Map is all that a world's servers agree on.
type Map struct {
	Format int
	Grid   Grid
	// Owners has the Number of each cell's server, or NoOwner. Epochs counts the times that has changed.
	Owners []int
	Epochs []uint32

	Members []Member // in the order in which they joined
	// NextNumber is the next to try. A number is used again only with IDs from FirstID on,
	// which is then raised well above LastID.
	NextNumber      int
	FirstID, LastID layout.ID

	// An Era is a time in which some server has always been playing. Its Starter begins it, from
	// Frame, and the others take the frame from those that play.
	Era     uint64
	Starter feed.ID
	Frame   uint64
	Clock   Clock
	// The Founder fills a new world. It is Founded once a checkpoint holds that.
	Founder feed.ID
	Founded bool

	// Dead are the servers whose checkpoints the Heir is to restore. Generation counts the times that
	// this list has grown. It is Recovered up to one, and RolledBack is the last in which anything was lost.
	Dead                              []Grave
	Heir                              feed.ID
	Generation, Recovered, RolledBack uint64
	// Round rises when none is dead, and each member has a checkpoint that it began in this round.
	Round uint64
}

// NoOwner is that of a cell before any server plays.
const NoOwner = -1

// A Clock ties the game's time to its frames.
type Clock struct {
	TickRate int
	Frame    uint64
	Time     time.Duration
}

// A Member is a living server.
type Member struct {
	ID   feed.ID
	Name string
	// Number ends each ID that it gives out, and FirstID is below them all.
	Number  int
	FirstID layout.ID
}

// A Grave is what a dead server has left.
type Grave struct {
	ID         feed.ID
	Checkpoint uint64 // zero if it has none
	// Clean says that its checkpoint was its last frame.
	Clean bool
	// Read is as in its lease, or nil if it did not resign.
	Read map[feed.ID]uint64
}

// CheckpointKey returns the name of the blob of a server's checkpoint.
func CheckpointKey(id feed.ID, serial uint64) string {
	return fmt.Sprintf("checkpoint.%v.%d", id, serial)
}

// A Lease is what a server says of itself.
type Lease struct {
	// Dead is final. The server itself sets Clean with it.
	Dead, Clean bool
	// Playing says that it has joined in the frames, and Ready that it can be given cells.
	Playing, Ready, Draining bool
	Build                    uint32
	Frame                    uint64
	LastID                   layout.ID
	Checkpoint               Checkpoint
	// Unable is a generation whose dead it cannot restore as their heir, and will not try to again.
	Unable uint64
	// Read has, as it resigns, how far it has read each other server's pipe.
	Read map[feed.ID]uint64

	// FrameTime is how long its frames take, of late. Actors counts them by cell.
	FrameTime time.Duration
	Actors    map[int]int
	Players   int
}

// A Checkpoint tells of a server's last.
type Checkpoint struct {
	Serial uint64
	// Round and Generation are the map's as it was begun, and Recovered the generation whose dead it holds.
	Round, Generation, Recovered uint64
	// Founds says that it holds a new world's first actors.
	Founds bool
}

// Member returns the living server with an ID, or nil.
func (m *Map) Member(id feed.ID) *Member {
	if i := slices.IndexFunc(m.Members, func(member Member) bool { return member.ID == id }); i >= 0 {
		return &m.Members[i]
	}
	return nil
}

// CellCount returns how many cells a server has.
func (m *Map) CellCount(id feed.ID) (count int) {
	member := m.Member(id)
	for _, owner := range m.Owners {
		if member != nil && owner == member.Number {
			count++
		}
	}
	return count
}

// Lists reports whether a server is a member, or is dead and has yet to be restored.
func (m *Map) Lists(id feed.ID) bool {
	return m.Member(id) != nil || slices.ContainsFunc(m.Dead, func(g Grave) bool { return g.ID == id })
}

// LosesWork reports whether any of the dead had played past its checkpoint.
func (m *Map) LosesWork() bool {
	return slices.ContainsFunc(m.Dead, func(g Grave) bool { return !g.Clean })
}

func newMap(grid Grid, tickRate int) *Map {
	return &Map{
		Format: Format, Grid: grid, Owners: slices.Repeat([]int{NoOwner}, grid.Len()), Epochs: make([]uint32, grid.Len()),
		Frame: 1, Clock: Clock{TickRate: tickRate, Frame: 1}, Round: 1,
	}
}

// ReadMap reads one that may come from anywhere.
func ReadMap(data []byte) (*Map, error) {
	m := new(Map)
	switch err := json.Unmarshal(data, m); {
	case err != nil:
		return nil, fmt.Errorf("the world's map is damaged: %w", err)
	case m.Format != Format:
		return nil, fmt.Errorf("the world's map is of format %d, and this build reads %d", m.Format, Format)
	case !m.Grid.isValid() || len(m.Owners) != m.Grid.Len() || len(m.Epochs) != m.Grid.Len() || m.Clock.TickRate < 1 ||
		m.NextNumber < 0 || m.NextNumber >= numbers || len(m.Members) > numbers ||
		slices.ContainsFunc(m.Owners, func(n int) bool { return n < NoOwner || n >= numbers }) ||
		slices.ContainsFunc(m.Members, func(member Member) bool { return member.Number < 0 || member.Number >= numbers }):
		return nil, errors.New("the world's map is damaged: a number in it is out of range")
	}
	return m, nil
}

func (m *Map) clone() *Map {
	c := *m
	c.Owners, c.Epochs, c.Members, c.Dead = slices.Clone(m.Owners), slices.Clone(m.Epochs), slices.Clone(m.Members), slices.Clone(m.Dead)
	return &c
}

func encode(v any) []byte {
	data, _ := json.Marshal(v) // our structs have nothing that could fail
	return data
}

// numbers is how many servers a world can have at once.
const numbers = 1 << layout.ServerBits

// add gives a new member a number under which no ID at or above its first has been given out.
func (m *Map) add(id feed.ID, name string) error {
	const margin = 1 << 30 << layout.ServerBits // more than the servers can give out between two leases
	if len(m.Members) == numbers {
		return fmt.Errorf("the world has %d game servers, which is the most", numbers)
	}
	for {
		member := Member{ID: id, Name: name, Number: m.NextNumber, FirstID: m.FirstID}
		if m.NextNumber = (m.NextNumber + 1) % numbers; m.NextNumber == 0 {
			m.FirstID = max(m.FirstID, m.LastID) + margin
		}
		if !slices.ContainsFunc(m.Members, func(other Member) bool { return other.Number == member.Number }) {
			m.Members = append(m.Members, member)
			return nil
		}
	}
}

func (m *Map) give(cell, owner int) {
	if m.Owners[cell] != owner {
		m.Owners[cell] = owner
		m.Epochs[cell]++
	}
}
