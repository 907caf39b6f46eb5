package replication_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/repgraph/repgraph/replication"
)

func ExampleRequest() {
	type Order struct{ Count uint8 }
	type Receipt struct{ GoldLeft uint32 }
	const tooPoor = replication.Refusal("not enough gold")
	schema := replication.NewSchema("shop")
	buys := replication.NewRequest[Order, Receipt](schema, "Buy")
	server, client, play := playLocally(schema)

	gold := uint32(5)
	buys.Handle(server, func(_ *replication.Conn, order Order) (Receipt, error) {
		if uint32(order.Count) > gold {
			return Receipt{}, tooPoor
		}
		gold -= uint32(order.Count)
		return Receipt{GoldLeft: gold}, nil
	})

	for range 2 {
		check(buys.Send(client, Order{Count: 3}, func(receipt Receipt, err error) {
			fmt.Println(receipt.GoldLeft, errors.Is(err, tooPoor))
		}))
	}
	play()
	// Output:
	// 2 false
	// 0 true
}

func ExampleRequest_HandleLater() {
	type Rank struct{ Place uint32 }
	schema := replication.NewSchema("league")
	ranks := replication.NewRequest[struct{}, Rank](schema, "Rank", replication.ReplyWithin(3*time.Second))
	server, client, play := playLocally(schema)
	queries := make(chan func(), 1)
	askDatabase := func(_ string, done func(Rank, error)) { queries <- func() { done(Rank{Place: 7}, nil) } }

	ranks.HandleLater(server, func(conn *replication.Conn, _ struct{}, reply replication.Reply[Rank]) {
		askDatabase(conn.Peer().Identity, func(rank Rank, err error) { // it may finish on any goroutine
			server.Do(func() { _ = reply.Send(rank, err) })
		})
	})

	check(ranks.Send(client, struct{}{}, func(rank Rank, err error) { fmt.Println(rank.Place, err) }))
	play()
	(<-queries)()
	play()
	// Output: 7 <nil>
}
