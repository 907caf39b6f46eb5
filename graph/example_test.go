package graph_test

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// nearby is about the smallest node: one list, culled by distance. The list
// supplies Add and Remove.
type nearby struct{ *graph.List }

func (n nearby) Gather(v *graph.View) {
	v.Add(n.List)
	v.Steady()
}

// Errors are left unchecked here, to keep it short.
func Example() {
	g, _ := graph.New(graph.Config{})
	_ = g.SetNode("world", nearby{g.NewList(graph.ListConfig{Cull: true})})
	_ = g.SetClass("Wolf", graph.Class{Route: []string{"world"}, Settings: []graph.Setting{graph.CloseFrames(1)}})

	player, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetViewers(player, graph.Viewer{})
	wolf, _ := g.Spawn("Wolf", spatial.Vec3{X: 500})

	for _, x := range []float64{200, 100, 50, 300} {
		_ = g.Move(wolf, spatial.Vec3{X: x})
		g.Step(func(p *graph.Plan) {
			for _, l := range p.Leaves {
				fmt.Println("frame", p.Frame, "leave:", l.Reason)
			}
			for _, e := range p.Enters {
				fmt.Println("frame", p.Frame, "enter at", g.Position(e.Actor).X)
			}
			for _, u := range p.Updates {
				fmt.Println("frame", p.Frame, "update to", g.Position(u.Actor).X)
			}
		})
	}
	// Output:
	// frame 2 enter at 100
	// frame 3 update to 50
	// frame 4 leave: relevancy
}

func ExampleGraph_Set() {
	g, _ := graph.New(graph.Config{})
	_ = g.SetClass("Boss", graph.Class{})
	boss, _ := g.Spawn("Boss", spatial.Vec3{})

	err := g.Set(boss, graph.CullDistance(400), graph.Frequency(10))
	fmt.Println(g.Settings(boss).PeriodFrames, err)
	// Output: 3 <nil>
}

func ExampleGraph_Explain() {
	g, _ := graph.New(graph.Config{})
	_ = g.SetNode("world", nearby{g.NewList(graph.ListConfig{Cull: true})})
	_ = g.SetClass("Chest", graph.Class{Route: []string{"world"}, Settings: []graph.Setting{graph.CullDistance(60)}})
	player, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetViewers(player, graph.Viewer{})
	chest, _ := g.Spawn("Chest", spatial.Vec3{X: 75})
	g.Step(func(*graph.Plan) {})

	why, _ := g.Explain(chest, player)
	fmt.Println(why)
	// Output:
	// actor 0.1 (Chest) is not relevant to connection 0.1. It is 75 away, beyond its cull distance of 60. Bring a viewer within 60 of it, or raise its cull_distance to 75.
}

func ExampleGraph_Lost() {
	g, _ := graph.New(graph.Config{})
	_ = g.SetNode("everyone", nearby{g.NewList(graph.ListConfig{})})
	_ = g.SetClass("Match", graph.Class{Route: []string{"everyone"}})
	player, _ := g.Connect(graph.ConnConfig{ManualRelease: true})
	match, _ := g.Spawn("Match", spatial.Vec3{})
	count := func(p *graph.Plan) { fmt.Println("enters:", len(p.Enters)) }

	g.Step(count)
	g.Step(count)
	g.Lost(player, g.Channel(match, player), graph.EnterPart)
	g.Step(count)
	// Output:
	// enters: 1
	// enters: 0
	// enters: 1
}
