package replication_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/replication/replicationtest"
)

func TestReliableCallFallsBetweenEnterAndLeaveUnderLoss(t *testing.T) {
	for lifetime := range 3 {
		for lost := range 1 << 5 {
			w := newWorld(t, "")
			client := w.join(here)
			chest := chests.Spawn(w.server, Chest{Pos: near})
			must(t, rings.ToAll(chest, Note{}))
			for frame := range 5 {
				if frame == lifetime {
					must(t, rings.ToAll(chest, Note{}))
					chest.Destroy()
				}
				client.down.mode = []gateMode{pass, drop}[lost>>frame&1]
				w.step(1)
			}
			client.heal()
			w.settle()

			client.wantEvents("enter Chest", "call Ring", "call Ring", "leave Chest: destroyed")
		}
	}
}

func TestReliableCallsAndCommandsArriveOnceAndInOrder(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	var sent, heard, rung, chatted []uint32
	news.Handle(client.Client, func(n Note) { heard = append(heard, n.N) })
	rings.Handle(client.Client, func(_ replication.Replica[Chest], n Note) { rung = append(rung, n.N) })
	chats.Handle(w.server, func(_ *replication.Conn, n Note) { chatted = append(chatted, n.N) })
	client.setLink(badLink)

	for n := range uint32(200) {
		sent = append(sent, n)
		must(t, errors.Join(news.To(client.conn, Note{N: n}), rings.To(client.conn, chest, Note{N: n}), chats.Send(client.Client, Note{N: n})))
		w.step(1)
	}
	w.step(10 * second)

	want(t, "arrivals", [][]uint32{heard, rung, chatted}, [][]uint32{sent, sent, sent})
}

func TestUnreliableCallsAndCommandsArriveAtMostOnce(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	w.settle()
	sparked, moved := map[uint32]int{}, 0
	sparks.Handle(client.Client, func(_ replication.Replica[Chest], n Note) { sparked[n.N]++ })
	moves.Handle(w.server, func(*replication.Conn, Move) { moved++ })
	client.setLink(netcore.Conditions{Loss: 0.5, Duplication: 0.5})

	for n := range uint32(200) {
		must(t, errors.Join(sparks.ToAll(chest, Note{N: n}), moves.Send(client.Client, Move{})))
		w.step(1)
	}
	w.settle()

	wantBetween(t, "calls", len(sparked), 70, 150)
	wantBetween(t, "commands", moved, 70, 150)
	want(t, "the most copies of a call", slices.Max(slices.Collect(maps.Values(sparked))), 1)
}

func TestLateCallNeverReachesTheNextActorOnItsChannel(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	w.settle()
	client.up.mode, client.down.mode = hold, hold

	parent := doors.Spawn(w.server, Door{})
	w.step(1)
	first := chests.Spawn(w.server, Chest{})
	must(t, w.graph().SetDependent(first.InGraph(), parent.InGraph(), true)) // so that its open must wait
	w.step(1)
	must(t, sparks.ToAll(first, Note{}))
	w.step(1)
	call := len(client.down.held) - 1
	first.Destroy()
	w.step(2)
	chests.Spawn(w.server, Chest{})
	w.step(1)
	client.down.release(len(client.down.held)-1, call)
	w.step(1)

	client.wantEvents("enter Chest")
}

func TestCallLeavesInItsFrameWithItsActorsChangesDespitePeriodAndDormancy(t *testing.T) {
	for _, call := range []*replication.ActorCall[Chest, Note]{rings, sparks} {
		w := newWorld(t, "classes: {Chest: {period_frames: 1000, dormancy: initial, auto_flush: false}}")
		client, chest := w.join(here), chests.Spawn(w.server, Chest{})
		w.settle()
		var gold []uint32
		call.Handle(client.Client, func(r replication.Replica[Chest], _ Note) { gold = append(gold, r.Get().Gold) })

		chest.Edit().Gold = 9
		must(t, call.ToAll(chest, Note{}))
		w.step(1)

		want(t, "the gold that the call saw", gold, []uint32{9})
	}
}

func TestCallMadeAsItsActorIsDestroyedSeesTheLastChanges(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	w.settle()
	var gold []uint32
	rings.Handle(client.Client, func(r replication.Replica[Chest], _ Note) { gold = append(gold, r.Get().Gold) })

	chest.Edit().Gold = 9
	must(t, rings.ToAll(chest, Note{}))
	chest.Destroy()
	w.settle()

	want(t, "the gold that the call saw", gold, []uint32{9})
}

func TestCallsReachOnlyTheirRecipients(t *testing.T) {
	w := newWorld(t, "groups: [red]")
	red, plain, distantRed := w.join(here), w.join(here), w.join(faraway)
	chest := chests.Spawn(w.server, Chest{})
	must(t, w.graph().SetMember(red.conn.InGraph(), "red", true))
	must(t, w.graph().SetMember(distantRed.conn.InGraph(), "red", true))
	w.settle()
	reached := func(err error) []int {
		must(t, err)
		red.events, plain.events, distantRed.events = nil, nil, nil
		w.step(2)
		return []int{len(red.events), len(plain.events), len(distantRed.events)}
	}

	want(t, "To", reached(news.To(plain.conn, Note{})), []int{0, 1, 0})
	want(t, "To nobody", reached(news.To(chest.Owner(), Note{})), []int{0, 0, 0})
	want(t, "ToAll", reached(news.ToAll(w.server, Note{})), []int{1, 1, 1})
	want(t, "ToGroup", reached(news.ToGroup(w.server, "red", Note{})), []int{1, 0, 1})
	want(t, "To, on an actor", reached(rings.To(plain.conn, chest, Note{})), []int{0, 1, 0})
	want(t, "To nobody, on an actor", reached(rings.To(chest.Owner(), chest, Note{})), []int{0, 0, 0})
	want(t, "To, on an irrelevant actor", reached(rings.To(distantRed.conn, chest, Note{})), []int{0, 0, 0})
	want(t, "ToAll, on an actor", reached(rings.ToAll(chest, Note{})), []int{1, 1, 0})
	want(t, "ToGroup, on an actor", reached(rings.ToGroup("red", chest, Note{})), []int{1, 0, 0})
	wantError(t, news.ToGroup(w.server, "blue", Note{}), "blue")
	wantError(t, rings.ToGroup("blue", chest, Note{}), "blue")
}

func TestCallsToOneAndToAllKeepTheirOrder(t *testing.T) {
	w := newWorld(t, "groups: [red]")
	red, plain := w.join(here), w.join(here)
	chest := chests.Spawn(w.server, Chest{})
	must(t, red.conn.SetMember("red", true))
	var toRed, toPlain []uint32
	rings.Handle(red.Client, func(_ replication.Replica[Chest], n Note) { toRed = append(toRed, n.N) })
	rings.Handle(plain.Client, func(_ replication.Replica[Chest], n Note) { toPlain = append(toPlain, n.N) })

	for range 2 {
		must(t, rings.To(red.conn, chest, Note{N: 1}))
		must(t, rings.ToAll(chest, Note{N: 2}))
		must(t, rings.ToAll(chest, Note{N: 3}))
		must(t, rings.To(plain.conn, chest, Note{N: 4}))
		must(t, rings.ToGroup("red", chest, Note{N: 5}))
		must(t, rings.ToAll(chest, Note{N: 6}))
		w.settle()
	}

	want(t, "the calls to red", toRed, []uint32{1, 2, 3, 5, 6, 1, 2, 3, 5, 6})
	want(t, "the calls to the other", toPlain, []uint32{2, 3, 4, 6, 2, 3, 4, 6})
}

func TestArgumentsCarryNamesAndReferences(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	sound := Sound{Asset: "/Sounds/Creak", From: chests.Spawn(w.server, Chest{}).Ref()}
	var heard []Sound
	sounds.Handle(client.Client, func(s Sound) { heard = append(heard, s) })

	for range 3 {
		must(t, sounds.ToAll(w.server, sound))
		w.step(2)
	}

	want(t, "sounds", heard, []Sound{sound, sound, sound})
	want(t, "copies of the asset's path, with the first call and in a message", client.down.count(sound.Asset), 2)
}

func TestMulticastOpensTheChannelOnlyIfItsClassAsks(t *testing.T) {
	w := newWorld(t, "connection: {bandwidth: 5kB/s}")
	for range 500 {
		pets.Spawn(w.server, Pet{Pos: near})
	}
	chest, door := chests.Spawn(w.server, Chest{Pos: at(140, 0)}), doors.Spawn(w.server, Door{Pos: at(140, 0)})
	client := w.join(here)

	must(t, errors.Join(sparks.ToAll(chest, Note{}), creaks.ToAll(door, Note{})))
	w.until("all have entered", client.Complete)

	client.events = slices.DeleteFunc(client.events, func(e string) bool { return e == "enter Pet" || e == "enter Chest" })
	client.wantEvents("enter Door", "call Creak")
}

func TestArgumentsAboveOnePacketArriveWholeUpToTheLimit(t *testing.T) {
	w := newWorld(t, "")
	client, chest := w.join(here), chests.Spawn(w.server, Chest{})
	client.setLink(netcore.Conditions{Loss: 0.05})
	var sizes []int
	sparks.Handle(client.Client, func(_ replication.Replica[Chest], n Note) { sizes = append(sizes, len(n.Text)) })
	chats.Handle(w.server, func(_ *replication.Conn, n Note) { sizes = append(sizes, len(n.Text)) })
	text := func(n int) Note { return Note{Text: strings.Repeat("x", n)} }

	must(t, sparks.ToAll(chest, text(replication.MaxCallArguments-8)))
	w.until("the call has come", func() bool { return len(sizes) == 1 })
	must(t, chats.Send(client.Client, text(replication.MaxCommandArguments-8)))
	w.until("the command has come", func() bool { return len(sizes) == 2 })

	want(t, "sizes", sizes, []int{replication.MaxCallArguments - 8, replication.MaxCommandArguments - 8})
	wantError(t, rings.ToAll(chest, text(replication.MaxCallArguments)), "Ring", "the limit is")
	wantError(t, chats.Send(client.Client, text(replication.MaxCommandArguments)), "Chat", "the limit is")
	wantError(t, moves.Send(client.Client, Move{DX: 11}), "Move", "DX")
}

func TestLargeCommandsFromAFastClientStayWithinTheServersLimits(t *testing.T) {
	w := newWorld(t, "")
	client, arrived := w.join(here), 0
	chats.Handle(w.server, func(*replication.Conn, Note) { arrived++ })
	for range 12 {
		must(t, chats.Send(client.Client, Note{Text: strings.Repeat("x", 250_000)}))
	}

	w.until("all have come", func() bool {
		for range 16 { // 480 frames a second
			client.step()
		}
		must(t, client.Err())
		return arrived == 12
	})
}

func TestCommandOnAnotherClientsActorIsRefusedAndCounted(t *testing.T) {
	w := newWorld(t, "")
	owner, thief, chest := w.join(here), w.join(here), chests.Spawn(w.server, Chest{})
	must(t, chest.SetOwner(owner.conn))
	labels.Handle(w.server, func(_ *replication.Conn, c replication.Actor[Chest], n Note) { c.Edit().Label += n.Text })
	w.settle()

	must(t, labels.Send(replicaOf(owner, chest), Note{Text: "mine"}))
	must(t, labels.Send(replicaOf(thief, chest), Note{Text: "stolen"}))
	w.settle()

	want(t, "the label", chest.Get().Label, "mine")
	want(t, "refused commands", w.server.Stats().RefusedCommands, 1)
	must(t, thief.Err())
}

func TestCommandWithNoConnectionOrNoHandlerIsNotLostSilently(t *testing.T) {
	w := newWorld(t, "")
	client := w.newClient(replication.ClientConfig{})
	want(t, "the error", chats.Send(client.Client, Note{}), replication.ErrNotConnected)

	must(t, chats.Send(client.join(here).Client, Note{}))
	w.step(1)

	want(t, "refused commands", w.server.Stats().RefusedCommands, 1)
}

func TestHandledCommandIsCommittedWithThePawnsState(t *testing.T) {
	w := newWorld(t, "")
	client, other, pawn := w.join(here), w.join(here), players.Spawn(w.server, Player{})
	client.conn.Possess(pawn)
	chats.Handle(w.server, func(c *replication.Conn, _ Note) { players.Pawn(c).Edit().Health++ })
	players.OnChange(client.Client, func(r replication.Replica[Player], _ Player) {
		want(t, "the handled command", r.Get().Handled, uint32(r.Get().Health))
	})
	client.setLink(badLink)

	for range 100 {
		must(t, chats.Send(client.Client, Note{}))
		w.step(1)
	}
	w.step(10 * second)

	want(t, "the handled command", uint64(replicaOf(client, pawn).Get().Handled), client.LastCommand())
	want(t, "another client's copy", replicaOf(other, pawn).Get(), Player{Health: 100})
}

func TestReplacingAPawnsWholeStateKeepsItsHandledCommand(t *testing.T) {
	w := newWorld(t, "")
	client, pawn := w.join(here), players.Spawn(w.server, Player{})
	client.conn.Possess(pawn)
	moves.Handle(w.server, func(*replication.Conn, Move) {})
	must(t, moves.Send(client.Client, Move{}))
	w.step(2)

	pawn.Set(Player{Health: 100})
	w.step(1)

	want(t, "the pawn", replicaOf(client, pawn).Get(), Player{Health: 100, Handled: 1})

	*pawn.Edit() = Player{Health: 50}
	w.step(1)

	want(t, "the pawn", replicaOf(client, pawn).Get(), Player{Health: 50, Handled: 1})
}

func TestOvertakenUnreliableCommandIsDropped(t *testing.T) {
	w := newWorld(t, "")
	client := w.join(here)
	var got []Move
	moves.Handle(w.server, func(_ *replication.Conn, m Move) { got = append(got, m) })

	client.up.mode = hold
	for dx := range int8(3) {
		must(t, moves.Send(client.Client, Move{DX: dx}))
		w.step(1)
	}
	client.up.release(1, 0, 2)
	w.step(1)

	want(t, "commands", got, []Move{{1}, {2}})
}

func TestUnreliableCallGoesReliablyIfPacketsShrinkBeforeItIsSent(t *testing.T) {
	schema := replication.NewSchema("shrinking")
	shouts := replication.NewCall[Note](schema, "Shout", replication.Unreliable)
	server, err := replication.NewServer(schema, replication.ServerConfig{})
	must(t, err)
	client, err := replication.NewClient(schema, replication.ClientConfig{})
	must(t, err)
	h, heard, largest := replicationtest.New(t, server, nil), false, 0
	shouts.Handle(client, func(Note) { heard = true })
	h.Join(client, nil, memory.DialConfig{Tap: func(_ memory.Direction, packet []byte) { largest = max(largest, len(packet)) }})

	must(t, shouts.ToAll(server, Note{Text: strings.Repeat("x", 500)}))
	must(t, server.SetPolicy(parsePolicy(t, "connection: {packet_size: 256}")))
	h.Until("the call", func() bool { return heard })

	wantBetween(t, "the largest packet", largest, 100, 256)
}
