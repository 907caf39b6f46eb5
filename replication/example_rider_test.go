package replication_test

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func ExampleAnyActor_SetCarrier() {
	type Ship struct {
		Pos spatial.Vec3 `rep:"position"`
		Yaw float32      `rep:"angle,degrees"`
	}
	type Sailor struct {
		Pos   spatial.Vec3 `rep:"position"`
		Yaw   float32      `rep:"angle,degrees,facing"`
		Pitch float32      `rep:"angle,degrees"`
	}
	type Cannon struct {
		Pos spatial.Vec3 `rep:"position"`
	}
	schema := replication.NewSchema("sea")
	ships := replication.NewClass[Ship](schema, "Ship")
	sailors := replication.NewClass[Sailor](schema, "Sailor")
	cannons := replication.NewClass[Cannon](schema, "Cannon")
	server, client, play := playLocally(schema)
	ship := ships.Spawn(server, Ship{Pos: spatial.Vec3{X: 10}})
	sailor := sailors.Spawn(server, Sailor{Pos: spatial.Vec3{X: 11}})
	firstConn(server).Possess(sailor)

	check(sailor.SetCarrier(ship))         // she steps aboard where she stands,
	sailor.Edit().Pos = spatial.Vec3{X: 4} // and is put at the bow

	cannon := cannons.SpawnOn(ship, Cannon{Pos: spatial.Vec3{X: 5}})
	check(cannon.SetOwnerActor(sailor)) // whoever plays her may fire it

	ship.Edit().Yaw = 90
	play()
	shown := sailors.PawnReplica(client)
	fmt.Printf("%.0f on deck, %.0f in the world\n", shown.Get().Pos, shown.InWorld().Pos)

	check(sailor.SetCarrier(nil)) // she steps off
	fmt.Printf("%.0f\n", sailor.Get().Pos)
	// Output:
	// {4 0 0} on deck, {10 4 0} in the world
	// {10 4 0}
}
