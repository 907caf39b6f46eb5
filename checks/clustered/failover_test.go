package clustered

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/replication"
)

const checkpointFrames = 120

func TestASurvivorGoesOnWithADeadServersActorsAndPlayers(t *testing.T) {
	r, west, east := newRealm(t, nil)
	c, id := r.enter(r.addGateway(), 500, east)
	orc := units.Spawn(east.Server, unit{Pos: at(510), Kind: "orc", Health: 1})
	orcID := orc.ID()
	r.play(checkpointFrames)
	r.until("a checkpoint is taken", east.checkpointed())
	orc.Edit().Health = 2
	units.Spawn(east.Server, unit{Pos: at(510), Kind: "late"})
	r.settle()
	c.events, east.paused = nil, true

	began := r.now
	r.until("the client has the checkpoint's state", func() bool { return c.stateByID(orcID).Health == 1 })
	if took := r.now.Sub(began); took.Seconds() > 3.5 {
		t.Errorf("it took %v", took)
	}
	r.must(orders.Send(c.Client, note{"after"}))
	r.play(30)
	conn := r.connOf("player0")
	if _, owner := r.find(id); owner != west || conn.Away() || conn.Pawn().ID() != id || r.joins != 1 || !slices.Equal(r.ordered, []string{"after"}) {
		t.Errorf("the player is away %v, after %d joins, with the commands %v", conn.Away(), r.joins, r.ordered)
	}
	r.want(c, "leave late: relevancy")

	east.paused = false
	orc.Edit().Health = 3
	r.play(60)
	if !errors.Is(east.Err(), replication.ErrFenced) || c.stateByID(orcID).Health != 1 {
		t.Errorf("the paused server ends with %v, and the client has %+v", east.Err(), c.stateByID(orcID))
	}
}

func TestTheCoordinatorsDeathTakesNoLongerThanAnothersAndIsReportedOnce(t *testing.T) {
	var took [2]time.Duration
	for i, coordinatorDies := range []bool{false, true} {
		r, dead, heir := newRealm(t, nil)
		r.play(checkpointFrames)
		if dead.Status().IsCoordinator != coordinatorDies {
			dead, heir = heir, dead
		}
		dead.paused = true
		began := r.now
		r.until("the other has gone on", func() bool { return heir.Status().Recoveries == 1 })
		took[i], dead.paused = r.now.Sub(began), false
		if r.play(60); dead.faults != 1 {
			t.Errorf("the fenced server reports %d faults", dead.faults)
		}
	}
	if took[1] > took[0]+600*time.Millisecond { // a lease is written twice a second
		t.Errorf("the coordinator's took %v, and another's %v", took[1], took[0])
	}
	t.Log(took)
}

func TestNoActorIsDoubledOrLostByADeathJustAfterAHandover(t *testing.T) {
	for _, sourceDies := range []bool{false, true} {
		r, west, east := newRealm(t, nil)
		id := units.Spawn(west.Server, unit{Pos: at(-500)}).ID()
		r.play(checkpointFrames)
		r.until("a checkpoint is taken", west.checkpointed())
		r.move(id, 500, east)
		west.paused, east.paused = sourceDies, !sourceDies
		r.play(150)
		if u, owner := r.find(id); owner == nil || u.Get().Pos.X != 500 || owner.Status().Actors != 1 || owner.Status().Recoveries != 1 {
			t.Errorf("when the source dies is %v, the actor is lost or stale", sourceDies)
		}
	}
}

func TestADrainedServerLosesNothing(t *testing.T) {
	r, west, east := newRealm(t, nil)
	c, id := r.enter(r.addGateway(), 500, east)
	east.Drain()
	var health int32
	r.until("it has drained", func() bool {
		if u, owner := r.find(id); owner != nil {
			health++
			u.Edit().Health++
		}
		return east.Status().Drained
	})
	east.Close()
	r.until("it has closed", func() bool { return !east.Closing() })
	east.paused = true
	r.play(60)
	if _, owner := r.find(id); owner != west || c.stateByID(id).Health != health || r.leaves != 0 || len(west.Status().Map.Members) != 1 {
		t.Errorf("the client has %+v, and should have a health of %d", c.stateByID(id), health)
	}
	r.want(c)
}

func TestAWorldThatIsStoppedStartsAgainWithItsActors(t *testing.T) {
	populated := 0
	r, west, east := newRealm(t, func(s *replication.Server) {
		populated++
		units.Spawn(s, unit{Pos: at(-500)})
		units.Spawn(s, unit{Pos: at(500)})
	})
	var ids []replication.ID
	for _, sh := range r.shards {
		for u := range units.All(sh.Server) {
			u.Edit().Health, ids = 7, append(ids, u.ID())
		}
	}
	r.step()
	west.Close()
	east.Close()
	r.until("they have closed", func() bool { return !west.Closing() && !east.Closing() })
	west.paused, east.paused = true, true
	next := r.addShard()
	r.until("it has them", func() bool { return next.Status().Actors == 2 })
	for _, id := range ids {
		if u, _ := r.find(id); u.Get().Health != 7 || populated != 1 || len(ids) != 2 {
			t.Errorf("actor %d is %+v, and the world was filled %d times", id, u.Get(), populated)
		}
	}
}

func TestALongLeaseDoesNotHoldUpARestart(t *testing.T) {
	r, west, east := newRealm(t, func(s *replication.Server) { units.Spawn(s, unit{Pos: at(-500)}) })
	west.Close()
	east.Close()
	r.until("they have closed", func() bool { return !west.Closing() && !east.Closing() })
	west.paused, east.paused, r.lease = true, true, time.Minute
	began, next := r.now, r.startShard(schema)
	r.until("it has the world", func() bool { return next.Status().Actors == 1 })
	if took := r.now.Sub(began); took > 3*time.Second {
		t.Errorf("it took %v", took)
	}
}

func TestTheGameGoesOnWhileTheStoreIsDown(t *testing.T) {
	r, west, east := newRealm(t, nil)
	c, id := r.enter(r.addGateway(), -100, west)
	r.store.Down = true
	r.play(300)
	r.move(id, 100, east)
	r.store.Down = false
	r.play(300)
	if west.Err() != nil || east.Err() != nil || c.stateByID(id).Pos.X != 100 || r.store.Blobs() != 2 {
		t.Errorf("the servers end with %v and %v, and there are %d checkpoints", west.Err(), east.Err(), r.store.Blobs())
	}
}

// checkpointed returns what reports whether another has been stored.
func (sh *shard) checkpointed() func() bool {
	before := sh.Status().Lease.Checkpoint.Serial
	return func() bool { return sh.Status().Lease.Checkpoint.Serial > before }
}

func TestAPlayerWhoseGatewayAndGameServerDieTogetherRejoins(t *testing.T) {
	r, _, east := newRealm(t, nil)
	first := r.addGateway()
	c, id := r.enter(first, 500, east)
	c.choice = r.addGateway()
	r.play(checkpointFrames)
	r.until("a checkpoint is taken", east.checkpointed())
	r.must(errors.Join(orders.Send(c.Client, note{"undone"}), notes.To(r.connOf("player0"), note{"before"})))
	r.play(30)
	rollbacks := 0
	c.OnRollback(func() { rollbacks++ })

	east.paused = true
	kill(first, c)
	r.awaitRejoin(c)
	r.must(errors.Join(orders.Send(c.Client, note{"after"}), notes.To(r.connOf("player0"), note{"after"})))
	r.settle()
	r.want(c, "note before", "note after")
	if c.Pawn().ID() != id || r.joins != 1 || rollbacks != 1 || !slices.Equal(r.ordered, []string{"undone", "after"}) {
		t.Errorf("after %d joins and %d rollbacks, the commands are %q", r.joins, rollbacks, r.ordered)
	}
}

func TestAPlayerThatAsksToRejoinAsItsServerDiesIsFoundOnTheHeir(t *testing.T) {
	for _, x := range []float64{-500, 500} { // in one, the heir is not where a new player would join
		r, west, east := newRealm(t, nil)
		home := map[float64]*shard{-500: west, 500: east}[x]
		for range 3 {
			r.addShard()
		}
		first := r.addGateway()
		c, id := r.enter(first, x, home)
		c.choice = r.addGateway()
		r.play(checkpointFrames)
		r.until("a checkpoint is taken", home.checkpointed())
		r.settle()
		home.paused = true
		kill(first, c)
		if r.awaitRejoin(c); r.joins != 1 || c.Pawn().ID() != id {
			t.Errorf("the player at %v has joined %d times", x, r.joins)
		}
	}
}

func TestAMessageForAServerThatHasFallenSilentWaitsForItsHeir(t *testing.T) {
	r, west, east := newRealm(t, nil)
	orc := units.Spawn(east.Server, unit{Pos: at(10)}).Ref()
	r.play(checkpointFrames)
	east.paused = true
	r.play(10)
	for range 90 {
		r.must(hits.SendTo(west.Server, orc, 1))
		r.step()
	}
	if r.play(30); west.Status().Recoveries != 1 {
		t.Fatal("the other has not gone on")
	}
	if u, _ := r.find(orc.ID()); u.Get().Health != -90 {
		t.Errorf("the orc is %+v", u.Get())
	}
}

func TestAServerThatSpawnsBeforeItsFirstFrameStops(t *testing.T) {
	r, _, _ := newRealm(t, nil)
	eager := r.startShard(schema)
	eager.paused = true
	r.until("it has joined", func() bool { ready, _ := eager.Prepare(r.now); return ready })
	units.Spawn(eager.Server, unit{})
	eager.paused = false
	if r.step(); eager.Err() == nil || !strings.Contains(eager.Err().Error(), "in Populate") {
		t.Errorf("it ends with %v", eager.Err())
	}
}

func TestAPlayersProofsOutlastAnHeirThatDiesBeforeItsCheckpoint(t *testing.T) {
	r, west, east := newRealm(t, nil)
	third := r.addShard()
	first := r.addGateway()
	c, id := r.enter(first, 500, east)
	c.choice = r.addGateway()
	r.play(checkpointFrames)
	east.paused = true
	r.until("it has an heir", func() bool {
		return west.Status().Map.Heir != 0 && west.Status().Recoveries+third.Status().Recoveries == 1
	})
	_, heir := r.find(id)
	heir.store.Cut = true
	r.settle()
	heir.paused = true
	kill(first, c)
	if r.awaitRejoin(c); r.joins != 1 || c.Pawn().ID() != id {
		t.Errorf("the player has joined %d times", r.joins)
	}
}
