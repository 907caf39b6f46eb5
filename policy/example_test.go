package policy_test

import (
	"fmt"
	"log"

	"github.com/repgraph/repgraph/graph"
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
