package benchmarks

import (
	"errors"
	"math"
	"strconv"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

const fleetPolicy = `
version: 1
nodes:
  flagships: {type: grid}
  traffic: {type: frequency_buckets, buckets: 2, cull: true}
  coast: {type: tree}
  teams: {type: group}
classes:
  Player: {route: flagships}
  Creature: {route: traffic}
  Chest: {route: coast}
`

const (
	fleetSize    = 10 // players
	portHalfSize = 20
	orderSlots   = 12
)

type (
	ship struct {
		Pos     [2]float32 `rep:"position,step=0.05"`
		Drift   [2]float32 `rep:"vector,step=0.05"`
		Heading float32    `rep:"angle,bits=12"`
		Armour  [6]uint8
		Cargo   map[string]uint16
		Fuel    uint16                         `rep:"to=group"`
		Orders  replication.List[uint8, order] `rep:"to=group"`
	}
	order struct {
		Port   uint16
		Attack bool
	}
	turret struct {
		Aim    float32 `rep:"angle,bits=10,degrees"`
		Shells uint16
	}
	port struct {
		Pos    [2]float32 `rep:"position,step=0.05"`
		Prices map[string]uint16
	}
)

// fleet is a flat game of ships and ports, which shares few types and nodes with battleGame.
// Each ship has a turret as a subobject, and team-mates see each other anywhere.
type fleet struct {
	names              Classes
	flagships, traders *replication.Class[ship]
	turretClass        *replication.Class[turret]
	portClass          *replication.Class[port]

	ships   []replication.Actor[ship]
	turrets []replication.Actor[turret]
	ports   []replication.Actor[port]
	goods   []string
	frame   int
}

func newFleet(config Config) game {
	return &fleet{names: config.Classes, goods: []string{"grain", "iron", "rum", "silk"}}
}

func (g *fleet) declare(schema *replication.Schema) []string {
	g.flagships = replication.NewClass[ship](schema, g.names.Pawn)
	g.traders = g.flagships
	if g.names.Mover != g.names.Pawn {
		g.traders = replication.NewClass[ship](schema, g.names.Mover)
	}
	g.portClass = replication.NewClass[port](schema, g.names.Still)
	g.turretClass = replication.NewClass[turret](schema, "Turret", replication.Subobject())
	return []string{g.names.Pawn, g.names.Mover, g.names.Still, "Turret"}
}

func fleetOf(player int) string { return "fleet " + strconv.Itoa(player/fleetSize) }

func (g *fleet) populate(server *replication.Server, w *workload.World) error {
	var errs []error
	stock := map[string]uint16{}
	for _, good := range g.goods {
		stock[good] = 50
	}
	for i, body := range w.Bodies {
		at := [2]float32{body.X, body.Y}
		switch {
		case i < w.Conns:
			g.launch(server, g.flagships, ship{Pos: at, Cargo: stock})
			errs = append(errs, server.AddGroup(fleetOf(i)))
		case i < w.Movers:
			g.launch(server, g.traders, ship{Pos: at, Cargo: stock})
		default:
			p := g.portClass.Spawn(server, port{at, stock})
			g.ports = append(g.ports, p)
			errs = append(errs, p.SetExtents(spatial.Vec3{X: portHalfSize, Y: portHalfSize}))
		}
	}
	return errors.Join(errs...)
}

func (g *fleet) launch(server *replication.Server, class *replication.Class[ship], state ship) {
	s := class.Spawn(server, state)
	g.ships = append(g.ships, s)
	g.turrets = append(g.turrets, g.turretClass.Attach(s, turret{}))
}

func (g *fleet) join(conn *replication.Conn, player int) error {
	conn.Possess(g.ships[player])
	return conn.JoinTeam(fleetOf(player))
}

func (*fleet) step(w *workload.World) { w.Step() }

func (g *fleet) play(w *workload.World) {
	g.frame++
	for _, changed := range w.Changed {
		if i := int(changed); i < len(g.ships) {
			g.sail(i, &w.Bodies[i])
			g.aim(i)
		} else {
			g.ports[i-len(g.ships)].Edit().Prices[g.goods[g.frame%len(g.goods)]]++
		}
	}
}

// sail moves a ship. Once a second its armour changes, and once in three its cargo and orders do.
func (g *fleet) sail(i int, body *workload.Body) {
	s, age := g.ships[i].Edit(), g.frame+i
	s.Drift = [2]float32{(body.X - s.Pos[0]) * workload.TickRate, (body.Y - s.Pos[1]) * workload.TickRate}
	s.Pos, s.Heading = [2]float32{body.X, body.Y}, body.Heading
	if age%workload.TickRate != 0 {
		return
	}
	seconds := age / workload.TickRate
	s.Fuel--
	s.Armour[seconds%len(s.Armour)]++
	if seconds%3 == 0 {
		s.Cargo[g.goods[seconds%len(g.goods)]]++
		s.Orders.Set(uint8(seconds/3%orderSlots), order{uint16(age), i%2 == 0})
	}
}

// aim swings a ship's turret for one second in four, and then fires it.
func (g *fleet) aim(i int) {
	phase := (g.frame + i) % (4 * workload.TickRate)
	if phase < workload.TickRate {
		t := g.turrets[i].Edit()
		t.Aim = float32(math.Mod(float64(t.Aim)+2, 360))
	} else if phase == workload.TickRate {
		g.turrets[i].Edit().Shells++
	}
}
