package nodes_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
)

func TestActorStaysUntilTheLastSharedGroupIsLeft(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewGroup(w.Graph, nodes.GroupConfig{})))
	c, stranger, a := w.join(), w.join(), w.spawn(at(1e4, 0))
	for _, name := range []string{"red", "party"} {
		w.ok(w.AddGroup(name))
		w.ok(w.SetMember(c.conn, name, true))
		w.ok(w.SetInGroup(a, name, true))
	}
	w.step()
	w.ok(w.SetMember(c.conn, "red", false))
	w.step()
	wantEqual(t, "gathers", w.gathersIn(func() { w.churn(1, a) }), 0)
	c.wantEvents(enter(a), update(a))
	w.ok(w.SetInGroup(a, "party", false))
	w.step()
	c.wantEvents(leave(a, graph.Relevancy))
	stranger.wantEvents()
}

func TestGroupNodeDeclaresAndServesOnlyItsNamedGroups(t *testing.T) {
	w := newWorld(t)
	w.use(must(nodes.NewGroup(w.Graph, nodes.GroupConfig{Groups: []string{"red"}})))
	w.ok(w.AddGroup("chat"))
	c, mate, friend := w.join(), w.spawn(at(0, 0)), w.spawn(at(0, 0))
	for name, a := range map[string]graph.Actor{"red": mate, "chat": friend} {
		w.ok(w.SetMember(c.conn, name, true))
		w.ok(w.SetInGroup(a, name, true))
	}
	w.step()
	c.wantHolds(mate)
	w.ok(w.RemoveGroup("red"))
	w.step()
	c.wantHolds()
}

func TestGroupNodeWithAnEmptyNameDeclaresNothing(t *testing.T) {
	w := newWorld(t)
	wantError(t, errorOf(nodes.NewGroup(w.Graph, nodes.GroupConfig{Groups: []string{"red", ""}})), graph.ErrInvalid, "empty")
	wantError(t, errorOf(w.Members("red")), graph.ErrUnknown, "red")
}
