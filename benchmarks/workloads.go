package benchmarks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/benchmarks/internal/battle"
	"github.com/repgraph/repgraph/benchmarks/workload"
	"github.com/repgraph/repgraph/internal/suggest"
)

// A scenario is a world, the game that is played in it, and its policy.
type scenario struct {
	name    string
	size    workload.Size
	newGame func(Config) game
	policy  string
	// paced says that a client may rightly lag behind the world.
	paced bool
	// latecomers join all at once, after the frames have been timed.
	latecomers int
	// lobby says that the world stands still until every client has its first view.
	lobby bool
	// loss is the share of packets lost, unless the run is given another.
	loss float64
	// mixedRoundTrips gives clients from 33 to 267 ms, where all would have 100.
	mixedRoundTrips bool
}

const gridPolicy = `
version: 1
connection: {bandwidth: %s}
nodes:
  world: {type: grid}
`

func scenarios() []scenario {
	unlimited := fmt.Sprintf(gridPolicy, "unlimited")
	idle := workload.Planet()
	idle.Movers, idle.Edits = 0, 0
	sea := workload.Size{Conns: 100, Actors: 3000, Movers: 2000, Edits: 10, Side: 1000}
	return []scenario{
		{name: "royale", size: workload.Royale(), newGame: newStandardGame, policy: unlimited},
		{name: "crowd", size: workload.Crowd(), newGame: newStandardGame, policy: unlimited},
		{name: "mmo", size: workload.MMO(), newGame: newStandardGame, policy: unlimited},
		{name: "planet", size: workload.Planet(), newGame: newStandardGame, policy: unlimited},
		{name: "idle", size: idle, newGame: newStandardGame, policy: unlimited},
		{name: "budget", size: workload.Crowd(), newGame: newStandardGame, policy: fmt.Sprintf(gridPolicy, "20kB/s"), paced: true},
		{name: "mixed", size: workload.Royale(), newGame: newMixed, policy: mixedPolicy, paced: true},
		{name: "wide", size: workload.Royale(), newGame: newWide, policy: unlimited},
		{name: "inventory", size: workload.Size{Conns: 1000, Actors: 1000}, newGame: newInventory, policy: inventoryPolicy},
		{name: "storm", size: workload.MMO(), newGame: newStandardGame, policy: unlimited, latecomers: 1000},
		{name: "game", size: battle.Game().Size, newGame: newGame, policy: gamePolicy, paced: true, lobby: true, loss: 0.01, mixedRoundTrips: true},
		{name: "siege", size: battle.Siege().Size, newGame: newSiege, policy: siegePolicy, paced: true, lobby: true},
		{name: "fleet", size: sea, newGame: newFleet, policy: fleetPolicy, paced: true, loss: 0.01, mixedRoundTrips: true},
	}
}

// Workloads returns the names that [Config.Workload] takes.
func Workloads() (names []string) {
	for _, s := range scenarios() {
		names = append(names, s.name)
	}
	return names
}

func scenarioFor(config Config) (scenario, error) {
	i := slices.Index(Workloads(), config.Workload)
	if i < 0 {
		return scenario{}, fmt.Errorf("there is no workload %q among %v%s", config.Workload, Workloads(), suggest.Hint(config.Workload, Workloads()))
	}
	s := scenarios()[i]
	if config.Scale != 0 {
		s.size, s.latecomers = s.size.Times(config.Scale), int(float64(s.latecomers)*config.Scale)
	}
	s.loss = cmp.Or(config.Loss, s.loss)
	if config.Conns != 0 {
		s.size.Conns = config.Conns
	}
	if s.size.Conns+s.latecomers > s.size.Actors {
		return s, fmt.Errorf("%s has %d actors, too few to be the pawns of %d connections", s.name, s.size.Actors, s.size.Conns+s.latecomers)
	}
	return s, nil
}
