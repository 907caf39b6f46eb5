package cluster_test

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type blow struct{ Damage int32 }

var blows = replication.NewMessage[blow](knights, "Blow")

func ExampleCluster_Share() {
	ctx := context.Background()
	c, err := cluster.Connect(cluster.Config{URL: os.Getenv("REPGRAPH_NATS")})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	if err != nil {
		log.Panic(err)
	}
	populate := func() { knights.Spawn(server, Knight{Health: 100}) }

	blows.Handle(server, func(target replication.Actor[Knight], b blow) { target.Edit().Health -= b.Damage })
	tick := func() {
		for attacker := range knights.All(server) {
			for target := range knights.Around(attacker, 2) { // which has ghosts too
				server.Report(blows.Send(target, blow{Damage: 1}))
			}
		}
	}

	server.CarryConnData(
		func(c *replication.Conn) []byte { data, _ := json.Marshal(c.Data); return data },
		func(c *replication.Conn, data []byte) { server.Report(json.Unmarshal(data, &c.Data)) },
	)

	_, err = c.Share(ctx, server, cluster.ShareConfig{
		Bounds:   spatial.Box{Max: spatial.Vec3{X: 8000, Y: 8000}},
		Populate: populate,
	})
	if err == nil {
		err = server.Run(ctx, tick)
	}
	log.Print(err)
}
