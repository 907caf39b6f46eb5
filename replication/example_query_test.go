package replication_test

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type Wolf struct {
	Pos    spatial.Vec3 `rep:"position"`
	Health int
}

func ExampleClass_Near() {
	schema := replication.NewSchema("forest")
	wolves := replication.NewClass[Wolf](schema, "Wolf")
	server, _, _ := playLocally(schema)
	leader := wolves.Spawn(server, Wolf{Pos: spatial.Vec3{X: 3}, Health: 100})
	wolves.Spawn(server, Wolf{Pos: spatial.Vec3{X: 20}, Health: 80})
	wolves.Spawn(server, Wolf{Pos: spatial.Vec3{X: 10}, Health: 60})
	blast := spatial.Vec3{}

	for wolf := range wolves.Near(server, blast, 5) {
		wolf.Edit().Health -= 30
	}
	fmt.Println("the leader has", leader.Get().Health)

	for wolf := range wolves.Around(leader, 50) {
		fmt.Println("the nearest has", wolf.Get().Health)
		break
	}
	// Output:
	// the leader has 70
	// the nearest has 60
}

func ExampleClass_OnSeen() {
	schema := replication.NewSchema("forest")
	wolves := replication.NewClass[Wolf](schema, "Wolf")
	server, _, play := playLocally(schema)

	wolves.OnSeen(server, func(replication.Actor[Wolf]) { fmt.Println("a wolf wakes") })
	wolves.OnUnseen(server, func(wolf replication.Actor[Wolf]) { wolf.Edit().Health = 100 })

	near := wolves.Spawn(server, Wolf{Health: 40})
	far := wolves.Spawn(server, Wolf{Pos: spatial.Vec3{X: 5000}})
	check(firstConn(server).SetViewers(replication.Viewer{}))
	play()
	for wolf := range wolves.Seen(server) {
		wolf.Edit().Pos.X++
	}
	fmt.Println(near.Get(), far.Get(), far.IsSeen())

	near.Edit().Pos.X = 5000
	play()
	fmt.Println(near.Get())
	// Output:
	// a wolf wakes
	// {{1 0 0} 40} {{5000 0 0} 0} false
	// {{5000 0 0} 100}
}
