package policies_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policies"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNoPolicyHasAWarning(t *testing.T) {
	for _, name := range policies.Names() {
		for _, warning := range must(policy.Parse(name, must(policies.Text(name)))).Warnings() {
			t.Error(warning)
		}
	}
}

func TestEachPolicyDoesWhatItsCommentsSay(t *testing.T) {
	type tie = func(*graph.Graph, graph.Conn, graph.Actor) error
	owned := func(g *graph.Graph, c graph.Conn, a graph.Actor) error { return g.SetOwner(a, c) }
	inGroup := func(name string) tie {
		return func(g *graph.Graph, c graph.Conn, a graph.Actor) error {
			for _, err := range []error{g.AddGroup(name), g.SetMember(c, name, true), g.SetInGroup(a, name, true)} {
				if err != nil {
					return err
				}
			}
			return nil
		}
	}
	tavern, street := spatial.Vec3{X: 110, Y: 110, Z: 1}, spatial.Vec3{X: 99, Y: 110, Z: 1}
	for _, c := range []struct {
		policy, class string
		viewer, actor spatial.Vec3
		tie           tie
		seen          bool
	}{
		{policy: "starter", class: "Chest", actor: spatial.Vec3{X: 60}, seen: true},
		{policy: "starter", class: "Chest", actor: spatial.Vec3{X: 61}},
		{policy: "starter", class: "Inventory"},
		{policy: "starter", class: "Inventory", tie: owned, seen: true},
		{policy: "battle-royale", class: "Vehicle", actor: spatial.Vec3{X: 390}, seen: true},
		{policy: "battle-royale", class: "Loot", actor: spatial.Vec3{X: 45}},
		{policy: "battle-royale", class: "Loot", viewer: spatial.Vec3{Z: 900}, seen: true},
		{policy: "battle-royale", class: "SupplyDrop", actor: spatial.Vec3{X: 1900}, seen: true},
		{policy: "battle-royale", class: "Marker"},
		{policy: "battle-royale", class: "Marker", tie: inGroup("squad 7"), seen: true},
		{policy: "team-shooter", class: "Player", actor: spatial.Vec3{X: 200}},
		{policy: "team-shooter", class: "Player", actor: spatial.Vec3{X: 200}, tie: inGroup("red"), seen: true},
		{policy: "team-shooter", class: "Weapon"},
		{policy: "team-shooter", class: "Pickup", actor: spatial.Vec3{X: 70}},
		{policy: "open-world", class: "Furniture", viewer: tavern, actor: tavern, seen: true},
		{policy: "open-world", class: "Furniture", viewer: street, actor: tavern},
		{policy: "open-world", class: "Castle", actor: spatial.Vec3{X: 2900}, seen: true},
		{policy: "open-world", class: "Creature", actor: spatial.Vec3{X: 200}},
		{policy: "open-world", class: "Boss", actor: spatial.Vec3{X: 200}, seen: true},
	} {
		g := must(must(policy.Parse(c.policy, must(policies.Text(c.policy)))).Build())
		conn, actor := must(g.Connect(graph.ConnConfig{})), must(g.Spawn(c.class, c.actor))
		err := g.SetViewers(conn, graph.Viewer{Position: c.viewer})
		if err == nil && c.tie != nil {
			err = c.tie(g, conn, actor)
		}
		if err != nil {
			t.Fatal(err)
		}
		g.Step(func(*graph.Plan) {})
		if why := must(g.Explain(actor, conn)); why.Relevant != c.seen {
			t.Errorf("%s: %v", c.policy, why)
		}
	}
}
