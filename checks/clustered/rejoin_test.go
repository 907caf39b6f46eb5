package clustered

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

var (
	echoes  = replication.NewRequest[note, note](schema, "Echo")
	pushes  = replication.NewInput[push](schema, "Push")
	scrolls = replication.NewActorCall[scroll](units, "Scroll", replication.Reliable)
)

type push struct{ Force int32 }

type scroll struct {
	Text []byte `rep:"max=65536"`
}

// An upset is a way for a client to lose its gateway.
type upset func(g *gateway, c *client)

var upsets = map[string]upset{
	"killed":  kill,
	"silent":  func(g *gateway, _ *client) { g.stopped = true },
	"drained": func(g *gateway, _ *client) { g.Drain() },
}

func kill(g *gateway, c *client) {
	g.stopped = true
	c.last.Break()
}

// logStays adds to a client's events what happens to its connection, on both sides.
func (w *world) logStays(c *client) {
	log := func(event string) { c.events = append(c.events, event) }
	c.OnAway(func(error) { log("away") })
	c.OnBack(func() { log("back") })
	c.OnConnect(func() { log("connect") })
	c.OnComplete(func() { log("complete") })
	c.OnDisconnect(func(error) { log("disconnect") })
	w.server.OnJoin(func(*replication.Conn) { log("join") })
	w.server.OnLeave(func(*replication.Conn, netcore.Reason) { log("part") })
}

// awaitRejoin plays until a client that is losing its gateway has all of another's view.
func (w *world) awaitRejoin(c *client) {
	w.Helper()
	w.until("the client is away", c.Away)
	w.until("the client has rejoined", func() bool { return !c.Away() && c.ViewComplete() })
}

func TestAPlayerGoesOnThroughAnotherGatewayWithoutABlink(t *testing.T) {
	for name, upset := range upsets {
		for _, grace := range []time.Duration{0, time.Minute} {
			t.Run(fmt.Sprint(name, " with a grace of ", grace), func(t *testing.T) {
				w := newWorldWith(t, replication.ServerConfig{Grace: grace})
				first := w.addGateway()
				c, orc, doomed := w.join(first, 0), w.spawn("orc", 10), w.spawn("doomed", 20)
				c.choice = w.addGateway()
				c.choice.port.Latency = 100 * time.Millisecond // so its mirror fills late
				w.settle()
				w.want(c, "enter orc", "enter doomed")
				w.logStays(c)
				before, _ := orc.Ref().Replica(c.Client)

				upset(first, c)
				w.until("the client is away", c.Away)
				orc.Edit().Health, units.Pawn(c.conn).Edit().Gold = 7, 99
				doomed.Destroy()
				w.spawn("new", 30)
				w.awaitRejoin(c)
				w.want(c, "away", "back", "enter new", "leave doomed: relevancy")
				if after, _ := orc.Ref().Replica(c.Client); after != before || after.Get().Health != 7 {
					t.Errorf("the orc is %+v", after.Get())
				}
				if pawn := c.stateOf(units.Pawn(c.conn)); c.conn.Away() || pawn.Gold != 99 || c.choice.Status().Players != 1 {
					t.Errorf("the pawn is %+v, and its player is away: %v", pawn, c.conn.Away())
				}
				w.settle()
				w.want(c)
			})
		}
	}
}

func TestCallsCommandsAndRepliesOutliveManyGateways(t *testing.T) {
	for name, upset := range upsets {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			c := w.join(w.addGateway(), 0)
			echoes.Handle(w.server, func(_ *replication.Conn, n note) (note, error) { return n, nil })
			var sent, echoed []string
			rejoins, rounds := 0, map[string]int{"killed": 10, "drained": 4, "silent": 2}[name] // it starts with eight proofs
			c.OnBack(func() { rejoins++ })
			say := func() {
				n := note{fmt.Sprint(len(sent))}
				sent = append(sent, n.Text)
				w.must(errors.Join(notes.To(c.conn, n), shouts.To(c.conn, units.Pawn(c.conn), n), orders.Send(c.Client, n)))
				if name != "silent" { // which takes as long to notice as a request waits
					w.must(echoes.Send(c.Client, n, func(reply note, err error) { w.must(err); echoed = append(echoed, reply.Text) }))
				}
				w.step()
			}
			for round := range rounds {
				old := c.choice
				c.choice = w.addGateway()
				faults := bus.Faults{Loss: 0.1, Duplication: 0.1, Jitter: 60 * time.Millisecond}
				c.choice.port.Faults, w.port.Faults = faults, faults
				c.conditions = netcore.Conditions{Loss: 0.2, Reordering: 0.1, Latency: 50 * time.Millisecond}
				for range 10 + round {
					say()
				}
				upset(old, c)
				for frame := 0; rejoins <= round; frame++ {
					if say(); frame > 900 {
						t.Fatalf("it does not rejoin in round %d: %v", round, c.Err())
					}
				}
				old.stopped = true
			}
			w.play(150)
			if got := textsOf(c.events, "note"); !slices.Equal(got, sent) || !slices.Equal(w.ordered, sent) {
				t.Errorf("of %d, the calls are %q and the commands %q", len(sent), got, w.ordered)
			}
			if got := textsOf(c.events, "shout"); !slices.Equal(got, sent) {
				t.Errorf("of %d, the calls on the pawn are %q", len(sent), got)
			}
			if name != "silent" && !slices.Equal(echoed, sent) {
				t.Errorf("the replies are %q", echoed)
			}
		})
	}
}

func TestALargeCallOnAnActorArrivesOnceWheneverItsGatewayDies(t *testing.T) {
	w := newWorld(t, "")
	c, arrived := w.join(w.addGateway(), 0), 0
	scrolls.Handle(c.Client, func(replication.Replica[unit], scroll) { arrived++ })
	for sent, frames := range []int{0, 2, 10, 20, 30, 40, 90} {
		old := c.choice
		c.choice = w.addGateway()
		w.must(scrolls.To(c.conn, units.Pawn(c.conn), scroll{make([]byte, 33<<10)}))
		w.play(frames)
		kill(old, c)
		w.awaitRejoin(c)
		w.play(90)
		if arrived != sent+1 {
			t.Fatalf("%d of %d have arrived, after a death in frame %d", arrived, sent+1, frames)
		}
	}
}

func TestAGameServerLetsGoOfTheCallsThatHaveArrived(t *testing.T) {
	w := newWorld(t, "connection: {reliable_queue: 65536}")
	c := w.join(w.addGateway(), 0)
	for range 300 { // over twice what it would keep
		w.must(scrolls.To(c.conn, units.Pawn(c.conn), scroll{make([]byte, 2<<10)}))
		w.play(2)
	}
	if !c.Connected() || c.Away() {
		t.Errorf("the client's error is %v", c.Err())
	}
}

func textsOf(events []string, kind string) (texts []string) {
	for _, event := range events {
		if text, is := cut(event, kind); is {
			texts = append(texts, text)
		}
	}
	return texts
}

func TestInputsAndDrawingGoOnAfterARejoin(t *testing.T) {
	w := newWorld(t, "")
	first := w.addGateway()
	c, orc := w.join(first, 0), w.spawn("orc", 10)
	c.choice = w.addGateway()
	var force int32
	pushes.Sample(c.Client, func() push { force++; return push{force} })
	w.settle()
	shown, _ := orc.Ref().Replica(c.Client)
	drawn, missing := shown.Smooth().Pos.X, 0
	for frame := range 200 {
		if frame == 60 {
			kill(first, c)
		}
		orc.Edit().Pos.X += 0.25
		in := pushes.Of(c.conn)
		if made := pushes.At(c.Client, in.Frame); in.Missing {
			missing++
		} else if made.Value != in.Value {
			t.Fatalf("the server has %+v and the client %+v", in, made)
		}
		w.step()
		x := shown.Smooth().Pos.X
		if x < drawn-1 {
			t.Fatalf("the orc is drawn at %v after %v", x, drawn)
		}
		drawn = x
	}
	if missing > 20 || orc.Get().Pos.X-drawn > 2 {
		t.Errorf("%d inputs were missing, and the orc is drawn at %v", missing, drawn)
	}
}

func TestAClientRejoinsAfterManyRefusalsByAGatewayThatDrains(t *testing.T) {
	w := newWorld(t, "")
	g := w.addGateway()
	c := w.join(g, 0)
	w.logStays(c)
	g.Drain()
	w.play(10 * 30)
	c.choice = w.addGateway()
	w.awaitRejoin(c)
	w.want(c, "away", "back")
	if !g.Status().Drained {
		t.Errorf("the gateway is %+v", g.Status())
	}
}

func TestAClientRejoinsThroughAGatewayThatHasNotNoticedItsDrop(t *testing.T) {
	w := newWorld(t, "")
	c := w.join(w.addGateway(), 0)
	w.logStays(c)
	c.last.Cut()
	var err error
	c.link, err = c.choice.network.Dial(memory.DialConfig{Identity: "player0"})
	w.must(err)
	w.awaitRejoin(c)
	w.want(c, "away", "back")
}

func TestAClientJoinsAnewIfTheGameServerHasLostIt(t *testing.T) {
	w := newWorld(t, "")
	first := w.addGateway()
	c := w.join(first, 0)
	w.port.Cut = true
	kill(first, c)
	w.startServer("")
	w.logStays(c)
	w.until("the client is away", c.Away)
	w.must(orders.Send(c.Client, note{"for the old world"}))
	w.server.OnJoin(func(conn *replication.Conn) { conn.Possess(w.spawn("reborn", 0)) })
	c.choice = w.addGateway()
	w.must(w.spawn("bat", 5).SetLevel("cave"))
	c.OnDisconnect(func(error) { w.must(c.LoadLevel("cave")) })
	w.until("it has a new connection", func() bool { return !c.Away() && c.ViewComplete() })
	w.want(c, "away", "join", "leave player0: disconnected", "disconnect", "enter reborn", "connect", "enter bat", "complete")
	if len(w.ordered) > 0 {
		t.Errorf("the new server ran %q", w.ordered)
	}
}

func TestAPlayerThatWasKickedBetweenGatewaysStaysOut(t *testing.T) {
	w := newWorld(t, "")
	first := w.addGateway()
	c := w.join(first, 0)
	c.choice = w.addGateway()
	kill(first, c)
	c.conn.Kick("cheat")
	w.play(60)
	if why, _ := errors.AsType[netcore.Reason](c.Err()); why.Code != netcore.Kicked || c.Connected() {
		t.Errorf("the client's error is %v", c.Err())
	}
}

func TestPlacedActorsAndLevelsOutliveAGateway(t *testing.T) {
	w := newWorld(t, "")
	first := w.addGateway()
	c := w.join(first, 0)
	c.choice = w.addGateway()
	place := func(name string) replication.Actor[unit] {
		return units.Place(w.server, replication.Placement{Level: "cave", Name: name}, unit{Pos: at(5), Kind: name})
	}
	actors, copies := map[string]replication.Actor[unit]{}, map[string]replication.Replica[unit]{}
	for _, name := range []string{"door", "vase", "chest"} {
		var err error
		actors[name] = place(name)
		copies[name], err = units.PlaceReplica(c.Client, replication.Placement{Level: "cave", Name: name}, unit{Pos: at(5), Kind: name})
		w.must(err)
	}
	w.must(c.LoadLevel("cave"))
	w.until("the level has come", c.ViewComplete)
	c.events = nil

	kill(first, c)
	actors["door"].Edit().Health = 3
	actors["vase"].Destroy()
	actors["chest"].Destroy()
	w.step()
	chest := place("chest")
	w.awaitRejoin(c)
	w.want(c, "leave chest: destroyed", "enter chest", "leave vase: destroyed")
	if copies["door"].Get().Health != 3 || copies["chest"].ID() != chest.ID() {
		t.Errorf("the door is %+v, and the chest is actor %d", copies["door"].Get(), copies["chest"].ID())
	}
}

func TestAPlayerRejoinsAndHearsOfARollbackInAWorldOfSeveralServers(t *testing.T) {
	r, _, east := newRealm(t, nil)
	first := r.addGateway()
	c, id := r.enter(first, 500, east)
	c.choice = r.addGateway()
	c.OnRollback(func() { c.events = append(c.events, "rollback") })
	kill(first, c)
	r.must(orders.Send(c.Client, note{"meanwhile"}))
	r.awaitRejoin(c)
	r.play(checkpointFrames)
	r.want(c)

	east.paused = true
	r.play(150)
	r.want(c, "rollback")
	if conn := r.connOf("player0"); conn.Pawn().ID() != id || r.joins != 1 || !slices.Equal(r.ordered, []string{"meanwhile"}) {
		t.Errorf("there were %d joins, and the commands are %q", r.joins, r.ordered)
	}
}

func TestALostRequestToRejoinIsSoonRepeated(t *testing.T) {
	w := newWorld(t, "")
	first := w.addGateway()
	c := w.join(first, 0)
	c.choice, c.conditions = w.addGateway(), netcore.Conditions{Loss: 1}
	lost := c.last
	kill(first, c)
	w.until("the client has dialled", func() bool { return c.last != lost })
	w.play(5)
	w.must(c.last.SetConditions(netcore.Conditions{}))
	if w.play(10); c.Away() {
		t.Error("the client is still away")
	}
}

func TestATornOffPawnOnACarrierReachesItsNextGateway(t *testing.T) {
	w := newWorld(t, "")
	first := w.addGateway()
	c, ship := w.join(first, 0), w.spawn("ship", 10)
	pawn := units.Pawn(c.conn)
	w.must(pawn.SetCarrier(ship))
	w.must(pawn.TearOff())
	w.settle()
	ship.Edit().Pos = at(5000)
	c.choice = w.addGateway()
	kill(first, c)
	w.spawn("island", 5010)
	w.awaitRejoin(c)
	if w.settle(); !slices.Contains(c.events, "enter island") {
		t.Errorf("the events are %q", c.events)
	}
}

func TestALateRequestToRejoinDoesNotDisplaceTheNext(t *testing.T) {
	w := newWorldWith(t, replication.ServerConfig{SecondLogin: replication.ReplaceFirst})
	first, late, last := w.addGateway(), w.addGateway(), w.addGateway()
	c := w.join(first, 0)
	w.logStays(c)
	c.choice, w.port.Deaf = late, []*bus.Port{late.port}
	kill(first, c)
	w.play(30)
	c.choice, late.stopped = last, true // so that it goes on asking, later
	c.last.Break()
	w.until("the client has rejoined", func() bool { return !c.Away() && c.ViewComplete() })
	w.port.Deaf, late.stopped, late.network = nil, false, memory.NewNetwork(1)
	w.play(60)
	w.want(c, "away", "back")
}

func TestAJoinThatItsClientHasGivenUpDoesNotDisplaceTheNext(t *testing.T) {
	w := newWorldWith(t, replication.ServerConfig{SecondLogin: replication.ReplaceFirst})
	late, last := w.addGateway(), w.addGateway()
	w.port.Deaf = []*bus.Port{late.port}
	c, _ := w.dial(late)
	w.logStays(c)
	w.settle()
	c.choice = last
	c.last.Break()
	w.until("the client has joined", c.Complete)
	c.events, w.port.Deaf = nil, nil
	w.play(60)
	w.want(c)
}
