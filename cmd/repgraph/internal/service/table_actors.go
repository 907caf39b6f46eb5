package service

import (
	"cmp"
	"errors"
	"slices"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/suggest"
)

func (t *transaction) spawns(r *pb.Spawns) table {
	return table{"spawns", len(r.GetActor()), func(i int) fault {
		id, class := r.Actor[i], r.Class[i]
		_, old := t.actors[id]
		_, fresh := t.newActors[id]
		switch _, known := t.classes[class]; {
		case id == 0:
			return refuse(invalid, "the ID 0 means no actor; use another")
		case old || fresh:
			return refuse(duplicate, "actor %d exists; to use its ID again, destroy it in an earlier batch", id)
		case !known:
			return refuse(unknown, "the policy has no class %.256q%s", class, suggest.HintFrom(class, t.classes))
		case len(t.actors)+len(t.newActors) >= t.limits.Actors:
			return refuse(overLimit, "a world can have %d actors; destroy some in an earlier batch, or raise --max-actors", t.limits.Actors)
		}
		t.newActors[id] = class
		return cmp.Or(checkVector("position", vector(r.X, r.Y, r.Z, i)), checkCost(cell(r.EnterBytes, i)), checkCost(cell(r.UpdateBytes, i)))
	}, func(i int) error {
		a, err := t.graph.Spawn(r.Class[i], vector(r.X, r.Y, r.Z, i))
		if err != nil {
			return err
		}
		t.actors[r.Actor[i]], t.ids = a, extend(t.ids, a.Index)
		t.ids[a.Index] = r.Actor[i]
		return t.setCost(a, cell(r.EnterBytes, i), cell(r.UpdateBytes, i))
	}}
}

// moves is most of a frame, so it looks each ID up only once.
func (t *transaction) moves(r *pb.Moves) table {
	t.movers = slices.Grow(t.movers[:0], len(r.GetActor()))[:len(r.GetActor())]
	for i, id := range r.GetActor() {
		t.movers[i] = t.actors[id]
	}
	return table{"moves", len(t.movers), func(i int) fault {
		if t.movers[i] == (graph.Actor{}) {
			if f := t.checkActor(r.Actor[i]); f != nil {
				return f
			}
		}
		if f := checkVector("position", vector(r.X, r.Y, r.Z, i)); f != nil {
			return f
		}
		return checkCost(cell(r.UpdateBytes, i))
	}, func(i int) error {
		a := t.movers[i]
		if a == (graph.Actor{}) {
			a = t.actors[r.Actor[i]] // this batch spawned it
		}
		if err := t.setCost(a, 0, cell(r.UpdateBytes, i)); err != nil {
			return err
		}
		return t.graph.Move(a, vector(r.X, r.Y, r.Z, i))
	}}
}

func (t *transaction) changes(r *pb.Changes) table {
	return table{"changes", len(r.GetActor()), func(i int) fault {
		return cmp.Or(t.checkActor(r.Actor[i]), checkCost(cell(r.EnterBytes, i)), checkCost(cell(r.UpdateBytes, i)))
	}, func(i int) error {
		a := t.actors[r.Actor[i]]
		return errors.Join(t.setCost(a, cell(r.EnterBytes, i), cell(r.UpdateBytes, i)), t.graph.Changed(a))
	}}
}

// setCost changes those of an actor's costs that are not given as zero.
func (t *transaction) setCost(a graph.Actor, enter, update uint32) error {
	if enter == 0 && update == 0 {
		return nil
	}
	oldEnter, oldUpdate := t.graph.Cost(a)
	return t.graph.SetCost(a, cmp.Or(int(enter), oldEnter), cmp.Or(int(update), oldUpdate))
}

func (t *transaction) extents(r *pb.Extents) table {
	return table{"extents", len(r.GetActor()), func(i int) fault {
		if min(r.X[i], r.Y[i], r.Z[i]) < 0 {
			return refuse(invalid, "the extents (%g, %g, %g) are negative; give half the box's size on each axis", r.X[i], r.Y[i], r.Z[i])
		}
		return cmp.Or(t.checkActor(r.Actor[i]), checkVector("size", vector(r.X, r.Y, r.Z, i)))
	}, func(i int) error {
		return t.graph.SetExtents(t.actors[r.Actor[i]], vector(r.X, r.Y, r.Z, i))
	}}
}

func (t *transaction) eachActor(name string, ids []actorID, do func(graph.Actor) error) table {
	return table{name, len(ids),
		func(i int) fault { return t.checkActor(ids[i]) },
		func(i int) error { return do(t.actors[ids[i]]) },
	}
}

func (t *transaction) destroys(ids []actorID) table {
	checkOnce := once[actorID]("actor")
	return table{"destroys", len(ids), func(i int) fault {
		return cmp.Or(t.checkActor(ids[i]), checkOnce(ids[i]))
	}, func(i int) error {
		a := t.actors[ids[i]]
		delete(t.actors, ids[i])
		return t.graph.Destroy(a)
	}}
}
