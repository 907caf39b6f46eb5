package clustered

import (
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

// newBuild returns the schema with a field more.
func newBuild() (*replication.Schema, *replication.Class[newUnit]) {
	next := replication.NewSchema("clustered")
	next.SetBuild(1, 0)
	class := replication.NewClass[newUnit](next, "Unit")
	replication.NewCall[note](next, "Note", replication.Reliable)
	replication.NewActorCall[note](class, "Shout", replication.Reliable)
	replication.NewCommand[note](next, "Order", replication.Reliable)
	replication.NewRequest[note, note](next, "Echo")
	replication.NewInput[push](next, "Push")
	replication.NewActorCall[scroll](class, "Scroll", replication.Reliable)
	return next, class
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

	next, newUnits := newBuild()
	upgraded := r.await(r.startShard(next))
	for _, old := range []*shard{west, east} {
		old.Drain()
		r.until("it has drained", func() bool { return old.Status().Drained })
		if r.settle(); old == west && (upgraded.Status().Ghosts != 1 || east.Status().Ghosts != 1) {
			t.Errorf("the builds have %d and %d ghosts of each other", upgraded.Status().Ghosts, east.Status().Ghosts)
		}
		old.Close()
	}
	a, _ := upgraded.Actor(id)
	moved, _ := newUnits.Of(a)
	moved.Edit().Armour, moved.Edit().Health, moved.Edit().Pos = 3, 7, at(-50)
	r.play(60)

	mine, theirs := owner.stateByID(id), stranger.stateByID(id)
	if mine.Gold != 9 || mine.Health != 7 || !slices.Equal(mine.Items, []int32{1, 2}) || theirs.Pos != at(-50) || theirs.Gold+theirs.Health != 0 {
		t.Errorf("the owner has %+v, and the stranger %+v", mine, theirs)
	}
	r.want(owner)
	r.want(stranger)
}

func TestABuildThatDiffersInMoreIsRefused(t *testing.T) {
	r, west, _ := newRealm(t, nil)
	next, _ := newBuild()
	replication.NewCommand[note](next, "Surrender", replication.Reliable)
	refused := r.startShard(next)
	r.play(150)
	if err := refused.Err(); err == nil || !strings.Contains(err.Error(), `command "Surrender"`) || west.Status().Map.RolledBack != 0 {
		t.Errorf("it ends with %v", err)
	}
}
