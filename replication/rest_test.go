package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func TestQuietConnectionIsPlannedOnlyForItsKeepAlives(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	w.settle()
	var counter planCounter
	w.server.SetProbe(&counter)

	w.step(20 * second)

	wantBetween(t, "plans", counter.plans, 20*3, 20*5)
	want(t, "channels", w.graph().Stats().Channels, 1)
	wantInSync(client, chest)
}

func TestRestingConnectionGetsItsNewsInTheSameFrame(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Pos: near})
	news.Handle(client.Client, func(Note) {})
	rings.Handle(client.Client, func(replication.Replica[Chest], Note) {})
	for _, test := range []struct {
		name   string
		happen func()
	}{
		{"a move", func() { chest.Edit().Pos.X++ }},
		{"a call", func() { must(t, news.To(client.conn, Note{})) }},
		{"a call on an actor", func() { must(t, rings.To(client.conn, chest, Note{})) }},
		{"a spawn", func() { chests.Spawn(w.server, Chest{Pos: near}) }},
	} {
		for phase := range 8 { // a keep-alive may hide a fault in one of them
			w.step(second + phase)
			before := client.conn.Stats().PacketsSent

			test.happen()
			w.step(1)

			want(t, "packets after "+test.name, client.conn.Stats().PacketsSent-before, 1)
		}
	}
}

func TestRestingConnectionAcksACommandInTheFrameThatRunsIt(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	var before uint64
	chats.Handle(w.server, func(c *replication.Conn, _ Note) { before = c.Stats().PacketsSent })
	for phase := range 8 {
		w.step(second + phase)
		before = 0

		must(t, chats.Send(client.Client, Note{}))
		w.until("the command runs", func() bool { return before != 0 })
		w.step(1) // a step ends with Receive

		want(t, "packets", client.conn.Stats().PacketsSent-before, 1)
	}
}
