package main

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

//go:embed policy.yaml
var policyFile []byte

const (
	edge   = 60.0 // from the middle of the meadow, in metres
	stride = 0.24 // of one Move
	reach  = 2.5  // from which a chest can be opened
	slack  = 3.6  // for the moves that a player has made ahead of the server

	botCount, chestCount = 150, 45
	tickRate             = 30 // as in policy.yaml
	refillSeconds        = 20
)

// grace is how long a player whose link has dropped keeps its walker.
const grace = 30 * time.Second

type game struct {
	server  *replication.Server
	random  *rand.Rand
	meadow  replication.Actor[Meadow]
	bots    []replication.Actor[Walker]
	refills map[replication.Actor[Chest]]uint64 // the frame in which each open chest shuts
	joined  int
}

func newGame() (*game, error) {
	rules, err := policy.Parse("policy.yaml", policyFile)
	if err != nil {
		return nil, err
	}
	server, err := replication.NewServer(schema, replication.ServerConfig{Policy: rules, Grace: grace})
	if err != nil {
		return nil, err
	}
	g := &game{server: server, random: rand.New(rand.NewPCG(1, 2)), refills: map[replication.Actor[Chest]]uint64{}}
	g.populate()
	server.OnJoin(g.join)
	server.OnLeave(func(conn *replication.Conn, _ netcore.Reason) { conn.Pawn().Destroy() })
	unlocks.Handle(server, g.unlock)
	says.Handle(server, (&chatroom{server: server}).say)
	return g, nil
}

func (g *game) populate() {
	somewhere := func() Point { return Point{edge * (2*g.random.Float64() - 1), edge * (2*g.random.Float64() - 1)} }
	for range botCount {
		bot := Walker{Pos: somewhere(), Heading: 2 * math.Pi * g.random.Float64(), Hue: uint16(g.random.IntN(360)), Bot: true}
		g.bots = append(g.bots, walkers.Spawn(g.server, bot))
	}
	chests.Spawn(g.server, Chest{Pos: Point{X: 7}}) // in sight of where players start
	for range chestCount - 1 {
		chests.Spawn(g.server, Chest{Pos: somewhere()})
	}
	cull := g.bots[0].Settings().CullDistance
	g.meadow = meadows.Spawn(g.server, Meadow{Edge: edge, Stride: stride, Reach: reach, CullDistance: cull})
}

func (g *game) join(conn *replication.Conn) {
	g.joined++
	walker := Walker{Pos: g.freeSpot(), Name: fmt.Sprint("Player ", g.joined), Hue: uint16((g.joined*137 + 265) % 360)}
	conn.Possess(walkers.Spawn(g.server, walker))
}

// freeSpot follows a spiral out from the middle, to a place where no player stands.
func (g *game) freeSpot() (spot Point) {
	const spacing, goldenAngle = 3.0, 2.4
	var taken []Point
	for w := range walkers.All(g.server) {
		if !w.Get().Bot {
			taken = append(taken, w.Get().Pos)
		}
	}
	for turn := 0.0; spacing*math.Sqrt(turn) < edge; turn++ {
		radius := spacing * math.Sqrt(turn)
		spot = Point{math.Round(radius * math.Cos(turn*goldenAngle)), math.Round(radius * math.Sin(turn*goldenAngle))}
		if !slices.ContainsFunc(taken, func(other Point) bool { return distance(spot, other) < spacing }) {
			break
		}
	}
	return spot
}

// walk is repeated in web/main.ts.
func walk(w *Walker, heading, distance float64) {
	along := func(from, share float64) float64 { return min(max(from+distance*share, -edge), edge) }
	w.Pos, w.Heading = Point{along(w.Pos.X, math.Cos(heading)), along(w.Pos.Y, math.Sin(heading))}, heading
}

func (g *game) unlock(conn *replication.Conn, u Unlock) {
	pawn := walkers.Pawn(conn)
	chest, alive := u.Chest.Actor(g.server)
	if !alive || chest.Get().Open || distance(chest.Get().Pos, pawn.Get().Pos) > reach+slack {
		return
	}
	loot := Loot{Gold: uint8(5 + g.random.IntN(45))}
	pawn.Edit().Gold += uint32(loot.Gold)
	chest.Edit().Open = true
	chest.Edit().RefillIn = refillSeconds
	g.refills[chest] = g.server.Frame() + refillSeconds*tickRate
	_ = loots.ToAll(chest, loot) // the chest is alive, and the arguments have no limits
}

func distance(a, b Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func (g *game) tick() {
	actors := botCount + chestCount
	for conn := range g.server.Conns() {
		actors++
		if m := moves.Of(conn).Value; m != (Move{}) {
			walk(walkers.Pawn(conn).Edit(), math.Atan2(float64(m.DY), float64(m.DX)), stride)
		}
	}
	g.meadow.Edit().Actors = uint32(actors)
	for _, bot := range g.bots {
		w := bot.Edit()
		heading := w.Heading + 0.3*(g.random.Float64()-0.5)
		if max(math.Abs(w.Pos.X), math.Abs(w.Pos.Y)) == edge {
			heading = math.Atan2(-w.Pos.Y, -w.Pos.X)
		}
		walk(w, heading, stride/3)
	}
	g.refill()
}

// refill counts down the open chests, and shuts those whose time has come.
func (g *game) refill() {
	for chest, frame := range g.refills {
		left := frame - g.server.Frame()
		if left%tickRate == 0 {
			chest.Edit().RefillIn = uint8(left / tickRate)
		}
		if left == 0 {
			chest.Edit().Open = false
			delete(g.refills, chest)
		}
	}
}
