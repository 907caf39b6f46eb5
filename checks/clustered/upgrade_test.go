package clustered

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

type newUnit struct {
	Armour int32
	Pos    spatial.Vec3 `rep:"position"`
	Kind   string       `rep:"name"`
	Health int32
	Gold   int32 `rep:"to=owner"`
	Items  []int32
}

// A build is the schema with a field more.
type build struct {
	*replication.Schema
	units  *replication.Class[newUnit]
	notes  *replication.Call[note]
	orders *replication.Command[note]
}

func newBuild() build {
	next := replication.NewSchema("clustered")
	next.SetBuild(1, 0)
	b := build{Schema: next, units: replication.NewClass[newUnit](next, "Unit")}
	b.notes = replication.NewCall[note](next, "Note", replication.Reliable)
	b.orders = replication.NewCommand[note](next, "Order", replication.Reliable)
	replication.NewActorCall[note](b.units, "Shout", replication.Reliable)
	replication.NewRequest[note, note](next, "Echo")
	replication.NewInput[push](next, "Push")
	replication.NewActorCall[scroll](b.units, "Scroll", replication.Reliable)
	return b
}

func TestAWorldIsUpgradedToABuildWithANewField(t *testing.T) {
	r, west, east := newRealm(t, nil)
	g := r.addGateway()
	owner, id := r.enter(g, -60, west)
	stranger, _ := r.enter(g, 60, east)
	pawn, _ := r.find(id)
	pawn.Edit().Gold, pawn.Edit().Items = 9, []int32{1, 2}
	r.must(pawn.SetCondition("Health", "to=owner"))
	owner.events = nil

	next := newBuild()
	upgraded := r.await(r.startShard(next.Schema))
	for _, old := range []*shard{west, east} {
		old.Drain()
		r.until("it has drained", func() bool { return old.Status().Drained })
		if r.settle(); old == west && (upgraded.Status().Ghosts != 1 || east.Status().Ghosts != 1) {
			t.Errorf("the builds have %d and %d ghosts of each other", upgraded.Status().Ghosts, east.Status().Ghosts)
		}
		old.Close()
	}
	a, _ := upgraded.Actor(id)
	moved, _ := next.units.Of(a)
	moved.Edit().Armour, moved.Edit().Health, moved.Edit().Pos = 3, 7, at(-50)
	r.play(60)

	mine, theirs := owner.stateByID(id), stranger.stateByID(id)
	if mine.Gold != 9 || mine.Health != 7 || !slices.Equal(mine.Items, []int32{1, 2}) || theirs.Pos != at(-50) || theirs.Gold+theirs.Health != 0 {
		t.Errorf("the owner has %+v, and the stranger %+v", mine, theirs)
	}
	r.want(owner)
	r.want(stranger)
}

func TestAPlayerKeepsItsPawnThroughAGatewayOfTheNextBuild(t *testing.T) {
	r, west, east := newRealm(t, nil)
	first := r.addGateway()
	c, id := r.enter(first, -60, west)
	r.must(errors.Join(orders.Send(c.Client, note{"first"}), orders.Send(c.Client, note{"second"}), notes.To(r.connOf("player0"), note{"old"})))
	next := newBuild()
	upgraded := r.await(r.startShard(next.Schema))
	for _, old := range []*shard{west, east} {
		old.Drain()
		r.until("it has drained", func() bool { return old.Status().Drained })
		old.Close()
		r.until("it has closed", func() bool { return !old.Closing() })
		old.paused = true
	}
	conn := r.connOf("player0")
	next.orders.Handle(upgraded.Server, func(_ *replication.Conn, n note) { r.ordered = append(r.ordered, n.Text) })

	for range 2 { // the second time, it has that build's schema and new proofs
		old := c.choice
		c.choice = r.addGateway()
		old.Drain()
		r.awaitRejoin(c)
		r.until("it has its pawn", func() bool { return c.Pawn().ID() == id })
		r.must(errors.Join(orders.Send(c.Client, note{"again"}), next.notes.To(conn, note{"new"})))
		r.settle()
	}
	r.want(c, "note old", "leave player0: disconnected", "enter player0", "note new", "note new")
	if r.connOf("player0") != conn || conn.Away() || r.joins != 1 || !slices.Equal(r.ordered, []string{"first", "second", "again", "again"}) {
		t.Errorf("after %d joins, the commands are %q", r.joins, r.ordered)
	}
}

func TestWhatAnOldBuildCannotRestoreWaitsForTheNextServerOfTheNew(t *testing.T) {
	r, west, east := newRealm(t, nil)
	next := newBuild()
	dead := r.await(r.startShard(next.Schema))
	knight := next.units.Spawn(dead.Server, newUnit{Armour: 3}).ID()
	r.play(checkpointFrames)
	r.tolerant, dead.paused = true, true
	r.until("an old server has tried", func() bool { return west.faults+east.faults > 0 })

	heir := r.await(r.startShard(next.Schema))
	r.until("the new one has the actor", func() bool { return heir.Status().Actors == 1 })
	a, _ := heir.Actor(knight)
	if restored, _ := next.units.Of(a); restored.Get().Armour != 3 || west.faults+east.faults != 1 {
		t.Errorf("the actor is %+v, after %d faults", restored.Get(), west.faults+east.faults)
	}
}

func TestABuildThatDiffersInMoreIsRefused(t *testing.T) {
	r, west, _ := newRealm(t, nil)
	next := newBuild()
	replication.NewCommand[note](next.Schema, "Surrender", replication.Reliable)
	refused := r.startShard(next.Schema)
	r.play(150)
	if err := refused.Err(); err == nil || !strings.Contains(err.Error(), `command "Surrender"`) || west.Status().Map.RolledBack != 0 {
		t.Errorf("it ends with %v", err)
	}
}
