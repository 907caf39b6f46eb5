package inspect

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/graph"
)

// A connState is how a connection fares. web/palette.js has them in this order.
type connState uint8

const (
	connServed  connState = iota
	connStarved           // some of its enters or updates did not fit
	connAway              // its link has dropped, and it may yet resume
	connAbsent            // it is kept for a player of a save, who has yet to join
)

func (s connState) String() string { return [...]string{"served", "starved", "away", "absent"}[s] }

// A connectionRow is a connection as it is listed. Its ID is a handle, which the page never shows.
type connectionRow struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Identity string    `json:"identity"`
	State    connState `json:"state"`
	Waiting  int       `json:"waiting"`
	Link     *linkView `json:"link"` // nil unless a server has its client
}

type linkView struct {
	Address     string  `json:"address"`
	RTTMillis   float64 `json:"rttMillis"`
	Loss        float64 `json:"loss"`
	BytesSent   uint64  `json:"bytesSent"`
	QueuedBytes int     `json:"queuedBytes"`
}

type connectionList struct {
	page
	Rows []connectionRow `json:"rows"`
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

func (w *world) stateOf(c graph.Conn) connState {
	if w.graph.Reserved(c) {
		return connAbsent
	}
	if w.server != nil {
		if conn := w.server.ConnOf(c); conn != nil && conn.Away() {
			return connAway
		}
	}
	if w.graph.ConnStats(c).Waiting > 0 {
		return connStarved
	}
	return connServed
}

func (w *world) countStarved() (n int) {
	for c := range w.graph.Conns() {
		if w.graph.ConnStats(c).Waiting > 0 {
			n++
		}
	}
	return n
}

func (w *world) connectionRow(c graph.Conn) connectionRow {
	p := w.directory.player(c)
	row := connectionRow{ID: handleText(c), Name: p.name, Identity: p.identity, State: w.stateOf(c), Waiting: w.graph.ConnStats(c).Waiting}
	if p.conn != nil {
		stats := p.conn.Stats()
		row.Link = &linkView{p.conn.Peer().Address, stats.RTT.Seconds() * 1000, stats.Loss, stats.BytesSent, stats.QueuedBytes}
	}
	return row
}

// connectionsOf lists those whose name or address has the text sought. It can keep to
// those that hold an actor, or to those on which something waits, the worst first.
func connectionsOf(ctx context.Context, w *world, q *query) (any, error) {
	list, text, holding := &connectionList{page: q.page()}, strings.ToLower(q.values.Get("find")), q.values.Get("holding")
	if q.err != nil {
		return nil, q.err
	}
	return list, w.visitGraph(ctx, func(g *graph.Graph) error {
		conns := slices.DeleteFunc(slices.Collect(g.Conns()), w.isElsewhere)
		if holding != "" {
			conns = nil
			if l, ok := w.directory.find(holding); ok {
				conns = w.holdersOf(l)
			}
		}
		if text != "" {
			conns = slices.DeleteFunc(conns, func(c graph.Conn) bool { return !w.directory.player(c).matches(text) })
		}
		if q.values.Get("starved") != "" {
			conns = slices.DeleteFunc(conns, func(c graph.Conn) bool { return g.ConnStats(c).Waiting == 0 })
			slices.SortStableFunc(conns, func(a, b graph.Conn) int { return g.ConnStats(b).Waiting - g.ConnStats(a).Waiting })
		}
		for _, c := range cut(&list.page, conns) {
			list.Rows = append(list.Rows, w.connectionRow(c))
		}
		return nil
	})
}

func (p player) matches(lowerText string) bool {
	return strings.Contains(strings.ToLower(p.name), lowerText) || p.conn != nil && strings.Contains(p.conn.Peer().Address, lowerText)
}
