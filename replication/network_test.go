package replication_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestPacketNumbersWrapAndAnActorIdleThroughoutStillUpdates(t *testing.T) {
	const ackWrap = 1 << 16 // the packet layer's own tests pass the 20 bits of a packet's number
	w := newWorld(t, "")
	client, idle, busy := w.join(here), chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
	w.settle()

	for range ackWrap + 100 {
		busy.Edit().Gold++
		w.step(1)
		client.down.all, client.up.all = nil, nil
	}
	idle.Edit().Gold = 1
	w.step(1)

	wantInSync(client, idle)
	wantInSync(client, busy)
	want(t, "changes", client.changes, ackWrap+101)
	want(t, "packets lost, or taken as old", w.server.Stats().PacketsLost+client.Stats().Duplicates, 0)
}

func TestDelayedPacketsOfManyWorkersEachReachTheirOwnClient(t *testing.T) {
	w := newWorldWith(t, game, replication.ServerConfig{Workers: 4})
	for i := range 80 {
		client := w.join(here)
		client.setLink(netcore.Conditions{Latency: time.Duration(i%5) * frameTime})
		client.conn.Possess(players.Spawn(w.server, Player{}))
		players.OnChange(client.Client, func(r replication.Replica[Player], _ Player) {
			if diary := r.Get().Diary; diary != "" && !strings.HasPrefix(diary, client.name+":") {
				t.Errorf("%s read %q", client.name, diary)
			}
		})
	}
	for frame := range 20 {
		for _, client := range w.clients {
			players.Pawn(client.conn).Edit().Diary = fmt.Sprint(client.name, ":", frame)
		}
		w.step(1)
	}
	w.step(second)

	for _, client := range w.clients {
		wantInSync(client, players.Pawn(client.conn))
	}
}

func TestJoinAmongFiftyThousandActorsIsPacedNearestFirstAndComplete(t *testing.T) {
	actors := many(50_000)
	w := newWorld(t, "")
	for i := range actors {
		chests.Spawn(w.server, Chest{Pos: at(float64(i*37%600)/4, 0)})
	}
	client := w.newClient(replication.ClientConfig{})
	furthest := 0.0
	chests.OnEnter(client.Client, func(r replication.Replica[Chest]) {
		furthest = max(furthest, r.Get().Pos.X)
		wantBetween(t, "how much nearer than an earlier actor", furthest-r.Get().Pos.X, 0, 15)
	})
	client.join(here)
	frames := w.until("the first view is complete", client.Complete)

	want(t, "replicas", client.Stats().Replicas, actors)
	wantBetween(t, "bytes", client.down.bytes(), actors, 100_000*(frames+6)/second)
}

// busyWorld returns a world in which every call of its second result changes 200 chests.
func busyWorld(t *testing.T) (w *world, play func(frames int)) {
	w = newWorld(t, "")
	for range 200 {
		chests.Spawn(w.server, Chest{})
	}
	return w, func(frames int) {
		for range frames {
			for chest := range chests.All(w.server) {
				chest.Edit().Gold++
			}
			w.step(1)
		}
	}
}

func wantAllChestsInSync(c *client) {
	c.world.t.Helper()
	for chest := range chests.All(c.world.server) {
		wantInSync(c, chest)
	}
}

func TestClientThatStopsReadingDelaysNobodyAndIsDroppedWithAReason(t *testing.T) {
	w, play := busyWorld(t)
	deaf, healthy := w.join(here), w.join(here)
	play(second)

	deaf.down.mode = drop
	deaf.paused = true
	growth := heapGrowth(func() {
		for range 9 * second {
			play(1)
			healthy.down.all, healthy.up.all = nil, nil
			wantAllChestsInSync(healthy)
		}
	})
	play(2 * second)
	deaf.paused = false
	play(1)

	wantBetween(t, "growth in bytes", growth, 0, 1<<20)
	deaf.wantEnded(netcore.TimedOut)
	want(t, "connections dropped", w.server.Stats().Dropped, 1)
}

func TestClientThatPausesForFiveSecondsGetsThePresentNotAReplay(t *testing.T) {
	w, play := busyWorld(t)
	client := w.join(here)
	play(second)

	client.paused = true
	play(5 * second)
	client.paused = false
	var oldest uint32 = math.MaxUint32
	chests.OnChange(client.Client, func(r replication.Replica[Chest], _ Chest) { oldest = min(oldest, r.Get().Gold) })
	play(1)

	wantBetween(t, "the oldest frame shown", int(oldest), 11*second/2, 6*second+1)
	w.settle()
	wantAllChestsInSync(client)
	want(t, "enters", len(client.events), 200)
}

func TestClientsClockRecoversFromAServerStall(t *testing.T) {
	w, play := busyWorld(t)
	client := w.join(here)
	play(second)

	for range 18 { // 600 ms
		w.stepClients()
	}
	play(second)

	wantBetween(t, "the clock's error", client.Time()-w.server.Time(), -2*frameTime, 2*frameTime)
	w.settle()
	wantAllChestsInSync(client)
}

func TestReconnectedClientHoldsExactlyWhatIsRelevantNow(t *testing.T) {
	w := newWorld(t, "")
	client, chest, door := w.join(here), chests.Spawn(w.server, Chest{}), doors.Spawn(w.server, Door{})
	must(t, w.graph().SetLevel(door.InGraph(), "cave"))
	must(t, client.LoadLevel("cave"))
	w.settle()
	client.wantEvents("enter Chest", "enter Door")

	client.down.mode = drop
	chest.Destroy()
	door.Edit().Open = true
	w.step(2)
	client.heal()
	client.join(here)
	w.settle()

	client.wantEvents("leave Chest: disconnected", "leave Door: disconnected", "enter Door")
	wantInSync(client, door)
	want(t, "connections", w.server.Stats().Connections, 1)
}

func TestClientOfARestartedServerTrustsNothingOld(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{Mesh: "old"})
	w.settle()
	id, oldLink := chest.ID(), client.down.deliver
	client.down.mode = hold
	chest.Edit().Gold = 1
	w.step(1)

	w.start(replication.ServerConfig{})
	client.heal()
	successor := chests.Spawn(w.server, Chest{Mesh: "new"})
	client.join(here)
	oldLink(client.down.held[0])
	w.settle()

	want(t, "the successor's ID", successor.ID(), id)
	client.wantEvents("enter Chest", "leave Chest: disconnected", "enter Chest")
	wantInSync(client, successor)
}

func TestBothSidesSeeWhyAConnectionEnded(t *testing.T) {
	w := newWorld(t, "")
	kicked, quitter, last := w.join(here), w.join(here), w.join(here)

	kicked.conn.Kick("cheating")
	quitter.Close()
	w.step(2)
	w.server.Close()
	latecomer := w.newClient(replication.ClientConfig{})
	latecomer.dial()
	w.step(3)

	kicked.wantEnded(netcore.Kicked, "cheating")
	quitter.wantEnded(netcore.Left)
	last.wantEnded(netcore.Shutdown)
	wantReason(t, latecomer.Err(), netcore.Shutdown)
}

func TestIdleConnectionLivesAndASilentOneTimesOut(t *testing.T) {
	w := newWorld(t, "")
	client := w.newClient(replication.ClientConfig{Timeout: time.Second}).join(here)
	w.step(30 * second)
	must(t, client.Err())

	client.down.mode = drop
	w.step(2 * second)

	client.wantEnded(netcore.TimedOut)
}

func TestFullServerSaysSo(t *testing.T) {
	w := newWorldWith(t, game, replication.ServerConfig{MaxConnections: 1})
	w.join(here)
	extra := w.newClient(replication.ClientConfig{})
	extra.dial()
	w.step(3)

	wantReason(t, extra.Err(), netcore.Full, "takes 1 ")
}

func TestMalformedPacketsAreDroppedAndCountedOnBothSides(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	w.settle()
	client.down.mode, client.up.mode = hold, hold
	chest.Edit().Gold = 1
	must(t, moves.Send(client.Client, Move{}))
	w.step(1)
	client.heal()

	for _, g := range []*gate{&client.down, &client.up} {
		good := g.held[0]
		g.deliver(good[:2])
		g.deliver(append(bytes.Clone(good), make([]byte, netcore.MaxPacket+1-len(good))...))
		g.deliver(good[:len(good)-1])
	}
	w.step(1)

	want(t, "malformed packets", []uint64{client.Stats().Malformed, w.server.Stats().Malformed}, []uint64{3, 3})
	want(t, "changes", client.changes, 0)
	w.settle()
	wantInSync(client, chest)
}
