// Customnode adds a type of node, in floors.go, and names it in a policy file.
// A guard climbs a tower, and a player on the middle floor sees the guard only there.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"log"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

//go:embed policy.yaml
var rules []byte

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	p, err := policy.Parse("policy.yaml", rules, policy.WithNodeType("floors", newFloors))
	if err != nil {
		return err
	}
	g, err := p.Build()
	if err != nil {
		return err
	}
	guard, err1 := g.Spawn("Guard", spatial.Vec3{})
	player, err2 := g.Connect(graph.ConnConfig{})
	if err := errors.Join(err1, err2, g.SetViewers(player, graph.Viewer{Position: spatial.Vec3{Z: 5}})); err != nil {
		return err
	}
	for _, at := range []spatial.Vec3{{Z: 3}, {Z: 4}, {X: 10, Z: 4}, {X: 40, Z: 4}, {Z: 7}, {Z: 8}} {
		if err := g.Move(guard, at); err != nil {
			return err
		}
		g.Step(func(plan *graph.Plan) {
			fmt.Printf("guard at x %2g, height %g: %d enter, %d update, %d leave\n", at.X, at.Z, len(plan.Enters), len(plan.Updates), len(plan.Leaves))
		})
	}
	return nil
}
