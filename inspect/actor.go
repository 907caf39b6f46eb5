package inspect

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/graph"
)

// An actorView shows an actor or a subobject.
type actorView struct {
	ID    string `json:"id"`
	Class string `json:"class"`
	// Dot is its actor's handle in a picture, and Ground where that is, unless it has no position.
	Dot    string      `json:"dot"`
	Ground *[2]float64 `json:"ground"`

	Explanation *explanationView `json:"explanation"`
	Facts       []fact           `json:"facts"`
	// HeldBy counts the connections that have it, and Holders names the first.
	HeldBy  int   `json:"heldBy"`
	Holders prose `json:"holders"`
	// State is that of a server's object, and then of its subobjects.
	State *stateView `json:"state"`
}

// actorOf explains an actor to the picked connection or, with none, the nearest.
func actorOf(ctx context.Context, w *world, q *query) (any, error) {
	id, picked := q.values.Get("actor"), q.conn()
	if q.err != nil {
		return nil, q.err
	}
	view := new(actorView)
	return view, w.visitGraph(ctx, func(g *graph.Graph) error {
		l, ok := w.directory.find(id)
		if !ok {
			return refuse(http.StatusGone, "there is no actor %.40q here", id)
		}
		view.ID, view.Class, view.Dot = w.directory.idOf(l), l.Class, handleText(l.Actor)
		if w.directory.hasPosition(g.Class(l.Actor)) {
			x, y := g.Up().Ground(g.Position(l.Actor))
			view.Ground = &[2]float64{x, y}
		}
		to := picked
		if !g.Connected(to) {
			to = w.nearestConn(l.Actor)
		}
		holders := w.holdersOf(l)
		view.HeldBy, view.Holders = len(holders), linksTo(holders, w.connLink)
		if len(w.gateways()) > 0 {
			view.Holders = append(view.Holders, span{Text: " here. Only the gateways know what their players hold."})
		}
		view.Facts = slices.Concat(w.ghostFacts(l.Actor), w.labelFacts(l), w.actorFacts(l.Actor))
		view.Explanation, view.State = w.explain(l, to, to != picked), w.objectState(l, to)
		return nil
	})
}

func (w *world) labelFacts(l label) (facts []fact) {
	if parent := w.parentOf(l); parent != 0 {
		facts = append(facts, fact{"Part of", prose{w.referenceLink(parent)}})
	}
	if l.Name != "" {
		facts = append(facts, fact{"Placed as", plain("%s", placedName(l))})
	}
	if l.Key != nil {
		facts = append(facts, fact{"Key", plain("%.*s", maxValueText, formatKey(l.Key))})
	}
	return facts
}

func placedName(l label) string {
	if l.Level == "" {
		return l.Name
	}
	return fmt.Sprintf("%s, in level %s", l.Name, l.Level)
}

func (w *world) actorFacts(a graph.Actor) []fact {
	g, position, owner := w.graph, plain("none"), plain("none")
	if at := g.Position(a); w.directory.hasPosition(g.Class(a)) {
		position = plain("%.2f, %.2f, %.2f", at.X, at.Y, at.Z)
	}
	if c := g.Owner(a); c != (graph.Conn{}) {
		owner = w.ownerProse(c)
	}
	if through := g.OwnerActor(a); through != (graph.Actor{}) {
		owner = append(owner, span{Text: ", through "}, w.actorLink(through))
	}
	facts := []fact{{"Position", position}, {"Dormancy", plain("%v", g.Dormancy(a))}, {"Owner", owner}}
	if carrier := g.Carrier(a); carrier != (graph.Actor{}) {
		facts = append(facts, fact{"Rides on", prose{w.actorLink(carrier)}})
	}
	if riders := g.Riders(a); len(riders) > 0 {
		facts = append(facts, fact{"Carries", linksTo(riders, w.actorLink)})
	}
	if groups := g.GroupsOf(a); len(groups) > 0 {
		facts = append(facts, fact{"Groups", plain("%.*s", maxValueText, strings.Join(groups, ", "))})
	}
	return facts
}

func (w *world) ownerProse(c graph.Conn) prose {
	if state := w.stateOf(c); state == connAway || state == connAbsent && !w.isElsewhere(c) {
		return prose{w.connLink(c), {Text: fmt.Sprintf(" (%v)", state)}}
	}
	return prose{w.connLink(c)}
}

// holdersOf returns the connections that have an actor or a subobject.
func (w *world) holdersOf(l label) (holders []graph.Conn) {
	for c := range w.graph.Conns() {
		if status := w.graph.Status(l.Actor, c); status != graph.StatusAbsent && status != graph.StatusWaiting && w.maySee(l, c) {
			holders = append(holders, c)
		}
	}
	return holders
}
