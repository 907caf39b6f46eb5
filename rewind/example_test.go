package rewind_test

import (
	"fmt"
	"time"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/rewind"
	"github.com/repgraph/repgraph/spatial"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A server judges each shot by what its player saw.
func ExampleHistory_AsDrawn() {
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	history, err := rewind.New(server, ducks, rewind.Config{})
	check(err)

	// In each frame:
	for conn := range server.Conns() {
		in := shots.Of(conn)
		if !in.Value.Fire {
			continue
		}
		for duck, seen := range history.AsDrawn(conn, in.Drawn) {
			if seen.Pos.Distance(in.Value.At) < 0.3 {
				duck.Edit().Health--
			}
		}
	}
}

func ExampleHistory_Of() {
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	check(err)
	history, err := rewind.New(server, ducks, rewind.Config{Limit: 500 * time.Millisecond})
	check(err)

	duck := ducks.Spawn(server, Duck{})
	for range 60 { // it swims at 6 m/s
		duck.Edit().Pos = spatial.Vec3{X: 6 * server.Time().Seconds()}
		server.Send(time.Now())
	}
	for _, ago := range []time.Duration{250 * time.Millisecond, time.Second} {
		then, _ := history.Of(duck, nil, server.Time()-ago)
		fmt.Printf("a claim of %v goes back %.1f m\n", ago, 6*server.Time().Seconds()-then.Pos.X)
	}
	// Output:
	// a claim of 250ms goes back 1.5 m
	// a claim of 1s goes back 3.0 m
}
