package replication_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// A bottleneck passes so many bytes a second, and drops what would wait too long.
type bottleneck struct {
	bytesPerSecond int
	buffer         time.Duration

	busyUntil time.Time
	due       []time.Time
	queue     [][]byte
}

// carry moves a gate's held packets through the bottleneck.
func (b *bottleneck) carry(g *gate, now time.Time) {
	const overhead = 50 // IP, UDP and encryption
	for _, packet := range g.held {
		if b.busyUntil.Before(now) {
			b.busyUntil = now
		}
		if b.busyUntil.Sub(now) <= b.buffer {
			b.busyUntil = b.busyUntil.Add(time.Duration(len(packet)+overhead) * time.Second / time.Duration(b.bytesPerSecond))
			b.due, b.queue = append(b.due, b.busyUntil), append(b.queue, packet)
		}
	}
	g.held, g.all = nil, nil
	for len(b.queue) > 0 && !b.due[0].After(now) {
		g.deliver(b.queue[0])
		b.due, b.queue = b.due[1:], b.queue[1:]
	}
}

func TestReliableCallsStayPromptOnASlowLink(t *testing.T) {
	for _, kbits := range []int{128, 32} {
		for _, buffer := range []time.Duration{200 * time.Millisecond, 2 * time.Second} {
			t.Run(fmt.Sprintf("%d kbit with a buffer of %v", kbits, buffer), func(t *testing.T) {
				w := newWorld(t, "")
				client := w.join(here)
				client.setLink(netcore.Conditions{Latency: 40 * time.Millisecond})
				client.down.mode = hold
				link := bottleneck{bytesPerSecond: kbits * 125, buffer: buffer}
				var crowd []replication.Actor[Door]
				for range 500 {
					crowd = append(crowd, doors.Spawn(w.server, Door{}))
				}
				var delays []int
				frame := 0
				news.Handle(client.Client, func(n Note) { delays = append(delays, frame-int(n.N)) })

				for ; frame < 40*second; frame++ {
					for _, door := range crowd {
						door.Edit().Health++
					}
					if frame%10 == 0 {
						must(t, news.To(client.conn, Note{N: uint32(frame)}))
					}
					w.step(1)
					link.carry(&client.down, w.now)
				}

				must(t, client.Err())
				wantBetween(t, "calls", len(delays), 114, 120)
				later := slices.Sorted(slices.Values(delays[60:]))
				wantBetween(t, "the usual delay, in frames", later[len(later)/2], 1, second/2)
				wantBetween(t, "the longest", slices.Max(later), 1, 2*second)
			})
		}
	}
}

func TestALargeCallHoldsBackNoOtherActor(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	large, other, doomed := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	w.settle()
	client.events = nil
	var heard []uint32
	text := string(bytes.Repeat([]byte("x"), 1_000_000))
	rings.Handle(client.Client, func(_ replication.Replica[Chest], n Note) {
		heard = append(heard, n.N)
		want(t, "the large call is whole", n.Text == text, n.N == 2)
	})

	must(t, rings.ToAll(large, Note{N: 1}))
	must(t, rings.ToAll(large, Note{N: 2, Text: text}))
	must(t, rings.ToAll(large, Note{N: 3}))
	large.Destroy()
	w.step(5)
	must(t, rings.ToAll(other, Note{N: 4}))
	must(t, rings.ToAll(doomed, Note{N: 5}))
	doomed.Destroy()
	w.step(5)
	client.wantEvents("call Ring", "call Ring", "call Ring", "leave Chest: destroyed")

	client.setLink(netcore.Conditions{Loss: 0.05, Reordering: 0.1})
	w.until("the large call's actor has left", func() bool { return client.Stats().Replicas == 1 })
	want(t, "calls", heard, []uint32{1, 4, 5, 2, 3})
	client.wantEvents("call Ring", "call Ring", "leave Chest: destroyed")
}
