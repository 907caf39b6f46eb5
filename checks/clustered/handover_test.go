package clustered

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/rewind"
)

var hits = replication.NewMessage[int32](units, "Hit")

func TestAWalkerCrossesABorderWithNoFrozenFrame(t *testing.T) {
	r, west, east := newRealm(t, nil)
	g := r.addGateway()
	walker, id := r.enter(g, -100, west)
	watcher, _ := r.enter(r.addGateway(), 45, east)
	walker.events = nil
	for x := -100.0; x < 100; x++ {
		u, owner := r.find(id)
		if owner == nil {
			t.Fatalf("no server plays it at %v", x)
		}
		u.Edit().Pos, u.Edit().Gold = at(x), int32(x)
		r.step()
		if own, other := walker.stateByID(id), watcher.stateByID(id); own.Pos.X != x || own.Gold != int32(x) || other.Pos.X != x || other.Gold != 0 {
			t.Fatalf("at %v its player has %+v and another %+v", x, own, other)
		}
	}
	if _, owner := r.find(id); owner != east || r.joins != 2 || r.leaves != 0 {
		t.Errorf("it is with %v, after %d joins and %d leaves", owner.Status().ID, r.joins, r.leaves)
	}
	r.want(walker)
	r.want(watcher)
}

func TestALoitererIsNotPassedToAndFro(t *testing.T) {
	r, west, east := newRealm(t, nil)
	u := units.Spawn(west.Server, unit{Pos: at(-5)})
	for i := range 100 {
		u.Edit().Pos = at(float64(i%2*10 - 5))
		r.step()
	}
	if n := west.Status().HandedOver + east.Status().HandedOver; n != 0 {
		t.Errorf("there were %d handovers", n)
	}
}

func TestCommandsAndCallsFollowAPlayerOnceAndInOrder(t *testing.T) {
	r, west, _ := newRealm(t, nil)
	c, id := r.enter(r.addGateway(), -60, west)
	r.setFaults(bus.Faults{Loss: 0.1, Duplication: 0.1})
	var ordered, events []string
	for i := range 400 {
		text := fmt.Sprint(i)
		r.must(orders.Send(c.Client, note{text}))
		ordered = append(ordered, text)
		if u, owner := r.find(id); owner != nil {
			u.Edit().Pos = at(float64(i/20%2*120 - 60))
			r.must(notes.To(r.connOf("player0"), note{text}))
			events = append(events, "note "+text)
		}
		r.step()
	}
	r.play(90)
	if n := west.Status().HandedOver; n < 5 || !slices.Equal(r.ordered, ordered) {
		t.Errorf("after %d handovers the commands are %v", n, r.ordered)
	}
	r.want(c, events...)
}

func TestABroadcastReachesAMovingPlayerOnce(t *testing.T) {
	r, west, east := newRealm(t, nil)
	c, id := r.enter(r.addGateway(), -60, west)
	for _, from := range []*shard{west, east} {
		var events []string
		for i := range 100 {
			if u, owner := r.find(id); owner != nil {
				u.Edit().Pos = at(float64(i/5%2*120 - 60))
			}
			r.must(notes.ToAll(from.Server, note{fmt.Sprint(i)}))
			events = append(events, fmt.Sprint("note ", i))
			r.step()
		}
		r.settle()
		r.want(c, events...)
	}
}

func TestAFamilyMovesAsOneWithTheGamesData(t *testing.T) {
	r, west, east := newRealm(t, nil)
	var unpacked []string
	var arrival replication.Handover
	west.CarryActorData(func(a replication.AnyActor) []byte { return fmt.Append(nil, a.ID()) }, nil)
	east.CarryActorData(nil, func(_ replication.AnyActor, data []byte) { unpacked = append(unpacked, string(data)) })
	east.OnArrive(func(h replication.Handover) { arrival = h })
	boat, rider := units.Spawn(west.Server, unit{Pos: at(-50)}), units.Spawn(west.Server, unit{Pos: at(-49), Items: []int32{4}})
	r.must(rider.SetCarrier(boat))
	boatID, riderID := boat.ID(), rider.ID()
	r.step()
	r.move(boatID, 50, east)
	moved, owner := r.find(riderID)
	if owner != east || moved.Carrier().ID() != boatID || !slices.Equal(moved.Get().Items, []int32{4}) || len(arrival.Actors) != 2 || arrival.Missed != 0 {
		t.Errorf("the rider is %+v, after the arrival %+v", moved.Get(), arrival)
	}
	if want := []string{fmt.Sprint(boatID), fmt.Sprint(riderID)}; !slices.Equal(unpacked, want) {
		t.Errorf("the data is %v, and should be %v", unpacked, want)
	}
}

func TestAGhostIsSeenAndCannotBeWritten(t *testing.T) {
	r, west, east := newRealm(t, nil)
	near, far := units.Spawn(east.Server, unit{Pos: at(30), Kind: "near"}), units.Spawn(east.Server, unit{Pos: at(900)})
	r.settle()
	near.Edit().Health = 5
	r.play(2)
	ghosts := slices.Collect(units.WithGhosts(west.Server))
	if len(ghosts) != 1 || ghosts[0].ID() != near.ID() || ghosts[0].Get().Health != 5 || len(slices.Collect(units.All(west.Server))) != 0 {
		t.Fatalf("the ghosts are %v", ghosts)
	}
	west.expected = replication.ErrGhost
	ghosts[0].Edit().Health = 9
	ghosts[0].Destroy()
	if r.settle(); west.faults != 2 || ghosts[0].Get().Health != 5 {
		t.Errorf("after %d faults the ghost is %+v", west.faults, ghosts[0].Get())
	}
	near.Edit().Pos, far.Edit().Pos = at(900), at(30)
	r.play(60)
	if ghosts := slices.Collect(units.WithGhosts(west.Server)); len(ghosts) != 1 || ghosts[0].ID() != far.ID() {
		t.Errorf("the ghosts are %v", ghosts)
	}
}

func TestAMessageRunsOnceWhereverItsActorHasMoved(t *testing.T) {
	r, west, east := newRealm(t, nil)
	u := units.Spawn(west.Server, unit{Pos: at(-60)})
	id, ref := u.ID(), u.Ref()
	r.setFaults(bus.Faults{Loss: 0.1, Duplication: 0.1})
	for i := range 200 {
		if u, owner := r.find(id); owner != nil {
			u.Edit().Pos = at(float64(i/7%2*1200 - 600))
		}
		r.must(errors.Join(hits.SendTo(west.Server, ref, 1), hits.SendTo(east.Server, ref, 1000)))
		r.step()
	}
	r.play(60)
	if u, _ := r.find(id); u.Get().Health != -200200 {
		t.Errorf("its health is %d", u.Get().Health)
	}
}

func TestSearchesAndSightsReachAcrossABorder(t *testing.T) {
	r, west, east := newRealm(t, nil)
	var events []string
	for name, sh := range map[string]*shard{"west": west, "east": east} {
		units.OnSeen(sh.Server, func(u replication.Actor[unit]) { events = append(events, name+" sees "+u.Get().Kind) })
		units.OnUnseen(sh.Server, func(u replication.Actor[unit]) { events = append(events, name+" loses "+u.Get().Kind) })
	}
	_, id := r.enter(r.addGateway(), -60, west)
	events = nil
	orc := units.Spawn(east.Server, unit{Pos: at(50), Kind: "orc"})
	r.play(30)
	pawn, _ := r.find(id)
	if near := slices.Collect(units.Around(pawn, 120)); len(near) != 1 || near[0].ID() != orc.ID() || !orc.IsSeen() {
		t.Errorf("around the pawn are %v, and the orc is seen is %v", near, orc.IsSeen())
	}
	r.move(orc.ID(), -50, west)
	r.play(30)
	pawn.Edit().Pos = at(-900)
	r.play(60)
	if want := []string{"east sees orc", "west sees orc", "west loses orc"}; !slices.Equal(events, want) {
		t.Errorf("the events are %q, and should be %q", events, want)
	}
}

func TestARewindHasAnActorAsDrawnAllTheWayAcrossABorder(t *testing.T) {
	r, west, east := newRealm(t, nil)
	history, err := rewind.New(west.Server, units, rewind.Config{})
	r.must(err)
	c, _ := r.enter(r.addGateway(), -45, west)
	ref := units.Spawn(east.Server, unit{Pos: at(90)}).Ref()
	id := ref.ID()
	r.play(60)
	for i := range 280 {
		orc, _ := r.find(id)
		orc.Edit().Pos = at(math.Abs(float64(i-140)) - 50)
		r.step()
		shown, _ := ref.Replica(c.Client)
		drawn, found := shown.Smooth().Pos, false
		for u, state := range history.AsDrawn(r.connOf("player0"), c.DrawnTime()) {
			found = found || u.ID() == id && state.Pos.Distance(drawn) < 0.1
		}
		if !found && i > 30 {
			t.Fatalf("in frame %d the history does not have it at %v", i, drawn)
		}
	}
	if west.Status().HandedOver == 0 || west.Status().Received == 0 {
		t.Errorf("it has not crossed both ways: %+v", west.Status().ShardStats)
	}
}

func TestAPlayerThatIsHandedOverAsItRejoinsDoesNotJoinTwice(t *testing.T) {
	r, west, east := newRealm(t, nil)
	c, id := r.enter(r.addGateway(), -500, west)
	for delay := range 8 { // in one, its server has said that it has the player, and then has not
		old, lost := c.choice, c.last
		c.choice = r.addGateway()
		c.choice.port.Latency = 100 * time.Millisecond
		kill(old, c)
		r.until("the client dials", func() bool { return c.last != lost })
		r.play(delay)
		r.move(id, []float64{500, -500}[delay%2], []*shard{east, west}[delay%2])
		r.until("the client has rejoined", func() bool { return !c.Away() && c.ViewComplete() })
		if r.joins != 1 || c.Pawn().ID() != id {
			t.Fatalf("with a delay of %d, it has joined %d times", delay, r.joins)
		}
	}
}

func TestALateServerDoesNotBringBackAnActorThatTheNextHasDestroyed(t *testing.T) {
	r, west, east := newRealm(t, nil)
	g := r.addGateway()
	c, _ := r.enter(g, 60, east)
	g.port.Deaf = []*bus.Port{west.port}
	orc := units.Spawn(west.Server, unit{Pos: at(-10), Kind: "orc"})
	r.settle()
	moved := r.move(orc.ID(), 100, east)
	r.play(45)
	moved.Destroy()
	r.settle()
	r.want(c, "enter orc", "leave orc: destroyed")

	g.port.Deaf = nil
	r.play(60)
	r.want(c)
}

func TestAPlayerThatIsHandedOverBeforeItsJoinIsAckedJoinsOnce(t *testing.T) {
	r, west, east := newRealm(t, nil)
	g := r.addGateway()
	for sh, x := range map[*shard]float64{west: 500, east: -500} {
		sh.OnJoin(func(c *replication.Conn) { c.Possess(units.Spawn(sh.Server, unit{Pos: at(x)})) })
	}
	g.port.Loss = 0.5
	for range 8 {
		west.port.Deaf, east.port.Deaf = []*bus.Port{east.port}, []*bus.Port{west.port} // so that the offer is late
		r.dial(g)
		r.play(20)
		west.port.Deaf, east.port.Deaf = nil, nil
		r.play(20)
	}
	r.until("each has its pawn", func() bool {
		return !slices.ContainsFunc(r.clients, func(c *client) bool { return c.Pawn().ID() == 0 })
	})
	if r.play(60); r.joins != len(r.clients) {
		t.Errorf("%d clients have joined %d times", len(r.clients), r.joins)
	}
}

func TestAMessageWaitsForItsSenderToLearnOfANewServer(t *testing.T) {
	r, west, east := newRealm(t, nil)
	behind := west
	if west.Status().IsCoordinator {
		behind = east
	}
	behind.store.Cut = true
	newcomer := r.startShard(schema)
	hits.Handle(newcomer.Server, func(u replication.Actor[unit], damage int32) { u.Edit().Health -= damage })
	r.until("it plays", func() bool { return newcomer.playing })
	r.store.Down = true
	x := map[*shard]float64{west: -500, east: 500}[behind] // whose server takes nothing from a stranger
	orc := units.Spawn(newcomer.Server, unit{Pos: at(x)}).Ref()
	r.must(hits.SendTo(behind.Server, orc, 3))
	r.play(30)
	r.store.Down, behind.store.Cut = false, false
	r.play(60)
	if u, _ := r.find(orc.ID()); u.Get().Health != -3 {
		t.Errorf("the orc is %+v", u.Get())
	}
}

func TestANewPlayerGetsNoCallToAllFromAServerThatHadLeft(t *testing.T) {
	r, west, east := newRealm(t, nil)
	g := r.addGateway()
	r.must(notes.ToAll(west.Server, note{"long ago"}))
	west.Drain()
	r.until("it has drained", func() bool { return west.Status().Drained })
	west.Close()
	r.until("it has left", func() bool { return !west.Closing() && east.Status().Map.Recovered == 1 })
	west.paused = true
	newcomer := r.addShard()
	for range 8 { // some join on the newcomer
		r.dial(g)
	}
	r.until("they have joined", func() bool { return r.joins == len(r.clients) })
	if newcomer.Stats().Connections == 0 {
		t.Fatal("none has joined on the newcomer")
	}
	newcomer.Drain()
	r.until("they have moved", func() bool { return east.Stats().Connections == len(r.clients) })
	r.settle()
	for _, c := range r.clients {
		r.want(c)
	}
}

func TestANameThatTwoServersPlaceHoldsUpNoOtherActor(t *testing.T) {
	r, west, east := newRealm(t, nil)
	r.tolerant = true
	for _, sh := range r.shards {
		units.Place(sh.Server, replication.Placement{Name: "gate"}, unit{Pos: at(500)})
	}
	orc := units.Spawn(west.Server, unit{Pos: at(500)}).ID()
	r.settle()
	if _, owner := r.find(orc); owner != east || east.Status().Actors != 2 || west.Status().Actors != 0 || east.faults != 1 {
		t.Errorf("the servers have %d and %d actors, after %d faults", west.Status().Actors, east.Status().Actors, east.faults)
	}
}
