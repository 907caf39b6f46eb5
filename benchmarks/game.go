package benchmarks

import (
	"errors"
	"fmt"
	"math"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A game puts a world into a server, as a user's code would.
type game interface {
	declare(*replication.Schema) (classes []string)
	populate(*replication.Server, *workload.World) error
	join(conn *replication.Conn, player int) error
	// step advances the world by a frame. It is not timed.
	step(*workload.World)
	// play writes the changes of the world's last step. It is timed.
	play(*workload.World)
	// check compares what a player's client holds with the world.
	check(w *workload.World, s checkedClient) error
}

// A watchedGame follows its real clients from frame to frame.
type watchedGame interface {
	// watch is given a client before it connects.
	watch(player int, client *replication.Client) error
	// longestFreeze is the most frames for which a client was shown nothing new of an actor that it had wrong.
	longestFreeze() int
}

// A checkedClient is a real client, and what is expected of it.
type checkedClient struct {
	player int
	client *replication.Client
	// statuses says what the graph has given it. Under a workload's own policy,
	// distances are checked too, which takes the graph's word for nothing.
	statuses  map[graph.Actor]graph.Status
	ownPolicy bool
}

// rangeMargin allows for quantizing, at the edge of the cull distance.
const rangeMargin = 0.1

// checkPresence says whether a client is right to hold an actor, or not to, once the world has stopped.
func (s checkedClient) checkPresence(actor graph.Actor, held bool, distance, cullDistance float64) error {
	open, absent := s.statuses[actor] == graph.StatusOpen, s.statuses[actor] == graph.StatusAbsent
	near := s.ownPolicy && distance < cullDistance-rangeMargin
	far := s.ownPolicy && distance > cullDistance+rangeMargin
	switch {
	case open && !held, near && !open:
		return fmt.Errorf("it is missing, %.2f away", distance)
	case held && (absent || far):
		return fmt.Errorf("it should have left, %.2f away", distance)
	}
	return nil
}

// A pose is the state of a body in the standard workloads.
type pose struct {
	Pos    spatial.Vec3 `rep:"position,step=0.01"`
	Yaw    float32      `rep:"angle,bits=8"`
	Health uint16
}

func (p *pose) set(b *workload.Body) {
	p.Pos, p.Yaw, p.Health = spatial.Vec3{X: float64(b.X), Y: float64(b.Y), Z: float64(b.Z)}, b.Heading, b.Health
}

// matches reports whether p is what quantizing a body should give.
func (p *pose) matches(b *workload.Body) bool {
	var want pose
	want.set(b)
	d := p.Pos.Sub(want.Pos)
	return max(math.Abs(d.X), math.Abs(d.Y), math.Abs(d.Z)) <= 0.00501 && p.Health == want.Health &&
		math.Abs(math.Remainder(float64(p.Yaw-want.Yaw), 2*math.Pi)) <= math.Pi/256+1e-4
}

// posedActors gives each body an actor whose state, a T, has a pose in it.
type posedActors[T any] struct {
	config                  Config
	pawns, walkers, scenery *replication.Class[T]
	actors                  []replication.Actor[T]
	poseOf                  func(*T) *pose
}

func (c *posedActors[T]) declare(schema *replication.Schema) []string {
	names := c.config.Classes
	declared := map[string]*replication.Class[T]{}
	class := func(name string) *replication.Class[T] {
		if declared[name] == nil {
			declared[name] = replication.NewClass[T](schema, name)
		}
		return declared[name]
	}
	c.pawns, c.walkers, c.scenery = class(names.Pawn), class(names.Mover), class(names.Still)
	return []string{names.Pawn, names.Mover, names.Still}
}

func (c *posedActors[T]) spawn(server *replication.Server, w *workload.World, template T) {
	c.actors = make([]replication.Actor[T], 0, len(w.Bodies))
	for i := range w.Bodies {
		class := c.scenery
		if i < w.Conns {
			class = c.pawns
		} else if i < w.Movers {
			class = c.walkers
		}
		c.poseOf(&template).set(&w.Bodies[i])
		c.actors = append(c.actors, class.Spawn(server, template))
	}
	// The far ones fill copies of the world, laid side by side out of everyone's sight.
	for i := range c.config.FarActors {
		far := w.Bodies[i%len(w.Bodies)]
		far.X -= (w.Side + 1000) * float32(1+i/len(w.Bodies))
		c.poseOf(&template).set(&far)
		c.scenery.Spawn(server, template)
	}
}

func (c *posedActors[T]) join(conn *replication.Conn, player int) error {
	conn.Possess(c.actors[player])
	return nil
}

func (*posedActors[T]) step(w *workload.World) { w.Step() }

// checkBodies takes beyond, which says whether a body may be relevant at any distance.
func (c *posedActors[T]) checkBodies(w *workload.World, s checkedClient, beyond func(body int) bool) error {
	const (
		near = workload.CullDistance - 0.02 // for quantizing
		far  = workload.CullDistance + 2.5  // what two walkers can part by while a channel closes
	)
	for i := range w.Bodies {
		body, actor := &w.Bodies[i], c.actors[i]
		d, status := body.DistanceSq(&w.Bodies[s.player]), s.statuses[actor.InGraph()]
		replica, held := actor.Ref().Replica(s.client)
		var problem error
		switch {
		case !held && (status == graph.StatusOpen || s.ownPolicy && d <= near*near):
			problem = errors.New("it is missing")
		case held && (status == graph.StatusAbsent || s.ownPolicy && d > far*far && !beyond(i)):
			problem = errors.New("it should have left")
		case held && status == graph.StatusOpen && !c.poseOf(replica.Edit()).matches(body):
			problem = fmt.Errorf("the client has %+v and the server %+v", *c.poseOf(replica.Edit()), *body)
		}
		if problem != nil {
			return fmt.Errorf("player %d, body %d, %.2f away: %w", s.player, i, math.Sqrt(float64(d)), problem)
		}
	}
	return nil
}

func nobody(int) bool { return false }

// standardGame is the game of the standard workloads.
type standardGame struct{ posedActors[pose] }

func newStandardGame(config Config) game {
	return &standardGame{posedActors[pose]{config: config, poseOf: func(p *pose) *pose { return p }}}
}

func (g *standardGame) populate(server *replication.Server, w *workload.World) error {
	g.spawn(server, w, pose{})
	return nil
}

func (g *standardGame) play(w *workload.World) {
	for _, i := range w.Changed {
		g.actors[i].Edit().set(&w.Bodies[i])
	}
}

func (g *standardGame) check(w *workload.World, s checkedClient) error {
	return g.checkBodies(w, s, nobody)
}
