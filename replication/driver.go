package replication

import (
	"errors"
	"fmt"
	"iter"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A Driver decides what each connection is sent. [*graph.Graph] is one, and its
// methods say what these must do. A driver of your own embeds [BasicDriver] and
// need only write the first eight.
//
// A driver may also be a [BatchMover], a [Carrier], an [OwnerIndex], a [Prober], a [Ranger], a
// [Recordable], a [Searcher], a [Spotter] or a [Tuner]. A graph is all of these. To wrap one, embed it, and
// override MoveAll if you override Move. A server that is given any driver, even a
// graph, has no policy, so [Server.SetPolicy] fails. docs/drivers.md has examples.
//
// Actors' and connections' indexes must be small, and channel numbers below
// 1<<22. An update's Waited must reach back to the first change that no earlier
// plan has sent. The server may leave out part of any plan: when send returns,
// [graph.Plan.Unsent] lists those channels, and the driver must plan them again.
type Driver interface {
	Spawn(class string, position spatial.Vec3) (graph.Actor, error)
	Destroy(graph.Actor) error
	Move(graph.Actor, spatial.Vec3) error
	Changed(graph.Actor) error
	Connect(graph.ConnConfig) (graph.Conn, error)
	Disconnect(graph.Conn) error
	Step(send func(*graph.Plan))
	Lost(graph.Conn, graph.Channel, graph.Part) bool

	Release(graph.Conn, graph.Channel)
	Workers() int
	SetCost(a graph.Actor, enter, update int) error
	Due(graph.Actor) bool
	Force(graph.Actor) error
	Call(a graph.Actor, to graph.Conn, open bool) error
	TearOff(graph.Actor) error
	SetPawn(graph.Conn, graph.Actor) error
	SetOwner(graph.Actor, graph.Conn) error
	Owner(graph.Actor) graph.Conn
	SetLevel(a graph.Actor, level string) error
	SetLevelLoaded(on graph.Conn, level string, loaded bool) error
	IsMember(on graph.Conn, group string) bool
	Members(group string) (iter.Seq[graph.Conn], error)
	Observe(func(graph.Event))
}

var _ Driver = (*graph.Graph)(nil)

// BasicDriver is the part of a [Driver] that a simple one can do without: it has
// one worker, and no budgets, owners but of pawns, groups, levels or calls on actors.
type BasicDriver struct{}

func unsupported(what string) error {
	return fmt.Errorf("this driver has no %s: %w", what, errors.ErrUnsupported)
}

// Release does nothing, which suits a driver that never reuses a channel number.
func (BasicDriver) Release(graph.Conn, graph.Channel) {}

// Workers returns 1.
func (BasicDriver) Workers() int { return 1 }

// SetCost does nothing.
func (BasicDriver) SetCost(graph.Actor, int, int) error { return nil }

// Due returns true.
func (BasicDriver) Due(graph.Actor) bool { return true }

// Force is unsupported.
func (BasicDriver) Force(graph.Actor) error { return unsupported("forced updates") }

// Call is unsupported.
func (BasicDriver) Call(graph.Actor, graph.Conn, bool) error { return unsupported("calls on actors") }

// TearOff is unsupported.
func (BasicDriver) TearOff(graph.Actor) error { return unsupported("tear-off") }

// SetPawn does nothing. The server itself has a connection own its pawn.
func (BasicDriver) SetPawn(graph.Conn, graph.Actor) error { return nil }

// SetOwner is unsupported.
func (BasicDriver) SetOwner(graph.Actor, graph.Conn) error { return unsupported("owners") }

// Owner returns no connection.
func (BasicDriver) Owner(graph.Actor) graph.Conn { return graph.Conn{} }

// SetLevel is unsupported.
func (BasicDriver) SetLevel(graph.Actor, string) error { return unsupported("levels") }

// SetLevelLoaded does nothing.
func (BasicDriver) SetLevelLoaded(graph.Conn, string, bool) error { return nil }

// IsMember returns false.
func (BasicDriver) IsMember(graph.Conn, string) bool { return false }

// Members is unsupported.
func (BasicDriver) Members(string) (iter.Seq[graph.Conn], error) { return nil, unsupported("groups") }

// Observe does nothing.
func (BasicDriver) Observe(func(graph.Event)) {}
