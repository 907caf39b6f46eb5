package predict_test

import (
	"slices"
	"testing"

	"github.com/repgraph/repgraph/predict"
	"github.com/repgraph/repgraph/replication"
)

func (r *rink) shown() []*predict.Spawned[Puck] { return slices.Collect(r.shots.All()) }

func TestAShotShowsAtOnceAndGoesOnEvenlyWhenItIsMatched(t *testing.T) {
	r := newRink(t, 1, "")
	r.tap(Push{Shoot: true})
	r.run(2)
	want(t, "shown", len(r.shown()), 1)
	puck := r.shown()[0]
	want(t, "matched before the server has heard", puck.Replica().Present(), false)

	r.run(1)
	last := puck.Smooth().Pos.X
	r.draw = func() {
		want(t, "only it is shown", slices.Equal(r.shown(), r.added), true)
		x := puck.Smooth().Pos.X
		wantBetween(t, "its speed", 60*(x-last), 10.5, 14)
		last = x
	}
	r.run(2 * second)
	actor, _ := r.server.Actor(puck.Replica().ID())
	want(t, "its class on the server", actor.Class(), "Puck")

	r.draw = func() {}
	actor.Destroy()
	r.run(second)
	want(t, "shown once it is destroyed", len(r.shown()), 0)
	want(t, "withdrawn", puck.Withdrawn(), false)
}

func TestAShotThatTheServerRefusesIsWithdrawn(t *testing.T) {
	r := newRink(t, 1, "")
	r.skater.Edit().Pucks = 0
	r.tap(Push{Shoot: true})
	r.run(2)
	want(t, "shown", len(r.shown()), 1)
	r.run(3 * second / 2)
	want(t, "shown later", len(r.shown()), 0)
	want(t, "withdrawn", r.added[0].Withdrawn(), true)
}

func TestAReplayShootsNothingTwice(t *testing.T) {
	r := newRink(t, 1, "")
	r.skater.Edit().Pos.Y += 2
	r.hold(Push{Shoot: true})
	r.run(2 * second)
	want(t, "only those added are shown", slices.Equal(r.shown(), r.added), true)
	want(t, "added", len(r.added), 3)
	for _, puck := range r.added {
		puck.Smooth()
		want(t, "its frame", puck.Replica().Get().InputFrame, puck.Get().InputFrame)
		want(t, "where the server shot it from", puck.Get().Pos.Y, 2)
	}
}

func TestOnlyTheClientsOwnUnforeseenSpawnsAreShown(t *testing.T) {
	r := newRink(t, 1, "")
	own := predict.Spawn(r.server, r.conn, pucks, shot(&Skater{}))
	predict.Spawn(r.server, (*replication.Conn)(nil), pucks, shot(&Skater{}))
	r.run(second)
	want(t, "replicas", len(slices.Collect(pucks.Replicas(r.client))), 2)
	want(t, "shown", len(r.shown()), 1)
	want(t, "the one shown", r.shown()[0].Replica().ID(), own.ID())
	wantBetween(t, "how far it is ahead", r.shown()[0].Get().Pos.X-own.Get().Pos.X, 1, 5)

	r.client.Close()
	want(t, "shown with no connection", len(r.shown()), 0)
}
