package loadtest_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/repgraph/repgraph/loadtest"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

func ExampleRun() {
	listener := must(udp.Listen("127.0.0.1:0", udp.Config{}))
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	game := newRace()
	go func() { _ = game.server.Run(ctx, game.tick, listener) }()
	address := listener.Addr().String()

	var sockets udp.Pool
	report, err := loadtest.Run(ctx, loadtest.Config{
		Bots:     10,
		Duration: time.Second,
		Schema:   schema,
		Dial: func(ctx context.Context, _ int) (netcore.Transport, error) {
			return sockets.Dial(ctx, address, udp.DialConfig{})
		},
		Play: func(bot int, client *replication.Client) (tick func()) {
			steer.Sample(client, func() Steer { return Steer{Turn: float64(bot) / 100} })
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Failed, "failed and", report.Dropped, "dropped")
	// Output: 0 failed and 0 dropped
}
