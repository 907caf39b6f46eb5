package inspect

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
)

// An explanationView says why one connection gets an actor or a subobject, or does not.
type explanationView struct {
	Connection span `json:"connection"`
	// Nearest says that no connection was picked.
	Nearest  bool  `json:"nearest"`
	Relevant bool  `json:"relevant"`
	Cause    prose `json:"cause"`
	Remedy   prose `json:"remedy"`
	Outlook  prose `json:"outlook"`
}

// explain returns nil if there is no connection.
func (w *world) explain(l label, to graph.Conn, nearest bool) *explanationView {
	e, err := w.graph.Explain(l.Actor, to)
	if err != nil {
		return nil
	}
	var links linker
	account := e.Account(
		func(a graph.Actor) string { return links.mark(w.actorLink(a)) },
		func(c graph.Conn) string { return links.mark(w.connLink(c)) },
	)
	if e.Cause.Kind == graph.CauseDistance && !w.directory.hasPosition(e.Class) {
		account.Cause = "It has no position, so it counts as lying at the origin. " + account.Cause
		if !e.Relevant {
			account.Remedy = "Give its class a position, or route it to a node that tests no distance."
		}
	}
	if e.Relevant && w.stateOf(to) == connAway {
		account.Outlook = "The client is away, and gets nothing until it resumes."
	}
	view := &explanationView{
		w.connLink(to), nearest, e.Relevant,
		links.resolve(account.Cause), links.resolve(account.Remedy), links.resolve(account.Outlook),
	}
	if w.parentOf(l) != 0 {
		w.explainSubobject(view, l, to)
	}
	return view
}

// explainSubobject amends the explanation of a subobject's actor.
func (w *world) explainSubobject(view *explanationView, l label, to graph.Conn) {
	view.Cause = append(prose{{Text: "It goes with "}, w.actorLink(l.Actor), {Text: ", its actor. "}}, view.Cause...)
	if w.maySee(l, to) || w.graph.Reserved(to) {
		return
	}
	// The condition that keeps it away is on the outermost subobject that is withheld.
	withheld := w.tools().Describe(l.ID, to)
	for outer := w.tools().Describe(w.parentOf(l), to); !outer.Visible; outer = w.tools().Describe(w.parentOf(outer.Label), to) {
		withheld = outer
	}
	why, remedy := plain(" has the condition %s, which the connection does not meet.", withheld.Condition), "Change that with SetCondition or ShowTo."
	if len(withheld.Chosen) > 0 {
		why, remedy = slices.Concat(plain(" is shown only to "), linksTo(withheld.Chosen, w.connLink), plain(".")), "Add the connection with ShowTo."
	}
	why = append(prose{w.link(withheld.Label)}, why...)
	if view.Relevant {
		view.Relevant, view.Cause, view.Remedy, view.Outlook = false, why, plain("%s", remedy), nil
		return
	}
	view.Remedy = slices.Concat(view.Remedy, plain(" Besides, "), why)
}

// nearestConn returns the connection whose viewer is nearest to an actor or, if that has no
// position, its owner. Failing those it returns any.
func (w *world) nearestConn(a graph.Actor) (nearest graph.Conn) {
	g := w.graph
	if owner := g.Owner(a); owner != (graph.Conn{}) && !w.directory.hasPosition(g.Class(a)) {
		return owner
	}
	least, position := math.Inf(1), g.Position(a)
	for c := range present(g) {
		if nearest == (graph.Conn{}) {
			nearest = c
		}
		for _, at := range g.Viewpoints(c) {
			if distance := at.Position.Sub(position).Length(); distance < least {
				nearest, least = c, distance
			}
		}
	}
	return nearest
}
