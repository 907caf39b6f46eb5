package service

import (
	"cmp"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

func (t *transaction) hidden(r *pb.PairSwitches) table {
	return table{"hidden", len(r.GetActor()),
		func(i int) fault { return cmp.Or(t.checkActor(r.Actor[i]), t.checkConn(r.Connection[i])) },
		func(i int) error { return t.graph.SetHidden(t.actors[r.Actor[i]], t.conn(r.Connection[i]), r.On[i]) },
	}
}

func (t *transaction) ownerOnly(r *pb.Switches) table {
	return table{"owner_only", len(r.GetActor()),
		func(i int) fault { return t.checkActor(r.Actor[i]) },
		func(i int) error { return t.graph.SetOwnerOnly(t.actors[r.Actor[i]], r.On[i]) },
	}
}

func (t *transaction) actorScopes(r *pb.Scopes) table {
	return table{"actor_scopes", len(r.GetId()),
		func(i int) fault { return t.checkActor(r.Id[i]) },
		func(i int) error { return t.graph.SetScope(t.actors[r.Id[i]], graph.Scope(r.Scope[i])) },
	}
}

func (t *transaction) connectionScopes(r *pb.Scopes) table {
	return table{"connection_scopes", len(r.GetId()),
		func(i int) fault { return t.checkConn(r.Id[i]) },
		func(i int) error { return t.graph.SetConnScope(t.conn(r.Id[i]), graph.Scope(r.Scope[i])) },
	}
}

func (t *transaction) levels(r *pb.Levels) table {
	return table{"levels", len(r.GetActor()), func(i int) fault {
		if r.Level[i] == "" {
			return t.checkActor(r.Actor[i])
		}
		return cmp.Or(t.checkActor(r.Actor[i]), checkName("level", r.Level[i]))
	}, func(i int) error {
		return t.graph.SetLevel(t.actors[r.Actor[i]], r.Level[i])
	}}
}

func (t *transaction) loadedLevels(r *pb.LoadedLevels) table {
	loading := map[connID]int{}
	return table{"loaded_levels", len(r.GetConnection()), func(i int) fault {
		id := r.Connection[i]
		var loaded map[string]bool
		if c := t.conns[id]; c != nil {
			loaded = c.levels
		}
		if r.On[i] && !loaded[r.Level[i]] {
			loading[id]++
			if len(loaded)+loading[id] > maxLoadedLevels {
				return refuse(overLimit, "connection %d would have over %d levels loaded; unload some in an earlier batch", id, maxLoadedLevels)
			}
		}
		return cmp.Or(t.checkConn(id), checkName("level", r.Level[i]))
	}, func(i int) error {
		c := t.conns[r.Connection[i]]
		c.noteLevel(r.Level[i], r.On[i])
		return t.graph.SetLevelLoaded(c.handle, r.Level[i], r.On[i])
	}}
}
