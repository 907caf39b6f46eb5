package benchmarks

import (
	"fmt"
	"maps"
	"math"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// fleetStep is that of the positions and vectors in the tags.
const fleetStep = 0.05

func (g *fleet) check(w *workload.World, s checkedClient) error {
	for i := range g.ships {
		teammate := i < w.Conns && fleetOf(i) == fleetOf(s.player)
		if err := g.checkShip(s, i, teammate); err != nil {
			return fmt.Errorf("player %d, ship %d: %w", s.player, i, err)
		}
	}
	for i, p := range g.ports {
		if err := g.checkPort(s, p); err != nil {
			return fmt.Errorf("player %d, port %d: %w", s.player, i, err)
		}
	}
	return nil
}

func (g *fleet) checkShip(s checkedClient, i int, teammate bool) error {
	actor, want := g.ships[i], g.ships[i].Get()
	distance := 0.0
	if !teammate {
		distance = flat(want.Pos).Distance(g.eyeOf(s))
		want.Fuel, want.Orders = 0, replication.List[uint8, order]{}
	}
	replica, held := actor.Ref().Replica(s.client)
	if err := s.checkPresence(actor.InGraph(), held, distance, workload.CullDistance); err != nil {
		return err
	}
	if s.statuses[actor.InGraph()] != graph.StatusOpen {
		return nil
	}
	if !replica.Edit().matches(&want) {
		return fmt.Errorf("the client has %+v and the server %+v", replica.Get(), want)
	}
	if gun, has := g.turrets[i].Ref().Replica(s.client); !has || !gun.Get().matches(g.turrets[i].Get()) {
		return fmt.Errorf("its turret is not %+v", g.turrets[i].Get())
	}
	return nil
}

func (g *fleet) checkPort(s checkedClient, actor replication.Actor[port]) error {
	want, eye := actor.Get(), g.eyeOf(s)
	distance := spatial.Around(flat(want.Pos), spatial.Vec3{}).Grow(portHalfSize).Nearest(eye).Distance(eye)
	replica, held := actor.Ref().Replica(s.client)
	if err := s.checkPresence(actor.InGraph(), held, distance, workload.CullDistance); err != nil {
		return err
	}
	if s.statuses[actor.InGraph()] != graph.StatusOpen {
		return nil
	}
	if got := replica.Get(); !isNear(flat(got.Pos), flat(want.Pos), fleetStep) || !maps.Equal(got.Prices, want.Prices) {
		return fmt.Errorf("the client has %+v and the server %+v", got, want)
	}
	return nil
}

func (g *fleet) eyeOf(s checkedClient) spatial.Vec3 { return flat(g.ships[s.player].Get().Pos) }

func flat(v [2]float32) spatial.Vec3 { return spatial.Vec3{X: float64(v[0]), Y: float64(v[1])} }

// matches reports whether s is what quantizing want should give.
func (s *ship) matches(want *ship) bool {
	return isNear(flat(s.Pos), flat(want.Pos), fleetStep) && isNear(flat(s.Drift), flat(want.Drift), fleetStep) &&
		math.Abs(math.Remainder(float64(s.Heading-want.Heading), 2*math.Pi)) <= math.Pi/4096+1e-4 &&
		s.Armour == want.Armour && s.Fuel == want.Fuel && maps.Equal(s.Cargo, want.Cargo) &&
		maps.Equal(maps.Collect(s.Orders.All()), maps.Collect(want.Orders.All()))
}

func (t turret) matches(want turret) bool {
	return math.Abs(math.Remainder(float64(t.Aim-want.Aim), 360)) <= 180.0/1024+1e-3 && t.Shells == want.Shells
}
