package handover

import (
	"crypto/sha256"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/receive"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// A Note is one message on the pipe between two game servers. It has one of its fields.
type Note struct {
	// Schema is the sender's description, in its first note.
	Schema    []byte
	Offer     *Offer
	Taken     *Taken
	Report    *Report
	Message   *Message
	Question  *Question
	Answer    *Answer
	Broadcast *Broadcast
	// Seen has all of the receiver's actors that the sender's players see.
	Seen *[]layout.ID
	// Gone names a player that has left the world.
	Gone string
}

// Cargo is some actors and players, as of one moment.
type Cargo struct {
	Era, Epoch uint64
	// Save names each player by its world-wide name, where an ordinary save has its identity.
	Save    []byte
	Actors  []Actor // in a checkpoint, only those that have data
	Players []Player
	// Links, in an offer and in a server's last checkpoint, is an encoded [Link] for each of the players. It
	// is of use only within an era, so its encoding is no part of what is stored.
	Links []byte
}

// An Actor is what goes with one besides its save.
type Actor struct {
	ID layout.ID
	// Data is the game's own.
	Data []byte
	// Feeds are the public ones that it was in.
	Feeds []feed.Key
	// StaysHeld says that a client may have it though no feed does.
	StaysHeld bool
}

// A Player is what goes with one besides its save.
type Player struct {
	Name     string
	From     netcore.Peer
	Build    uint32
	Absentee bool
	// LastCommand is the last that has run.
	LastCommand uint64
	// Origin is the frame before its first.
	Origin uint64
	Ticket *Ticket
	Data   []byte
}

// A Ticket lets a server tell the proofs with which a client rejoins, and lets nobody make one.
type Ticket struct {
	Name   [8]byte
	Hashes [][sha256.Size]byte
}

// An Offer hands a cargo over.
type Offer struct {
	Cargo
	// Frame is the last that the source has played for it.
	Frame uint64
	// Returned says that it was offered to the sender, which could not restore it.
	Returned bool
}

// A Link is how a player's connection stands.
type Link struct {
	Gateway feed.ID // zero between two
	Seat    relay.Seat
	Taken   uint64 // of the seat's items

	Levels      []wire.Level
	LevelsHeard uint64
	Commands    receive.OrderState
	Inputs      *receive.InputsState
	Lags        map[layout.ID]wire.Lag

	CallsArrived uint64
	Calls        []*relay.Call
	HeldCalls    []relay.ActorCall
	// Heard has the last broadcast that it has had from each server. Of any other's, it is owed those from the frame HearsFrom.
	Heard     map[feed.ID]uint64
	HearsFrom uint64

	// IsRestored says that it comes from a checkpoint, and that its gateway has yet to find it.
	IsRestored bool

	// AwayFor is what is left of its grace, if it is away.
	AwayFor time.Duration
	Stats   netcore.Stats
}

// Taken answers an offer.
type Taken struct{ Epoch, Round uint64 }

// A Receipt says that some actors and players arrived, under an epoch.
type Receipt struct {
	Epoch   uint64
	Actors  []layout.ID
	Players []string
	// MailOf is a dead server whose mail has been taken.
	MailOf feed.ID
	Round  uint64 // in which it was made
}

// A Report is what a living server knows that bears on a recovery.
type Report struct {
	Generation uint64
	Receipts   []Receipt
	Offers     []Cargo // to the dead
}

// A Checkpoint is all of one server, as of one frame. It is stored, with its description, so the names of
// the fields within it are a part of that format.
type Checkpoint struct {
	Cargo
	Offers   []Cargo
	Receipts []Receipt
	Mail     []Mail // only in a server's last
}

// A Message is the game's, for whichever server has an actor.
type Message struct {
	Name   string
	Target layout.ID
	// Args is described, so another build can read it.
	Args []byte
	Hops int
}

// Mail is a message that has gone down the pipe to a server, and ends at an offset there. To is zero for one that waits.
type Mail struct {
	Message
	To  feed.ID
	End uint64
}

// A Question asks whether a server has an actor.
type Question struct {
	Serial uint64
	Actor  layout.ID
	// Revision is that of the map whose members are asked.
	Revision uint64
}

// An Answer that IsUnsure says that the actor may be between two servers, or on one that has joined since.
type Answer struct {
	Question
	Has, IsUnsure bool
}

// A Broadcast is a call to all of the world's players, or to a group's. A pipe begins with its sender's
// recent ones, and then one with no call, which says how many that has made.
type Broadcast struct {
	Serial uint64
	Frame  uint64
	Call   *relay.Call
	Group  string
}
