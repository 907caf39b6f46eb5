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

// Bounds returns the ground.
func Bounds() spatial.Box { return spatial.Box{Max: spatial.Vec3{X: width, Y: width}} }

// DefaultPolicy is the text of the policy that a game has unless it is given one.
//
//go:embed policy.yaml
var DefaultPolicy string

// A Game is the server's side of the arena. All that lasts is in its actors, so several servers can share it.
type Game struct {
	server  *replication.Server
	schema  *schema
	policy  *policy.Policy
	seed    uint64
	random  *rand.Rand
	tally   tally // that the match has yet to be told
	stopped bool
}

// NewGame returns a game with no players. A nil policy means [DefaultPolicy].
func NewGame(rules *policy.Policy, seed uint64, log zerolog.Logger) (*Game, error) {
	g, err := newEmptyGame(rules, seed, log)
	if err == nil {
		g.Populate()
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
	g = &Game{schema: newSchema(), policy: rules, seed: seed, random: rand.New(rand.NewPCG(seed, 0))}
	g.server, err = replication.NewServer(g.schema.Schema, replication.ServerConfig{Policy: rules, Logger: log})
	if err != nil {
		return nil, err
	}
	g.server.OnJoin(g.join)
	g.server.OnLeave(g.leave)
	g.schema.steer.Handle(g.server, g.steer)
	g.schema.open.Handle(g.server, g.open)
	g.schema.unlock.Handle(g.server, g.unlock)
	g.schema.reward.Handle(g.server, g.reward)
	g.schema.report.Handle(g.server, addTally)
	return g, nil
}

// Populate fills a new world.
func (g *Game) Populate() {
	g.schema.matches.Spawn(g.server, match{})
	for number := range creatureCount {
		g.spawnCreature(creature{Health: uint8(1 + g.random.IntN(100)), number: number})
	}
	for number := range chestCount {
		g.schema.chests.Spawn(g.server, chest{Pos: somewhere(g.random), number: number})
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
		if actor, _ := g.server.ActorOf(a); !actor.IsGhost() && !graph.Settings(a).AutoFlush {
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
			next := creature{Health: 100, number: c.number, rolledBack: c.rolledBack}
			actor.Destroy()
			g.spawnCreature(next)
		}
	}
	for actor := range g.schema.chests.All(g.server) {
		if actor.Get().Open && g.random.Float64() < seconds/10 {
			actor.Edit().Open = false
		}
	}
	g.updateMatch()
}

func (g *Game) updateMatch() {
	for m := range g.schema.matches.WithGhosts(g.server) {
		if !m.IsGhost() {
			m.Edit().Seconds = uint32(g.server.Time() / time.Second)
			addTally(m, g.tally)
		} else if g.tally != (tally{}) {
			g.server.Report(g.schema.report.Send(m, g.tally))
		}
		g.tally = tally{}
	}
}

func addTally(m replication.Actor[match], t tally) {
	state := m.Edit()
	state.Players = uint32(max(int32(state.Players)+t.Players, 0))
	state.ChestsOpened += uint32(t.ChestsOpened)
}

func (g *Game) join(conn *replication.Conn) {
	g.tally.Players++
	if conn.Pawn().Alive() { // it is back after a restore
		return
	}
	name := conn.Peer().Identity
	pawn := g.schema.players.Spawn(g.server, player{Pos: home(g.seed, name), Name: name, Stamina: 100})
	purse := g.schema.inventories.Spawn(g.server, inventory{})
	points := g.schema.scores.Spawn(g.server, score{Player: pawn.Ref()})
	conn.Possess(pawn)
	// What a player owns goes with its pawn from server to server.
	if err := errors.Join(purse.SetOwner(conn), points.SetOwner(conn), purse.SetKey(name), points.SetKey(name)); err != nil {
		conn.Kick(err.Error())
	}
}

func (g *Game) leave(conn *replication.Conn, _ netcore.Reason) {
	for actor := range conn.Owned() {
		actor.Destroy()
	}
	g.tally.Players--
}

func (g *Game) steer(conn *replication.Conn, command steer) {
	if !g.stopped {
		g.schema.players.Pawn(conn).Edit().Yaw = command.Yaw
	}
}

func (g *Game) open(conn *replication.Conn, command openChest) {
	pawn := g.schema.players.Pawn(conn)
	target, alive := command.Chest.Actor(g.server)
	// The player has walked on since its client saw the chest within reach.
	if alive && target.Get().Pos.Distance(pawn.Get().Pos) <= 2*reach {
		g.server.Report(g.schema.unlock.Send(target, pawn.Ref()))
	}
}

func (g *Game) unlock(target replication.Actor[chest], by replication.Ref[player]) {
	if g.stopped || target.Get().Open {
		return
	}
	gold := uint32(1 + g.random.IntN(50))
	target.Edit().Open = true
	g.tally.ChestsOpened++
	g.server.Report(errors.Join(g.schema.looted.ToAll(target, looted{By: by, Gold: gold}), g.schema.reward.SendTo(g.server, by, gold)))
}

func (g *Game) reward(pawn replication.Actor[player], gold uint32) {
	purse, hasPurse := g.schema.inventories.Find(g.server, pawn.Get().Name)
	points, hasPoints := g.schema.scores.Find(g.server, pawn.Get().Name)
	if hasPurse && hasPoints && !g.stopped {
		purse.Edit().Gold += gold
		points.Edit().Chests++
	}
}

func (g *Game) spawnCreature(c creature) {
	c.Pos, c.Yaw = somewhere(g.random), g.heading()
	g.schema.creatures.Spawn(g.server, c)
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
