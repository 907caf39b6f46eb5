package graph_test

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// newCave returns a graph with one connection, which sees from the origin, and a
// class of Things that are culled by distance.
func newCave() (*graph.Graph, graph.Conn) {
	g, _ := graph.New(graph.Config{})
	_ = g.SetNode("world", nearby{g.NewList(graph.ListConfig{Cull: true})})
	_ = g.SetClass("Thing", graph.Class{Route: []string{"world"}})
	conn, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetViewers(conn, graph.Viewer{})
	return g, conn
}

func countPlan(p *graph.Plan) {
	fmt.Println("enters:", len(p.Enters), "updates:", len(p.Updates))
}

func ExampleGraph_SetFor() {
	g, conn := newCave()
	boss, _ := g.Spawn("Thing", spatial.Vec3{X: 5000})

	_ = g.SetFor(boss, conn, graph.NoCull()) // this player is tracking the boss
	g.Step(countPlan)
	// Output: enters: 1 updates: 0
}

func ExampleGraph_Force() {
	g, _ := newCave()
	door, _ := g.Spawn("Thing", spatial.Vec3{})
	g.Step(countPlan)

	_ = g.Set(door, graph.Frequency(0.1))
	_ = g.Force(door) // it has just opened, which cannot wait ten seconds
	g.Step(countPlan)
	// Output:
	// enters: 1 updates: 0
	// enters: 0 updates: 1
}

func ExampleHysteresis() {
	g, conn := newCave()
	tower, _ := g.Spawn("Thing", spatial.Vec3{})

	_ = g.Set(tower, graph.CullDistance(100), graph.Hysteresis(20), graph.CloseFrames(1), graph.Keep(true))
	for _, x := range []float64{110, 100, 110, 130} {
		_ = g.Move(tower, spatial.Vec3{X: x})
		g.Step(func(*graph.Plan) {})
		fmt.Println(x, g.Status(tower, conn))
	}
	// Output:
	// 110 absent
	// 100 open
	// 110 open
	// 130 kept
}

func ExampleGraph_SetBandwidth() {
	g, conn := newCave()
	_, _ = g.Spawn("Thing", spatial.Vec3{X: 1})
	flag, _ := g.Spawn("Thing", spatial.Vec3{X: 100})

	_ = g.SetBandwidth(conn, 20_000)    // bytes a second
	_ = g.Set(flag, graph.Priority(-2)) // the flag goes before nearer actors
	_ = g.SetCost(flag, 700, 8)
	g.Step(countPlan)
	fmt.Println("the flag is", g.Status(flag, conn))
	// Output:
	// enters: 1 updates: 0
	// the flag is open
}

func ExampleGraph_Flush() {
	g, _ := newCave()
	chest, _ := g.Spawn("Thing", spatial.Vec3{})

	_ = g.Set(chest, graph.AutoFlush(false))
	_ = g.SetDormancy(chest, graph.Dormant)
	g.Step(countPlan)

	_ = g.Changed(chest)
	g.Step(countPlan) // the change waits

	_ = g.Flush(chest)
	g.Step(countPlan) // the change is sent, and the chest sleeps on
	// Output:
	// enters: 1 updates: 0
	// enters: 0 updates: 0
	// enters: 0 updates: 1
}

func ExampleGraph_Call() {
	g, _ := newCave()
	bomb, _ := g.Spawn("Thing", spatial.Vec3{})

	_ = g.Call(bomb, graph.Conn{}, true) // to all, even where it has yet to enter
	g.Step(func(p *graph.Plan) {
		for _, call := range p.Calls {
			fmt.Println(p.Conn, "gets the call; it is also the enter:", call.Enters)
		}
	})
	// Output: connection 0.1 gets the call; it is also the enter: true
}

func ExampleGraph_OnFault() {
	g, _ := newCave()
	g.Observe(func(graph.Event) { panic("a bug") })

	var faults []error
	g.OnFault(func(err error) { faults = append(faults, err) })

	_, _ = g.Connect(graph.ConnConfig{})
	g.Step(func(*graph.Plan) {})
	fmt.Println(len(faults))
	// Output: 1
}
