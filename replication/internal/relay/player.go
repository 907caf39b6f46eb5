package relay

import (
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// A Seat is a gateway's number for one client's stay with it. Seats count up from 1.
type Seat uint64

// Directives are the head of a gateway's private feed: what the game has said to its players in a frame.
type Directives struct {
	// Session is that of the gateway's last [Uplink].
	Session uint64
	// Calls has each call once, however many players get it.
	Calls []*Call
	List  []Directive
}

// A Directive is for one player, and has one of its other fields.
type Directive struct {
	Seat Seat

	Welcome *Welcome
	View    []byte // an encoded [View], when that changes
	Call    int    // one on no actor, counting from 1 in Calls
	Tag     uint64 // of a call on an actor that is made to it in this frame
	Message []byte // of the client's protocol, to be passed on
	Level   *wire.Level
	// Answered counts the client's messages about levels, up to a load that the game has judged.
	Answered uint64
	Renew    bool   // the game has called RenewView
	Recheck  bool   // the game has called RecheckConn
	Receipt  []byte // an encoded [wire.Receipt]
	End      *End
	// MovesTo is the game server that is being offered the player.
	MovesTo feed.ID
	Adopt   *Adopt
	// Elsewhere refuses a join for a player that was found here, and has since gone. No later item has been taken.
	Elsewhere bool
}

// A Welcome lets a client join.
type Welcome struct {
	// Player is its name in all of the world's feeds, which it keeps from one gateway to the next.
	Player string
	// Rejoined says that it goes on with a connection that it had, and has had so many of its calls.
	Rejoined bool
	Calls    uint64
	// Origin is the frame before its first, from which its inputs count.
	Origin uint64
}

// An Adopt says that the sender is now a player's game server.
type Adopt struct {
	Epoch uint64
	// Calls counts the reliable calls on no actor that its gateway has been sent.
	Calls uint64
}

// A View is what decides which actors a player gets, on its side.
type View struct {
	facts.Conn
	Pawn layout.ID
}

// An End has the gateway let a client go.
type End struct {
	Reason netcore.Reason
	// Served says that the player is still in this frame's facts. If not, the gateway must
	// not plan for it again, as its vetoes are gone.
	Served bool
}
