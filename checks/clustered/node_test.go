package clustered

import (
	"errors"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

func TestAnActorAddedForAConnectionReachesItFromAfar(t *testing.T) {
	w := newWorld(t, "nodes: {world: grid, mine: per_connection}\nclasses: {Unit: {route: world}}")
	c, other, flag := w.join(w.addGateway(), 0), w.join(w.gateways[0], 3000), w.spawn("flag", 9000)
	mine := w.server.Graph().Node("mine").(*nodes.PerConnection)
	w.must(mine.AddFor(c.conn.InGraph(), flag.InGraph()))
	w.step()
	w.want(c, "enter flag")
	w.must(mine.RemoveFor(c.conn.InGraph(), flag.InGraph()))
	w.settle()
	w.want(c, "leave flag: relevancy")
	w.want(other)
}

func TestVolumesAndAssignmentsReachGatewaysOldAndNew(t *testing.T) {
	w := newWorld(t, "nodes: {rooms: {type: volume, volumes: {hall: {min: [-5, -5, -5], max: [5, 5, 5]}}}}\nclasses: {Unit: {route: rooms}}")
	rooms := w.server.Graph().Node("rooms").(*nodes.Volume)
	early, lamp := w.join(w.addGateway(), 100), w.spawn("lamp", 500)
	w.spawn("chair", 0)
	w.must(rooms.SetVolume("attic", spatial.Around(at(100), spatial.Vec3{X: 5, Y: 5, Z: 5})))
	w.must(errors.Join(rooms.Assign(lamp.InGraph(), "attic"), rooms.RemoveVolume("hall")))
	w.step()
	w.want(early, "enter lamp")

	g := w.addGateway()
	inAttic, inHall := w.join(g, 100), w.join(g, 0)
	if inAttic.stateOf(lamp).Kind != "lamp" || inHall.Stats().Replicas != 1 {
		t.Errorf("in the attic the lamp is %+v, and in the hall there are %d actors", inAttic.stateOf(lamp), inHall.Stats().Replicas)
	}
	early.events = nil
	w.must(rooms.Assign(lamp.InGraph()))
	w.settle()
	w.want(early, "leave lamp: relevancy")
}

func TestANodeThatGatewaysCannotBeToldOfSaysSo(t *testing.T) {
	w := newWorld(t, "")
	inner, err := nodes.NewVolume(w.server.Graph(), nodes.VolumeConfig{})
	w.must(err)
	if err := inner.SetVolume("attic", spatial.Box{}); !errors.Is(err, graph.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestEachKindOfRecheckReachesAGatewaysFilter(t *testing.T) {
	w, allowed := newWorld(t, ""), false
	w.predicate = func(*graph.Graph, graph.Conn, graph.Actor) bool { return allowed }
	w.must(w.server.SetPolicy(w.parse("nodes: {fog: {type: filter, predicate: test, every_frames: 0}}\nclasses: {Unit: {route: fog}}")))
	fog := w.server.Graph().Node("fog").(*nodes.Filter)
	c, orc := w.join(w.addGateway(), 0), w.spawn("orc", 10)
	for i, recheck := range []func() error{
		func() error { fog.Recheck(); return nil },
		func() error { return fog.RecheckActor(orc.InGraph()) },
		func() error { return fog.RecheckConn(c.conn.InGraph()) },
	} {
		w.settle()
		allowed = !allowed
		w.settle()
		w.want(c)
		w.must(recheck())
		w.settle()
		w.want(c, []string{"enter orc", "leave orc: relevancy"}[i%2])
	}
}

func TestACallOnTheFirstActorThatIsSeenFromSoFarArrives(t *testing.T) {
	w := newWorld(t, "")
	c := w.join(w.addGateway(), 0)
	w.play(60)
	blast := w.spawn("blast", 3000)
	w.must(errors.Join(blast.Configure(graph.CullDistance(5000)), shouts.ToAll(blast, note{"boom"})))
	blast.Destroy()
	w.settle()
	w.want(c, "enter blast", "shout boom", "leave blast: destroyed")
}

func TestARiderOfAFarCarrierIsNotShownAtItsOffset(t *testing.T) {
	w := newWorld(t, "")
	c, ship, sailor := w.join(w.addGateway(), 0), w.spawn("ship", 9000), w.spawn("sailor", 10)
	w.settle()
	w.must(sailor.SetCarrier(ship))
	sailor.Edit().Pos = at(1)
	w.settle()
	w.want(c, "enter sailor", "leave sailor: relevancy")
}

func TestAViewerStaysWhereItsTargetWasDestroyed(t *testing.T) {
	w := newWorld(t, "")
	c := w.join(w.addGateway(), 0)
	w.spawn("tower", 3000)
	pawn := units.Pawn(c.conn)
	pawn.Edit().Pos = at(3000)
	pawn.Destroy()
	w.settle()
	w.want(c, "leave player0: destroyed", "enter tower")
}

func TestAnActorThatWasTornOffBeforeAGatewayMirroredItIsNotSentAgain(t *testing.T) {
	w := newWorld(t, "nodes: {debris: tear_off}\nclasses: {Unit: {route: debris}}")
	c, _ := w.dial(w.addGateway())
	w.settle()
	w.spawn("spark", 3000)
	w.step()
	w.play(60) // so that the next is in its cell's feed alone
	w.spawn("spark", 3000)
	w.step()
	for conn := range w.server.Conns() {
		w.must(w.server.Graph().SetViewers(conn.InGraph(), graph.Viewer{Position: at(3000)}))
	}
	w.settle()
	w.want(c)
	if w.gateways[0].Status().Actors == 0 {
		t.Error("the gateway has not mirrored it")
	}
}
