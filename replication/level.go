package replication

import (
	"reflect"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/replica"
)

// A Placement identifies an actor of the level data.
type Placement struct {
	_ struct{}

	// Name is unique among its level's placed actors.
	Name string
	// Level, if not empty, is the streaming level that the actor belongs to.
	Level string
}

func (p Placement) onWire() wire.Placement { return wire.Placement{Level: p.Level, Name: p.Name} }

// AllowLevel has allow asked whenever a client says that it has loaded a level.
// If that returns false, the client gets none of the level's actors, and
// [Client.OnLevelRefused] is called. Without it, every level is allowed.
func (s *Server) AllowLevel(allow func(c *Conn, level string) bool) {
	s.roster.onLevel = append(s.roster.onLevel, allow)
}

// RefuseLevel takes a level back from a client that has it loaded, as if
// [Server.AllowLevel] had refused it.
func (c *Conn) RefuseLevel(name string) {
	if p := &c.peer; name != "" && p.out.HasLevel(name) && !p.isEnded() {
		p.unloadLevel(name)
		p.tellRefusal(name)
	}
}

// ForgetLevel drops the record of which of a level's placed actors have been
// destroyed or torn off, those of this frame included. A client that loads the level
// later keeps its copies of them, as [AnyReplica.Stale]. It is for a level that is
// over, in a game that keeps making new ones.
func (s *Server) ForgetLevel(name string) { s.world.ForgetLevel(name) }

// PlaceReplica is a client's half of [Class.Place], with the same placement and
// state. The replica is present at once, and stays so while it is irrelevant,
// but is [AnyReplica.Stale] until it enters. It enters and leaves as the server
// starts and stops updating it. If the client hears of its destruction while it is
// irrelevant, it enters and leaves at once.
//
// The replica stands for the name. It serves each actor that the server places
// there, unless one is torn off, or is still deferred with calls to deliver when
// the next arrives. Placing the name again returns it, and has it start from the
// new state if it has not entered.
//
// Place a level's replicas before [Client.LoadLevel], and those in no level
// before connecting; otherwise their whole state is sent.
func (c *Class[T]) PlaceReplica(client *Client, at Placement, state T) (Replica[T], error) {
	r, err := client.core.Place(&c.def, at.onWire(), reflect.ValueOf(&state).Elem())
	return replicaOf[T](r), err
}

// AttachPlacedReplica is a client's half of [Class.AttachPlaced].
func (c *Class[T]) AttachPlacedReplica(parent AnyReplica, name string, state T) (Replica[T], error) {
	r, err := replica.PlacePart(&c.def, parent.r, name, reflect.ValueOf(&state).Elem())
	return replicaOf[T](r), err
}

// LoadLevel tells the server, now and on each later connection, that the client
// is ready for a streaming level's actors. Place its replicas first: they start
// from their placed states again.
func (c *Client) LoadLevel(name string) error { return c.core.LoadLevel(name) }

// UnloadLevel undoes [Client.LoadLevel]. The level's actors leave, with the
// reason [LevelUnloaded], once the server has heard. Its placed replicas are kept
// for the next load.
func (c *Client) UnloadLevel(name string) { c.core.UnloadLevel(name) }

// ForgetLevel unloads a level, and lets go of the replicas that were placed in it.
func (c *Client) ForgetLevel(name string) { c.core.ForgetLevel(name) }

// OnLevelRefused has f called when the server refuses a level, or takes it back.
// The level is then unloaded. Without an f, a refusal is a fault. The refusal of a
// load that the client has since undone is ignored.
func (c *Client) OnLevelRefused(f func(level string)) {
	hooks := c.core.Hooks()
	hooks.LevelRefused = append(hooks.LevelRefused, f)
}
