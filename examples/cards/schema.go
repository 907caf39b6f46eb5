package main

import "github.com/repgraph/repgraph/replication"

const tableCount = 3

// A card is a number from 1 to 52, and the higher takes the trick.
type card uint8

type lobby struct{ Seated [tableCount]uint8 }

type table struct {
	Turn   replication.Ref[seat] // nobody, unless a game is on
	Led    card                  // zero between tricks
	Winner string

	// Unexported fields stay on the server.
	number int
	seats  []replication.Actor[seat]
}

type seat struct {
	Name   string `rep:"once,max=32"`
	Hand   []card `rep:"to=owner,count=5"`
	Holds  int    // how many cards, which is no secret
	Tricks int

	table replication.Actor[table]
}

type sit struct {
	Table int `rep:"min=0,max=2"` // the server refuses any other before the handler runs
}

type play struct{ Card card }

type trick struct {
	Led, Followed card
	Taker         string
}

var (
	schema  = replication.NewSchema("cards")
	lobbies = replication.NewClass[lobby](schema, "Lobby")
	tables  = replication.NewClass[table](schema, "Table")
	seats   = replication.NewClass[seat](schema, "Seat")
	sits    = replication.NewCommand[sit](schema, "Sit", replication.Reliable)
	plays   = replication.NewCommand[play](schema, "Play", replication.Reliable)
	tricks  = replication.NewActorCall[trick](tables, "Trick", replication.Reliable) // reaches only that table
)
