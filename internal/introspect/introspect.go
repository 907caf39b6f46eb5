// Package introspect is how the recorder, the inspector, rewinding and the simulator reach the parts of a
// replication server that are not promised to games.
package introspect

import (
	"iter"
	"reflect"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/replayfile"
)

// A Key is the argument of the method that returns a [Server]. Only code within
// this module can name its type.
type Key struct{ _ struct{} }

// A Server is a replication server, as its tools see it.
type Server interface {
	// Record has a sink given each frame, as a connection gets it or, with the zero
	// Conn, as one that sees every actor would.
	Record(sink replayfile.Recorder, player graph.Conn) (stop func(), err error)
	// Capture starts to note all that it takes to play the match again. Once a frame has been
	// sent, take returns its part, which is the caller's to keep.
	Capture() (take func() []byte, stop func(), err error)
	// Weigh calls add with the bits that each field took in one enter or update of
	// a plan. The record's own bits come under "(header)", and those of subobjects
	// and teleports under "(subobjects)". It is for [graph.Probe.Planned] to call.
	Weigh(p *graph.Plan, a graph.Actor, number graph.Channel, add func(field string, bits int))
	// Fields yields an object's replicated fields as they stand toward a connection
	// or, with the zero Conn, toward one that is nothing special to it.
	Fields(id layout.ID, to graph.Conn) iter.Seq[Field]
	// KeepHistory starts to keep a class's states for so long.
	KeepHistory(class string, state reflect.Type, limit time.Duration) (History, error)
	// Describe returns what is known of a living object besides its fields.
	Describe(id layout.ID, to graph.Conn) Object
	// AppendLabels adds those of an actor and then of its subobjects.
	AppendLabels(labels []Label, a graph.Actor) []Label
	// HasPosition reports whether a class's actors have one.
	HasPosition(class string) bool
	// Absentee returns the identity and the pawn of a player of a save who has yet to join.
	Absentee(graph.Conn) (identity string, pawn layout.ID, ok bool)
	// PolicyRefusal returns why the last policy was refused, or nil if it is in force.
	PolicyRefusal() error
	// RefusePolicy notes that for a policy that could not even be read.
	RefusePolicy(why error)
	// RecordAsSent is Record, except that a connection gets no field for its being a replay, and lacks none.
	RecordAsSent(sink replayfile.Recorder, player graph.Conn) (stop func(), err error)
	// DisableFastPaths has the server, and its graph, take the simple paths in their place.
	DisableFastPaths(fastpath.Set)
	// IDOf returns an actor's ID, even in the frame that destroys it, or zero.
	IDOf(graph.Actor) layout.ID
	// ServeGateways has the server take players from the gateways on an endpoint's bus. Its
	// Receive and Send then poll and flush that.
	ServeGateways(*feed.Endpoint) error
	// ShareWorld is ServeGateways for a server that is one of several in its world.
	ShareWorld(*feed.Endpoint, ShardConfig) (Shard, error)
	// Shard returns nil unless it is.
	Shard() Shard
	// IsMirror reports whether it is a gateway's, and so has only a part of its world.
	IsMirror() bool
	// Gateways returns those that it has.
	Gateways() []Gateway
	// SetSaveTurn has a save come to so many actors in a frame, so that a small world's
	// takes as many frames as a large one's.
	SetSaveTurn(actors int)
	// FinishSaves completes those that are under way, so that no test has to wait for one.
	FinishSaves()
	// SetRandom replaces the source of the secrets that resume connections, so that packets repeat.
	SetRandom(fill func([]byte))
}

// A Gateway is one as its game server knows it.
type Gateway struct {
	ID    feed.ID
	Conns []graph.Conn // in no order
	// Lag is how many frames it was behind when it last said.
	Lag int
}

// A History is the recent past of one class.
type History interface {
	// AsDrawn sets state, which is of the class's type, to an object's as a connection drew
	// it at one of its drawn times. It reports whether there is such a state.
	AsDrawn(id layout.ID, by graph.Conn, drawn time.Duration, state layout.Ptr) bool
	Close()
}

// A Field is one replicated field of an object.
type Field struct {
	// Name is the path from the class's struct, such as "Stats.Health".
	Name string
	Sight
	// Off says that the game has switched its replication off.
	Off bool
	// Value is a shallow copy of what the game has stored.
	Value any
}

// A Sight says who may see a field or a subobject.
type Sight struct {
	// Condition is written as in a tag, and is empty for everyone.
	Condition string
	// Chosen, if it has any, are the only connections that it is shown to. Some may have gone.
	Chosen []graph.Conn
	// Visible says that the connection that was asked about may be sent it.
	Visible bool
}

// A Label has all by which an object can be looked up.
type Label struct {
	Actor graph.Actor // itself, or the one that it is a subobject of
	ID    layout.ID
	Class string
	// Name and Level are where it was placed, if it was.
	Name, Level string
	Key         any
}

// An Object is an actor or a subobject.
type Object struct {
	Label
	Sight
}
