package replication_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// pause stops the server for some frames, while the clients go on.
func (w *world) pause(frames int) {
	w.server.Send(w.now, w.network)
	for range frames {
		w.stepClients()
	}
	w.server.Receive(w.now, w.network)
}

func TestAPeerThatIgnoresTheLimitsIsDroppedWithAReason(t *testing.T) {
	level := unit{asMessage, []byte{2, 0b101}}
	for limit, flood := range map[string][]unit{
		"commands": slices.Repeat([]unit{level}, 10),
		"packets":  make([]unit, 60),
		"bytes":    slices.Repeat([]unit{{asPacket, make([]byte, 1100)}}, 12),
	} {
		w := newWorldWith(t, game, replication.ServerConfig{CommandsPerSecond: 10})
		quiet, flooder := w.join(here), w.dialPeer()
		flooder.step(w.now, helloOf(t, game))

		w.until("the flooder is dropped", func() bool {
			flooder.step(w.now, flood...)
			return flooder.closed != nil
		})

		wantReason(t, flooder.closed, netcore.Flooding, limit)
		must(t, quiet.Err())
	}
}

func TestAClientKeepsToAnyLimitsThroughPausesAndRepeats(t *testing.T) {
	for name, config := range map[string]replication.ServerConfig{
		"the defaults": {},
		"tight":        {CommandsPerSecond: 100, PacketsPerSecond: 1, BytesPerSecond: 1},
		"none":         {CommandsPerSecond: graph.Unlimited, PacketsPerSecond: graph.Unlimited, BytesPerSecond: graph.Unlimited},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorldWith(t, game, config)
			client, ran := w.join(here), uint32(0)
			client.setLink(netcore.Conditions{Duplication: 0.9, Loss: 0.05})
			moves.Handle(w.server, func(*replication.Conn, Move) {})
			chats.Handle(w.server, func(_ *replication.Conn, n Note) {
				want(t, "the command", n.N, ran)
				ran++
			})
			for n := range uint32(5000) {
				must(t, chats.Send(client.Client, Note{N: n}))
			}

			for range 2 {
				w.pause(9 * second)
				client.up.mode = hold
				for frame := range 12 * second {
					for range 50 {
						_ = moves.Send(client.Client, Move{}) // too many may wait already
					}
					if frame == 8*second {
						client.up.mode = pass
						client.up.release()
					}
					w.step(1)
				}
			}

			w.until("all have run", func() bool { return ran == 5000 || client.Err() != nil })
			must(t, client.Err())
		})
	}
}

func TestAClientThatOnlyAcksAFastServerStays(t *testing.T) {
	w := newWorld(t, "tick_rate: 1000")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})

	for range 30_000 {
		chest.Edit().Gold++
		w.server.Send(w.now, w.network)
		client.step()
		w.now = w.now.Add(time.Millisecond)
		w.server.Receive(w.now, w.network)
	}

	wantInSync(client, chest)
}

func TestAClientThatLoadsEveryLevelAgainAndAgainStays(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	name := func(i int) string { return fmt.Sprint(strings.Repeat("level/", 10), i) }
	must(t, w.graph().SetLevel(chest.InGraph(), name(replication.MaxLevels-1)))

	for range 3 {
		for i := range replication.MaxLevels {
			client.UnloadLevel(name(i))
			must(t, client.LoadLevel(name(i)))
		}
	}
	w.step(25 * second)

	wantInSync(client, chest)
}

func TestAStepOfTheClockHarmsNobody(t *testing.T) {
	for _, step := range []time.Duration{-time.Hour, -time.Second, 11 * time.Second, 24 * 365 * time.Hour} {
		w := newWorld(t, "")
		w.now = time.Unix(1e9, 0)
		client, chest, ran := w.join(here), chests.Spawn(w.server, Chest{}), 0
		chats.Handle(w.server, func(*replication.Conn, Note) { ran++ })
		play := func(frames int) {
			for range frames {
				chest.Edit().Gold++
				must(t, chats.Send(client.Client, Note{}))
				w.step(1)
			}
		}
		play(second)

		w.now = w.now.Add(step)
		play(2 * second)
		wantBetween(t, fmt.Sprint("the client's clock after a step of ", step), client.Time()-w.server.Time(), -2*frameTime, 2*frameTime)
		play(120 * second)

		wantInSync(client, chest)
		want(t, "commands", ran, 123*second)
	}
}

func TestCommandsRunInTheOrderOfTheirNumbers(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	var ran []string
	chats.Handle(w.server, func(_ *replication.Conn, n Note) { ran = append(ran, n.Text) })
	moves.Handle(w.server, func(_ *replication.Conn, m Move) { ran = append(ran, fmt.Sprint(m.DX)) })
	frame := func(errs ...error) {
		must(t, errors.Join(errs...))
		w.step(1)
	}
	move := func(dx int8) error { return moves.Send(client.Client, Move{DX: dx}) }
	chat := func(text string) error { return chats.Send(client.Client, Note{Text: text}) }

	frame(move(1), chat("a"), move(2), chat("b"))
	client.up.mode = hold
	frame(move(3))
	frame(chat("c"))
	frame(move(4))
	client.up.release(2, 1, 0) // 4 waits for c, and 3 is overtaken
	w.step(1)

	want(t, "commands", ran, []string{"1", "a", "2", "b", "c", "4"})
}
