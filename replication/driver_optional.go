package replication

import (
	"iter"
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/spatial"
)

// A BatchMover is a [Driver] that takes many moves at one go.
type BatchMover interface {
	MoveAll([]graph.Move) (done int, err error)
}

// A Carrier is a [Driver] whose actors can ride on each other, for [AnyActor.SetCarrier].
// It must refuse cycles, and tell its observers of each [graph.CarrierChanged].
type Carrier interface {
	SetCarrier(a, carrier graph.Actor) error
	Carrier(graph.Actor) graph.Actor
	Carry(graph.Actor, spatial.Vec3) error
}

// An OwnerIndex is a [Driver] that can list what a connection owns, for [Conn.Owned].
type OwnerIndex interface {
	Owned(graph.Conn) iter.Seq[graph.Actor]
}

// A Prober is a [Driver] that tells a probe of its own phases and plans.
type Prober interface {
	SetProbe(graph.Probe)
}

// A Ranger is a [Driver] that culls by distance, and gives each plan its Viewpoints.
// Without one, a client hears of destroyed placed actors at any distance.
type Ranger interface {
	ActorReach(graph.Actor) float64
	ClassReach(class string) float64
}

// A Recordable is a [Driver] whose plans can be written to replays. It must honour
// [graph.ConnConfig.SeesAll].
type Recordable interface {
	Connected(graph.Conn) bool
	Held(graph.Conn) iter.Seq2[graph.Actor, graph.Status]
	Channel(graph.Actor, graph.Conn) graph.Channel
}

// A Searcher is a [Driver] that finds the actors near a point, for [Class.Near].
type Searcher interface {
	AppendNear([]graph.Neighbour, graph.Search) ([]graph.Neighbour, error)
	Scope(graph.Actor) graph.Scope
}

// A Spotter is a [Driver] that says who sees each actor, for [AnyActor.IsSeen] and [Class.OnSeen].
// It calls f on the game's goroutine, and ends each sighting when its actor or its connection goes.
type Spotter interface {
	WatchSightings(class string, f func(graph.Sighting)) error
}

// A Tuner is a [Driver] that takes the calls by which a game decides who gets which
// actors, such as [AnyActor.SetHidden]. Without one, those calls fail with
// [errors.ErrUnsupported].
type Tuner interface {
	AddGroup(name string) error
	RemoveGroup(name string) error
	SetMember(on graph.Conn, group string, member bool) error
	SetInGroup(a graph.Actor, group string, in bool) error
	IsInGroup(a graph.Actor, group string) bool
	SetHidden(a graph.Actor, from graph.Conn, hidden bool) error
	SetHiddenFromGroup(a graph.Actor, group string, hidden bool) error
	SetOwnerOnly(graph.Actor, bool) error
	SetOwnerActor(a, owner graph.Actor) error
	SetDependent(a, parent graph.Actor, dependent bool) error
	SetScope(graph.Actor, graph.Scope) error
	SetConnScope(graph.Conn, graph.Scope) error
	SetExtents(graph.Actor, spatial.Vec3) error
	Set(graph.Actor, ...graph.Setting) error
	SetFor(graph.Actor, graph.Conn, ...graph.Setting) error
	Settings(graph.Actor) graph.Settings
	SetDormancy(graph.Actor, graph.Dormancy) error
	Dormancy(graph.Actor) graph.Dormancy
	SetAsleep(a graph.Actor, on graph.Conn, asleep bool) error
	Flush(graph.Actor) error
	SetViewers(graph.Conn, ...graph.Viewer) error
	SetBandwidth(on graph.Conn, bytesPerSecond int) error
}

// driver is a server's [Driver], with each optional ability that it has, or else nil.
type driver struct {
	Driver
	mover    BatchMover
	carrier  Carrier
	owners   OwnerIndex
	prober   Prober
	ranger   Ranger
	searcher Searcher
	spotter  Spotter
	tuner    Tuner
}

func newDriver(d Driver) *driver {
	all := &driver{Driver: d}
	all.mover, _ = d.(BatchMover)
	all.carrier, _ = d.(Carrier)
	all.owners, _ = d.(OwnerIndex)
	all.prober, _ = d.(Prober)
	all.ranger, _ = d.(Ranger)
	all.searcher, _ = d.(Searcher)
	all.spotter, _ = d.(Spotter)
	all.tuner, _ = d.(Tuner)
	return all
}

func (d *driver) actorReach(a graph.Actor) float64 {
	if d.ranger == nil {
		return math.Inf(1)
	}
	return d.ranger.ActorReach(a)
}

func (d *driver) classReach(class string) float64 {
	if d.ranger == nil {
		return math.Inf(1)
	}
	return d.ranger.ClassReach(class)
}

func (d *driver) sleeps(a graph.Actor) bool {
	if d.tuner == nil {
		return false
	}
	mode := d.tuner.Dormancy(a)
	return mode != graph.Awake && mode != graph.NeverDormant
}

// tune calls f with the driver, if that is a Tuner.
func (d *driver) tune(f func(Tuner) error) error {
	if d.tuner == nil {
		return unsupported("vetoes, groups, viewers, dormancy or settings")
	}
	return f(d.tuner)
}
