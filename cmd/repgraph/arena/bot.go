package arena

import (
	"cmp"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A Bot is a client that walks about and opens the chests that it passes. It
// knows only what the server has sent it.
type Bot struct {
	name      string
	schema    *schema
	client    *replication.Client
	transport netcore.Transport
	random    *rand.Rand
	pawn      replication.Replica[player]
	goal      spatial.Vec3
	tried     replication.ID // the last chest
	seen      Events

	// These are for one that plays through gateways.
	redialer *replication.Redialer
	lastAt   atomic.Pointer[spatial.Vec3] // for the matchmaker
	resumed  int
	lostPawn bool // it has been given another

	// These are for a world of several game servers. One that is stalled has not seen its pawn walk on since a rollback.
	rollbacks int
	isStalled bool
	stalledAt spatial.Vec3
}

// Events counts what bots have been told.
type Events struct {
	Enters  int `json:"enters"`
	Changes int `json:"changes"`
	Leaves  int `json:"leaves"`
	Calls   int `json:"calls"`
}

func (e *Events) add(o Events) {
	e.Enters, e.Changes, e.Leaves, e.Calls = e.Enters+o.Enters, e.Changes+o.Changes, e.Leaves+o.Leaves, e.Calls+o.Calls
}

// newBot returns a bot that plays over a transport, on which the server admits
// it with its name as its identity.
func newBot(s *schema, name string, transport netcore.Transport, seed uint64, config replication.ClientConfig) (*Bot, error) {
	client, err := replication.NewClient(s.Schema, config)
	if err != nil {
		return nil, err
	}
	b := &Bot{name: name, schema: s, client: client, transport: transport, random: rand.New(rand.NewPCG(seed, 0))}
	b.goal = somewhere(b.random)
	var first replication.ID
	s.players.OnEnter(client, func(p replication.Replica[player]) {
		if p.Owned() {
			first = cmp.Or(first, p.ID())
			b.pawn, b.lostPawn = p, p.ID() != first
		}
	})
	client.OnBack(func() { b.resumed++ })
	return b, nil
}

// err returns why the bot has stopped playing for good, if it has.
func (b *Bot) err() error {
	if b.redialer != nil {
		return b.redialer.Err()
	}
	return b.client.Err()
}

// Step plays one of the client's frames.
func (b *Bot) Step(now time.Time) {
	b.client.Receive(now, b.transport)
	b.isStalled = b.isStalled && (!b.pawn.Present() || b.pawn.Get().Pos == b.stalledAt)
	for event := range b.client.Events() {
		switch event.Kind {
		case replication.EventEnter:
			b.seen.Enters++
		case replication.EventChange:
			b.seen.Changes++
		case replication.EventLeave:
			b.seen.Leaves++
		case replication.EventCall:
			b.seen.Calls++
		case replication.EventRollback:
			b.rollbacks, b.isStalled, b.stalledAt = b.rollbacks+1, true, b.pawn.Get().Pos
		}
	}
	if b.pawn.Present() {
		b.play(b.pawn.Get().Pos)
	}
	b.client.Send(now, b.transport)
}

// play sends the frame's commands. One fails only once the connection has
// ended, and the check reports that.
func (b *Bot) play(at spatial.Vec3) {
	if b.redialer != nil {
		b.lastAt.Store(new(at))
	}
	if b.goal.Sub(at).Length() < reach {
		b.goal = somewhere(b.random)
	}
	way := b.goal.Sub(at)
	_ = b.schema.steer.Send(b.client, steer{Yaw: math.Atan2(way.Y, way.X)})
	for c := range b.schema.chests.Replicas(b.client) {
		if state := c.Get(); !state.Open && state.Pos.Sub(at).Length() < reach {
			if c.ID() != b.tried {
				b.tried = c.ID()
				_ = b.schema.open.Send(b.client, openChest{Chest: c.Ref()})
			}
			return
		}
	}
}
