package graph_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

func TestUpAndTickRateFollowTheConfig(t *testing.T) {
	g, err := graph.New(graph.Config{Up: spatial.UpY, TickRate: 60})
	if err != nil {
		t.Fatal(err)
	}
	if g.Up() != spatial.UpY || g.TickRate() != 60 {
		t.Errorf("up is %v and the tick rate %d", g.Up(), g.TickRate())
	}
}

func TestOnlyALiveHandleIsConnected(t *testing.T) {
	g, _ := graph.New(graph.Config{})
	old, _ := g.Connect(graph.ConnConfig{})
	if err := g.Disconnect(old); err != nil {
		t.Fatal(err)
	}
	live, _ := g.Connect(graph.ConnConfig{})
	if !g.Connected(live) || g.Connected(old) || g.Connected(graph.Conn{}) {
		t.Errorf("live %v, old %v, zero %v", g.Connected(live), g.Connected(old), g.Connected(graph.Conn{}))
	}
}

func TestEachGraphKeepsItsOwnData(t *testing.T) {
	g, _ := graph.New(graph.Config{})
	other, _ := graph.New(graph.Config{})
	g.SetData("game")
	if g.Data() != "game" || other.Data() != nil {
		t.Errorf("the data are %v and %v", g.Data(), other.Data())
	}
}
