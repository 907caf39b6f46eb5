package graph_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestLinksCostsGroupsAndStatusCanBeReadBack(t *testing.T) {
	g, err := graph.New(graph.Config{})
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(g.SetNode("all", nodes.NewAlwaysRelevant(g)), g.SetClass("Thing", graph.Class{Route: []string{"all"}}))
	pawn, err1 := g.Spawn("Thing", spatial.Vec3{})
	gun, err2 := g.Spawn("Thing", spatial.Vec3{})
	conn, err3 := g.Connect(graph.ConnConfig{})
	if err := errors.Join(err, err1, err2, err3, g.SetOwnerActor(gun, pawn), g.SetDependent(gun, pawn, true),
		g.SetCost(gun, 50, 5), g.AddGroup("red"), g.AddGroup("blue")); err != nil {
		t.Fatal(err)
	}
	before := g.Status(gun, conn)
	g.Step(func(*graph.Plan) {})

	if g.OwnerActor(gun) != pawn || !slices.Equal(g.Parents(gun), []graph.Actor{pawn}) {
		t.Errorf("the gun is owned by %v and depends on %v", g.OwnerActor(gun), g.Parents(gun))
	}
	if enter, update := g.Cost(gun); enter != 50 || update != 5 {
		t.Errorf("it costs %d and %d", enter, update)
	}
	if groups := slices.Collect(g.Groups()); !slices.Equal(groups, []string{"blue", "red"}) {
		t.Errorf("the groups are %q", groups)
	}
	if after := g.Status(gun, conn); before != graph.StatusAbsent || after != graph.StatusOpen {
		t.Errorf("it went from %v to %v", before, after)
	}
	if nobody := (graph.Actor{}); g.OwnerActor(nobody) != nobody || g.Parents(nobody) != nil || g.Status(nobody, conn) != graph.StatusAbsent {
		t.Error("the zero actor has links")
	}
}

func TestAnExplanationCanUseTheGamesNames(t *testing.T) {
	gun, pawn := graph.Actor{Index: 1, Generation: 1}, graph.Actor{Index: 2, Generation: 1}
	names := map[graph.Actor]string{gun: "the gun", pawn: "the pawn"}
	e := graph.Explanation{Actor: gun, Class: "Gun", Relevant: true, Cause: graph.Cause{Kind: graph.CauseParent, Actor: pawn}}
	got := e.Describe("red", func(a graph.Actor) string { return names[a] })
	if want := "the gun (Gun) is relevant to red. It depends on the pawn,"; !strings.HasPrefix(got, want) {
		t.Errorf("got %q", got)
	}
}
