package capture

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// Replays hold these structs with their descriptions, so the names of their fields are a part of that
// format. A field may be added, if zero means that its feature is not in use.

// A Frame is what the game and the clients did in one.
type Frame struct {
	// Setup is only in the first.
	Setup *Setup
	// Policies are those that were applied, in order. The first frame starts with the one in force.
	Policies []relay.Policy

	Joins []Join
	// Actors is the body of a feed that has them all.
	Actors []byte
	Views  []View
	Levels []Level
	Calls  []*relay.Call // on no actor
	Posts  []Post
	Leaves []Player

	Links []Link
	// Spoke has the players from which a packet came that the server had to ack.
	Spoke []Player

	// Rechecked has the players that filters are to ask about again. Other rechecks are among the Actors.
	Rechecked []Player
	// Predicates are the names that are first used in this frame. They are numbered from zero.
	Predicates []string
	Answers    []Answer

	// Bytes and Enters are what the live server sent its players.
	Bytes, Enters uint64
}

// A Setup is what lasts for a whole match, besides the schema.
type Setup struct {
	OpenOnMulticast []string
	// Nodes are those that the game had added beside its policy's.
	Nodes []string
	// Players is how many were there already.
	Players int
	// Clustered says that the server was behind gateways, and so sent its players nothing itself.
	Clustered bool
}

// A Player is a connection's number, from 1. No two in a capture have the same.
type Player uint32

// Name returns what stands for it in facts.
func (p Player) Name() string { return strconv.FormatUint(uint64(p), 10) }

// A Join is a player's.
type Join struct {
	Player   Player
	Identity string
}

// A View is what the game has said of a player.
type View struct {
	Player Player
	Facts  facts.Conn
	Pawn   layout.ID
}

// A Level is one that a player has loaded or unloaded.
type Level struct {
	Player            Player
	Name              string
	Loaded, HasCopies bool
}

// A Post is one thing that was sent to a player, and is no actor's.
type Post struct {
	Player Player
	// Call is a number in the frame's Calls, from 1.
	Call int
	// Message and Receipt are the bytes of a reliable message or of a receipt for inputs. No policy bears on what they say.
	Message, Receipt int
}

// A Link is how a player's has been of late.
type Link struct {
	Player Player
	RTT    uint32  // in milliseconds
	Loss   float32 // the share of the server's packets
	Away   bool
	// Unanswered says that the first ack has yet to come, so that there is no round trip to go by.
	Unanswered bool
}

// An Answer is a predicate's. One that stays the same is repeated only from time to time.
type Answer struct {
	Question
	Allowed bool
}

// A Question is whether a predicate lets a player have an actor.
type Question struct {
	Predicate uint32
	Player    Player
	Actor     layout.ID
}

// Types describe the structs of a capture. They head its first frame, in JSON.
type Types struct {
	Frame  *exact.Type `json:"frame"`
	Record *exact.Type `json:"record"`
	Facts  *exact.Type `json:"facts"`
	News   *exact.Type `json:"news"`
}

// A Codec writes the frames of one capture, or reads them, in order. Its zero value is ready.
type Codec struct {
	// Types are set by the first frame.
	Types  Types
	frames exact.Of[Frame]
}

// Encode returns a frame's block.
func (c *Codec) Encode(f *Frame) []byte {
	var head []byte
	if c.Types.Frame == nil {
		c.Types = Types{
			c.frames.Describe(), new(exact.Of[relay.Record]).Describe(),
			new(exact.Of[relay.Facts]).Describe(), new(exact.Of[relay.WorldNews]).Describe(),
		}
		head, _ = json.Marshal(c.Types) // a type that has compiled has nothing that could fail
	}
	const rest = 256
	return c.frames.Append(relay.AppendHead(make([]byte, 0, len(head)+len(f.Actors)+rest), head), f)
}

// ErrMalformed is the cause of an error for what no server would have captured.
var ErrMalformed = errors.New("the capture is malformed")

// Decode reads a block, which may come from anywhere.
func (c *Codec) Decode(block []byte) (*Frame, error) {
	head, data, err := relay.ReadHead(block)
	if err != nil {
		return nil, ErrMalformed
	}
	if c.Types.Frame == nil {
		if err := json.Unmarshal(head, &c.Types); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		if err := c.frames.Adopt(c.Types.Frame); err != nil {
			return nil, err
		}
	}
	return c.frames.Read(data)
}
