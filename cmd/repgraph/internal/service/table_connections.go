package service

import (
	"cmp"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

func (t *transaction) connects(ids []connID) table {
	return table{"connects", len(ids), func(i int) fault {
		switch id := ids[i]; {
		case id == 0:
			return refuse(invalid, "the ID 0 means no connection; use another")
		case t.conns[id] != nil || t.newConns[id]:
			return refuse(duplicate, "connection %d exists; to use its ID again, disconnect it in an earlier batch", id)
		case len(t.conns)+len(t.newConns) >= t.limits.Connections:
			return refuse(overLimit, "a world can have %d connections; disconnect some in an earlier batch, or raise --max-connections", t.limits.Connections)
		}
		t.newConns[ids[i]] = true
		return nil
	}, func(i int) error {
		handle, err := t.graph.Connect(graph.ConnConfig{})
		if err != nil {
			return err
		}
		c := &connection{id: ids[i], handle: handle}
		t.byIndex = extend(t.byIndex, handle.Index)
		t.conns[c.id], t.byIndex[handle.Index], t.byID = c, c, nil
		return nil
	}}
}

func (t *transaction) disconnects(ids []connID) table {
	checkOnce := once[connID]("connection")
	return table{"disconnects", len(ids), func(i int) fault {
		return cmp.Or(t.checkConn(ids[i]), checkOnce(ids[i]))
	}, func(i int) error {
		handle := t.conn(ids[i])
		delete(t.conns, ids[i])
		t.byIndex[handle.Index], t.byID = nil, nil
		return t.graph.Disconnect(handle)
	}}
}

func (t *transaction) pawns(r *pb.Pairs) table {
	return table{"pawns", len(r.GetConnection()),
		func(i int) fault { return cmp.Or(t.checkConn(r.Connection[i]), orNone(t.checkActor, r.Actor[i])) },
		func(i int) error { return t.graph.SetPawn(t.conn(r.Connection[i]), t.actors[r.Actor[i]]) },
	}
}

func (t *transaction) clearViewers(ids []connID) table {
	return table{"clear_viewers", len(ids),
		func(i int) fault { return t.checkConn(ids[i]) },
		func(i int) error { return t.graph.SetViewers(t.conn(ids[i])) },
	}
}

func (t *transaction) viewers(r *pb.Viewers) table {
	var (
		checkOnce = once[connID]("connection")
		first     int // the row at which this connection's began
		viewers   []graph.Viewer
	)
	viewer := func(i int) graph.Viewer {
		return graph.Viewer{
			Target:    t.actors[cell(r.Target, i)],
			Position:  vector(r.X, r.Y, r.Z, i),
			Direction: vector(r.DirectionX, r.DirectionY, r.DirectionZ, i),
		}
	}
	return table{"viewers", len(r.GetConnection()), func(i int) fault {
		id, v := r.Connection[i], viewer(i)
		if i == 0 || id != r.Connection[i-1] {
			first = i
			if checkOnce(id) != nil {
				return refuse(duplicate, "connection %d is in an earlier row; put its viewers next to each other", id)
			}
		}
		if i-first >= maxViewers {
			return refuse(overLimit, "connection %d has over %d viewers; give it fewer", id, maxViewers)
		}
		return cmp.Or(t.checkConn(id), orNone(t.checkActor, cell(r.Target, i)), checkVector("position", v.Position), checkVector("direction", v.Direction))
	}, func(i int) error {
		viewers = append(viewers, viewer(i))
		if cell(r.Connection, i+1) == r.Connection[i] {
			return nil
		}
		err := t.graph.SetViewers(t.conn(r.Connection[i]), viewers...)
		viewers = viewers[:0]
		return err
	}}
}

func (t *transaction) bandwidths(r *pb.Bandwidths) table {
	return table{"bandwidths", len(r.GetConnection()), func(i int) fault {
		return t.checkConn(r.Connection[i])
	}, func(i int) error {
		return t.graph.SetBandwidth(t.conn(r.Connection[i]), int(min(r.BytesPerSecond[i], graph.Unlimited)))
	}}
}
