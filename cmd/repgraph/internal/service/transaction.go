package service

import (
	"fmt"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

// A table is one field of a batch. Whatever apply could refuse, check must have
// refused already.
type table struct {
	name  string
	rows  int
	check func(row int) fault
	apply func(row int) error
}

// A transaction applies a batch whole or not at all. The graph cannot undo, so
// checks change nothing: they note here what the rows before them will have
// done, and read the world through those notes.
type transaction struct {
	*world

	newActors map[actorID]string // to the class
	newConns  map[connID]bool
	newGroups map[string]bool
	ownerOf   map[link]link
	parentsOf map[link][]link
	modeOf    map[actorID]graph.Dormancy
}

// tables lists a batch's fields in the order in which they apply.
func (t *transaction) tables(b *pb.Batch) []table {
	g := t.graph
	return []table{
		t.addGroups(b.AddGroups),
		t.connects(b.Connects),
		t.spawns(b.Spawns),
		t.moves(b.Moves),
		t.changes(b.Changes),
		t.extents(b.Extents),
		t.settings(b.Settings),
		t.owners(b.Owners),
		t.dependents(b.Dependents),
		t.pawns(b.Pawns),
		t.clearViewers(b.ClearViewers),
		t.viewers(b.Viewers),
		t.bandwidths(b.Bandwidths),
		t.groupConnections(b.GroupConnections),
		t.groupsOfActors("group_actors", b.GroupActors, g.SetInGroup),
		t.hidden(b.Hidden),
		t.groupsOfActors("hidden_from_groups", b.HiddenFromGroups, g.SetHiddenFromGroup),
		t.ownerOnly(b.OwnerOnly),
		t.actorScopes(b.ActorScopes),
		t.connectionScopes(b.ConnectionScopes),
		t.levels(b.Levels),
		t.loadedLevels(b.LoadedLevels),
		t.dormancies(b.Dormancies),
		t.asleep(b.Asleep),
		t.eachActor("flushes", b.Flushes, g.Flush),
		t.eachActor("forces", b.Forces, g.Force),
		t.lost("lost_enters", b.LostEnters, graph.EnterPart),
		t.lost("lost_updates", b.LostUpdates, graph.UpdatePart),
		t.lostLeaves(b.LostLeaves),
		t.eachActor("tear_offs", b.TearOffs, g.TearOff),
		t.destroys(b.Destroys),
		t.disconnects(b.Disconnects),
		t.removeGroups(b.RemoveGroups),
	}
}

// commit applies a batch, or returns why it did not. An error means that a check
// is missing, and that the world can no longer be trusted.
func (w *world) commit(b *pb.Batch) (fault, error) {
	if f := checkShape(b); f != nil {
		return f, nil
	}
	t := transaction{
		world: w, newActors: map[actorID]string{}, newConns: map[connID]bool{}, newGroups: map[string]bool{},
		ownerOf: map[link]link{}, parentsOf: map[link][]link{}, modeOf: map[actorID]graph.Dormancy{},
	}
	tables, rows := t.tables(b), w.frameRows
	for _, table := range tables {
		for row := range table.rows {
			if f := table.check(row); f != nil {
				f.Table, f.Row = table.name, uint32(row)
				f.Message = fmt.Sprintf("%s, row %d: %s", table.name, row, f.Message)
				return f, nil
			}
		}
		rows += table.rows
	}
	if most := w.limits.frameRows(); b.More && rows > most {
		return refuse(overLimit, `this frame has over %d rows; end it with a batch that does not set "more"`, most), nil
	}
	for _, table := range tables {
		for row := range table.rows {
			if err := table.apply(row); err != nil {
				return nil, fmt.Errorf("%s, row %d: %w", table.name, row, err)
			}
		}
	}
	w.frameRows = rows
	return nil, nil
}

func (t *transaction) checkActor(id actorID) fault {
	if _, ok := t.actors[id]; ok {
		return nil
	}
	if _, ok := t.newActors[id]; ok {
		return nil
	}
	return refuse(unknown, "there is no actor %d; spawn it first", id)
}

func (t *transaction) checkConn(id connID) fault {
	if t.conns[id] != nil || t.newConns[id] {
		return nil
	}
	return refuse(unknown, "there is no connection %d; connect it first", id)
}

// orNone passes the ID zero, and checks any other.
func orNone(check func(uint64) fault, id uint64) fault {
	if id == 0 {
		return nil
	}
	return check(id)
}

// once returns a check that refuses whatever it is given a second time.
func once[K comparable](kind string) func(K) fault {
	var seen map[K]bool
	return func(key K) fault {
		if seen[key] {
			return refuse(duplicate, "%s %.256s is in an earlier row; list it once", kind, fmt.Sprint(key))
		}
		if seen == nil {
			seen = map[K]bool{}
		}
		seen[key] = true
		return nil
	}
}
