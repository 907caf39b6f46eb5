package replication

import (
	"bytes"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/replication/internal/export"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// This file tells a gateway what decides its player's view, and takes back what the player sees.

type seenActor struct {
	handle graph.Actor
	sight  *sight
}

// showAgain is for a new seat, or a new game server.
func (r *remote) showAgain() {
	r.view = nil
	r.ViewChanges(store.Handle(r.peer.handle))
	r.refile()
}

// refile has the actors that are pinned to the player follow it to another gateway, or to none.
func (r *remote) refile() {
	for _, a := range slices.AppendSeq(slices.Clone(r.followed), r.server.Graph().Owned(r.peer.handle)) {
		r.exporter.Refile(store.Handle(a))
	}
	r.exporter.RefileAdded(store.Handle(r.peer.handle))
}

func (r *remote) takeSights(sights *relay.Sights) {
	for _, id := range sights.Unseen {
		r.sees[id].note(r.peer.handle, false)
		delete(r.sees, id)
		if sh := r.server.shard; sh != nil {
			sh.noteSeer(id, r, false)
		}
	}
	for _, id := range sights.Seen {
		r.see(id)
		if sh := r.server.shard; sh != nil {
			sh.noteSeer(id, r, true)
		}
	}
}

// see is for an ID that the player has been sent, whether or not this server has that actor.
func (r *remote) see(id ID) {
	if r.sees == nil {
		r.sees = map[ID]seenActor{}
	}
	r.sees[id].note(r.peer.handle, false)
	r.sees[id], _ = r.server.seenActor(id)
	r.sees[id].note(r.peer.handle, true)
}

// seenActor returns an actor, if it is of a class whose viewers the game has asked about.
func (s *Server) seenActor(id ID) (seen seenActor, ok bool) {
	o := s.world.Find(id)
	if o == nil || o.Root() != o || s.sights == nil || s.sights[o.Class().Number()] == nil {
		return seen, false
	}
	return seenActor{inDriver(o), s.sights[o.Class().Number()]}, true
}

// note does nothing for the zero value.
func (a seenActor) note(viewer graph.Conn, sees bool) {
	if a.sight != nil {
		a.sight.Note(graph.Sighting{Actor: a.handle, Conn: viewer, Seen: sees})
	}
}

func (r *remote) sendView() {
	r.viewChanged = false
	g := r.server.Graph()
	if !g.Connected(r.peer.handle) {
		return
	}
	conn, pawn := facts.In(g).ViewFacts(facts.Handle(r.peer.handle), r.exporter)
	view := r.views.Append(nil, &relay.View{Conn: conn, Pawn: ID(pawn)})
	if !bytes.Equal(view, r.view) {
		r.view = view
		r.direct(relay.Directive{View: view})
	}
	if facts.In(g).TakeRenewal(facts.Handle(r.peer.handle)) {
		r.direct(relay.Directive{Renew: true})
	}
	followed := []graph.Actor{r.peer.conn.pawn.InGraph()}
	for _, viewer := range g.Viewers(r.peer.handle) {
		followed = append(followed, viewer.Target)
	}
	r.follow(followed)
}

// follow has the player's gateway get just those actors for the sake of its view.
func (r *remote) follow(actors []graph.Actor) {
	if slices.Equal(actors, r.followed) {
		return
	}
	for _, a := range r.followed {
		r.exporter.SetFollowed(store.Handle(a), store.Handle(r.peer.handle), false)
	}
	for _, a := range actors {
		r.exporter.SetFollowed(store.Handle(a), store.Handle(r.peer.handle), true)
	}
	r.followed = actors
}

// OutletOf implements [export.Players].
func (g *gateways) OutletOf(conn store.Handle) *export.Outlet {
	if r := g.remoteOf(conn); r != nil && r.seat != nil {
		return r.seat.session.outlet
	}
	return nil
}

// Recheck implements [export.Players].
func (g *gateways) Recheck(conn store.Handle) {
	if r := g.remoteOf(conn); r != nil {
		r.direct(relay.Directive{Recheck: true})
	}
}

// ViewChanges implements [export.Players].
func (g *gateways) ViewChanges(conn store.Handle) {
	if r := g.remoteOf(conn); r != nil && !r.viewChanged {
		r.viewChanged, g.viewsChanged = true, append(g.viewsChanged, r)
	}
}
