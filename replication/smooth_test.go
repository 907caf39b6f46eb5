package replication_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestWalkersAreDrawnEvenlyOverAPoorLinkWithNoSetting(t *testing.T) {
	const speed, radius = 5.0, 60.0
	for name, c := range map[string]struct {
		rules   string
		walkers int
	}{
		"in every frame":     {"", 1},
		"by distance":        {"nodes: {world: spatial_frequency}\nclasses: {Strider: {route: world}}", 3},
		"in a tight budget":  {"connection: {bandwidth: 1500}", 40},
		"at a period of ten": {"classes: {Strider: {period_frames: 10}}", 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScreen(t, c.rules, replication.ClientConfig{})
			s.client.setLink(poorLink)
			must(t, s.graph().SetViewers(s.client.conn.InGraph(), graph.Viewer{Direction: spatial.Vec3{X: 1}}))
			// Their circle passes through every band, in view and out of it.
			place := func(i int) spatial.Vec3 {
				sin, cos := math.Sincos(s.server.Time().Seconds()*speed/radius + 2*float64(i))
				return spatial.Vec3{X: radius * cos, Y: 75 + radius*sin}
			}
			var walkers []replication.Actor[Strider]
			for i := range c.walkers {
				walkers = append(walkers, striders.Spawn(s.server, Strider{Pos: place(i)}))
			}
			s.tick = func() {
				for i, walker := range walkers {
					walker.Edit().Pos = place(i)
				}
			}
			gaits := map[replication.ID]*gait{}
			var behind time.Duration
			s.draw = func() {
				for r := range striders.Drawn(s.client.Client) {
					if gaits[r.ID()] == nil {
						gaits[r.ID()] = new(gait)
					}
					gaits[r.ID()].add(r.Smooth().Pos, speed)
					behind = max(behind, s.client.Time()-r.DrawnTime())
				}
			}
			s.run(3 * time.Second)
			for _, g := range gaits {
				g.restart()
			}
			s.run(time.Duration(max(80/c.walkers, 15)) * time.Second)

			var all gait
			for _, g := range gaits {
				all.frames, all.frozen, all.uneven = all.frames+g.frames, all.frozen+g.frozen, all.uneven+g.uneven
			}
			t.Logf("frozen in %.2f%% of frames, off speed in %.2f%%, and at most %v behind the server", 100*all.frozen/all.frames, 100*all.uneven/all.frames, behind)
			want(t, "walkers drawn", len(gaits), c.walkers)
			wantBetween(t, "the share of frames frozen", all.frozen/all.frames, 0, 0.01)
			wantBetween(t, "the share of frames off speed", all.uneven/all.frames, 0, 0.01)
		})
	}
}

// stride has a strider walk a metre in each second of the game, so that its place tells the time.
func (s *screen) stride(options ...graph.Setting) replication.Actor[Strider] {
	walker := striders.Spawn(s.server, Strider{Pos: spatial.Vec3{X: s.server.Time().Seconds()}})
	must(s.t, walker.Configure(options...))
	others := s.tick
	s.tick = func() {
		others()
		walker.Edit().Pos.X = s.server.Time().Seconds()
	}
	s.draw = func() {
		for range striders.Drawn(s.client.Client) { //nolint:revive // it is enough to have asked
		}
	}
	return walker
}

func TestEachActorIsDrawnAtItsDrawnTimeAndARareOneDelaysNoOther(t *testing.T) {
	s := newScreen(t, "", replication.ClientConfig{})
	s.client.setLink(poorLink)
	often, seldom := s.stride(), s.stride(graph.PeriodFrames(10))
	s.run(5 * time.Second)
	s.draw = func() {
		for _, r := range []replication.Replica[Strider]{replicaOf(s.client, often), replicaOf(s.client, seldom)} {
			wantBetween(t, "the error in metres", r.Smooth().Pos.X-r.DrawnTime().Seconds(), -0.05, 0.05)
		}
		wantBetween(t, "the lag of the frequent one", s.client.DrawnTime()-replicaOf(s.client, often).DrawnTime(), 0, frameTime)
		wantBetween(t, "the drawn time's age", s.server.Time()-s.client.DrawnTime(), 150*time.Millisecond, 280*time.Millisecond)
	}
	s.run(5 * time.Second)
}

func TestTheClockFollowsASlowServer(t *testing.T) {
	for _, rate := range []float64{29.97, 24, 10} {
		s := newScreen(t, "", replication.ClientConfig{})
		walker := s.stride()
		for _, rate := range []float64{rate, 30} {
			s.serverRate = rate
			s.run(7 * time.Second)
			var g gait
			s.draw = func() { g.add(replicaOf(s.client, walker).Smooth().Pos, rate/30) }
			s.run(3 * time.Second)
			wantBetween(t, fmt.Sprint("the clock's error at ", rate), s.client.Time()-s.server.Time(), -100*time.Millisecond, 100*time.Millisecond)
			want(t, "frames frozen", g.frozen, 0)
		}
	}
}

func TestDrawnTimeNeverRunsBackwards(t *testing.T) {
	retime := func(rate int) func(*screen) {
		return func(s *screen) {
			s.client.down.mode = drop // so that the news comes late
			must(s.t, s.server.SetPolicy(parsePolicy(s.t, fmt.Sprint("tick_rate: ", rate))))
			s.run(100 * time.Millisecond)
			s.client.down.mode = pass
		}
	}
	for name, upset := range map[string]func(*screen){
		"a short hitch": func(s *screen) { s.nextTick = s.nextTick.Add(200 * time.Millisecond) },
		"a long hitch":  func(s *screen) { s.nextTick = s.nextTick.Add(2 * time.Second) },
		"a faster rate": retime(60),
		"a slower rate": retime(10),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScreen(t, "", replication.ClientConfig{})
			s.client.setLink(poorLink)
			walker := s.stride()
			s.run(2 * time.Second)
			var last time.Duration
			s.draw = func() {
				wantBetween(t, "the drawn time", s.client.DrawnTime(), last, time.Hour)
				last = s.client.DrawnTime()
			}
			upset(s)
			s.run(8 * time.Second)
			wantBetween(t, "its age", s.server.Time()-last, 100*time.Millisecond, 500*time.Millisecond)
			r := replicaOf(s.client, walker)
			wantBetween(t, "the error in metres", r.Smooth().Pos.X-r.DrawnTime().Seconds(), -0.02, 0.02)
		})
	}
}

func TestSmoothShowsOneMomentOfAnActorAndItsSubobjects(t *testing.T) {
	s := newScreen(t, "classes: {Strider: {period_frames: 2}}", replication.ClientConfig{})
	walker := striders.Spawn(s.server, Strider{Hands: make([]spatial.Vec3, 1)})
	gun := guns.Attach(walker, Gun{})
	s.tick = func() {
		w := walker.Edit()
		w.Stride++
		w.Pos.X, w.Hands[0].Y, w.Fuel, gun.Edit().Yaw = float64(w.Stride), float64(w.Stride), uint8(2*w.Stride), float64(w.Stride)
	}
	s.run(time.Second / 2)
	s.draw = func() { replicaOf(s.client, walker).Smooth(); replicaOf(s.client, gun).Smooth() }
	s.run(time.Second)
	s.draw = func() {
		shown := replicaOf(s.client, walker).Smooth()
		wantBetween(t, "the hand's error", shown.Hands[0].Y-shown.Pos.X, -0.01, 0.01)
		wantBetween(t, "the gun's", replicaOf(s.client, gun).Smooth().Yaw-shown.Pos.X, -0.01, 0.01)
		wantBetween(t, "the fuel's", float64(shown.Fuel)/2-shown.Pos.X, -0.26, 0.26)
		wantBetween(t, "the age of a plain number", shown.Pos.X-float64(shown.Stride), 0, 2)
		wantBetween(t, "the delay", replicaOf(s.client, walker).Get().Pos.X-shown.Pos.X, 1, 5)
	}
	s.run(time.Second)
}

func TestAnActorSetsOffOnTimeAndStopsWhereItShould(t *testing.T) {
	w := newWorldWith(t, track, replication.ServerConfig{Workers: 1})
	client := w.newClient(replication.ClientConfig{InterpolationDelay: 6 * frameTime}).join(here)
	walker := striders.Spawn(w.server, Strider{})
	w.settle()
	for frame := 1; frame <= 40; frame++ {
		walker.Edit().Pos.X = float64(min(frame, 20))
		w.step(1)
		wantBetween(t, "the error", replicaOf(client, walker).Smooth().Pos.X-float64(min(max(frame-6, 0), 20)), -0.01, 0.01)
	}
}

func TestAnActorGoesOnBrieflyThroughAnOutage(t *testing.T) {
	s := newScreen(t, "", replication.ClientConfig{})
	walker, _ := s.stride(), s.stride()
	s.run(2 * time.Second)
	s.client.down.mode = drop
	r := replicaOf(s.client, walker)
	s.draw = func() { r.Smooth() }
	s.run(time.Second)
	wantBetween(t, "the way beyond the last update", r.Smooth().Pos.X-r.Get().Pos.X, 0.15, 0.35)

	s.tick, s.client.down.mode = func() {}, pass
	s.run(2 * time.Second)
	want(t, "where it ends", r.Smooth().Pos, r.Get().Pos)
}

func TestAnActorThatStopsAsALongOutageBeginsComesBackToItsPlace(t *testing.T) {
	s := newScreen(t, "", replication.ClientConfig{})
	s.stride()
	others := s.tick
	walker := s.stride()
	s.run(2 * time.Second)
	s.tick = others
	s.run(drawTime)
	s.client.down.mode = drop
	r := replicaOf(s.client, walker)
	s.draw = func() { r.Smooth() }
	s.run(3 * time.Second)
	s.client.down.mode = pass
	s.run(2 * time.Second)
	want(t, "where it ends", r.Smooth().Pos, r.Get().Pos)
}

func TestAProjectileIsDrawnFromTheMuzzleToTheWall(t *testing.T) {
	for _, tearOff := range []bool{false, true} {
		w := newWorldWith(t, track, replication.ServerConfig{Workers: 1})
		client := w.join(here)
		var drawn []float64
		step := func(frames int) {
			for range frames {
				w.step(1)
				for r := range striders.Drawn(client.Client) {
					drawn = append(drawn, math.Round(r.Smooth().Pos.X))
				}
			}
		}
		step(second)
		shot := striders.Spawn(w.server, Strider{})
		for range 4 {
			step(1)
			shot.Edit().Pos.X += 3
		}
		step(1)
		if tearOff {
			must(t, shot.TearOff())
		}
		shot.Destroy()
		step(second)
		want(t, "places", slices.Compact(drawn), []float64{0, 3, 6, 9, 12})
	}
}

func TestACallIsHandledWhenItsMomentIsDrawn(t *testing.T) {
	s := newScreen(t, "", replication.ClientConfig{})
	walker := s.stride(graph.PeriodFrames(5))
	s.run(3 * time.Second)
	var errors []float64
	bangs.HandleDrawn(s.client.Client, func(b Bang) { errors = append(errors, s.client.DrawnTime().Seconds()-b.At) })
	footfalls.HandleDrawn(s.client.Client, func(r replication.Replica[Strider], b Bang) { errors = append(errors, r.Smooth().Pos.X-b.At) })

	must(t, bangs.ToAll(s.server, Bang{s.server.Time().Seconds()}))
	must(t, footfalls.ToAll(walker, Bang{s.server.Time().Seconds()}))
	s.run(time.Second)

	want(t, "calls", len(errors), 2)
	wantBetween(t, "the earliest", slices.Min(errors), -0.01, 0.03)
	wantBetween(t, "the latest", slices.Max(errors), -0.01, 0.03)
}

func TestACallThatWaitsToBeDrawnIsHandledWhenTheServerCloses(t *testing.T) {
	s := newScreen(t, "", replication.ClientConfig{InterpolationDelay: time.Minute})
	calls := 0
	bangs.HandleDrawn(s.client.Client, func(Bang) { calls++ })
	must(t, bangs.ToAll(s.server, Bang{}))
	s.run(time.Second)
	want(t, "calls before", calls, 0)
	s.server.Close()
	s.run(time.Second)
	want(t, "calls after", calls, 1)
}
