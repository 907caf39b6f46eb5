package recording

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// state writes what the replay lacks of an actor and its subobjects.
func (r *recording) state(st *stay, o *store.Object) {
	if r.fill != nil && r.isMissing(st, o) && r.World.Frame() > r.fill.frame {
		r.backfill(st, o)
	}
	r.write(&r.frame, st, o)
}

func (r *recording) write(out *replayfile.Frame, st *stay, o *store.Object) {
	to := store.Recipient{Traits: layout.Simulated | layout.Replay}
	if !r.seesAll() {
		to = store.Recipient{Traits: r.Traits(o) | r.Added, Conn: store.Handle(r.Handle)}
	}
	version := o.VersionFor(to.Conn)
	if st.baseline != 0 && o.TeleportedAfter(st.baseline) {
		out.Teleport(o.ID())
	}
	if st.traits != to.Traits || st.version != version || st.carrier != o.CommittedCarrier() {
		st.baseline = 0
	}
	r.object(out, o, to, st.baseline)
	if !o.IsBare() {
		r.parts(out, st, o, to)
	}
	st.id, st.baseline, st.traits, st.version = o.ID(), r.World.Frame(), to.Traits, version
	st.carrier = o.CommittedCarrier()
}

// object writes one object's changes after a baseline or, with zero, its open.
func (r *recording) object(out *replayfile.Frame, o *store.Object, to store.Recipient, baseline uint64) {
	table, row := o.Shadow()
	r.body.Reset()
	r.uses = r.uses[:0]
	if baseline != 0 {
		if table.WriteReplayUpdate(&r.body, row, baseline, o.VisibleTo(to, &r.mask), &r.uses) {
			r.define(r.uses)
			out.Update(o.ID(), &r.body)
		}
		return
	}
	who := replayfile.Identity{ID: o.ID(), Class: o.Class().Number()}
	if parent := o.Parent(); parent != nil {
		who.Parent = parent.ID()
	} else {
		who.Owned, who.Autonomous = to.Traits&layout.Owner != 0, to.Traits&layout.Autonomous != 0
		who.Carrier, who.Height = o.CommittedCarrier(), r.World.Height()
	}
	// The defaults and the level data may have changed by the time it is played.
	table.WriteOpen(&r.body, row, shadow.ZeroRow, o.VisibleTo(to.With(layout.Initial), &r.mask), &r.uses)
	r.define(r.uses)
	out.Open(who, &r.body)
}

func (r *recording) parts(out *replayfile.Frame, st *stay, o *store.Object, to store.Recipient) {
	if st.baseline == 0 || o.LostPartAfter(st.baseline) {
		staying := map[layout.ID]bool{}
		for sub := range o.PartsChangedAfter(0) {
			staying[sub.ID()] = sub.IsShownTo(to.With(layout.Initial))
		}
		r.dropParts(st, staying, graph.Destroyed)
	}
	byID := func(a, b *store.Object) int { return cmp.Compare(a.ID(), b.ID()) }
	for _, sub := range slices.SortedFunc(o.PartsChangedAfter(st.baseline), byID) {
		switch _, has := st.parts[sub.ID()]; {
		case !sub.IsShownTo(to.With(layout.Initial)):
		case !has || st.baseline == 0:
			if st.parts == nil {
				st.parts = map[layout.ID]struct{}{}
			}
			st.parts[sub.ID()] = struct{}{}
			r.object(out, sub, to, 0)
		case sub.IsShownTo(to):
			r.object(out, sub, to, st.baseline)
		}
	}
}
