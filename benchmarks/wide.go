package benchmarks

import (
	"fmt"

	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A soldier has 40 fields of mixed kinds. Its position, yaw and stamina change.
type soldier struct {
	Name                                 string `rep:"max=32"`
	Team, Stance, Weapon, Skin           uint8
	Body                                 pose
	Pitch                                float32 `rep:"angle,bits=10"`
	Stamina                              uint16  `rep:"to=owner"`
	Ammo, Grenades, Bandages             uint8   `rep:"to=owner"`
	Armour, Shield                       int     `rep:"min=0,max=200"`
	Kills, Deaths, Assists               uint16
	Score, Experience                    int32
	Flags                                uint64
	Aiming, Firing, Reloading, Swimming  bool
	Sprinting, Stunned, Burning, Talking bool
	Speed, Zoom, Noise                   float32 `rep:"step=0.1"`
	Gravity, Mass                        float32
	Marker                               spatial.Vec3 `rep:"vector,step=0.1"`
	Perks                                [4]uint8
	Target                               replication.ID
	Clan                                 string `rep:"once,max=8"`
}

// wide shows that the standard workloads' speed is not that of one small struct.
type wide struct {
	posedActors[soldier]
	frame uint16
}

func newWide(config Config) game {
	return &wide{posedActors: posedActors[soldier]{config: config, poseOf: func(s *soldier) *pose { return &s.Body }}}
}

func (g *wide) populate(server *replication.Server, w *workload.World) error {
	g.spawn(server, w, soldier{Name: "recruit", Team: 2, Ammo: 30, Armour: 50, Speed: 6, Mass: 80, Perks: [4]uint8{1, 2, 3, 4}})
	return nil
}

func (g *wide) play(w *workload.World) {
	g.frame++
	for _, i := range w.Changed {
		s := g.actors[i].Edit()
		s.Body.set(&w.Bodies[i])
		if int(i) < w.Movers {
			s.Stamina = g.frame
		}
	}
}

func (g *wide) check(w *workload.World, s checkedClient) error {
	for _, class := range []*replication.Class[soldier]{g.pawns, g.walkers} {
		for r := range class.Replicas(s.client) {
			var want uint16
			if r.ID() == g.actors[s.player].ID() {
				want = g.actors[s.player].Get().Stamina
			}
			if got := r.Get(); got.Stamina != want || got.Name != "recruit" {
				return fmt.Errorf("player %d holds %+v, and should see a stamina of %d", s.player, got, want)
			}
		}
	}
	return g.checkBodies(w, s, nobody)
}
