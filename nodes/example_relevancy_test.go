package nodes_test

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

// newGame returns a graph with one connection, which sees from the origin. Its
// Players are in a grid, and its Weapons have no route.
func newGame() (*graph.Graph, graph.Conn) {
	g, _ := graph.New(graph.Config{})
	grid, _ := nodes.NewGrid(g, nodes.GridConfig{})
	_ = g.SetNode("world", grid)
	_ = g.SetClass("Player", graph.Class{Route: []string{"world"}})
	_ = g.SetClass("Weapon", graph.Class{})
	conn, _ := g.Connect(graph.ConnConfig{})
	_ = g.SetViewers(conn, graph.Viewer{})
	return g, conn
}

func Example_owners() {
	g, conn := newGame()
	player, _ := g.Spawn("Player", spatial.Vec3{})
	weapon, _ := g.Spawn("Weapon", spatial.Vec3{})

	_ = g.SetPawn(conn, player)
	_ = g.SetOwnerActor(weapon, player) // so conn owns the weapon too
	show(g)
	// Output:
	// Player enters
	// Weapon enters
}

func Example_viewers() {
	g, conn := newGame()
	player, _ := g.Spawn("Player", spatial.Vec3{X: 500})
	_, _ = g.Spawn("Player", spatial.Vec3{X: 910})

	camera := graph.Viewer{Position: spatial.Vec3{X: 900}, Direction: spatial.Vec3{Y: 1}}
	_ = g.SetViewers(conn, graph.Viewer{Target: player}, camera)
	show(g)
	// Output:
	// Player enters
	// Player enters
}

func Example_dependents() {
	g, _ := newGame()
	player, _ := g.Spawn("Player", spatial.Vec3{X: 10})
	weapon, _ := g.Spawn("Weapon", spatial.Vec3{})

	_ = g.SetDependent(weapon, player, true)
	show(g)
	// Output:
	// Player enters
	// Weapon enters
}

func Example_vetoes() {
	g, conn := newGame()
	spy, _ := g.Spawn("Player", spatial.Vec3{X: 10})
	_ = g.AddGroup("blue")
	_ = g.SetMember(conn, "blue", true)
	show(g)

	_ = g.SetHidden(spy, conn, true)            // from one connection
	_ = g.SetHiddenFromGroup(spy, "blue", true) // from a group's connections
	_ = g.SetOwnerOnly(spy, true)               // from all but its owner
	show(g)
	// Output:
	// Player enters
	// Player leaves: relevancy
}

func Example_scopesAndLevels() {
	g, conn := newGame()
	boss, _ := g.Spawn("Player", spatial.Vec3{X: 10})

	_ = g.SetScope(boss, 7)
	_ = g.SetLevel(boss, "crypt")

	_ = g.SetConnScope(conn, 7)
	_ = g.SetLevelLoaded(conn, "crypt", true)
	show(g)
	// Output: Player enters
}

func ExampleTree() {
	g, _ := newGame()
	_ = g.SetNode("landmarks", nodes.NewTree(g))
	_ = g.SetClass("Wall", graph.Class{Route: []string{"landmarks"}})

	wall, _ := g.Spawn("Wall", spatial.Vec3{X: 1000})
	_ = g.SetExtents(wall, spatial.Vec3{X: 900, Y: 1, Z: 5}) // half its size on each axis
	show(g)
	// Output: Wall enters
}

func ExamplePerConnection() {
	g, conn := newGame()
	_ = g.SetClass("Quest", graph.Class{})
	quest, _ := g.Spawn("Quest", spatial.Vec3{})

	mine := nodes.NewPerConnection(g)
	_ = g.SetNode("mine", mine)
	_ = mine.AddFor(conn, quest)
	show(g)
	fmt.Println(mine.Len())
	// Output:
	// Quest enters
	// 1
}
