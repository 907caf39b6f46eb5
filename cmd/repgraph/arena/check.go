package arena

import (
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"math"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A Check compares bots with a stopped game. It takes each class's settings and
// route from the policy, and works out who should hold what by testing every
// actor against every bot. Only for a type of node whose rule it does not know
// does it take the graph's word.
//
// It is plain data, so that package gob can bring it from another process.
type Check struct {
	Actors      []truth
	Players     map[string]*viewer // by name
	OwnersSee   bool               // some node gives each connection what it owns
	MaxChannels int
	// LongestWait is the most frames for which the policy lets a client be out of date over a perfect link.
	LongestWait int
}

func init() {
	for _, state := range []any{player{}, creature{}, chest{}, match{}, inventory{}, score{}} {
		gob.Register(state)
	}
}

// A truth is one actor as the server has it.
type truth struct {
	ID           replication.ID
	Class, Owner string
	State        any
	Route        route
	// These two are for the census.
	Name       string
	RolledBack bool

	CullDistance, Hysteresis float64
	IgnoresY, NeverCloses    bool
}

// A route is the kinds of node that a class goes to.
type route struct{ Always, Ranged, Unknown bool }

// A viewer is one player as the server has it.
type viewer struct {
	Pos  spatial.Vec3
	Sees map[replication.ID]bool // of the actors whose routes are unknown
}

// NewCheck notes the world as it is now.
func (g *Game) NewCheck() *Check {
	c := &Check{Players: map[string]*viewer{}, MaxChannels: g.server.Graph().Config().MaxChannels}
	for _, kind := range g.policy.Nodes() {
		c.OwnersSee = c.OwnersSee || kind == "per_connection"
	}
	routes, owners := g.routes(), map[replication.ID]string{}
	for conn := range g.server.Conns() {
		name := conn.Peer().Identity
		for actor := range conn.Owned() {
			owners[actor.ID()] = name
		}
		c.Players[name] = &viewer{Pos: g.schema.players.Pawn(conn).Get().Pos, Sees: map[replication.ID]bool{}}
	}
	note := func(o replication.AnyActor, state any) {
		if routes[o.Class()].Unknown {
			c.noteViewers(o)
		}
		if o.IsGhost() {
			return
		}
		settings := g.server.Graph().Settings(o.InGraph())
		a := truth{
			ID: o.ID(), Class: o.Class(), Owner: owners[o.ID()], State: state, Route: routes[o.Class()],
			CullDistance: settings.CullDistance, Hysteresis: settings.Hysteresis,
			IgnoresY: settings.Cull2D && g.server.Graph().Up() == spatial.UpY, NeverCloses: settings.CloseFrames == graph.NeverClose,
		}
		a.Name, a.RolledBack = censusName(a)
		c.Actors, c.LongestWait = append(c.Actors, a), max(c.LongestWait, settings.PeriodFrames)
		if !a.NeverCloses {
			c.LongestWait = max(c.LongestWait, settings.CloseFrames)
		}
	}
	noteAll(g.server, g.schema.players, note)
	noteAll(g.server, g.schema.creatures, note)
	noteAll(g.server, g.schema.chests, note)
	noteAll(g.server, g.schema.matches, note)
	noteAll(g.server, g.schema.inventories, note)
	noteAll(g.server, g.schema.scores, note)
	return c
}

// Add adds what another of the world's servers has.
func (c *Check) Add(o *Check) {
	if c.Players == nil {
		c.Players = map[string]*viewer{}
	}
	maps.Copy(c.Players, o.Players)
	c.Actors, c.LongestWait = append(c.Actors, o.Actors...), max(c.LongestWait, o.LongestWait)
	c.OwnersSee, c.MaxChannels = o.OwnersSee, o.MaxChannels
}

// routes returns each class's.
func (g *Game) routes() map[string]route {
	types, routes := maps.Collect(g.policy.Nodes()), map[string]route{}
	for name, class := range g.server.Graph().Classes() {
		var r route
		for _, node := range class.Route {
			switch types[node] {
			case "always_relevant":
				r.Always = true
			case "grid", "tree":
				r.Ranged = true
			case "per_connection":
			default:
				r.Unknown = true
			}
		}
		routes[name] = r
	}
	return routes
}

func noteAll[T any](server *replication.Server, class *replication.Class[T], note func(replication.AnyActor, any)) {
	for actor := range class.WithGhosts(server) {
		note(actor.AnyActor, actor.Get())
	}
}

func (c *Check) noteViewers(o replication.AnyActor) {
	for conn := range o.SeenBy() {
		if v := c.Players[conn.Peer().Identity]; v != nil {
			v.Sees[o.ID()] = true
		}
	}
}

// Compare returns the first way in which a bot's world is not what it should be.
func (c *Check) Compare(b *Bot) error {
	switch err := b.client.Err(); {
	case err != nil:
		return fmt.Errorf("it was disconnected: %w", err)
	case b.client.Away():
		return errors.New("it has not resumed")
	case c.Players[b.name] == nil || !b.client.Complete():
		return errors.New("it has not finished joining")
	case b.lostPawn:
		return errors.New("it had to join again, with a new pawn")
	}
	held := map[replication.ID]replication.AnyReplica{}
	for r := range b.client.Replicas() {
		held[r.ID()] = r
	}
	full := len(held) >= c.MaxChannels
	for i := range c.Actors {
		a := &c.Actors[i]
		replica, has := held[a.ID]
		delete(held, a.ID)
		must, may := c.relevant(a, b.name)
		switch {
		case !has && must && !full:
			return fmt.Errorf("it lacks %s %d", a.Class, a.ID)
		case !has, !must && (replica.Stale() || a.NeverCloses):
			// A copy that the policy leaves behind is not kept up.
		case !may:
			return fmt.Errorf("it holds %s %d, which is not relevant to it", a.Class, a.ID)
		case !agree(replica.State(), a.State, a.Owner == b.name):
			return fmt.Errorf("it has %s %d as %+v, and the server as %+v", a.Class, a.ID, replica.State(), a.State)
		}
	}
	for id, replica := range held {
		return fmt.Errorf("it holds %s %d, which was destroyed", replica.Class(), id)
	}
	return nil
}

// relevant reports whether a player must hold an actor, and whether it may. They
// differ within the hysteresis, and where rounding could decide.
func (c *Check) relevant(a *truth, name string) (must, may bool) {
	v := c.Players[name]
	must = a.Route.Always || c.OwnersSee && a.Owner == name || a.Route.Unknown && v.Sees[a.ID]
	if !a.Route.Ranged || must {
		return must, must
	}
	const rounding = 2 * positionStep
	apart := positionOf(a.State).Sub(v.Pos)
	if a.IgnoresY {
		apart.Y = 0
	}
	return apart.Length() <= a.CullDistance-rounding, apart.Length() <= a.CullDistance+a.Hysteresis+rounding
}

func positionOf(state any) spatial.Vec3 {
	switch state := state.(type) {
	case player:
		return state.Pos
	case creature:
		return state.Pos
	case chest:
		return state.Pos
	}
	return spatial.Vec3{}
}

// agree reports whether a replica's state is the server's, as rounded and as
// far as the client may see it.
func agree(replica, state any, owned bool) bool {
	switch got := replica.(type) {
	case *player:
		want := state.(player)
		if !owned {
			want.Stamina = 0
		}
		return samePlace(got.Pos, want.Pos) && sameYaw(got.Yaw, want.Yaw) && got.Name == want.Name && got.Stamina == want.Stamina
	case *creature:
		want := state.(creature)
		return samePlace(got.Pos, want.Pos) && sameYaw(got.Yaw, want.Yaw) && got.Health == want.Health
	case *chest:
		want := state.(chest)
		return samePlace(got.Pos, want.Pos) && got.Open == want.Open
	case *match:
		return *got == state
	case *inventory:
		return *got == state
	case *score:
		return *got == state
	}
	return false
}

// halfStep is how far rounding moves a value, in steps, with room for the error
// of the arithmetic.
const halfStep = 0.5 + 1e-6

func samePlace(a, b spatial.Vec3) bool {
	return max(math.Abs(a.X-b.X), math.Abs(a.Y-b.Y), math.Abs(a.Z-b.Z)) <= halfStep*positionStep
}

func sameYaw(a, b float64) bool {
	return math.Abs(math.Remainder(a-b, 2*math.Pi)) <= halfStep*2*math.Pi/(1<<yawBits)
}
