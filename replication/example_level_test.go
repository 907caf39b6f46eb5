package replication_test

import (
	"fmt"

	"github.com/repgraph/repgraph/replication"
)

func ExampleClass_Place() {
	type Gate struct {
		Open  bool
		Model string
	}
	schema := replication.NewSchema("castle")
	gates := replication.NewClass[Gate](schema, "Gate")
	server, client, play := playLocally(schema)

	// Both sides read these from the level data.
	at, state := replication.Placement{Name: "keep/gate", Level: "keep"}, Gate{Model: "portcullis"}

	gate := gates.Place(server, at, state)

	replica, err := gates.PlaceReplica(client, at, state)
	check(err)
	check(client.LoadLevel("keep"))

	gate.Edit().Open = true
	play()
	fmt.Printf("%+v\n", replica.Get())
	// Output: {Open:true Model:portcullis}
}

func ExampleClient_UnloadLevel() {
	type Ghost struct{ Name string }
	schema := replication.NewSchema("castle")
	ghosts := replication.NewClass[Ghost](schema, "Ghost")
	server, client, play := playLocally(schema)
	ghosts.OnEnter(client, func(replication.Replica[Ghost]) { fmt.Println("entered") })
	ghosts.OnLeave(client, func(_ replication.Replica[Ghost], why replication.Reason) { fmt.Println(why) })

	ghost := ghosts.Spawn(server, Ghost{})
	check(ghost.SetLevel("crypt"))
	play()
	fmt.Println("loading")

	check(client.LoadLevel("crypt")) // the ghost enters
	play()

	client.UnloadLevel("crypt") // the ghost leaves
	play()
	// Output:
	// loading
	// entered
	// level unloaded
}

func ExampleServer_AllowLevel() {
	server, client, play := playLocally(replication.NewSchema("bank"))

	server.AllowLevel(func(c *replication.Conn, level string) bool {
		return level != "vault" || c.Peer().Identity == "banker"
	})

	client.OnLevelRefused(func(level string) { fmt.Println("kept out of the", level) })

	check(client.LoadLevel("vault"))
	play()
	// Output: kept out of the vault
}
