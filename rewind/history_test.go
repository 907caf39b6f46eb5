package rewind_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/rewind"
	"github.com/repgraph/repgraph/spatial"
)

const byDistance = "nodes: {world: spatial_frequency}\nclasses: {Duck: {route: world}}"

// circle returns the place of something that goes round a point on the x axis at 6 m/s.
func (g *gallery) circle(x float64) spatial.Vec3 {
	const speed, size = 6, 8
	sin, cos := math.Sincos(g.server.Time().Seconds() * speed / size)
	return spatial.Vec3{X: x + size*cos, Y: size * sin}
}

func TestWellAimedShotsHitOverAPoorLink(t *testing.T) {
	for name, c := range map[string]struct {
		rules string
		x     float64
		lags  bool
	}{
		"near":                         {byDistance, 10, false},
		"in the farthest band":         {byDistance, 140, true},
		"in the farthest band, behind": {byDistance, -140, true},
		"at a period of ten":           {"classes: {Duck: {period_frames: 10}}", 10, true},
	} {
		t.Run(name, func(t *testing.T) {
			const seeds = 4
			var hits float64
			for seed := range uint64(seeds) {
				g := newGallery(t, seed, c.rules)
				duck := ducks.Spawn(g.server, Duck{Pos: g.circle(c.x)})
				g.tick = func() { duck.Edit().Pos = g.circle(c.x) }
				g.aim(g.drawnDuck)
				g.run(2 * second)
				hits += g.score(60*second, g.asDrawn(duck, g.conn)) / seeds

				wantBetween(t, "the hits with no rewind", g.score(second, func(time.Duration) spatial.Vec3 { return duck.Get().Pos }), 0, 0)
				if c.lags {
					wantBetween(t, "the hits with no lag", g.score(second, g.asDrawn(duck, nil)), 0, 0.1)
				}
			}
			t.Logf("%.2f%% hit", 100*hits)
			wantBetween(t, "the hits", hits, 0.99, 1)
		})
	}
}

// walk has a duck's x tell the time.
func (g *gallery) walk() replication.Actor[Duck] {
	duck := ducks.Spawn(g.server, Duck{Pos: spatial.Vec3{X: g.server.Time().Seconds()}})
	g.tick = func() { duck.Edit().Pos.X = g.server.Time().Seconds() }
	return duck
}

func TestAClaimBeyondTheLimitGainsNothing(t *testing.T) {
	g := newGallery(t, 1, "")
	duck := g.walk()
	g.must(duck.Configure(graph.PeriodFrames(10))) // so that the client claims a lag as well
	g.aim(g.drawnDuck)
	g.run(5 * second)
	now := g.server.Time()
	for claim, age := range map[time.Duration]float64{
		now - 900*time.Millisecond: 1, now - 3*time.Second: 1, 0: 1, math.MinInt64: 1, math.MaxInt64: 11.0 / second,
	} {
		wantBetween(t, "the age for a claim of "+claim.String(), now.Seconds()-g.asDrawn(duck, g.conn)(claim).X, age-0.01, age+0.01)
	}
}

func TestARiderIsFoundOnItsCarrierAsThatWasDrawn(t *testing.T) {
	g := newGallery(t, 1, "classes: {Raft: {period_frames: 6}}")
	raft := rafts.Spawn(g.server, Raft{Pos: g.circle(20)})
	duck := ducks.SpawnOn(raft, Duck{Pos: spatial.Vec3{X: 3}})
	g.tick = func() {
		seconds := g.server.Time().Seconds()
		raft.Set(Raft{Pos: g.circle(20), Yaw: 30 * seconds})
		duck.Edit().Pos.Y = 3 * math.Sin(seconds)
	}
	g.aim(g.drawnDuck)
	g.run(2 * second)
	wantBetween(t, "the hits on board", g.score(20*second, g.asDrawn(duck, g.conn)), 0.95, 1)
	if _, ok := g.history.Of(replication.Actor[Duck]{AnyActor: raft.AnyActor}, g.conn, g.server.Time()); ok {
		t.Error("the raft passes for a duck")
	}

	g.tick = func() {}
	raft.Destroy()
	g.run(2 * second)
	wantBetween(t, "the hits afloat", g.score(second, g.asDrawn(duck, g.conn)), 1, 1)
}

func TestARidersPastOutlastsAChangeOfUp(t *testing.T) {
	g := newGallery(t, 1, "")
	duck := ducks.SpawnOn(rafts.Spawn(g.server, Raft{Yaw: 90}), Duck{Pos: spatial.Vec3{X: 3}})
	g.run(2)
	then, was := g.server.Time(), duck.WorldPosition()
	g.run(2)
	rules, err := policy.Parse("y.yaml", []byte("up: y"))
	g.must(err)
	g.must(g.server.SetPolicy(rules))
	g.run(2)

	for at, want := range map[time.Duration]spatial.Vec3{then: was, g.server.Time(): duck.WorldPosition()} {
		got, _ := g.history.Of(duck, nil, at)
		wantBetween(t, "the error at "+at.String(), got.Pos.Distance(want), 0, 0.1)
	}
}

func TestASubobjectIsRewoundByItsActorsLag(t *testing.T) {
	g := newGallery(t, 1, "classes: {Raft: {period_frames: 6}}")
	wing := wings.Attach(rafts.Spawn(g.server, Raft{}), Wing{})
	g.tick = func() { wing.Edit().Tip = g.circle(0) }
	g.aim(func() (spatial.Vec3, bool) {
		for r := range wings.Drawn(g.client) {
			return r.Smooth().Tip, true
		}
		return spatial.Vec3{}, false
	})
	g.run(3 * second)
	history, err := rewind.New(g.server, wings, rewind.Config{}) // the client has joined, and has the lag already
	g.must(err)
	g.run(second)
	wantBetween(t, "the hits", g.score(10*second, func(drawn time.Duration) spatial.Vec3 {
		state, _ := history.Of(wing, g.conn, drawn)
		return state.Tip
	}), 0.95, 1)
}

func TestThePastHasRestsJumpsBirthsAndNoDead(t *testing.T) {
	const halfFrame = time.Second / 60
	g := newGallery(t, 1, "")
	born := g.server.Time()
	duck := ducks.Spawn(g.server, Duck{Health: 3})
	g.run(10)
	stepped := g.server.Time()
	duck.Set(Duck{Pos: spatial.Vec3{X: 2}, Health: 2})
	g.run(1)
	jumped := g.server.Time()
	duck.Edit().Pos.X = 50
	g.must(duck.Teleport())
	g.run(1)

	for at, want := range map[time.Duration]Duck{
		born:                  {Health: 3},
		stepped - 3*halfFrame: {Health: 3},
		stepped - halfFrame:   {Pos: spatial.Vec3{X: 1}, Health: 3},
		jumped - halfFrame:    {Pos: spatial.Vec3{X: 2}, Health: 2},
		jumped:                {Pos: spatial.Vec3{X: 50}, Health: 2},
	} {
		if got, ok := g.history.Of(duck, nil, at); !ok || got.Pos.Distance(want.Pos) > 1e-3 || got.Health != want.Health {
			t.Errorf("at %v it is %+v, want %+v", at, got, want)
		}
	}
	count := func(at time.Duration) (n float64) {
		for range g.history.AsDrawn(g.conn, at) {
			n++
		}
		return n
	}
	wantBetween(t, "ducks before the spawn", count(born-halfFrame), 0, 0)
	wantBetween(t, "ducks after it", count(born), 1, 1)
	duck.Destroy()
	wantBetween(t, "ducks once it is destroyed", count(born), 0, 0)

	ducks.Spawn(g.server, Duck{})
	g.history.Close()
	g.run(1)
	wantBetween(t, "ducks in a closed history", count(g.server.Time()), 0, 0)
}

func TestAMistakeIsRefusedWithItsCause(t *testing.T) {
	g := newGallery(t, 1, "")
	stranger := replication.NewClass[Raft](replication.NewSchema("other"), "Duck")
	_, foreign := rewind.New(g.server, stranger, rewind.Config{})
	_, negative := rewind.New(g.server, ducks, rewind.Config{Limit: -1})
	for want, err := range map[string]error{"Duck is not in the server's schema": foreign, "Limit": negative} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAFullHistoryAllocatesNothing(t *testing.T) {
	g := newGallery(t, 1, "")
	duck := g.walk()
	g.client.Close()
	g.run(3 * second)
	wantBetween(t, "allocations in a frame", testing.AllocsPerRun(100, func() {
		g.tick()
		g.history.Of(duck, nil, g.server.Time()-time.Second/4)
		g.server.Send(g.now)
	}), 0, 0)
}

// BenchmarkFrame moves 1,000 ducks in each frame, with no client.
func BenchmarkFrame(b *testing.B) {
	for _, name := range []string{"no history", "history", "history and a shot"} {
		b.Run(name, func(b *testing.B) {
			g := newGallery(b, 1, "")
			g.client.Close()
			if name == "no history" {
				g.history.Close()
			}
			for range 1000 {
				ducks.Spawn(g.server, Duck{})
			}
			g.tick = func() {
				at := g.circle(0)
				for duck := range ducks.All(g.server) {
					duck.Edit().Pos = at
				}
			}
			g.run(3 * second)
			for b.Loop() {
				g.tick()
				if name == "history and a shot" {
					for range g.history.AsDrawn(nil, g.server.Time()-time.Second/4) { //nolint:revive // only the cost counts
					}
				}
				g.server.Send(g.now)
			}
		})
	}
}
