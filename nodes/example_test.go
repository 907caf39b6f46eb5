package nodes_test

import (
	"errors"
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

// show steps one frame and prints what enters and leaves. Like the examples, it
// leaves out the checking of errors.
func show(g *graph.Graph) {
	g.Step(func(p *graph.Plan) {
		for _, l := range p.Leaves {
			fmt.Println(g.Class(l.Actor), "leaves:", l.Reason)
		}
		for _, e := range p.Enters {
			fmt.Println(g.Class(e.Actor), "enters")
		}
	})
}

func Example() {
	g, _ := graph.New(graph.Config{})
	grid, _ := nodes.NewGrid(g, nodes.GridConfig{})
	_ = g.SetNode("world", grid)
	_ = g.SetNode("everyone", nodes.NewAlwaysRelevant(g))
	_ = g.SetClass("Match", graph.Class{Route: []string{"everyone"}})
	_ = g.SetClass("Wolf", graph.Class{Route: []string{"world"}})

	conn, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetViewers(conn, graph.Viewer{})
	_, _ = g.Spawn("Match", spatial.Vec3{})
	wolf, _ := g.Spawn("Wolf", spatial.Vec3{X: 400})
	show(g)

	fmt.Println("the wolf comes near")
	_ = g.Move(wolf, spatial.Vec3{X: 100})
	show(g)
	// Output:
	// Match enters
	// the wolf comes near
	// Wolf enters
}

func ExampleNewGrid() {
	g, _ := graph.New(graph.Config{})
	grid, err := nodes.NewGrid(g, nodes.GridConfig{})
	if err == nil {
		err = errors.Join(g.SetNode("world", grid), g.SetClass("Wolf", graph.Class{Route: []string{"world"}}))
	}
	fmt.Println(err)
	// Output: <nil>
}

func ExampleGroup() {
	g, _ := graph.New(graph.Config{})
	teams, _ := nodes.NewGroup(g, nodes.GroupConfig{Groups: []string{"red", "blue"}})
	_ = g.SetNode("teams", teams)
	_ = g.SetClass("Marker", graph.Class{})

	marker, _ := g.Spawn("Marker", spatial.Vec3{X: 9000})
	_ = g.SetInGroup(marker, "red", true)
	conn, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetMember(conn, "red", true)
	show(g)
	// Output: Marker enters
}

func ExampleVolume() {
	g, _ := graph.New(graph.Config{})
	interiors, _ := nodes.NewVolume(g, nodes.VolumeConfig{Volumes: map[string]spatial.Box{
		"inn": {Max: spatial.Vec3{X: 20, Y: 10, Z: 4}},
	}})
	_ = g.SetNode("interiors", interiors)
	_ = g.SetClass("Table", graph.Class{Route: []string{"interiors"}})
	_, _ = g.Spawn("Table", spatial.Vec3{X: 2, Y: 5})

	conn, _ := g.Connect(graph.ConnConfig{})
	for _, x := range []float64{-1, 1} {
		fmt.Println("the viewer is at", x)
		_ = g.SetViewers(conn, graph.Viewer{Position: spatial.Vec3{X: x, Y: 5, Z: 2}})
		show(g)
	}
	// Output:
	// the viewer is at -1
	// the viewer is at 1
	// Table enters
}

func ExampleFilter() {
	g, _ := graph.New(graph.Config{})
	spotted := map[graph.Actor]bool{}
	fog, _ := nodes.NewFilter(g, nodes.FilterConfig{
		Allow: func(_ graph.Conn, a graph.Actor) bool { return spotted[a] },
	})
	_ = g.SetNode("fog", fog)
	_ = g.SetClass("Spy", graph.Class{Route: []string{"fog"}})

	conn, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetViewers(conn, graph.Viewer{})
	spy, _ := g.Spawn("Spy", spatial.Vec3{X: 10})
	show(g)

	fmt.Println("spotted")
	spotted[spy] = true
	_ = fog.RecheckActor(spy)
	show(g)
	// Output:
	// spotted
	// Spy enters
}

// Nocturnal makes its actors relevant, within their cull distances, only at night.
type Nocturnal struct {
	graph *graph.Graph
	list  *graph.List
	night bool
}

func NewNocturnal(g *graph.Graph) *Nocturnal {
	return &Nocturnal{graph: g, list: g.NewList(graph.ListConfig{Cull: true})}
}

func (n *Nocturnal) Add(a graph.Actor)    { n.list.Add(a) }
func (n *Nocturnal) Remove(a graph.Actor) { n.list.Remove(a) }

func (n *Nocturnal) Gather(v *graph.View) {
	if n.night {
		v.Add(n.list)
	}
	v.Steady()
}

func (n *Nocturnal) SetNight(night bool) {
	n.night = night
	n.graph.Regather()
}

func Example_customNode() {
	g, _ := graph.New(graph.Config{})
	nocturnal := NewNocturnal(g)
	_ = g.SetNode("nocturnal", nocturnal)
	_ = g.SetClass("Owl", graph.Class{Route: []string{"nocturnal"}})

	conn, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetViewers(conn, graph.Viewer{})
	_, _ = g.Spawn("Owl", spatial.Vec3{X: 10})
	show(g)

	fmt.Println("night falls")
	nocturnal.SetNight(true)
	show(g)
	// Output:
	// night falls
	// Owl enters
}
