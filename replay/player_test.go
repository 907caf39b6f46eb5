package replay_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

const joustEvents = "Knight enters, Knight enters, Shield enters, Announce &{halt true}, Taunt &{I yield false}, Shield destroyed, Knight destroyed"

func TestAReplayPlaysThroughTheOrdinaryCallbacks(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes())
	var changes, completes int
	g.knights.OnChange(v.client, func(r replication.Replica[knight], old knight) {
		want(t, r.Get().Health, old.Health-1)
		changes++
	})
	v.client.OnComplete(func() { completes++ })

	v.playToEnd()

	want(t, strings.Join(v.events, ", "), joustEvents)
	want(t, [2]int{changes, completes}, [2]int{39, 1})
	red := named(g.knights, v.client, "red").Get()
	want(t, fmt.Sprint(red.Pos.X, red.Health, red.Born, red.Bag, red.Scars, len(red.Log.Text)), "10 -30 1 map[pear:{2 0.25} sword:{1 4}] [1 2 3] 40")
	want(t, v.Info(), replay.Info{Schema: "joust", FirstFrame: 1, LastFrame: 40, TickRate: 30, Duration: v.Info().Duration})
	want(t, v.Info().Duration.Round(time.Millisecond), 1300*time.Millisecond)
}

func TestSeekingToAnyFrameGivesWhatPlayingDoes(t *testing.T) {
	g := joust(t)
	v, played := watch(g.schema, g.file.Bytes()), map[uint64]string{}
	for !v.Ended() {
		v.wait(tick)
		played[v.client.Frame()] = v.world()
	}
	want(t, len(played), 40)
	for _, from := range []uint64{1, 8, 13, 30, 40} {
		for to := range played {
			want(t, v.seek(from).seek(to).world(), played[to])
		}
	}
	for from := range played {
		v.seek(from).wait(tick)
		want(t, v.world(), played[min(from+1, 40)])
	}
	want(t, v.seek(0).world(), played[1])
	want(t, v.seek(math.MaxUint64).world(), played[40])
}

func TestASeekKeepsTheReplicasThatStayAndDeliversNoCall(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes()).seek(10)
	red := named(g.knights, v.client, "red")
	v.events = nil

	v.seek(35)

	want(t, strings.Join(v.events, ", "), "Shield relevancy, Knight relevancy")
	want(t, red.Get().Pos.X, 8.75)
}

func TestPauseAndSpeedSetHowFastFramesPass(t *testing.T) {
	g := joust(t)
	v, shown := watch(g.schema, g.file.Bytes()).seek(1), 0
	v.OnFrame(func() { shown++ })

	v.SetPaused(true)
	v.wait(time.Hour)
	want(t, v.client.Frame(), 1)
	want(t, v.client.Connected(), true)

	v.SetPaused(false)
	check(t, v.SetSpeed(4))
	v.wait(2 * tick)
	want(t, v.client.Frame(), 9)
	want(t, shown, 8)

	check(t, v.SetSpeed(0.25))
	v.wait(6 * tick)
	want(t, v.client.Frame(), 10)
	want(t, math.Round(1000*named(g.knights, v.client, "red").Smooth().Pos.X), 2125) // two frames before 10.5

	for _, speed := range []float64{0, -1, math.NaN(), replay.MaxSpeed + 1} {
		wantError(t, v.SetSpeed(speed), "a speed of")
	}
}

func TestATeleportIsNotSmoothed(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes()).seek(15)
	v.wait(6*tick + tick/2) // which shows frame 19.5
	want(t, named(g.knights, v.client, "red").Smooth().Pos.X, 4.75)
}

func TestTheGamesOwnDataComesWithItsFrameAndStaysWithItsActor(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes()).seek(11)
	red := named(g.knights, v.client, "red").ID()
	want(t, fmt.Sprintf("%v %q", v.FrameData(), v.ActorData(red)), `[] ""`)
	v.seek(38)
	want(t, fmt.Sprintf("%v %q", v.FrameData(), v.ActorData(red)), `[38] "camera"`)
}

func TestADeferredActorKeepsItsReliableCalls(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes())
	var blue replication.Replica[knight]
	g.knights.DeferEnter(v.client, func(r replication.Replica[knight]) bool {
		blue = r
		return r.Get().Model == "blue"
	})
	v.playToEnd().events = nil

	blue.Resume()
	v.wait(tick)

	want(t, strings.Join(v.events, ", "), "Knight enters, Taunt &{I yield false}, Knight destroyed")
}

func TestACommandHasNoServerToGoTo(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes()).seek(1)
	want(t, errors.Is(g.beg.Send(v.client, shout{}), replication.ErrNotConnected), true)
}

func TestClosingThePlayerEmptiesTheClient(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes()).seek(1)
	check(t, v.Close())
	v.wait(tick)
	want(t, strings.Join(v.events, ", "), "Knight enters, Knight disconnected")
}

func TestAnotherGamesReplayIsRefusedByName(t *testing.T) {
	v := watch(replication.NewSchema("chess"), joust(t).file.Bytes()).playToEnd()
	wantError(t, v.client.Err(), `schema "joust", and the client of "chess"`)
}

func TestAWrappedPlayerSaysThatItCannotPlay(t *testing.T) {
	g := joust(t)
	v := watch(g.schema, g.file.Bytes())
	v.client.Receive(v.now, must(netcore.NewConditioner(v.Player, netcore.Conditions{}, 1)))
	wantError(t, v.Err(), "straight to a client")
}
