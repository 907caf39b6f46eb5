package arena

import (
	_ "embed" // for the policy
	"errors"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// The world is several cull distances wide, so that actors enter and leave.
const (
	width         = 1000 // metres
	creatureCount = 2000
	chestCount    = 500
	playerSpeed   = 20 // metres a second
	creatureSpeed = 5
	reach         = 20 // how near a player must be to open a chest
)

// DefaultPolicy is the text of the policy that a game has unless it is given one.
//
//go:embed policy.yaml
var DefaultPolicy string

// A Game is the server's side of the arena.
type Game struct {
	server  *replication.Server
	schema  *schema
	policy  *policy.Policy
	seed    uint64
	random  *rand.Rand
	match   replication.Actor[match]
	seats   map[string]*seat // by identity
	stopped bool
}

// A seat is one player's connection and actors.
type seat struct {
	conn      *replication.Conn
	pawn      replication.Actor[player]
	inventory replication.Actor[inventory]
	score     replication.Actor[score]
}

// NewGame returns a game with no players. A nil policy means [DefaultPolicy].
func NewGame(rules *policy.Policy, seed uint64, log zerolog.Logger) (*Game, error) {
	g, err := newEmptyGame(rules, seed, log)
	if err == nil {
		g.populate()
	}
	return g, err
}

func newEmptyGame(rules *policy.Policy, seed uint64, log zerolog.Logger) (g *Game, err error) {
	if rules == nil {
		rules, err = policy.Parse("policy.yaml", []byte(DefaultPolicy))
		if err != nil {
			return nil, err
		}
	}
	g = &Game{schema: newSchema(), policy: rules, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), seats: map[string]*seat{}}
	g.server, err = replication.NewServer(g.schema.Schema, replication.ServerConfig{Policy: rules, Logger: log})
	if err != nil {
		return nil, err
	}
	g.server.OnJoin(g.join)
	g.server.OnLeave(g.leave)
	g.schema.steer.Handle(g.server, g.steer)
	g.schema.open.Handle(g.server, g.open)
	return g, nil
}

func (g *Game) populate() {
	g.match = g.schema.matches.Spawn(g.server, match{})
	for range creatureCount {
		g.spawnCreature(uint8(1 + g.random.IntN(100)))
	}
	for range chestCount {
		g.schema.chests.Spawn(g.server, chest{Pos: somewhere(g.random)})
	}
}

// Server returns the game's server.
func (g *Game) Server() *replication.Server { return g.server }

// SetPolicy changes the policy. On an error, the old one goes on.
func (g *Game) SetPolicy(rules *policy.Policy) error {
	err := g.server.SetPolicy(rules)
	if err == nil {
		g.policy = rules
	}
	return err
}

// Stop ends all writes, so that the clients can catch up.
func (g *Game) Stop() {
	g.stopped = true
	graph := g.server.Graph()
	for a := range graph.Actors() {
		if !graph.Settings(a).AutoFlush {
			_ = graph.Flush(a) // it is alive, and no step is under way
		}
	}
}

// Tick plays one frame, between the server's Receive and its Send.
func (g *Game) Tick() {
	if g.stopped {
		return
	}
	seconds := 1 / float64(g.server.TickRate())
	for actor := range g.schema.players.All(g.server) {
		p := actor.Edit()
		p.Pos = walk(p.Pos, p.Yaw, playerSpeed*seconds)
		p.Stamina = uint8(100 - g.server.Time()/time.Second%100)
	}
	for actor := range g.schema.creatures.All(g.server) {
		c := actor.Edit()
		if g.random.Float64() < seconds {
			c.Yaw, c.Health = g.heading(), c.Health-1
		}
		c.Pos = walk(c.Pos, c.Yaw, creatureSpeed*seconds)
		if c.Health == 0 {
			actor.Destroy()
			g.spawnCreature(100)
		}
	}
	for actor := range g.schema.chests.All(g.server) {
		if actor.Get().Open && g.random.Float64() < seconds/10 {
			actor.Edit().Open = false
		}
	}
	g.match.Edit().Seconds = uint32(g.server.Time() / time.Second)
}

func (g *Game) join(conn *replication.Conn) {
	name := conn.Peer().Identity
	s := &seat{conn: conn}
	s.pawn, _ = g.schema.players.Of(conn.Pawn())
	if s.pawn.Alive() { // it is back after a restore
		s.inventory, _ = g.schema.inventories.Find(g.server, name)
		s.score, _ = g.schema.scores.Find(g.server, name)
	} else if err := g.equip(s, name); err != nil {
		conn.Kick(err.Error())
	}
	conn.Data, g.seats[name] = s, s
	g.match.Edit().Players++
}

// equip gives a new player its actors.
func (g *Game) equip(s *seat, name string) error {
	s.pawn = g.schema.players.Spawn(g.server, player{Pos: home(g.seed, name), Name: name, Stamina: 100})
	s.inventory = g.schema.inventories.Spawn(g.server, inventory{})
	s.score = g.schema.scores.Spawn(g.server, score{Player: s.pawn.Ref()})
	s.conn.Possess(s.pawn)
	return errors.Join(s.inventory.SetOwner(s.conn), s.inventory.SetKey(name), s.score.SetKey(name))
}

func (g *Game) leave(conn *replication.Conn, _ netcore.Reason) {
	s := conn.Data.(*seat)
	s.pawn.Destroy()
	s.inventory.Destroy()
	s.score.Destroy()
	delete(g.seats, conn.Peer().Identity)
	g.match.Edit().Players--
}

func (g *Game) steer(conn *replication.Conn, command steer) {
	if !g.stopped {
		conn.Data.(*seat).pawn.Edit().Yaw = command.Yaw
	}
}

func (g *Game) open(conn *replication.Conn, command openChest) {
	s := conn.Data.(*seat)
	target, alive := command.Chest.Actor(g.server)
	// The player has walked on since its client saw the chest within reach.
	if g.stopped || !alive || target.Get().Open || target.Get().Pos.Sub(s.pawn.Get().Pos).Length() > 2*reach {
		return
	}
	gold := uint32(1 + g.random.IntN(50))
	target.Edit().Open = true
	s.inventory.Edit().Gold += gold
	s.score.Edit().Chests++
	g.match.Edit().ChestsOpened++
	_ = g.schema.looted.ToAll(target, looted{By: s.pawn.Ref(), Gold: gold}) // it is alive, and any arguments fit
}

func (g *Game) spawnCreature(health uint8) {
	g.schema.creatures.Spawn(g.server, creature{Pos: somewhere(g.random), Yaw: g.heading(), Health: health})
}

func (g *Game) heading() float64 { return g.random.Float64() * 2 * math.Pi }

func somewhere(random *rand.Rand) spatial.Vec3 {
	return spatial.Vec3{X: random.Float64() * width, Y: random.Float64() * width}
}

// home returns where a player starts, which a matchmaker can thus know.
func home(seed uint64, name string) spatial.Vec3 {
	return somewhere(rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(name))))))
}

// walk returns the position after a step, stopping at the walls.
func walk(from spatial.Vec3, yaw, distance float64) spatial.Vec3 {
	sin, cos := math.Sincos(yaw)
	return spatial.Vec3{X: min(max(from.X+cos*distance, 0), width), Y: min(max(from.Y+sin*distance, 0), width)}
}
