package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

type heldList struct {
	page
	Rows []heldRow `json:"rows"`
}

type heldRow struct {
	actorRow
	Status graph.Status `json:"status"`
	// Overdue is in frames, and is given only in the list of what waits.
	Overdue int `json:"overdue"`
}

// A holding is an actor that a connection has, or waits for.
type holding struct {
	actor   graph.Actor
	overdue int
}

// heldOf lists a connection's actors of one class or, with none, those that wait, the longest first.
func heldOf(ctx context.Context, w *world, q *query) (any, error) {
	list, c, class := &heldList{page: q.page()}, q.conn(), q.values.Get("class")
	if q.err != nil {
		return nil, q.err
	}
	var all []holding
	err := w.visitGraph(ctx, func(g *graph.Graph) error {
		all = holdings(g, c, class)
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b holding) int { return cmp.Or(b.overdue-a.overdue, cmp.Compare(a.actor.Index, b.actor.Index)) })
	shown := cut(&list.page, all)
	return list, w.visitGraph(ctx, func(g *graph.Graph) error {
		for _, h := range shown {
			if l, ok := w.directory.labelOf(h.actor); ok {
				list.Rows = append(list.Rows, heldRow{w.actorRow(l), g.Status(h.actor, c), h.overdue})
			}
		}
		return nil
	})
}

func holdings(g *graph.Graph, c graph.Conn, class string) (all []holding) {
	if class == "" {
		for a, frames := range g.Overdue(c) {
			all = append(all, holding{a, frames})
		}
		return all
	}
	for a := range g.Held(c) {
		if g.Class(a) == class {
			all = append(all, holding{actor: a})
		}
	}
	return all
}
