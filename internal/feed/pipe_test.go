package feed_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/feed"
)

func TestAPipeGivesEachMessageOnceAndInOrder(t *testing.T) {
	network := bus.NewNetwork(1)
	var ends [2]*feed.Endpoint
	for i := range ends {
		port := network.NewPort()
		port.Faults = bus.Faults{Loss: 0.2, Duplication: 0.2, Jitter: 50 * time.Millisecond}
		ends[i] = feed.NewEndpoint(port, feed.ID(i+1))
	}
	out, in := ends[0].OpenPipe(2), ends[1].OpenPipe(1)
	var want [][]byte
	for i, size := range []int{0, 1, 3 << 20, 100, 0, 300 << 10} {
		want = append(want, bytes.Repeat([]byte{byte(i)}, size))
		out.Send(want[i])
	}
	for now := time.Duration(0); now < time.Minute && len(want)+out.Backlog() > 0; now += 30 * time.Millisecond {
		for i, pipe := range []*feed.Pipe{out, in} {
			ends[i].Poll(time.Unix(1e9, 0).Add(now), now)
			pipe.Flush()
		}
		for got, ok := in.Peek(); ok; got, ok = in.Peek() {
			if len(want) == 0 || !bytes.Equal(got, want[0]) {
				t.Fatalf("a message of %d bytes comes with %d left", len(got), len(want))
			}
			in.Pop()
			want = want[1:]
		}
	}
	if len(want)+out.Backlog() > 0 {
		t.Errorf("%d messages never come, and %d bytes are never acked", len(want), out.Backlog())
	}
}
