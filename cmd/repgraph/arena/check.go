package arena

import (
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
type Check struct {
	game     *Game
	actors   []truth
	ownerSee bool // some node gives each connection what it owns
}

// A truth is one actor as the server has it.
type truth struct {
	replication.AnyActor
	graph.Settings
	route
	state any
	pos   spatial.Vec3
	owner *seat
}

// A route is the kinds of node that a class goes to.
type route struct{ always, ranged, unknown bool }

// NewCheck notes the world as it is now.
func (g *Game) NewCheck() *Check {
	c := &Check{game: g}
	types := maps.Collect(g.policy.Nodes())
	for _, kind := range types {
		c.ownerSee = c.ownerSee || kind == "per_connection"
	}
	routes := map[string]route{}
	for name, class := range g.server.Graph().Classes() {
		var r route
		for _, node := range class.Route {
			switch types[node] {
			case "always_relevant":
				r.always = true
			case "grid", "tree":
				r.ranged = true
			case "per_connection":
			default:
				r.unknown = true
			}
		}
		routes[name] = r
	}
	owners := map[replication.ID]*seat{}
	for _, s := range g.seats {
		owners[s.pawn.ID()], owners[s.inventory.ID()] = s, s
	}
	note := func(o replication.AnyActor, state any) {
		c.actors = append(c.actors, truth{
			AnyActor: o, Settings: g.server.Graph().Settings(o.InGraph()), route: routes[o.Class()],
			state: state, pos: positionOf(state), owner: owners[o.ID()],
		})
	}
	noteAll(g.server, g.schema.players, note)
	noteAll(g.server, g.schema.creatures, note)
	noteAll(g.server, g.schema.chests, note)
	noteAll(g.server, g.schema.matches, note)
	noteAll(g.server, g.schema.inventories, note)
	noteAll(g.server, g.schema.scores, note)
	return c
}

func noteAll[T any](server *replication.Server, class *replication.Class[T], note func(replication.AnyActor, any)) {
	for actor := range class.All(server) {
		note(actor.AnyActor, actor.Get())
	}
}

// Compare returns the first way in which a bot's world is not what it should be.
func (c *Check) Compare(b *Bot) error {
	s := c.game.seats[b.name]
	if err := b.client.Err(); err != nil {
		return fmt.Errorf("it was disconnected: %w", err)
	} else if s == nil || !b.client.Complete() {
		return errors.New("it has not finished joining")
	}
	held := map[replication.ID]replication.AnyReplica{}
	for r := range b.client.Replicas() {
		held[r.ID()] = r
	}
	full := len(held) >= c.game.server.Graph().Config().MaxChannels
	for i := range c.actors {
		a := &c.actors[i]
		replica, has := held[a.ID()]
		delete(held, a.ID())
		must, may := c.relevant(a, s)
		switch {
		case !has && must && !full:
			return fmt.Errorf("it lacks %s %d", a.Class(), a.ID())
		case !has, !must && (replica.Stale() || a.CloseFrames == graph.NeverClose):
			// A copy that the policy leaves behind is not kept up.
		case !may:
			return fmt.Errorf("it holds %s %d, which is not relevant to it", a.Class(), a.ID())
		case !agree(replica.State(), a.state, a.owner == s):
			return fmt.Errorf("it has %s %d as %+v, and the server as %+v", a.Class(), a.ID(), replica.State(), a.state)
		}
	}
	for id, replica := range held {
		return fmt.Errorf("it holds %s %d, which was destroyed", replica.Class(), id)
	}
	return nil
}

// relevant reports whether a seat must hold an actor, and whether it may. They
// differ within the hysteresis, and where rounding could decide.
func (c *Check) relevant(a *truth, s *seat) (must, may bool) {
	if a.always || c.ownerSee && a.owner == s {
		return true, true
	}
	if a.unknown {
		why, err := c.game.server.Graph().Explain(a.InGraph(), s.conn.InGraph())
		must = err == nil && why.Relevant
	}
	if !a.ranged || must {
		return must, must
	}
	const rounding = 2 * positionStep
	apart := a.pos.Sub(s.pawn.Get().Pos)
	if a.Cull2D && c.game.server.Graph().Up() == spatial.UpY {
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

// longestWait returns the most frames for which the policy lets a client be out
// of date over a perfect link.
func (c *Check) longestWait() (frames int) {
	for i := range c.actors {
		a := &c.actors[i]
		frames = max(frames, a.PeriodFrames)
		if a.CloseFrames != graph.NeverClose {
			frames = max(frames, a.CloseFrames)
		}
	}
	return frames
}
