package inspect

import (
	"context"
	"iter"
	"net/http"
	"strconv"
	"strings"

	"github.com/repgraph/repgraph/graph"
)

const (
	maxListed     = 100
	maxHeldListed = 40
	maxHeldRead   = 1 << 16
)

// A connectionRow is a connection as it is listed.
type connectionRow struct {
	ID   string    `json:"id"`
	Link *linkView `json:"link"` // nil in a bare graph
}

type linkView struct {
	Identity    string  `json:"identity"`
	Address     string  `json:"address"`
	RTTMillis   float64 `json:"rttMillis"`
	Loss        float64 `json:"loss"`
	BytesSent   uint64  `json:"bytesSent"`
	QueuedBytes int     `json:"queuedBytes"`
}

type connectionList struct {
	Matches int             `json:"matches"`
	Rows    []connectionRow `json:"rows"`
}

type connectionView struct {
	connectionRow
	Frame   graph.Frame  `json:"frame"`
	Viewers [][2]float64 `json:"viewers"`
	// Held is by class. Partial says that there were too many to count.
	Held    map[string]*holding `json:"held"`
	Partial bool                `json:"partial"`
}

// A holding is the actors of one class that a connection has, or waits for.
type holding struct {
	ByStatus [graph.StatusKept + 1]int `json:"byStatus"`
	First    []string                  `json:"first"`
}

func (w *world) connectionRow(c graph.Conn) connectionRow {
	row := connectionRow{ID: idOf(c)}
	if w.server == nil {
		return row
	}
	if conn := w.server.ConnOf(c); conn != nil {
		peer, stats := conn.Peer(), conn.Stats()
		row.Link = &linkView{peer.Identity, peer.Address, stats.RTT.Seconds() * 1000, stats.Loss, stats.BytesSent, stats.QueuedBytes}
	}
	return row
}

// connectionsOf lists those whose index is the text sought, or whose identity or
// address contains it.
func connectionsOf(ctx context.Context, w *world, q *query) (any, error) {
	text := strings.ToLower(q.values.Get("find"))
	index, notIndex := strconv.ParseUint(strings.Split(text, ".")[0], 10, 32)
	list := new(connectionList)
	return list, w.visitGraph(ctx, func(g *graph.Graph) error {
		for c := range present(g) {
			if text != "" && (notIndex != nil || uint64(c.Index) != index) && !w.peerHas(c, text) {
				continue
			}
			list.Matches++
			if list.Matches <= maxListed {
				list.Rows = append(list.Rows, w.connectionRow(c))
			}
		}
		return nil
	})
}

func (w *world) peerHas(c graph.Conn, text string) bool {
	if w.server == nil {
		return false
	}
	conn := w.server.ConnOf(c)
	return conn != nil && (strings.Contains(strings.ToLower(conn.Peer().Identity), text) || strings.Contains(conn.Peer().Address, text))
}

func connectionOf(ctx context.Context, w *world, q *query) (any, error) {
	c := q.conn()
	if q.err != nil {
		return nil, q.err
	}
	view := &connectionView{Held: map[string]*holding{}}
	return view, w.visitGraph(ctx, func(g *graph.Graph) error {
		if !g.Connected(c) {
			return refuse(http.StatusNotFound, "%v is gone", c)
		}
		view.connectionRow, view.Frame = w.connectionRow(c), g.Frame()-1
		for _, at := range g.Viewpoints(c) {
			x, y := g.Up().Ground(at.Position)
			view.Viewers = append(view.Viewers, [2]float64{x, y})
		}
		view.countHeld(g, c)
		return nil
	})
}

func (v *connectionView) countHeld(g *graph.Graph, c graph.Conn) {
	read := 0
	for a, status := range g.Held(c) {
		read++
		if read > maxHeldRead {
			v.Partial = true
			return
		}
		if !g.Alive(a) {
			continue // it leaves in the next step
		}
		held := v.Held[g.Class(a)]
		if held == nil {
			held = new(holding)
			v.Held[g.Class(a)] = held
		}
		held.ByStatus[status]++
		if len(held.First) < maxHeldListed {
			held.First = append(held.First, idOf(a))
		}
	}
}

// present yields a graph's connections, without those that are reserved for absent players.
func present(g *graph.Graph) iter.Seq[graph.Conn] {
	return func(yield func(graph.Conn) bool) {
		for c := range g.Conns() {
			if !g.Reserved(c) && !yield(c) {
				return
			}
		}
	}
}
