package replay_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/spatial"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func secrets(k knight) string { return fmt.Sprintf("%d %v %q %d", k.Gold, k.Highlight, k.Chat, k.Aim) }

func TestAReplayObeysTheReplayConditions(t *testing.T) {
	for follow, shown := range map[bool]string{false: `0 true "" 2`, true: `9 true "" 2`} {
		g := newGame()
		conn, client := g.join()
		conn.Possess(g.knights.Spawn(g.server, knight{Gold: 9, Highlight: true, Chat: "between us", Aim: 2}))
		config := replay.Config{}
		if follow {
			config.Follow = conn
		}
		recorder := g.record(config)
		g.step(3)
		check(t, recorder.Close())

		replica := named(g.knights, watch(g.schema, g.file.Bytes()).playToEnd().client, "")
		want(t, secrets(replica.Get()), shown)
		want(t, replica.Owned(), follow)
		want(t, secrets(named(g.knights, client, "").Get()), `9 false "between us" 2`)
	}
}

func TestFollowingAPlayerRecordsWhatItGetsUntilItLeaves(t *testing.T) {
	g := newGame()
	conn, _ := g.join()
	other, _ := g.join()
	pawn := g.knights.Spawn(g.server, knight{})
	conn.Possess(pawn)
	hidden := g.knights.Spawn(g.server, knight{Model: "hidden"})
	far := g.knights.Spawn(g.server, knight{Model: "far", Pos: spatial.Vec3{X: 500}})
	check(t, g.server.Graph().SetHidden(hidden.InGraph(), conn.InGraph(), true))
	g.step(5)

	recorder := g.record(replay.Config{Follow: conn})
	recorder.SetActorData(far.AnyActor, []byte("unseen"))
	check(t, errors.Join(
		g.announce.To(conn, shout{Text: "mine"}), g.announce.To(other, shout{Text: "theirs"}), g.announce.ToAll(g.server, shout{Text: "all"}),
		g.taunt.ToAll(far, shout{Text: "far"}), g.taunt.To(other, pawn, shout{Text: "theirs"}),
	))
	g.step(2)
	far.Edit().Pos.X = 5
	g.step(2)
	last := g.server.Frame() - 1
	conn.Kick("bye")
	g.step(5)
	check(t, recorder.Close())

	v := watch(g.schema, g.file.Bytes()).playToEnd()
	want(t, strings.Join(v.events, ", "), "Announce &{mine false}, Announce &{all false}, Knight enters, Knight enters")
	want(t, v.Info().LastFrame, last)
	want(t, len(v.ActorData(far.ID())), 0)
	_, err := replay.Record(g.server, &g.file, replay.Config{Follow: conn})
	wantError(t, err, "has left")
}

func TestARecorderIsNoClientAndLeavesNothingBehind(t *testing.T) {
	g := newGame()
	recorder := g.record(replay.Config{})
	g.step(2)
	want(t, len(slices.Collect(g.server.Conns()))+g.server.Stats().Connections, 0)
	check(t, errors.Join(recorder.Close(), recorder.Close()))
	want(t, len(slices.Collect(g.server.Graph().Conns())), 0)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestAFullDiskIsReportedOnceAndTheGameGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, errFull := newGame(), errors.New("no space left")
		conn, client := g.join()
		pawn := g.knights.Spawn(g.server, knight{})
		conn.Possess(pawn)
		var faults []error
		g.server.OnFault(func(err error) { faults = append(faults, err) })
		const room = 4000
		recorder := must(replay.Record(g.server, writerFunc(func(b []byte) (int, error) {
			if n, _ := g.file.Write(b[:min(len(b), room-g.file.Len())]); n < len(b) {
				return n, errFull
			}
			return len(b), nil
		}), replay.Config{}))

		for range 100 {
			pawn.Edit().Health++
			g.step(1)
			synctest.Wait()
		}

		want(t, len(faults) == 1 && errors.Is(faults[0], errFull), true)
		want(t, errors.Is(recorder.Close(), errFull), true)
		want(t, named(g.knights, client, "").Get().Health, 100)
		want(t, watch(g.schema, g.file.Bytes()).Info().CutShort, true)
	})
}

func TestAStuckDiskHoldsUpNoFrameAndBoundsTheQueue(t *testing.T) {
	g, unstick := newGame(), make(chan struct{})
	var faults []error
	g.server.OnFault(func(err error) { faults = append(faults, err) })
	recorder := must(replay.Record(g.server, writerFunc(func(b []byte) (int, error) {
		<-unstick
		return g.file.Write(b)
	}), replay.Config{MaxQueue: 500}))

	g.step(100)
	close(unstick)

	wantError(t, errors.Join(faults...), "over 500 bytes wait")
	wantError(t, recorder.Close(), "over 500 bytes wait")
	info := watch(g.schema, g.file.Bytes()).Info()
	want(t, info.CutShort && info.LastFrame < 25, true)
}
