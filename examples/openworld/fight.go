package main

import "github.com/repgraph/repgraph/replication"

const (
	bowshot      = 35 // metres, and as far as a troll throws
	volleyFrames = 5
)

// fight has each server strike for its own actors. All leaves out ghosts, and Around finds them, so each
// blow is struck once, whichever side of a border its target is on.
func (g *game) fight() {
	if g.server.Frame()%volleyFrames != 0 {
		return
	}
	for archer := range heroes.All(g.server) {
		for target := range trolls.Around(archer, bowshot) {
			g.server.Report(arrows.Send(target, 15))
			g.countBlow(target.AnyActor)
		}
	}
	for thrower := range trolls.All(g.server) {
		for target := range heroes.Around(thrower, bowshot) {
			g.server.Report(stones.Send(target, 1))
			g.countBlow(target.AnyActor)
		}
	}
}

func (g *game) countBlow(target replication.AnyActor) {
	if target.IsGhost() {
		g.blowsAcross++
	}
}

func wound(t replication.Actor[troll], damage int) {
	t.Edit().Health -= damage
	if t.Get().Health <= 0 {
		t.Destroy()
	}
}
