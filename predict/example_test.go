package predict_test

import (
	"fmt"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/predict"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type Controls struct {
	Thrust float64 `rep:"step=0.1,min=-1,max=1"`
	Shoot  bool
}

func glide(s *Skater, in replication.InputFrame[Controls]) {
	s.Velocity.X += 10 * in.Value.Thrust * in.Seconds
	s.Pos = s.Pos.Add(s.Velocity.Scale(in.Seconds))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	schema := replication.NewSchema("rink")
	skaters := replication.NewClass[Skater](schema, "Skater")
	pucks := replication.NewClass[Puck](schema, "Puck")
	controls := replication.NewInput[Controls](schema, "Controls")

	server, err := replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	defer server.Close()
	server.OnJoin(func(conn *replication.Conn) { conn.Possess(skaters.Spawn(server, Skater{})) })
	tick := func() {
		for puck := range pucks.All(server) {
			slide(puck.Edit(), 1/float64(server.TickRate()))
		}
		for conn := range server.Conns() {
			skater, in := skaters.Pawn(conn).Edit(), controls.Of(conn)
			glide(skater, in)
			if in.Value.Shoot {
				predict.Spawn(server, conn, pucks, Puck{Pos: skater.Pos, Velocity: spatial.Vec3{X: 12}})
			}
		}
	}

	client, err := replication.NewClient(schema, replication.ClientConfig{})
	check(err)
	var held Controls
	controls.Sample(client, func() Controls { return held })

	var shots *predict.Spawns[Puck]
	me := predict.New(client, skaters, controls, func(s *Skater, in replication.InputFrame[Controls]) {
		glide(s, in)
		if in.Value.Shoot {
			shots.Add(Puck{Pos: s.Pos, Velocity: spatial.Vec3{X: 12}})
		}
	})
	shots = predict.NewSpawns(me, pucks, slide)

	network := memory.NewNetwork(1)
	link, err := network.Dial(memory.DialConfig{Conditions: netcore.Conditions{Latency: 100 * time.Millisecond}})
	check(err)
	now := time.Unix(0, 0)
	run := func(frames int) {
		for range frames {
			now = now.Add(time.Second / 30)
			server.Receive(now, network)
			tick()
			server.Send(now, network)
			client.Receive(now, link)
			me.Smooth()
			client.Send(now, link)
		}
	}
	run(60)
	held = Controls{Thrust: 1, Shoot: true}
	run(1)
	held = Controls{}
	for _, frames := range []int{0, 30} {
		run(frames)
		fmt.Println("predicted to move:", me.Get().Pos.X > 0, "- confirmed:", me.Replica().Confirmed().State.Pos.X > 0)
		for shot := range shots.All() {
			fmt.Println("a puck is shown, and the server's has come:", shot.Replica().Present())
		}
	}
	fmt.Println("corrections:", me.Corrections())
	// Output:
	// predicted to move: true - confirmed: false
	// a puck is shown, and the server's has come: false
	// predicted to move: true - confirmed: true
	// a puck is shown, and the server's has come: true
	// corrections: map[]
}
