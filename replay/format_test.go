package replay_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"testing"
	"time"

	"github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

// A vane has the fields that the wire sends as moves or by element, and a replay whole. It
// has no position, for whose width a recorder has a choice.
type vane struct {
	Yaw   float32    `rep:"angle,bits=8"`
	Pitch float64    `rep:"angle"`
	Wind  [3]float64 `rep:"vector,step=0.25,min=-50,max=50"`
	Gust  [2]float32 `rep:"vector,step=0.5"`
	Turn  [4]float32 `rep:"quat"`
	Dials [6]uint16
}

// recordVane records 12 frames in which a vane turns a little.
func recordVane(t *testing.T) *game {
	g := newGame()
	g.schema = replication.NewSchema("weather")
	vanes := replication.NewClass[vane](g.schema, "Vane")
	g.server = must(replication.NewServer(g.schema, replication.ServerConfig{}))
	recorder, actor := g.record(replay.Config{}), vanes.Spawn(g.server, vane{Turn: [4]float32{3: 1}})
	for frame := range 12 {
		v := actor.Edit()
		v.Yaw, v.Pitch = v.Yaw+math.Pi/64, v.Pitch-math.Pi/1024
		v.Wind[frame%3]++
		v.Gust[0]--
		v.Turn[0] += 1.0 / 64
		v.Dials[frame%6] += uint16(frame % 2)
		g.step(1)
	}
	check(t, recorder.Close())
	return g
}

// The committed file is recordVane as format 1 first recorded it. It must never change.
const format1Motion = "testdata/format1-motion.replay"

func TestAnglesVectorsQuatsAndArraysAreRecordedAsFormat1FirstDid(t *testing.T) {
	frames := func(file []byte) (all [][]byte) {
		for _, b := range blocksOf(file) {
			if b.kind == frameKind {
				all = append(all, file[b.start+headerSize:b.end])
			}
		}
		return all
	}
	g, file := recordVane(t), must(os.ReadFile(format1Motion))
	old, fresh := frames(file), frames(g.file.Bytes())
	if len(old) != 12 || len(fresh) != 12 {
		t.Fatalf("there were %d frames, and are %d", len(old), len(fresh))
	}
	for i := range old {
		if !bytes.Equal(fresh[i], old[i]) {
			t.Errorf("frame %d is %x, and was %x", i+1, fresh[i], old[i])
		}
	}
	last := watch(g.schema, file).playToEnd()
	check(t, last.Err())
	want(t, last.client.Stats().Replicas, 1)
	for r := range last.client.Replicas() {
		v := r.State().(*vane)
		want(t, [2]any{v.Wind, v.Dials}, [2]any{[3]float64{4, 4, 4}, [6]uint16{0, 2, 0, 2, 0, 2}})
	}
}

type almanac struct {
	Dawn  time.Time
	Tides []time.Time
}

// The committed file was recorded when a time was described as a custom type. It must never change.
func TestTheTimesOfAFormat1ReplayStillPlay(t *testing.T) {
	schema := replication.NewSchema("weather")
	replication.NewClass[almanac](schema, "Almanac")
	last := watch(schema, must(os.ReadFile("testdata/format1-time.replay"))).playToEnd()
	check(t, last.Err())
	want(t, last.client.Stats().Replicas, 1)
	for r := range last.client.Replicas() {
		a := r.State().(*almanac)
		want(t, a.Dawn.Format(time.RFC3339Nano), "2030-01-01T07:30:00.000000005+01:00")
		want(t, fmt.Sprint(a.Tides), "[2030-01-01 07:30:00.000000005 +0000 UTC 0001-01-01 00:00:00 +0000 UTC]")
	}
}
