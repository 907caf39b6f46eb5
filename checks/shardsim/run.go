package shardsim

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/checks/sim"
	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

// A run is one seed's game.
type run struct {
	*rand.Rand
	seed     uint64
	trace    io.Writer
	reached  map[string]int
	failure  *sim.Violation
	tickRate int
	policy   *policy.Policy
	build    *build // of the processes that start from now on
	frame    int
	now      time.Time
	isActive bool // the game makes changes

	bus      *bus.Network
	store    *kv.Memory
	lastID   feed.ID
	servers  []*server
	gateways []*gateway
	players  []*player
	writers  map[replication.ID]replication.AnyActor // after the last frame

	mishaps
	history
}

// Run plays a seed. Trace, if it is not nil, gets a line for all that happens.
func Run(seed uint64, trace io.Writer) (result sim.Result) {
	r := &run{
		Rand: rand.New(rand.NewPCG(seed, 0x7368617264)), seed: seed, trace: trace, reached: map[string]int{},
		build: first, now: time.Unix(1e9, 0), bus: bus.NewNetwork(seed), store: kv.NewMemory(seed), history: newHistory(),
	}
	defer func() {
		if p := recover(); p != nil && p != r.failure {
			panic(fmt.Sprintf("seed %d: %v", seed, p))
		}
		for _, s := range r.servers {
			s.Stop()
		}
		result = sim.Result{Frames: r.frame, Reached: r.reached, Violation: r.failure}
	}()
	r.play()
	return result
}

func (r *run) play() {
	r.start()
	r.isActive = true
	r.playFor(3 * time.Second)
	r.beginMishaps()
	for range r.between(8, 16) * r.tickRate {
		r.maybeHaveMishap()
		r.step()
	}
	r.heal()
	r.playFor(2 * time.Second)
	r.isActive = false
	r.settle()
	for r.frame < r.departedIn+3 { // as when cells have just moved, some actors are between two servers
		r.step()
	}
	r.checkHistory()
}

func (r *run) start() {
	r.tickRate = []int{10, 10, 10, 15, 30}[r.IntN(5)]
	var err error
	r.policy, err = policy.Parse("shards", fmt.Appendf(nil, policyText, r.tickRate))
	r.must(err)
	r.chooseMishaps()
	for range r.between(2, 4) {
		r.addServer()
	}
	for range r.between(1, 2) {
		r.addGateway()
	}
	r.playFor(2 * time.Second)
	for range r.between(1, 4) {
		r.addPlayer()
	}
}

const policyText = `
version: 1
tick_rate: %d
defaults: {cull_distance: 150}
nodes: {world: grid, everyone: always_relevant}
classes:
  Unit: {route: world}
  Banner: {route: everyone}
`

func (r *run) playFor(d time.Duration) {
	for end := r.now.Add(d); r.now.Before(end); {
		r.step()
	}
}

// settle plays until nothing is amiss, and has not been for a while.
func (r *run) settle() {
	const patience, calm = 90 * time.Second, 1500 * time.Millisecond
	for began, since := r.now, r.now; r.now.Sub(since) < calm; r.playFor(calm / 3) {
		if len(r.outdated()) > 0 {
			r.upgrade()
		}
		if amiss := r.whatIsAmiss(); amiss != "" && r.now.Sub(began) > patience {
			r.fail(settling, "%s", amiss)
		} else if amiss != "" {
			since = r.now.Add(calm / 3)
		}
	}
}

func (r *run) step() {
	r.frame++
	r.now = r.now.Add(time.Second / time.Duration(r.tickRate))
	r.endMishaps()
	r.keepAServer()
	order := slices.Clone(r.servers)
	r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	for _, s := range order {
		s.step()
	}
	r.readDeaths()
	r.checkWriters()
	for _, g := range r.gateways {
		g.step()
	}
	for _, p := range r.players {
		p.step()
	}
	if r.failure != nil {
		panic(r.failure)
	}
}

func (r *run) newEndpoint() (*bus.Port, *feed.Endpoint) {
	r.lastID++
	port := r.bus.NewPort()
	port.Faults = r.busFaults
	return port, feed.NewEndpoint(port, r.lastID*0x9e37%0x10001) // not in the order of their starts
}

func (r *run) chance(p float64) bool { return r.Float64() < p }

// often is true about so many times a second.
func (r *run) often(perSecond float64) bool { return r.chance(perSecond / float64(r.tickRate)) }

// between includes both ends.
func (r *run) between(low, high int) int { return low + r.IntN(high-low+1) }

// pick returns one of the choices, or the zero T if there is none.
func pick[T any](r *run, choices []T) (choice T) {
	if len(choices) > 0 {
		choice = choices[r.IntN(len(choices))]
	}
	return choice
}

func (r *run) log(format string, args ...any) {
	if r.trace != nil {
		fmt.Fprintf(r.trace, "%4d %s\n", r.frame, fmt.Sprintf(format, args...))
	}
}

// note keeps the run's first violation. It does not panic, since the engine recovers from one in a callback.
func (r *run) note(promise, format string, args ...any) {
	if r.failure == nil {
		r.failure = &sim.Violation{
			Seed: r.seed, Frame: uint64(r.frame), Guarantee: promise, Problem: fmt.Sprintf(format, args...),
			Features: strings.Join(r.mishapNames(), ","), Repeat: fmt.Sprintf("repgraph sim --servers --seed %d --runs 1", r.seed),
		}
		r.log("FAILS: %s", r.failure.Problem)
	}
}

func (r *run) fail(promise, format string, args ...any) {
	r.note(promise, format, args...)
	panic(r.failure)
}

func (r *run) must(err error) {
	if err != nil {
		r.fail(soundness, "%v", err)
	}
}

// logWriter takes a process's log to the trace.
type logWriter struct {
	*run
	name string
}

func (w logWriter) Write(line []byte) (int, error) {
	w.log("%s logs %s", w.name, strings.TrimSpace(string(line)))
	return len(line), nil
}

func (r *run) logger(name string) zerolog.Logger {
	if r.trace == nil {
		return zerolog.Nop()
	}
	return zerolog.New(logWriter{r, name}).Level(zerolog.InfoLevel)
}
