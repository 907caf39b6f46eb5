package relay

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// A Letter has one of its fields.
type Letter struct {
	Uplink *Uplink
	Ack    *Ack
	Beat   *Beat
}

// A Beat goes from one game server to another, about ten times a second, as it begins a frame.
type Beat struct {
	Frame    uint64 // zero until it plays
	Revision uint64 // of the map
	Build    uint32
	// Ghosts is the session in which it wants the other's, or zero.
	Ghosts                uint64
	TakesActors, Draining bool
}

// An Uplink goes from a gateway to a game server. An empty one is a heartbeat.
type Uplink struct {
	// Session rises each time that the gateway starts again with this server. The players
	// of an earlier one have lost their gateway.
	Session uint64
	// Frame is the last of the server's that the gateway has played.
	Frame uint64
	// Floor is the lowest seat whose [Join] may still be on its way.
	Floor Seat
	Items []Item
}

// An Item is one thing that a player has said or done. It has one of the fields after its number.
type Item struct {
	Seat Seat
	// Number counts the seat's reliable items, from 1. One that is sent only once has zero.
	Number uint64

	Query *Query
	Join  *Join
	// Message and Payload are of the client's protocol. The gateway has metered them.
	Message, Payload []byte
	Away             *netcore.Reason
	Back             *netcore.Peer
	Stats            *netcore.Stats
	// Calls counts the reliable calls on no actor that are known to have reached the client.
	Calls uint64
	// Tag is that of a call on an actor which has reached it or never will, as have all before.
	Tag    uint64
	Sights *Sights
	// Drain asks the server to end the seat, and to keep the connection for another gateway.
	Drain bool
	Leave *Leave
}

// A Join is a seat's first item.
type Join struct {
	From   netcore.Peer
	Build  uint32
	Rejoin *wire.Rejoin
	// Afresh says that a client that rejoins has dropped its state, since this gateway has another schema than its last.
	Afresh bool
	Goes   *GoesOn
	// IsWithdrawn says that the client has gone since, with nothing said.
	IsWithdrawn bool
	// Found is the query to which the server said yes, if it did.
	Found *Query
}

// GoesOn is for a client that has stayed with its gateway while its game server was lost. It has what
// only the gateway knows. If no server has the player, it joins anew.
type GoesOn struct {
	Player      string
	Origin      uint64
	Calls       uint64 // as in [Adopt]
	LastCommand uint64 // of the reliable ones that were taken
	Levels      []wire.Level
	LevelsHeard uint64
}

// Unsay takes out of the counts a client's message that will follow the join. The last goes first.
func (g *GoesOn) Unsay(msg []byte) {
	switch r := bitio.NewReader(msg); wire.ReadMessageKind(r) {
	case wire.MessageLevel:
		g.LevelsHeard--
	case wire.MessageCommand:
		g.LastCommand = r.Uvarint() - 1
	}
}

// A Query asks a game server whether a client belongs with it, by any of three names. It comes
// before the [Join] where there are several.
type Query struct {
	Serial           uint64
	Player, Identity string
	Ticket           []byte
}

// An Answer is to a [Query].
type Answer struct {
	Seat   Seat
	Serial uint64
	// Has says yes, and Passing that the player is, or just was, on its way to another server.
	Has, Passing bool
}

// Sights are the actors that have become relevant to a player, or have ceased to be.
type Sights struct{ Seen, Unseen []layout.ID }

// A Leave is a seat's last item.
type Leave struct {
	Reason netcore.Reason
	// HungUp says that the reason is the client's word, and Welcomed that it has acked its welcome.
	HungUp, Welcomed bool
}

// size returns no less than the bytes that the item takes.
func (it *Item) size() int {
	const fixed = 160 + netcore.MaxReasonText
	n := len(it.Message) + len(it.Payload)
	switch {
	case it.Join != nil:
		n += 2*fixed + len(it.Join.From.Address) + 2*len(it.Join.From.Identity)
		for i := 0; it.Join.Goes != nil && i < len(it.Join.Goes.Levels); i++ {
			n += len(it.Join.Goes.Levels[i].Name) + 8
		}
	case it.Query != nil:
		n += fixed + len(it.Query.Identity)
	case it.Back != nil:
		n += len(it.Back.Address) + len(it.Back.Identity)
	case it.Sights != nil:
		n += 8 * (len(it.Sights.Seen) + len(it.Sights.Unseen))
	case it.Away != nil, it.Leave != nil, it.Stats != nil:
		n += fixed
	}
	return n + 64
}

// An Ack answers uplinks.
type Ack struct {
	Session uint64
	// Over says that the server has given that session up.
	Over    bool
	Taken   []Taken
	Answers []Answer
}

// Taken says how many of a seat's reliable items the server has, or with zero that it has no such seat.
type Taken struct {
	Seat   Seat
	Number uint64
}
