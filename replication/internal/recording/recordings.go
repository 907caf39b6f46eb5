// Package recording writes a world's frames to replays. The store's feed gives it
// the calls and the end of each frame, and the driver's plans say which actors a
// replay has, as they do for a client.
package recording

import (
	"iter"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Driver is what a recording needs of one.
type Driver interface {
	Connect(graph.ConnConfig) (graph.Conn, error)
	Disconnect(graph.Conn) error
	Connected(graph.Conn) bool
	Held(graph.Conn) iter.Seq2[graph.Actor, graph.Status]
	Channel(graph.Actor, graph.Conn) graph.Channel
}

// A Player is the connection that a recording follows.
type Player struct {
	Handle graph.Conn
	Traits func(*store.Object) layout.Traits
	Added  layout.Traits // those that the recording has besides
}

// Recordings are those of one world, of which there are usually none.
type Recordings struct {
	World  *store.World
	Driver Driver
	Clock  *wire.GameClock
	Log    *fault.Reporter

	all    []*recording
	byConn map[graph.Conn][]*recording
}

// Start has a sink given the schema's description and then each frame, as a player
// gets it or, with the zero Player, as a connection that sees every actor would.
func (rs *Recordings) Start(sink replayfile.Recorder, description []byte, player Player) (stop func(), err error) {
	r := &recording{Recordings: rs, sink: sink, Player: player}
	lister, isLister := rs.Driver.(lister)
	if r.seesAll() {
		r.Handle, err = rs.Driver.Connect(graph.ConnConfig{SeesAll: true, OrdersTearOffs: true, Gradual: isLister})
		if err != nil {
			return nil, err
		}
	}
	if err := sink.Start(description); err != nil {
		r.disconnect()
		return nil, err
	}
	rs.set(append(slices.Clone(rs.all), r))
	r.unsubscribe = rs.World.Subscribe(r.takeEvent)
	if r.seesAll() && isLister {
		r.startBackfill(lister)
	}
	return r.stop, nil
}

// IsEmpty reports whether nothing is being recorded.
func (rs *Recordings) IsEmpty() bool { return len(rs.all) == 0 }

func (rs *Recordings) set(all []*recording) {
	rs.all, rs.byConn = all, map[graph.Conn][]*recording{}
	for _, r := range all {
		rs.byConn[r.Handle] = append(rs.byConn[r.Handle], r)
	}
}

// TakePlan runs on a worker, once the plan's client has been served.
func (rs *Recordings) TakePlan(p *graph.Plan) {
	if len(rs.all) == 0 {
		return
	}
	for _, r := range rs.byConn[p.Conn] {
		r.takePlan(p)
	}
}

// Named returns the symbols that the replays being written have defined. A replay
// never defines a number twice.
func (rs *Recordings) Named() (all bitmap.Bitmap) {
	for _, r := range rs.all {
		r.named.Range(all.Set)
	}
	return all
}
