package replication_test

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func ExampleAnyActor_SetCondition() {
	type Hand struct {
		Cards string `rep:"to=owner"`
	}
	schema := replication.NewSchema("poker")
	hands := replication.NewClass[Hand](schema, "Hand")
	server, client, play := playLocally(schema)
	hand := hands.Spawn(server, Hand{Cards: "AK"})
	show := func() {
		play()
		r, _ := hand.Ref().Replica(client)
		fmt.Printf("%q\n", r.Get().Cards)
	}
	show()

	check(hand.SetCondition("Cards", "")) // the showdown: everyone sees this hand
	show()
	// Output:
	// ""
	// "AK"
}

func ExampleAnyActor_ShowTo() {
	type Table struct{ Pot int }
	type Card struct{ Face string }
	schema := replication.NewSchema("rummy")
	tables := replication.NewClass[Table](schema, "Table")
	cards := replication.NewClass[Card](schema, "Card", replication.Subobject())
	server, client, play := playLocally(schema)
	conn, table := firstConn(server), tables.Spawn(server, Table{})
	card := cards.Attach(table, Card{Face: "Q♠"})
	show := func() {
		play()
		r, _ := card.Ref().Replica(client)
		fmt.Printf("%q\n", r.Get().Face)
	}

	check(card.ShowTo("Face")) // face down: everyone has the card, and nobody its face
	show()
	check(card.ShowTo("Face", conn)) // dealt
	show()
	// Output:
	// ""
	// "Q♠"
}

func ExampleAnyActor_SetOwner() {
	type Gear struct{ Name string }
	schema := replication.NewSchema("quest")
	gear := replication.NewClass[Gear](schema, "Gear")
	server, client, play := playLocally(schema)
	conn := firstConn(server)
	pack, sword := gear.Spawn(server, Gear{Name: "pack"}), gear.Spawn(server, Gear{Name: "sword"})

	check(pack.SetOwner(conn))
	check(sword.SetOwnerActor(pack)) // whoever owns the pack owns the sword

	play()
	replica, _ := sword.Ref().Replica(client)
	fmt.Println(replica.Owned(), replica.Role())
	// Output: true simulated
}

func ExampleConn_JoinTeam() {
	type Scout struct {
		Pos    spatial.Vec3 `rep:"position"`
		Orders string       `rep:"to=group"`
	}
	schema := replication.NewSchema("war")
	scouts := replication.NewClass[Scout](schema, "Scout")
	rules, err := policy.Parse("policy.yaml", []byte("{version: 1, nodes: {teams: {type: group, groups: [red, blue]}}}"))
	check(err)
	server, client, play := playWith(schema, replication.ServerConfig{Policy: rules})
	conn, drone := firstConn(server), scouts.Spawn(server, Scout{Pos: spatial.Vec3{X: 9000}, Orders: "watch"})

	check(conn.JoinTeam("red"))

	check(drone.SetInGroup("red", true)) // the team gets the drone, at any distance,
	check(drone.ShareWith("red"))        // and sees its to=group fields

	play()
	replica, _ := drone.Ref().Replica(client)
	fmt.Println(conn.Team(), replica.Get().Orders)
	// Output: red watch
}

// A Figure stands somewhere, and is seen from 150 m by default.
type Figure struct {
	Pos     spatial.Vec3 `rep:"position"`
	Name    string
	Cloaked bool
}

// newPlaza returns a class of figures, a server whose one client plays a figure at
// the origin, and a function that prints whom that client has.
func newPlaza() (*replication.Class[Figure], *replication.Server, *replication.Conn, func()) {
	schema := replication.NewSchema("plaza")
	figures := replication.NewClass[Figure](schema, "Figure")
	server, client, play := playLocally(schema)
	firstConn(server).Possess(figures.Spawn(server, Figure{Name: "player"}))
	return figures, server, firstConn(server), func() {
		play()
		printNames(figures, client)
	}
}

func printNames(figures *replication.Class[Figure], client *replication.Client) {
	var names []string
	for f := range figures.Replicas(client) {
		names = append(names, f.Get().Name)
	}
	slices.Sort(names)
	fmt.Println(names)
}

func ExampleAnyActor_SetHidden() {
	figures, server, conn, show := newPlaza()
	spy := figures.Spawn(server, Figure{Name: "spy"})
	show()

	check(spy.SetHidden(conn, true))

	show()
	// Output:
	// [player spy]
	// [player]
}

func ExampleAnyActor_SetDependent() {
	figures, server, conn, show := newPlaza()
	falconer := conn.Pawn()
	falcon := figures.Spawn(server, Figure{Name: "falcon", Pos: spatial.Vec3{X: 900}})
	show()

	check(falcon.SetDependent(falconer, true))

	show()
	// Output:
	// [player]
	// [falcon player]
}

func ExampleConn_SetViewers() {
	figures, server, conn, show := newPlaza()
	figures.Spawn(server, Figure{Name: "thief", Pos: spatial.Vec3{X: 910}})
	show()

	camera := replication.Viewer{Position: spatial.Vec3{X: 900}}
	check(conn.SetViewers(replication.Viewer{Target: conn.Pawn()}, camera))

	show()
	// Output:
	// [player]
	// [player thief]
}

func ExampleAnyActor_Configure() {
	figures, server, _, show := newPlaza()
	giant := figures.Spawn(server, Figure{Name: "giant", Pos: spatial.Vec3{X: 300}})
	show()

	check(giant.Configure(graph.CullDistance(400)))

	show()
	// Output:
	// [player]
	// [giant player]
}

func ExampleAnyActor_SetDormancy() {
	figures, server, _, show := newPlaza()
	statue := figures.Spawn(server, Figure{Name: "statue"})

	check(statue.SetDormancy(graph.Dormant))

	show()
	statue.Edit().Name = "rubble"
	show()
	// Output:
	// [player statue]
	// [player rubble]
}

func ExampleAnyActor_Explain() {
	type Chest struct {
		Pos spatial.Vec3 `rep:"position"`
	}
	schema := replication.NewSchema("quest")
	chests := replication.NewClass[Chest](schema, "Chest")
	server, _, play := playLocally(schema)
	conn, chest := firstConn(server), chests.Spawn(server, Chest{Pos: spatial.Vec3{X: 75}})
	check(conn.SetViewers(replication.Viewer{}))
	check(chest.Configure(graph.CullDistance(60)))
	play()

	why, _ := chest.Explain(conn)
	fmt.Println(why)
	// Output:
	// actor 1024 (Chest) is not relevant to connection "memory:1". It is 75 away, beyond its cull distance of 60. Bring a viewer within 60 of it, or raise its cull_distance to 75.
}

func ExampleClass_Predicate() {
	schema := replication.NewSchema("plaza")
	figures := replication.NewClass[Figure](schema, "Figure")
	policyFile := []byte(`
version: 1
nodes:
  sight: {type: filter, predicate: uncloaked}
classes:
  Figure: {route: sight}
`)

	uncloaked := figures.Predicate("uncloaked", func(_ *replication.Conn, f replication.Actor[Figure]) bool {
		return !f.Get().Cloaked
	})
	rules, err := policy.Parse("policy.yaml", policyFile, uncloaked)
	check(err)

	server, client, play := playWith(schema, replication.ServerConfig{Policy: rules})
	firstConn(server).Possess(figures.Spawn(server, Figure{Name: "player"}))
	figures.Spawn(server, Figure{Name: "guard"})
	figures.Spawn(server, Figure{Name: "spy", Cloaked: true})
	play()
	printNames(figures, client)
	// Output: [guard player]
}
