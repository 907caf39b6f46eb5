package replication_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func TestARiderIsDrawnOnItsCarrierAndWithNoJumpAsItGetsOnAndOff(t *testing.T) {
	const speed = 8.0
	for _, periods := range [][2]int{{1, 1}, {10, 1}, {1, 6}, {4, 4}} {
		t.Run(fmt.Sprintf("a ship at a period of %d and a sailor at %d", periods[0], periods[1]), func(t *testing.T) {
			s := newScreen(t, "", replication.ClientConfig{})
			s.client.setLink(poorLink)
			ship := striders.Spawn(s.server, Strider{Pos: spatial.Vec3{X: -4 * speed}, Heading: 90})
			sailor := striders.Spawn(s.server, Strider{Pos: spatial.Vec3{Y: -2}})
			must(t, ship.Configure(graph.PeriodFrames(periods[0])))
			must(t, sailor.Configure(graph.PeriodFrames(periods[1])))
			walks := true
			s.tick = func() {
				ship.Edit().Pos.X += speed / 30
				if walks {
					sailor.Edit().Pos.Y += 1.0 / 30
				}
			}
			s.run(time.Second)
			shown := replicaOf(s.client, sailor)
			s.draw = func() { shown.Smooth(); replicaOf(s.client, ship).Smooth() }
			s.run(3 * time.Second)

			last := shown.Smooth()
			s.draw = func() {
				now := shown.Smooth()
				wantBetween(t, "the drawn speed", now.Pos.Distance(last.Pos)/drawTime.Seconds(), 0, 2*speed)
				wantBetween(t, "the heading", math.Remainder(now.Heading, 360), -0.1, 0.1)
				last = now
			}
			must(t, sailor.SetCarrier(ship))
			s.run(time.Second)
			walks = false
			s.run(2 * time.Second)
			seat := sailor.WorldPosition().Sub(ship.Get().Pos)
			wantBetween(t, "the distance from her seat", last.Pos.Sub(replicaOf(s.client, ship).Smooth().Pos).Distance(seat), 0, 0.02)

			must(t, sailor.SetCarrier(nil))
			s.run(3 * time.Second)
			wantBetween(t, "the distance from where she got off", last.Pos.Distance(sailor.Get().Pos), 0, 0.02)
		})
	}
}

func TestARiderThatTeleportsAboardIsNotEased(t *testing.T) {
	s := newScreen(t, "", replication.ClientConfig{})
	ship := s.stride(graph.PeriodFrames(10))
	sailor := striders.Spawn(s.server, Strider{Pos: spatial.Vec3{Y: 50}})
	s.run(3 * time.Second)
	must(t, sailor.SetCarrier(ship))
	sailor.Edit().Pos = spatial.Vec3{}
	must(t, sailor.Teleport())
	seen := map[float64]bool{}
	s.draw = func() { seen[math.Round(replicaOf(s.client, sailor).Smooth().Pos.Y)] = true }
	s.run(time.Second)
	want(t, "where she is drawn", seen, map[float64]bool{50: true, 0: true})
}
