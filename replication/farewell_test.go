package replication_test

import (
	"errors"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestCallsMadeBeforeAnEndOnPurposeArriveThroughLoss(t *testing.T) {
	for code, end := range map[netcore.Code]func(*client){
		netcore.Kicked:   func(c *client) { c.conn.Kick("goodbye") },
		netcore.Shutdown: func(c *client) { c.world.server.Close() },
	} {
		w := newWorld(t, "")
		client := w.join(here)
		client.down.mode = drop

		chest := chests.Spawn(w.server, Chest{})
		must(t, rings.ToAll(chest, Note{}))
		must(t, news.To(client.conn, Note{}))
		end(client)
		wantStale(t, news.To(client.conn, Note{Text: "too late"}), `call "News"`, client.name)
		wantStale(t, rings.To(client.conn, chest, Note{Text: "too late"}), `call "Ring"`, client.name)
		w.step(1)
		want(t, "what the game has heard", client.leftFor.Code, code)
		want(t, "it is closing", w.server.Closing(), true)
		client.heal()
		w.step(second)

		client.wantEvents("enter Chest", "call News", "call Ring", "leave Chest: disconnected")
		client.wantEnded(code)
		want(t, "it is closing", w.server.Closing(), false)
	}
}

func TestCloseSendsWhatWasAcceptedWithNoFurtherStep(t *testing.T) {
	w := newWorld(t, "")
	leaver, stayer, ran := w.join(here), w.join(here), 0
	chats.Handle(w.server, func(*replication.Conn, Note) { ran++ })
	moves.Handle(w.server, func(*replication.Conn, Move) { ran++ })

	must(t, errors.Join(chats.Send(leaver.Client, Note{}), moves.Send(leaver.Client, Move{})))
	leaver.Close()
	must(t, leaver.transport.Close())
	w.server.Receive(w.now, w.network)
	must(t, news.ToAll(w.server, Note{}))
	w.server.Close()
	must(t, w.network.Close())
	stayer.step()

	want(t, "commands", ran, 2)
	stayer.wantEvents("call News")
	stayer.wantEnded(netcore.Shutdown)
}

func TestCommandsSentBeforeCloseArriveThroughLoss(t *testing.T) {
	w := newWorld(t, "")
	client, ran := w.join(here), 0
	chats.Handle(w.server, func(*replication.Conn, Note) { ran++ })
	client.up.mode = drop

	must(t, chats.Send(client.Client, Note{}))
	client.Close()
	w.step(3)
	want(t, "it is closing", client.Closing(), true)
	client.heal()
	w.step(55)

	want(t, "commands", ran, 1)
	client.wantEnded(netcore.Left)
	want(t, "it is closing", client.Closing(), false)
}

func TestAPeerThatNeverAnswersIsWaitedForTwoSeconds(t *testing.T) {
	w := newWorld(t, "")
	kicked, leaver := w.join(here), w.join(here)
	kicked.down.mode, leaver.up.mode = drop, drop
	must(t, errors.Join(news.To(kicked.conn, Note{}), chats.Send(leaver.Client, Note{})))

	kicked.conn.Kick("goodbye")
	leaver.Close()

	wantBetween(t, "frames", w.until("both are done", func() bool { return !w.server.Closing() && !leaver.Closing() }), 2*second, 2*second+2)
}

func TestAKickedClientsCommandsDoNotRun(t *testing.T) {
	w := newWorld(t, "")
	client, ran := w.join(here), 0
	chats.Handle(w.server, func(c *replication.Conn, _ Note) {
		ran++
		must(t, news.To(c, Note{}))
		c.Kick("enough")
	})

	for range 3 {
		_ = errors.Join(chats.Send(client.Client, Note{}), chats.Send(client.Client, Note{})) // the last may find it closed
		w.step(1)
	}

	want(t, "commands", ran, 1)
}

func TestADeferredActorHandsOverWhatItOwesUnlessTheClientItselfLeaves(t *testing.T) {
	for name, test := range map[string]struct {
		end  func(*client)
		want []string
	}{
		"kicked": {func(c *client) { c.conn.Kick("goodbye") }, []string{
			"enter Chest", "call Ring", "enter Chest", "leave Chest: torn off", "leave Chest: disconnected",
		}},
		"left": {func(c *client) { c.Close() }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			client := w.join(here)
			deferChests(client)
			called, tornOff := chests.Spawn(w.server, Chest{}), chests.Spawn(w.server, Chest{})
			chests.Spawn(w.server, Chest{}) // it owes nothing
			w.settle()
			must(t, errors.Join(rings.ToAll(called, Note{}), tornOff.TearOff()))
			w.settle()

			test.end(client)
			w.settle()

			client.wantEvents(test.want...)
		})
	}
}
