// Command crowd prints, for the benchmarks of the TypeScript and C# clients, what one client
// of the crowd workload is sent in each frame, and the bodies that it describes.
package main

//go:generate sh -c "go run . -schema | go run ../../../cmd/repgraph schema - -o ../../../clients/csharp/Tests/Crowd.g.cs"

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/checks/wiretap"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const frames = 360

type walker struct {
	Pos    spatial.Vec3 `rep:"position,step=0.01"`
	Yaw    float32      `rep:"angle,bits=8"`
	Health uint16
}

var (
	schema  = replication.NewSchema("crowd")
	walkers = replication.NewClass[walker](schema, "Walker")
)

func walkerOf(b workload.Body) walker {
	return walker{spatial.Vec3{X: float64(b.X), Y: float64(b.Y), Z: float64(b.Z)}, b.Heading, b.Health}
}

type frame struct {
	wiretap.Input
	Bodies []workload.Body `json:"bodies"`
}

func main() {
	onlySchema := flag.Bool("schema", false, "print only the schema's description")
	flag.Parse()
	if err := run(*onlySchema); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(onlySchema bool) error {
	if onlySchema {
		return json.NewEncoder(os.Stdout).Encode(schema)
	}
	rules, err := policy.Parse("crowd", []byte("version: 1\nconnection: {bandwidth: 10MB/s}"))
	if err != nil {
		return err
	}
	network := memory.NewNetwork(1)
	server, serverErr := replication.NewServer(schema, replication.ServerConfig{Policy: rules, Workers: 1})
	client, clientErr := replication.NewClient(schema, replication.ClientConfig{})
	link, err := network.Dial(memory.DialConfig{Conditions: netcore.Conditions{Latency: 30 * time.Millisecond}})
	if err := errors.Join(serverErr, clientErr, err); err != nil {
		return err
	}
	defer server.Close()

	world := workload.New(workload.Crowd())
	var actors []replication.Actor[walker]
	for _, body := range world.Bodies {
		actors = append(actors, walkers.Spawn(server, walkerOf(body)))
	}
	server.OnJoin(func(conn *replication.Conn) { conn.Possess(actors[0]) })

	recorder, now := &wiretap.Recorder{Transport: link}, time.Unix(1, 0)
	var recorded []frame
	for range frames {
		// A packet is one frame on its way, and so is its ack, which the server reads in the frame after.
		now = now.Add(time.Second / workload.TickRate)
		server.Receive(now, network)
		client.Receive(now, recorder)
		recorded = append(recorded, frame{recorder.Last, append([]workload.Body(nil), world.Bodies...)})
		world.Step()
		for _, i := range world.Changed {
			*actors[i].Edit() = walkerOf(world.Bodies[i])
		}
		server.Send(now, network)
		client.Send(now, recorder)
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"schema": schema, "frames": recorded})
}
