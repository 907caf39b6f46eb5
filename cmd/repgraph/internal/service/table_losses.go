package service

import (
	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/graph"
)

// lost takes any actor's ID, since news of a loss can come after a destroy.
func (t *transaction) lost(name string, r *pb.Pairs, part graph.Part) table {
	return table{name, len(r.GetConnection()), func(i int) fault {
		return t.checkConn(r.Connection[i])
	}, func(i int) error {
		conn := t.conn(r.Connection[i])
		if channel := t.graph.Channel(t.actors[r.Actor[i]], conn); channel != 0 {
			t.graph.Lost(conn, channel, part)
		}
		return nil
	}}
}

// lostLeaves needs no record of past plans, as the game hands each leave back whole.
func (t *transaction) lostLeaves(r *pb.LostLeaves) table {
	return table{"lost_leaves", len(r.GetConnection()), func(i int) fault {
		if r.Reason[i] < pb.Reason_REASON_DESTROYED || r.Reason[i] > pb.Reason_REASON_KEPT {
			return refuse(invalid, "%v is no reason; give the one from the plan", r.Reason[i])
		}
		return t.checkConn(r.Connection[i])
	}, func(i int) error {
		c := t.conns[r.Connection[i]]
		// An actor that has entered again since must stay.
		if status := t.graph.Status(t.actors[r.Actor[i]], c.handle); status != graph.StatusOpen && status != graph.StatusClosing {
			c.oweLeave(r.Actor[i], r.Reason[i])
		}
		return nil
	}}
}
