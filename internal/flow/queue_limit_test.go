package flow_test

import (
	"math"
	"testing"

	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/netcore"
)

// Where an int has 32 bits, that is a client's limit.
func TestMessageArrivesWhenTheQueuesLimitIsTheLargestInt(t *testing.T) {
	var from, to flow.Conn
	from.Init(&flow.Config{MaxQueue: math.MaxInt}, 0)
	to.Init(&flow.Config{MaxQueue: math.MaxInt}, 0)
	if _, err := from.Send([]byte("hello")); err != nil {
		t.Fatal(err)
	}
	data, _ := from.Finish(from.Start(nil), netcore.MaxPacket/2, 0)

	packet, err := to.Open(data)
	if err == nil {
		err = to.Accept(&packet, 0)
	}

	if got, _ := to.Next(); err != nil || string(got) != "hello" {
		t.Errorf("got %q, and the error %v", got, err)
	}
}
