package replay_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func Example() {
	type Ball struct {
		Pos spatial.Vec3 `rep:"position"`
	}
	schema := replication.NewSchema("pitch")
	balls := replication.NewClass[Ball](schema, "Ball")
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	now, file := time.Now(), new(bytes.Buffer)

	recorder, err := replay.Record(server, file, replay.Config{})
	if err != nil {
		log.Fatal(err)
	}
	ball := balls.Spawn(server, Ball{})
	for range 90 {
		server.Receive(now)
		ball.Edit().Pos.X++
		recorder.SetFrameData([]byte("camera 1"))
		server.Send(now)
	}
	if err := recorder.Close(); err != nil {
		log.Fatal(err)
	}

	client, err := replication.NewClient(schema, replication.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	balls.OnChange(client, func(b replication.Replica[Ball], old Ball) {
		fmt.Println("from", old.Pos.X, "to", b.Get().Pos.X)
	})

	player, err := replay.NewPlayer(bytes.NewReader(file.Bytes()))
	if err != nil {
		log.Fatal(err)
	}
	player.Seek(player.Info().LastFrame - 2)
	for ; !player.Ended(); now = now.Add(time.Second / 30) {
		client.Receive(now, player)
	}
	fmt.Printf("%s\n", player.FrameData())
	// Output:
	// from 88 to 89
	// from 89 to 90
	// camera 1
}
