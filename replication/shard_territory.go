package replication

import (
	"cmp"
	"math"
	"slices"

	"github.com/repgraph/repgraph/replication/internal/export"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A territory is a game server's cells, and what follows from them for each actor: which neighbours
// have it as a ghost, and whether it has strayed. The exporter asks as an actor enters a square, which is
// much smaller than a cell. An actor strays when it is a whole square from all of the server's cells, so
// one that loiters on a border is not passed to and fro.
type territory struct {
	*shard
	ghostRange float64
	peerOf     []*shardPeer // by number

	strays []AnyActor

	// A sweep goes round the actors, to count them and, if the cells have changed, to look at each again.
	cursor            int
	looksAgain        bool
	counting, counted map[int]int
}

func (sh *shard) startTerritory() {
	sh.territory = territory{shard: sh, ghostRange: cmp.Or(sh.config.GhostRange, sh.exporter.UsualReach(), sh.config.Grid.Side/4)}
	sh.exporter.SetBorders(&sh.territory)
}

// change is for new owners of cells, or new servers.
func (t *territory) change() {
	t.peerOf = nil
	for _, p := range t.peers {
		t.peerOf = append(t.peerOf, make([]*shardPeer, max(p.Number+1-len(t.peerOf), 0))...)
		t.peerOf[p.Number] = p
	}
	t.restartSweep()
}

func (t *territory) restartSweep() { t.cursor, t.looksAgain, t.counting = 0, true, nil }

// ownerOf returns nil for a cell that is this server's, or nobody's.
func (t *territory) ownerOf(cell int) *shardPeer {
	if number := t.worldMap.Owners[cell]; number >= 0 && number < len(t.peerOf) {
		return t.peerOf[number]
	}
	return nil
}

// SquareSide implements [export.Borders].
func (t *territory) SquareSide() float64 { return min(t.ghostRange, t.config.Grid.Side) / 8 }

// AppendNeighbours implements [export.Borders].
func (t *territory) AppendNeighbours(outlets []*export.Outlet, x, y float64) []*export.Outlet {
	for cell := range t.worldMap.Grid.Around(x, y, t.ghostRange+2*t.SquareSide()) {
		if p := t.ownerOf(cell); p != nil {
			outlets = append(outlets, p.outlet)
		}
	}
	return outlets
}

// AppendEveryone implements [export.Borders].
func (t *territory) AppendEveryone(outlets []*export.Outlet) []*export.Outlet {
	for _, p := range t.peers {
		outlets = append(outlets, p.outlet)
	}
	return outlets
}

// Visit implements [export.Borders].
func (t *territory) Visit(o *store.Object) {
	if t.destination(o) != nil {
		t.strays = append(t.strays, handleOf(o))
	}
}

// destination returns the server that an actor with a position has strayed to, or nil.
func (t *territory) destination(o *store.Object) *shardPeer {
	if !o.Class().HasPosition() || o.Carrier() != nil {
		return nil
	}
	grid, side := t.worldMap.Grid, t.SquareSide()
	x, y := t.server.world.Up().Ground(o.Position())
	x, y = (math.Floor(x/side)+0.5)*side, (math.Floor(y/side)+0.5)*side
	for cell := range grid.Around(x, y, 1.25*side) {
		if t.ownerOf(cell) == nil {
			return nil
		}
	}
	return t.ownerOf(grid.At(x, y))
}

// refuge returns a server for what has no position, if this one must be rid of it, or nil.
func (t *territory) refuge() *shardPeer {
	if i := slices.IndexFunc(t.peers, t.takesActors); i >= 0 && t.draining {
		return t.peers[i]
	}
	return nil
}

// sweep takes four seconds over a large world.
func (t *territory) sweep() {
	s := t.server
	actors, grid := s.world.Actors(), t.worldMap.Grid
	share := len(actors)/(4*s.TickRate()) + 1
	if t.looksAgain {
		share = max(share, 4096)
	}
	if t.counting == nil {
		t.counting = map[int]int{}
	}
	for end := min(t.cursor+share, len(actors)); t.cursor < end; t.cursor++ {
		o := actors[t.cursor]
		if o == nil || o.IsGhost() || o.IsDying() {
			continue
		}
		if o.Class().HasPosition() {
			t.counting[grid.At(s.world.Up().Ground(s.Graph().Position(inDriver(o))))]++
		}
		if t.looksAgain {
			t.exporter.Refile(o.Handle())
		}
		if t.looksAgain && t.draining {
			t.strays = append(t.strays, handleOf(o))
		}
	}
	if t.cursor >= len(actors) {
		t.cursor, t.looksAgain, t.counted, t.counting = 0, t.draining, t.counting, nil
	}
}
