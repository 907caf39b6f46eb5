package replication_test

import (
	"bytes"
	"math"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// everyKind has a value of each kind that format 1 knows.
type everyKind struct {
	Bool     bool
	Int      int16
	Byte     uint8
	Uint     uint64
	Single   float32
	Double   float64
	String   string
	Ref      replication.Ref[Player]
	Time     time.Time
	Binary   netip.Addr
	Custom   callback
	Optional *int8
	Array    [2]uint16
	Slice    []string
	Nil      []byte
	Map      map[string]struct{}
}

// A callback can be saved only by its codec.
type callback struct {
	name string
	Run  func()
}

func (c callback) AppendReplica(b []byte) []byte { return append(b, c.name...) }

func (c *callback) ReadReplica(b []byte) error {
	c.name = string(b)
	return nil
}

func frozenValues(pawn replication.Ref[Player]) everyKind {
	return everyKind{
		true, -300, 200, math.MaxUint64, 0.1, math.Pi, "héros", pawn, time.Date(2031, 2, 3, 4, 5, 6, 7, time.UTC), netip.MustParseAddr("fe80::1"),
		callback{name: "patrol"}, new(int8(-1)), [2]uint16{1, 500}, []string{"a", ""}, nil, map[string]struct{}{"b": {}, "a": {}},
	}
}

func TestASaveOfFormat1StillOpens(t *testing.T) {
	file, err := os.ReadFile("testdata/format1.save")
	must(t, err)
	w := newWorld(t, "")
	var values everyKind
	must(t, w.server.AddSaveData("values", &values))

	info, err := w.server.Restore(bytes.NewReader(file), replication.RestoreConfig{})

	must(t, err)
	want(t, "the counts and the frame", []int{info.Actors, info.Subobjects, int(w.server.Frame())}, []int{4, 2, 40})
	c := w.join(here)
	pawn, _ := players.Of(c.conn.Pawn())
	bag, _ := bags.Find(w.server, 7)
	gate, _ := w.server.Placed(replication.Placement{Name: "gate", Level: "cave"})
	door, _ := doors.Of(gate)
	hatch, hatchIsKnown := w.server.Placed(replication.Placement{Name: "hatch"})
	rider, _ := chests.Find(w.server, "rider")
	item, _ := bag.Edit().Items.Get(1)
	want(t, "the values", values, frozenValues(pawn.Ref()))
	want(t, "the pawn", []any{pawn.ID(), pawn.Get().Diary}, []any{replication.ID(1024), "dear"})
	want(t, "the bag", []any{bag.Owner(), bag.Get().Slots, bag.Get().Tags, item}, []any{c.conn, []uint16{1}, map[string]uint8{"a": 1}, Item{2, 3}})
	want(t, "the door", []any{door.Get().Open, w.graph().Dormancy(door.InGraph())}, []any{true, graph.Dormant})
	want(t, "the bag's parents", w.graph().Parents(bag.InGraph()), []graph.Actor{door.InGraph()})
	want(t, "the rider", []any{rider.Carrier(), rider.Get().Pos}, []any{pawn.AnyActor, near})
	want(t, "whether the hatch is known and alive", []bool{hatchIsKnown, hatch.Alive()}, []bool{true, false})
	want(t, "whether the player is in its team", w.graph().IsMember(c.conn.InGraph(), "red"), true)
}
