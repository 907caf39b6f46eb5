package benchmarks

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A witness is what one real client of a battle has seen and heard.
type witness struct {
	player int
	client *replication.Client

	shouts        int
	gold, goldDue int
	sightings     []sighting // by unit
	longestFreeze int
}

// A sighting is where a client shows a unit, and for how many frames it has wrongly stood there.
type sighting struct {
	pos    spatial.Vec3
	frozen int
}

func (g *battleGame) watch(player int, client *replication.Client) error {
	w := &witness{player: player, client: client, sightings: make([]sighting, len(g.units))}
	g.witnesses[player] = w
	g.hits.Handle(client, func(replication.Replica[unit], hit) {})
	g.shouts.Handle(client, func(replication.Replica[unit], shout) { w.shouts++ })
	g.rewards.Handle(client, func(r reward) { w.gold += int(r.Gold) })
	for i := range g.world.Units {
		if u := &g.world.Units[i]; g.isPlaced(i) {
			if _, err := g.monsters.PlaceReplica(client, replication.Placement{Name: u.Title}, unitOf(u)); err != nil {
				return err
			}
		}
	}
	return nil
}

// look follows a step of the world. It finds a unit that starves whether or
// not its update is ever sent, which the server's own count of waits cannot.
func (w *witness) look(g *battleGame) {
	for _, shot := range g.world.Landed {
		if shot.Killed && shot.Shooter == w.player {
			w.goldDue += int(shot.Damage)
		}
	}
	eye := g.world.Units[w.player].Pos
	for i := range g.world.Units {
		truth, last := g.world.Units[i].Pos, &w.sightings[i]
		if truth.Distance(eye) > g.reach-rangeMargin {
			last.frozen = 0
			continue
		}
		var shown spatial.Vec3
		if replica, held := g.units[i].Ref().Replica(w.client); held {
			shown = replica.Edit().Pos
		}
		if shown != last.pos || isNear(shown, truth, positionStep) {
			*last = sighting{pos: shown}
			continue
		}
		last.frozen++
		w.longestFreeze = max(w.longestFreeze, last.frozen)
	}
}

func (g *battleGame) longestFreeze() (frames int) {
	for _, w := range g.witnesses {
		frames = max(frames, w.longestFreeze)
	}
	return frames
}

func (g *battleGame) check(_ *workload.World, s checkedClient) error {
	if err := errors.Join(g.checkUnits(s), g.checkProjectiles(s), g.checkCalls(s)); err != nil {
		return fmt.Errorf("player %d: %w", s.player, err)
	}
	return nil
}

func (g *battleGame) checkUnits(s checkedClient) error {
	for i, actor := range g.units {
		want := unitOf(&g.world.Units[i])
		if !g.world.Owns(s.player, i) {
			want.Stamina = 0
		}
		replica, held := actor.Ref().Replica(s.client)
		held = held && !replica.Stale() // a placed replica is there before it enters
		if err := g.checkPresence(s, actor.InGraph(), want.Pos, held); err != nil {
			return fmt.Errorf("unit %d: %w", i, err)
		}
		if held && s.statuses[actor.InGraph()] == graph.StatusOpen && !replica.Edit().matches(&want) {
			return fmt.Errorf("unit %d: the client has %+v and the server %+v", i, replica.Get(), want)
		}
	}
	return nil
}

func (g *battleGame) checkProjectiles(s checkedClient) error {
	for replica := range g.projectiles.Replicas(s.client) {
		if _, alive := replica.Ref().Actor(g.server); !alive {
			return errors.New("a projectile that has landed should have left")
		}
	}
	for _, shot := range g.world.Shots {
		actor := g.projectileOf(shot)
		replica, held := actor.Ref().Replica(s.client)
		if err := g.checkPresence(s, actor.InGraph(), shot.Pos, held); err != nil {
			return fmt.Errorf("shot %d: %w", shot.Serial, err)
		}
		if held && s.statuses[actor.InGraph()] == graph.StatusOpen && !replica.Edit().matches(shot, g.units[shot.Shooter].Ref()) {
			return fmt.Errorf("shot %d: the client has %+v and the server %+v", shot.Serial, replica.Get(), shot)
		}
	}
	return nil
}

func (g *battleGame) checkPresence(s checkedClient, actor graph.Actor, at spatial.Vec3, held bool) error {
	return s.checkPresence(actor, held, at.Distance(g.world.Units[s.player].Pos), g.reach)
}

func (g *battleGame) checkCalls(s checkedClient) error {
	w := g.witnesses[s.player]
	hearsAll := s.ownPolicy && float64(g.world.Side)*math.Sqrt2 < g.reach
	switch {
	case w.gold != w.goldDue:
		return fmt.Errorf("it was given %d gold, and earned %d", w.gold, w.goldDue)
	case w.shouts > g.shouted || hearsAll && w.shouts < g.shouted:
		return fmt.Errorf("it heard %d shouts of %d", w.shouts, g.shouted)
	}
	return nil
}

// The steps in the tags.
const positionStep, velocityStep = 0.01, 0.1

// matches reports whether u is what quantizing want should give.
func (u *unit) matches(want *unit) bool {
	var cosine float64
	for i := range u.Rotation {
		cosine += float64(u.Rotation[i] * want.Rotation[i])
	}
	return isNear(u.Pos, want.Pos, positionStep) && isNear(u.Velocity, want.Velocity, velocityStep) && math.Abs(cosine) > 0.99999 &&
		u.Health == want.Health && u.Stamina == want.Stamina &&
		u.Title == want.Title && u.Model == want.Model && slices.Equal(u.Buffs, want.Buffs)
}

func (p *projectile) matches(shot battle.Shot, shooter replication.Ref[unit]) bool {
	return isNear(p.Pos, shot.Pos, positionStep) && isNear(p.Velocity, shot.Velocity, velocityStep) && p.Shooter == shooter
}

// isNear reports whether got could be want, rounded to a step.
func isNear(got, want spatial.Vec3, step float64) bool {
	d := got.Sub(want)
	return max(math.Abs(d.X), math.Abs(d.Y), math.Abs(d.Z)) <= step*0.51
}
