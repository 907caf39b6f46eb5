package policy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

func Example() {
	p, err := policy.Parse("game.yaml", []byte(`
classes:
  Chest: {frequency: 0.1, cull_distance: 60}
`))
	if err != nil {
		log.Fatal(err)
	}
	g, err := p.Build()
	if err != nil {
		log.Fatal(err)
	}
	chest, _ := g.Spawn("Chest", spatial.Vec3{X: 10})
	fmt.Println(g.Settings(chest).PeriodFrames, "frames")
	// Output: 300 frames
}

func ExampleBinding_Apply() {
	g, _ := graph.New(graph.Config{})
	binding := policy.Bind(g, policy.Class{Name: "Player", Spatial: true})
	for _, text := range []string{
		"classes: {Player: {cull_distance: 80}}",
		"classes: {Playr: {cull_distance: 20}}",
	} {
		p, err := policy.Parse("game.yaml", []byte(text))
		if err == nil {
			err = binding.Apply(p)
		}
		if err != nil {
			fmt.Println(err)
		}
	}
	player, _ := g.Spawn("Player", spatial.Vec3{})
	fmt.Println(g.Settings(player).CullDistance)
	// Output:
	// game.yaml:1:11: class "Playr": the game has no such class; did you mean "Player"?
	// 80
}

func ExampleLoad() {
	p, err := policy.Load("game.yaml") // or policy.Default(), which has the three nodes above
	if err != nil {
		log.Fatal(err)
	}
	g, err := p.Build() // a *graph.Graph, for a server with its own wire format
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(g.Config().TickRate)
}

func ExampleWithNodeType() {
	type floorsConfig struct {
		FloorHeight float64 `policy:",required,above=0,unit=m"`
	}
	newFloors := func(g *graph.Graph, config floorsConfig) (graph.Node, error) {
		return nodes.NewGrid(g, nodes.GridConfig{CellSize: config.FloorHeight}) // examples/customnode has a node of its own
	}
	canSee := func(g *graph.Graph, _ graph.Conn, a graph.Actor) bool { return g.Position(a).Z >= 0 }

	p, err := policy.Load("game.yaml",
		policy.WithNodeType("floors", newFloors), // func(*graph.Graph, floorsConfig) (graph.Node, error)
		policy.WithPredicate("line_of_sight", canSee))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Warnings())
}

func ExampleWatch() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	g, _ := graph.New(graph.Config{})

	binding := policy.Bind(g, policy.Class{Name: "Player", Spatial: true}, policy.Class{Name: "Match"})

	reloads := make(chan *policy.Policy)
	reload := func(p *policy.Policy, err error) {
		if err != nil {
			log.Print(err) // the old policy runs on
			return
		}
		select {
		case reloads <- p:
		case <-ctx.Done():
		}
	}
	go func() { log.Print(policy.Watch(ctx, "game.yaml", reload)) }()

	// Between frames, on the goroutine that steps the graph:
	select {
	case p := <-reloads:
		if err := binding.Apply(p); err != nil {
			log.Print(err)
		}
	default:
	}
}
