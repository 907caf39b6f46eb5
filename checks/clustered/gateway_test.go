package clustered

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestAChangeReachesAClientInItsOwnFrame(t *testing.T) {
	w := newWorld(t, "")
	c, orc := w.join(w.addGateway(), 0), w.spawn("orc", 10)
	w.step()
	w.want(c, "enter orc")

	orc.Edit().Health, orc.Edit().Items = 7, []int32{1, 2}
	w.step()
	if got := c.stateOf(orc); got.Health != 7 || !slices.Equal(got.Items, []int32{1, 2}) {
		t.Errorf("the client has %+v", got)
	}
	orc.Destroy()
	w.step()
	w.want(c, "leave orc: destroyed")
}

func TestOnlyTheOwnerGetsASecretAcrossGateways(t *testing.T) {
	w := newWorld(t, "")
	owner, stranger := w.join(w.addGateway(), 0), w.join(w.addGateway(), 5)
	pawn := units.Pawn(owner.conn)
	pawn.Edit().Gold = 99
	w.settle()
	if mine, theirs := owner.stateOf(pawn), stranger.stateOf(pawn); mine.Gold != 99 || theirs.Gold != 0 || theirs.Kind == "" {
		t.Errorf("the owner has %+v and the stranger %+v", mine, theirs)
	}
}

func TestAGatewayMirrorsOnlyWhatIsNearItsPlayers(t *testing.T) {
	w := newWorld(t, "")
	for i := range 100 {
		w.spawn("far", 5000+float64(i))
	}
	g := w.addGateway()
	c := w.join(g, 0)
	if n := g.Status().Actors; n != 1 {
		t.Errorf("it mirrors %d actors", n)
	}
	units.Pawn(c.conn).Edit().Pos = at(5000)
	w.settle()
	if len(c.events) != 100 {
		t.Errorf("%d have entered after a jump", len(c.events))
	}
	units.Pawn(c.conn).Edit().Pos = at(0)
	w.play(100)
	if n := g.Status().Actors; n != 1 || c.events[199] != "leave far: relevancy" {
		t.Errorf("it mirrors %d actors after a jump back, and the last event is %q", n, c.events[199])
	}
}

func TestAWalkerCrossesCellsWithoutABlink(t *testing.T) {
	w := newWorld(t, "")
	c, dog := w.join(w.addGateway(), 0), w.spawn("dog", 20)
	for x := 0.0; x < 2000; x += 4 {
		units.Pawn(c.conn).Edit().Pos, dog.Edit().Pos = at(x), at(x+20)
		w.step()
		if got := c.stateOf(dog).Pos.X; got != x+20 {
			t.Fatalf("the dog is at %v, and should be at %v", got, x+20)
		}
	}
	w.want(c, "enter dog")
}

func TestAKeptCopyHearsOfItsEndFromFarAway(t *testing.T) {
	w := newWorld(t, "")
	g := w.addGateway()
	c, chest := w.join(g, 0), w.spawn("chest", 10)
	w.must(chest.Configure(graph.Keep(true)))
	w.settle()
	units.Pawn(c.conn).Edit().Pos = at(9000)
	w.play(600)
	w.want(c, "enter chest")
	chest.Destroy()
	w.settle()
	w.want(c, "leave chest: destroyed")
}

func TestAnActorEntersWithTheCallsOfTheFrameInWhichItsCellComes(t *testing.T) {
	w := newWorld(t, "")
	c, orc := w.join(w.addGateway(), 0), w.spawn("orc", 9000)
	units.Pawn(c.conn).Edit().Pos = at(9000)
	frame := 0
	for ; len(c.events) == 0 && frame < 10; frame++ {
		w.must(shouts.ToAll(orc, note{fmt.Sprint(frame)}))
		w.step()
	}
	w.want(c, "enter orc", fmt.Sprint("shout ", frame-1))
}

func TestACallOnARiderReachesNobodyAsItsHiddenCarrierLeavesTheMirror(t *testing.T) {
	w := newWorld(t, "")
	c, ship, sailor := w.join(w.addGateway(), 0), w.spawn("ship", 10), w.spawn("sailor", 11)
	w.must(errors.Join(sailor.SetCarrier(ship), ship.SetOwnerOnly(true), ship.SetOwner(c.conn)))
	w.settle()
	w.must(ship.SetOwner(nil))
	w.settle()
	c.events = nil
	for range 60 {
		w.must(shouts.ToAll(sailor, note{"a secret"}))
		w.step()
	}
	w.want(c)
}

func TestAGatewaysStallDoesNotLengthenItsPlayersLead(t *testing.T) {
	w := newWorld(t, "")
	g := w.addGateway()
	c := w.join(g, 0)
	var made uint64
	pushes.Sample(c.Client, func() push { made, _ = c.InputClock(); return push{} })
	w.play(300)
	before := made - w.server.Frame()
	g.stopped = true
	w.play(180)
	g.stopped = false
	if w.play(60); made-w.server.Frame() > before+4 {
		t.Errorf("the lead has gone from %d frames to %d", before, made-w.server.Frame())
	}
}

func TestAKeptCopyOutlastsItsSetting(t *testing.T) {
	w := newWorld(t, "")
	c, chest := w.join(w.addGateway(), 0), w.spawn("chest", 10)
	w.must(chest.Configure(graph.Keep(true)))
	w.settle()
	units.Pawn(c.conn).Edit().Pos = at(9000)
	w.settle()
	w.must(chest.Configure(graph.Keep(false)))
	w.play(600)
	w.want(c, "enter chest")
	chest.Destroy()
	w.settle()
	w.want(c, "leave chest: destroyed")
}

func TestANumberGoesBackTogetherWithAnotherKindOfField(t *testing.T) {
	w := newWorld(t, "")
	c, orc := w.join(w.addGateway(), 0), w.spawn("orc", 10)
	w.settle()
	orc.Edit().Health, orc.Edit().Pos = 5, at(11)
	w.settle()
	orc.Edit().Health, orc.Edit().Pos, orc.Edit().Items = 0, at(10), []int32{1}
	if w.settle(); c.stateOf(orc).Health != 0 || c.stateOf(orc).Pos != at(10) {
		t.Errorf("the orc is %+v", c.stateOf(orc))
	}
}

func TestCallsAndCommandsArriveOnceOverALossyBus(t *testing.T) {
	w := newWorld(t, "")
	g := w.addGateway()
	c, orc := w.join(g, 0), w.spawn("orc", 10)
	w.settle()
	c.events = nil
	faults := bus.Faults{Loss: 0.3, Duplication: 0.2, Jitter: 100 * time.Millisecond}
	g.port.Faults, w.port.Faults = faults, faults
	var texts []string
	for i := range 100 {
		text := fmt.Sprint(i)
		texts = append(texts, text)
		w.must(errors.Join(notes.To(c.conn, note{text}), shouts.ToAll(orc, note{text}), orders.Send(c.Client, note{text})))
		w.step()
	}
	w.play(300)
	for _, kind := range []string{"note", "shout"} {
		if got := textsOf(c.events, kind); !slices.Equal(got, texts) {
			t.Errorf("the %ss are %q", kind, got)
		}
	}
	if !slices.Equal(w.ordered, texts) || g.endpoint.Stats().Gaps == 0 {
		t.Errorf("the commands are %q, after %d gaps", w.ordered, g.endpoint.Stats().Gaps)
	}
}

func cut(event, kind string) (string, bool) {
	var text string
	_, err := fmt.Sscanf(event, kind+" %s", &text)
	return text, err == nil
}

func TestPlayersOutlastAnOutageOfTheBus(t *testing.T) {
	w := newWorld(t, "")
	g := w.addGateway()
	c, orc := w.join(g, 0), w.spawn("orc", 10)
	w.settle()
	g.port.Cut = true
	for i := range 8 * 30 {
		orc.Edit().Health++
		if i == 100 {
			w.must(shouts.ToAll(orc, note{"unheard"}))
		}
		w.step()
	}
	g.port.Cut = false
	w.play(60)
	w.want(c, "enter orc", "shout unheard")
	if got := c.stateOf(orc).Health; got != 240 || g.Status().Lag != 0 {
		t.Errorf("the health is %d, and the gateway %+v", got, g.Status())
	}
}

func TestAStoppedGatewayHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, "")
	stopped := w.addGateway()
	lost, c := w.join(stopped, 0), w.join(w.addGateway(), 0)
	stopped.stopped = true
	for health := range int32(12 * 30) {
		pawn := units.Pawn(lost.conn)
		pawn.Edit().Health = health
		w.step()
		if got := c.stateOf(pawn).Health; got != health {
			t.Fatalf("the health is %d, and should be %d", got, health)
		}
	}
	if !lost.conn.Away() {
		t.Error("the stopped gateway's player is not away")
	}
}

func TestAKickedClientGetsItsLastCallsAndTheReason(t *testing.T) {
	w := newWorld(t, "")
	c := w.join(w.addGateway(), 0)
	w.must(shouts.To(c.conn, units.Pawn(c.conn), note{"bye"}))
	c.conn.Kick("cheat")
	w.settle()
	w.want(c, "shout bye", "leave player0: disconnected")
	if why, _ := errors.AsType[netcore.Reason](c.Err()); why.Code != netcore.Kicked || why.Text != "cheat" {
		t.Errorf("the client's error is %v", c.Err())
	}
}

func TestAPolicyReloadReachesEachGateway(t *testing.T) {
	w := newWorld(t, "")
	first, second := w.join(w.addGateway(), 0), w.join(w.addGateway(), 10)
	w.spawn("tower", 3000)
	w.settle()
	first.events = nil
	w.must(w.server.SetPolicy(w.parse("nodes: {world: grid}\nclasses: {Unit: {route: world, cull_distance: 4000}}")))
	w.settle()
	w.want(first, "enter tower")
	w.want(second, "enter tower")
}

func TestTheGameHearsWhoSeesAnActor(t *testing.T) {
	w := newWorld(t, "")
	c, orc := w.join(w.addGateway(), 0), w.spawn("orc", 10)
	orc.IsSeen()
	w.settle()
	if !slices.Equal(slices.Collect(orc.SeenBy()), []*replication.Conn{c.conn}) {
		t.Error("it is not seen")
	}
	orc.Edit().Pos = at(3000)
	w.settle()
	if orc.IsSeen() {
		t.Error("it is seen from afar")
	}
}

func TestAGatewayServesTheNextRunOfItsGameServer(t *testing.T) {
	w := newWorld(t, "")
	g := w.addGateway()
	c := w.join(g, 0)
	w.must(notes.ToAll(w.server, note{"closing"}))
	w.server.Close()
	w.until("the server has closed", func() bool { return !w.server.Closing() })
	w.settle()
	w.want(c, "note closing", "leave player0: disconnected")

	w.startServer("")
	w.until("the gateway is ready", func() bool { return g.Status().Ready })
	next := w.join(g, 0)
	w.spawn("orc", 10)
	w.settle()
	w.want(next, "enter orc")
}
