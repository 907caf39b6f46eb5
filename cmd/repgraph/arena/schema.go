package arena

import (
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// The precision that the tags below ask for.
const (
	positionStep = 0.01
	yawBits      = 8
)

type player struct {
	Pos     spatial.Vec3 `rep:"position,step=0.01"`
	Yaw     float64      `rep:"angle,bits=8"`
	Name    string       `rep:"once,max=32"`
	Stamina uint8        `rep:"to=owner"`
}

type creature struct {
	Pos    spatial.Vec3 `rep:"position,step=0.01"`
	Yaw    float64      `rep:"angle,bits=8"`
	Health uint8        `rep:"max=100"`

	// These are for the census. One that dies passes them on to the one that takes its place.
	number     int
	rolledBack bool
}

type chest struct {
	Pos  spatial.Vec3 `rep:"position,step=0.01"`
	Open bool

	number int // for the census
}

type match struct {
	Seconds, Players, ChestsOpened uint32
}

type inventory struct {
	Gold uint32
}

type score struct {
	Player replication.Ref[player]
	Chests uint32
}

type steer struct {
	Yaw float64 `rep:"angle,bits=8"`
}

type openChest struct {
	Chest replication.Ref[chest]
}

type looted struct {
	By   replication.Ref[player]
	Gold uint32
}

// A tally is what a server has to add to the match.
type tally struct{ Players, ChestsOpened int32 }

// A schema is what the game and its bots agree on.
type schema struct {
	*replication.Schema
	players     *replication.Class[player]
	creatures   *replication.Class[creature]
	chests      *replication.Class[chest]
	matches     *replication.Class[match]
	inventories *replication.Class[inventory]
	scores      *replication.Class[score]
	steer       *replication.Command[steer]
	open        *replication.Command[openChest]
	looted      *replication.ActorCall[chest, looted]

	// These reach an actor that another game server may have.
	unlock *replication.Message[chest, replication.Ref[player]]
	reward *replication.Message[player, uint32]
	report *replication.Message[match, tally]
}

func newSchema() *schema {
	s := &schema{Schema: replication.NewSchema("arena")}
	s.players = replication.NewClass[player](s.Schema, "Player")
	s.creatures = replication.NewClass[creature](s.Schema, "Creature")
	s.chests = replication.NewClass[chest](s.Schema, "Chest")
	s.matches = replication.NewClass[match](s.Schema, "Match")
	s.inventories = replication.NewClass[inventory](s.Schema, "Inventory")
	s.scores = replication.NewClass[score](s.Schema, "Score")
	s.steer = replication.NewCommand[steer](s.Schema, "Steer", replication.Unreliable)
	s.open = replication.NewCommand[openChest](s.Schema, "Open", replication.Reliable)
	s.looted = replication.NewActorCall[looted](s.chests, "Looted", replication.Reliable)
	s.unlock = replication.NewMessage[replication.Ref[player]](s.chests, "Unlock")
	s.reward = replication.NewMessage[uint32](s.players, "Reward")
	s.report = replication.NewMessage[tally](s.matches, "Report")
	return s
}
