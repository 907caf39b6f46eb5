package replication_test

import (
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

func TestLargeCommitGivesTheSamePacketsOnAnyNumberOfWorkers(t *testing.T) {
	play := func(workers int) [][]byte {
		w := newWorldWith(t, game, replication.ServerConfig{Policy: parsePolicy(t, "connection: {bandwidth: unlimited}"), Workers: workers})
		var (
			small []replication.Actor[Door]
			large []replication.Actor[Chest]
		)
		for i := range 3500 {
			small = append(small, doors.Spawn(w.server, Door{Pos: at(float64(i), 0)}))
			large = append(large, chests.Spawn(w.server, Chest{Pos: at(float64(i), 1)}))
		}
		c := w.join(at(3400, 0))
		for range 8 {
			for _, door := range small {
				door.Edit().Pos.X++
			}
			for _, chest := range large {
				state := chest.Edit()
				state.Pos.X, state.Gold, state.Gems = state.Pos.X-1, state.Gold+1, state.Gems+2
			}
			w.step(1)
		}
		wantInSync(c, small[3400])
		wantInSync(c, large[3400])
		return c.down.all
	}
	want(t, "packets on three workers", play(3), play(1))
}

func TestLostUpdateThatHadWaitedIsMadeUpForInFull(t *testing.T) {
	w := newWorld(t, "defaults: {period_frames: 4}")
	c := w.join(at(0, 0))
	c.setLink(netcore.Conditions{Loss: 0.3, Latency: 50 * time.Millisecond})
	var all []replication.Actor[Door]
	for range 8 {
		all = append(all, doors.Spawn(w.server, Door{}))
	}
	// Health changes only now and then, so a base that is too late would miss it.
	seen := map[[2]float64]bool{{0, 0}: true}
	for frame := 1; frame < 20*second; frame++ {
		for _, door := range all {
			state := door.Edit()
			state.Pos.X, state.Health = float64(frame)/4, uint8(frame/13)
			seen[[2]float64{state.Pos.X, float64(state.Health)}] = true
		}
		w.step(1)
		for r := range doors.Replicas(c.Client) {
			if got := r.Get(); !seen[[2]float64{got.Pos.X, float64(got.Health)}] {
				t.Fatalf("frame %d: the client shows %+v, which never was", frame, got)
			}
		}
	}
	want(t, "doors held", c.Stats().Replicas, len(all))
}

func TestAckOfAnEarlierCloseDoesNotFreeTheChannelOfATearOff(t *testing.T) {
	w := newWorld(t, "defaults: {close_frames: 1}")
	c := w.join(at(0, 0))
	chest := chests.Spawn(w.server, Chest{})
	w.settle()
	chest.Edit().Pos = at(500, 0)
	w.step(1) // its close goes, and the ack is here for the next frame
	chest.Edit().Pos = at(0, 0)
	must(t, chest.TearOff())
	c.down.mode = drop
	w.step(1)
	door := doors.Spawn(w.server, Door{})
	w.step(1)
	c.heal()
	w.settle()

	wantInSync(c, door)
	c.events = slices.DeleteFunc(c.events, func(e string) bool { return e == "enter Door" })
	c.wantEvents("enter Chest", "leave Chest: relevancy", "enter Chest", "leave Chest: torn off")
}
