package service

import (
	"cmp"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

func (t *transaction) dormancies(r *pb.Dormancies) table {
	// The protocol has the graph's modes in the graph's order, after "unspecified".
	mode := func(i int) graph.Dormancy { return graph.Dormancy(r.Mode[i] - pb.Dormancy_DORMANCY_AWAKE) }
	return table{"dormancies", len(r.GetActor()), func(i int) fault {
		id := r.Actor[i]
		if r.Mode[i] < pb.Dormancy_DORMANCY_AWAKE || r.Mode[i] > pb.Dormancy_DORMANCY_INITIAL {
			return refuse(invalid, "%v is no mode; use one of Dormancy", r.Mode[i])
		}
		if t.dormancy(id) == graph.NeverDormant && mode(i) != graph.NeverDormant && mode(i) != graph.Awake {
			return refuse(invalid, "actor %d is never dormant; set it AWAKE in an earlier row", id)
		}
		t.modeOf[id] = mode(i)
		return t.checkActor(id)
	}, func(i int) error {
		return t.graph.SetDormancy(t.actors[r.Actor[i]], mode(i))
	}}
}

func (t *transaction) asleep(r *pb.PairSwitches) table {
	return table{"asleep", len(r.GetActor()), func(i int) fault {
		var f fault
		if mode := t.dormancy(r.Actor[i]); mode != graph.PartlyDormant {
			f = refuse(invalid, "the dormancy of actor %d is %v; set it PARTIAL first", r.Actor[i], mode)
		}
		return cmp.Or(t.checkActor(r.Actor[i]), t.checkConn(r.Connection[i]), f)
	}, func(i int) error {
		return t.graph.SetAsleep(t.actors[r.Actor[i]], t.conn(r.Connection[i]), r.On[i])
	}}
}

// dormancy returns the mode that an actor will have after the rows checked so far.
func (t *transaction) dormancy(id actorID) graph.Dormancy {
	if mode, ok := t.modeOf[id]; ok {
		return mode
	}
	if class, ok := t.newActors[id]; ok {
		return t.classes[class].Dormancy
	}
	return t.graph.Dormancy(t.actors[id])
}
