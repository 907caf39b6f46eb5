package replay_test

import (
	"testing"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/spatial"
)

func TestAReplayShowsRidersWhereTheyWereInEveryFrame(t *testing.T) {
	g := newGame()
	recorder := g.record(replay.Config{CheckpointFrames: 3})
	squire := g.knights.Spawn(g.server, knight{Pos: spatial.Vec3{X: 2}})
	bearer := g.knights.Spawn(g.server, knight{Turn: [4]float32{0, 0, 1, 1}})
	places, rides := map[uint64]spatial.Vec3{}, map[uint64]bool{}
	for frame := uint64(1); frame <= 20; frame++ {
		switch {
		case frame == 5:
			check(t, squire.SetCarrier(bearer))
		case frame == 15:
			bearer.Destroy()
		case bearer.Alive():
			bearer.Edit().Pos.Y++
		}
		places[frame], rides[frame] = squire.WorldPosition(), squire.Carrier().Alive()
		g.step(1)
	}
	check(t, recorder.Close())

	viewer := watch(g.schema, g.file.Bytes())
	for frame := uint64(20); frame > 0; frame-- {
		shown, _ := viewer.seek(frame).client.Replica(squire.ID())
		want(t, shown.Rides(), rides[frame])
		if at := shown.WorldPosition(); at.Distance(places[frame]) > 0.02 {
			t.Errorf("in frame %d it is at %v, and was at %v", frame, at, places[frame])
		}
	}
}
