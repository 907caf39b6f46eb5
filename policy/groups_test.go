package policy_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy"
)

// spawnTeammate returns a distant actor that is in a group with the connection.
func (w *world) spawnTeammate() graph.Actor {
	a := w.spawn("Player", 999)
	check(w.AddGroup("red"))
	check(w.SetMember(w.conn, "red", true))
	check(w.SetInGroup(a, "red", true))
	return a
}

func TestTheDefaultPolicyHasAGroupNodeOnceAnActorIsInAGroup(t *testing.T) {
	w := newArena(t)
	check(w.binding.Apply(policy.Default()))
	if w.binding.HasGroupNode() {
		t.Error("a game with no groups has a group node")
	}
	mate := w.spawnTeammate()
	w.wantHeld(mate)

	check(w.binding.Apply(policy.Default()))
	if told := w.run(10); told != (tally{}) {
		t.Errorf("after the same policy again, the connection was told %+v", told)
	}
	w.apply("version: 1").wantHeld()
	check(w.binding.Apply(policy.Default()))
	w.wantHeld(mate)
}

func TestTheDefaultPolicyNeverBypassesTheGamesOwnGroupNode(t *testing.T) {
	w := newArena(t)
	check(w.binding.Apply(policy.Default()))
	never := func(graph.Conn, graph.Actor) bool { return false }
	teams := must(nodes.NewGroup(w.Graph, nodes.GroupConfig{}))
	check(w.SetNode("teams", must(nodes.NewFilter(w.Graph, nodes.FilterConfig{Allow: never, Inner: teams}))))
	w.spawnTeammate()
	w.wantHeld()
}
