package nodes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/spatial"
)

// A trial makes random changes to a world. Coordinates are whole, so that every
// distance test is exact and brute force must agree to the last actor.
type trial struct {
	*world
	r       *rand.Rand
	actors  []graph.Actor
	clients []*client
	scopes  map[graph.Conn]graph.Scope
}

func newTrial(t *testing.T, seed uint64) *trial {
	tr := &trial{world: newWorld(t), r: rand.New(rand.NewPCG(seed, 7)), scopes: map[graph.Conn]graph.Scope{}}
	tr.SetWorkers(1 + int(seed%2))
	tr.reconfigure()
	return tr
}

func (tr *trial) reconfigure() {
	config := tr.Config()
	config.TickRate, config.Up = 2, spatial.Up(tr.r.IntN(2)) // so that actors come to rest, and cells expire
	tr.ok(tr.Configure(config))
}

func (tr *trial) point(within int) spatial.Vec3 {
	v := func(n int) float64 { return float64(tr.r.IntN(2*n+1) - n) }
	return tr.Up().Vec(v(within), v(within), v(within/8))
}

func (tr *trial) place() spatial.Vec3 { return tr.point(700) }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (tr *trial) disturb() {
	for len(tr.clients) < 4 {
		tr.clients = append(tr.clients, tr.join(tr.place()))
	}
	for len(tr.actors) < 20 {
		tr.actors = append(tr.actors, tr.spawn(tr.place()))
	}
	r := tr.r
	for range r.IntN(12) {
		tr.disturbActor(r.IntN(len(tr.actors)))
	}
	for _, c := range tr.clients {
		viewers := tr.Viewers(c.conn)
		switch r.IntN(30) {
		case 0:
			c.goTo([]spatial.Vec3{tr.place(), tr.place(), tr.place()}[:r.IntN(4)]...)
		case 1:
			tr.scopes[c.conn] = graph.Scope(r.IntN(3))
			tr.ok(tr.SetConnScope(c.conn, tr.scopes[c.conn]))
		default:
			for i := range viewers {
				viewers[i].Position = viewers[i].Position.Add(tr.point(2))
			}
			tr.ok(tr.SetViewers(c.conn, viewers...))
		}
	}
	switch r.IntN(80) {
	case 0, 1:
		for range 400 - len(tr.actors) {
			tr.actors = append(tr.actors, tr.spawn(tr.point(pick(r, 200, 2000))))
		}
	case 2, 3:
		for ; len(tr.actors) > 20; tr.actors = tr.actors[1:] {
			tr.ok(tr.Destroy(tr.actors[0]))
		}
	case 4:
		tr.reconfigure()
	}
}

func (tr *trial) disturbActor(i int) {
	a, r := tr.actors[i], tr.r
	switch r.IntN(14) {
	case 0:
		tr.ok(tr.Destroy(a))
		tr.actors[i] = tr.spawn(tr.place())
	case 1:
		tr.move(a, tr.place())
	case 2:
		tr.ok(tr.Set(a, pick(r, graph.CullDistance(float64(1+r.IntN(600))), graph.NoCull(), graph.Cull2D(true), graph.Cull2D(false))))
	case 3:
		tr.ok(tr.SetExtents(a, spatial.Vec3{X: pick(r, 0.0, 3, 500), Y: pick(r, 0.0, 40), Z: pick(r, 0.0, 300)}))
	case 4:
		tr.ok(tr.SetScope(a, graph.Scope(r.IntN(3))))
	case 5, 6:
		tr.ok(tr.SetDormancy(a, pick(r, graph.Awake, graph.Dormant)))
	default:
		tr.move(a, tr.Position(a).Add(tr.point(30)))
	}
}

// check steps, and compares every client with a test of every actor from every viewer.
func (tr *trial) check(sees func(eye spatial.Vec3, a graph.Actor) bool) {
	tr.t.Helper()
	tr.step()
	for _, c := range tr.clients {
		var want []graph.Actor
		viewers := tr.Viewers(c.conn)
		for _, a := range tr.actors {
			inScope := tr.Scope(a) == 0 || tr.Scope(a) == tr.scopes[c.conn]
			if inScope && slices.ContainsFunc(viewers, func(v graph.Viewer) bool { return sees(v.Position, a) }) {
				want = append(want, a)
			}
		}
		c.wantHolds(want...)
	}
}

func (tr *trial) inRange(eye spatial.Vec3, a graph.Actor) bool {
	s, d := tr.Settings(a), spatial.Around(tr.Position(a), tr.Extents(a)).Nearest(eye).Sub(eye)
	if s.Cull2D {
		d = tr.Up().Flatten(d)
	}
	return d.Dot(d) <= s.CullDistance*s.CullDistance
}

const seeds, trialFrames = 2, 150

func TestSpatialNodesAgreeWithBruteForce(t *testing.T) {
	for _, k := range culling() {
		for seed := range uint64(seeds) {
			t.Run(fmt.Sprint(k.name, " seed ", seed), func(t *testing.T) {
				tr := newTrial(t, seed)
				node := k.make(tr.Graph)
				tr.use(node)
				for range trialFrames {
					tr.disturb()
					tr.check(tr.inRange)
					wantEqual(t, "Len", lenOf(node), len(tr.actors))
				}
			})
		}
	}
}

func TestVolumeAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			tr := newTrial(t, seed)
			node := must(nodes.NewVolume(tr.Graph, nodes.VolumeConfig{}))
			tr.use(node)
			boxes, assigned := map[string]spatial.Box{}, map[graph.Actor]string{}
			for range trialFrames {
				tr.disturb()
				name := fmt.Sprint("room ", tr.r.IntN(8))
				switch _, exists := boxes[name]; {
				case !exists || tr.r.IntN(20) == 0:
					near := tr.Viewpoints(pick(tr.r, tr.clients...).conn)
					centre := append(near, graph.Viewpoint{})[0].Position.Add(tr.point(8))
					boxes[name] = spatial.Box{Min: centre, Max: centre.Add(spatial.Vec3{X: 400, Y: 400, Z: 400})}
					tr.ok(node.SetVolume(name, boxes[name]))
				case tr.r.IntN(20) == 0:
					delete(boxes, name)
					tr.ok(node.RemoveVolume(name))
				case tr.r.IntN(4) == 0:
					a := pick(tr.r, tr.actors...)
					assigned[a] = name
					tr.ok(node.Assign(a, name))
				}
				tr.check(func(eye spatial.Vec3, a graph.Actor) bool {
					for name, box := range boxes {
						if box.Contains(eye) && (assigned[a] == name || assigned[a] == "" && box.Contains(tr.Position(a))) {
							return true
						}
					}
					return false
				})
			}
		})
	}
}

func TestSameInputsGiveTheSameEventsWithAnyWorkers(t *testing.T) {
	for _, k := range culling() {
		play := func(workers int) (events []event) {
			tr := newTrial(t, 1)
			tr.SetWorkers(workers)
			tr.use(k.make(tr.Graph))
			for range 50 {
				tr.disturb()
				tr.step()
			}
			for _, c := range tr.clients {
				events = append(events, c.events...)
			}
			return events
		}
		if one, three := play(1), play(3); len(one) == 0 || !slices.Equal(one, three) {
			t.Errorf("%s: %d events with one worker differ from %d with three", k.name, len(one), len(three))
		}
	}
}
