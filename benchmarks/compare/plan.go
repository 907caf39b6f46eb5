package main

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/benchmarks/workload"
)

// The engines.
const (
	repgraph = "repgraph"
	bareLoop = "bare"
	polling  = "polling"
	colyseus = "colyseus"
)

// The parts of a report.
const (
	inTable            = "table"
	againstConnections = "connections"
	againstActors      = "actors"
)

func workloads() []string { return []string{"royale", "crowd", "mmo", "planet", "game", "siege"} }

func skippable() []string {
	return append(workloads(), bareLoop, polling, colyseus, inTable, "plots")
}

// A contender is an engine on so many cores.
type contender struct {
	Engine  string `json:"engine"`
	Workers int    `json:"workers"`
}

func contenders() []contender {
	return []contender{{bareLoop, 1}, {repgraph, 1}, {repgraph, 2}, {polling, 1}, {colyseus, 1}}
}

func (c contender) label() string {
	switch {
	case c.Engine == bareLoop:
		return "bare loop"
	case c.Engine == colyseus:
		return "Colyseus"
	case c.Engine != repgraph:
		return c.Engine
	case c.Workers == 1:
		return "repgraph, 1 worker"
	}
	return fmt.Sprintf("repgraph, %d workers", c.Workers)
}

// A job is one contender in one world.
type job struct {
	Part string `json:"part"`
	contender
	Workload string  `json:"workload"`
	Scale    float64 `json:"scale"`
	Conns    int     `json:"connections"`
	Actors   int     `json:"actors"`
	Frames   int     `json:"frames"`
	Rounds   int     `json:"rounds"`
}

func (j job) String() string {
	return fmt.Sprintf("%s (%d connections, %d actors), %s", j.Workload, j.Conns, j.Actors, j.label())
}

func (j job) size() workload.Size {
	size := map[string]workload.Size{
		"royale": workload.Royale(), "crowd": workload.Crowd(), "mmo": workload.MMO(), "planet": workload.Planet(),
		"game": battle.Game().Size, "siege": battle.Siege().Size,
	}[j.Workload].Times(j.Scale)
	if j.Conns != 0 {
		size.Conns = j.Conns
	}
	return size
}

// battle returns the rules of the workload game, at the job's size.
func (j job) battle() battle.Rules {
	rules := battle.Game()
	rules.Size = j.size()
	return rules
}

// worlds returns jobs that have no contender yet. The plots vary royale.
func worlds() []job {
	all := []job{
		{Part: inTable, Workload: "royale", Scale: 1, Frames: 300},
		{Part: inTable, Workload: "crowd", Scale: 1, Frames: 100},
		{Part: inTable, Workload: "mmo", Scale: 1, Frames: 100},
		{Part: inTable, Workload: "planet", Scale: 1, Frames: 60},
		{Part: inTable, Workload: "game", Scale: 1, Frames: 300},
		{Part: inTable, Workload: "siege", Scale: 1, Frames: 60},
	}
	for _, conns := range []int{10, 30, 100, 300, 1000} {
		all = append(all, job{Part: againstConnections, Workload: "royale", Scale: 1, Conns: conns, Frames: 60})
	}
	for _, scale := range []float64{0.1, 0.3, 1, 4} {
		all = append(all, job{Part: againstActors, Workload: "royale", Scale: scale, Conns: 100, Frames: 60})
	}
	return all
}

// plan returns one round's jobs, in which the contenders take turns in each world.
func plan(o options) (jobs []job) {
	for _, world := range worlds() {
		if !o.wants(world) {
			continue
		}
		for _, c := range contenders() {
			j := world
			j.contender, j.Rounds = c, o.rounds
			if !o.skips(c.Engine) && j.worthRunning() {
				jobs = append(jobs, j.trimmed(o.quick))
			}
		}
	}
	return jobs
}

func (o options) skips(name string) bool { return slices.Contains(o.skip, name) }

func (o options) wants(world job) bool {
	if world.Part != inTable {
		return len(o.only) == 0 && !o.skips("plots")
	}
	chosen := len(o.only) == 0 || slices.Contains(o.only, world.Workload)
	return chosen && !o.skips(inTable) && !o.skips(world.Workload)
}

// worthRunning keeps Colyseus to crowd, game and worlds no larger than royale, and the plots
// to one core. The bare loop lacks game's types, and only repgraph has a budget, which siege is about.
func (j job) worthRunning() bool {
	switch j.Workload {
	case "game":
		return j.Engine != bareLoop
	case "siege":
		return j.Engine == repgraph
	}
	if size, most := j.size(), workload.Royale(); j.Engine == colyseus && j.Workload != "crowd" {
		return size.Conns <= most.Conns && size.Actors <= most.Actors
	}
	return j.Part == inTable || j.Workers == 1
}

// trimmed shortens the slow jobs, so that the whole takes a few minutes.
func (j job) trimmed(quick bool) job {
	if j.Engine == colyseus || j.Engine == polling && j.Workload != "royale" && j.Workload != "game" {
		j.Frames = 30
	}
	if j.Workload == "planet" || j.Workload == "siege" {
		j.Rounds = min(j.Rounds, 2)
		if j.Engine == polling {
			j.Rounds = 1
		}
	}
	if quick {
		j.Scale, j.Conns, j.Frames, j.Rounds = j.Scale/10, j.Conns/10, 20, 1
	}
	size := j.size()
	j.Conns, j.Actors = size.Conns, size.Actors
	return j
}
