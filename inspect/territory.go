package inspect

import (
	"cmp"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
)

// A territory is the cells of a shared world, as one of its game servers knows them. web/territory.js draws it.
type territory struct {
	West    float64 `json:"west"`
	South   float64 `json:"south"`
	Side    float64 `json:"side"`
	Columns int     `json:"columns"`
	// Owners has the number of each cell's server.
	Owners    []int          `json:"owners"`
	Epochs    []uint32       `json:"epochs"`
	Servers   []serverView   `json:"servers"`
	Handovers []handoverView `json:"handovers"`

	Ghosts     int    `json:"ghosts"`
	HandedOver uint64 `json:"handedOver"`
	Received   uint64 `json:"received"`
}

type serverView struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
	Cells  int    `json:"cells"`
	Self   bool   `json:"self"`
}

type handoverView struct {
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
	Arrived bool    `json:"arrived"`
	// Age goes from 0 to 1 while it is shown.
	Age float64 `json:"age"`
}

// shard returns nil unless the world is a game server's share of a larger one.
func (w *world) shard() introspect.Shard {
	if w.server == nil {
		return nil
	}
	return w.server.Tools(introspect.Key{}).Shard()
}

func (p *picture) addTerritory(w *world) {
	const secondsShown = 3
	shard := w.shard()
	if shard == nil || shard.Status().Map == nil {
		return
	}
	status := shard.Status()
	m, grid := status.Map, status.Map.Grid
	t := &territory{
		West: grid.West, South: grid.South, Side: grid.Side, Columns: grid.Columns, Owners: m.Owners, Epochs: m.Epochs,
		Ghosts: status.Ghosts, HandedOver: status.HandedOver, Received: status.Received,
	}
	cells := map[int]int{}
	for _, owner := range m.Owners {
		cells[owner]++
	}
	for _, member := range m.Members {
		t.Servers = append(t.Servers, serverView{member.Number, cmp.Or(member.Name, member.ID.String()), cells[member.Number], member.ID == status.ID})
	}
	for _, c := range shard.Crossings() {
		if age := float64(w.server.Frame()-c.Frame) / float64(secondsShown*w.server.TickRate()); age < 1 {
			t.Handovers = append(t.Handovers, handoverView{c.X, c.Y, c.Arrived, age})
		}
	}
	p.Territory = t
	p.Bounds = p.Bounds.including(grid.West, grid.South).including(grid.West+float64(grid.Columns)*grid.Side, grid.South+float64(grid.Rows)*grid.Side)
}

func (w *world) isElsewhere(c graph.Conn) bool {
	return w.graph.Reserved(c) && w.directory.player(c).isElsewhere
}

func (w *world) ghostFacts(a graph.Actor) []fact {
	shard := w.shard()
	if shard == nil {
		return nil
	}
	actor, _ := w.server.ActorOf(a)
	if !actor.IsGhost() {
		return nil
	}
	return []fact{{"Ghost", plain("%.80s has this actor, and here it can only be read", cmp.Or(shard.WriterName(actor.ID()), "another game server"))}}
}
