package inspect

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// maxHeldCounted is how many of a connection's actors are counted by class.
const maxHeldCounted = 1 << 16

type connectionView struct {
	connectionRow
	Viewers    [][2]float64    `json:"viewers"`
	Facts      []fact          `json:"facts"`
	Starvation *starvationView `json:"starvation"`
	// Held counts its actors by class and status. Partial says that there were too many to count.
	Held    map[string]*[graph.StatusKept + 1]int `json:"held"`
	Partial bool                                  `json:"partial"`
}

// A starvationView says what did not fit on a connection, and what its limits are.
type starvationView struct {
	Enters  int `json:"enters"`
	Updates int `json:"updates"`
	// Longest is the most frames for which one of them has been passed over.
	Longest  int  `json:"longest"`
	Channels int  `json:"channels"`
	Full     bool `json:"full"`
	// Rate is the bytes a second that it gets, and ByNetwork says that its bandwidth would allow more.
	Rate      int  `json:"rate"`
	ByNetwork bool `json:"byNetwork"`
}

// connectionOf shows a connection or, if that has gone, the one that now has its identity.
func connectionOf(ctx context.Context, w *world, q *query) (any, error) {
	c := q.conn()
	if q.err != nil {
		return nil, q.err
	}
	view := &connectionView{Held: map[string]*[graph.StatusKept + 1]int{}}
	return view, w.visitGraph(ctx, func(g *graph.Graph) error {
		if !g.Connected(c) {
			c = w.connWith(q.values.Get("identity"))
		}
		if !g.Connected(c) {
			return refuse(http.StatusGone, "there is no such connection")
		}
		view.connectionRow, view.Facts, view.Starvation = w.connectionRow(c), w.connFacts(c), starvationOf(g, c)
		for _, at := range g.Viewpoints(c) {
			x, y := g.Up().Ground(at.Position)
			view.Viewers = append(view.Viewers, [2]float64{x, y})
		}
		view.countHeld(g, c)
		return nil
	})
}

func (w *world) connWith(identity string) graph.Conn {
	for c := range w.graph.Conns() {
		if identity != "" && w.directory.player(c).identity == identity {
			return c
		}
	}
	return graph.Conn{}
}

func (w *world) connFacts(c graph.Conn) (facts []fact) {
	facts = w.gatewayFacts(c)
	if pawn := w.directory.player(c).pawn; pawn != 0 {
		facts = append(facts, fact{"Pawn", prose{w.referenceLink(pawn)}})
	}
	if owned := slices.Collect(w.graph.Owned(c)); len(owned) > 0 {
		facts = append(facts, fact{"Owns", linksTo(owned, w.actorLink)})
	}
	return facts
}

func starvationOf(g *graph.Graph, c graph.Conn) *starvationView {
	stats := g.ConnStats(c)
	if stats.Waiting == 0 {
		return nil
	}
	rate := min(stats.Bandwidth, cmp.Or(stats.PathRate, graph.Unlimited))
	view := &starvationView{Channels: stats.Channels, Full: stats.Full, Rate: rate, ByNetwork: rate < stats.Bandwidth}
	for a, frames := range g.Overdue(c) {
		if g.Status(a, c) == graph.StatusWaiting {
			view.Enters++
		} else {
			view.Updates++
		}
		view.Longest = max(view.Longest, frames)
	}
	return view
}

func (v *connectionView) countHeld(g *graph.Graph, c graph.Conn) {
	read := 0
	for a, status := range g.Held(c) {
		read++
		if read > maxHeldCounted {
			v.Partial = true
			return
		}
		if !g.Alive(a) {
			continue // it leaves in the next step
		}
		if v.Held[g.Class(a)] == nil {
			v.Held[g.Class(a)] = new([graph.StatusKept + 1]int)
		}
		v.Held[g.Class(a)][status]++
	}
}
