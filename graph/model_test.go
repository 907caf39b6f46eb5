package graph_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
)

// The model test makes random calls to a graph and to a naive model of it
// (model_calls_test.go), works out what is relevant by trying every actor
// against every connection (model_world_test.go), and checks each plan against
// that (model_plan_test.go, model_timing_test.go).

var (
	firstSeed = flag.Uint64("seed", 1, "the model test's first seed")
	seeds     = flag.Uint64("seeds", 50, "how many seeds the model test tries")
	trace     = flag.Bool("trace", false, "log the model test's calls and plans")
)

func TestPlansMatchTheModel(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		newModel(t, seed, 1).run()
	}
}

func TestPlansDoNotDependOnTheNumberOfWorkers(t *testing.T) {
	for seed := *firstSeed; seed <= *firstSeed+*seeds/8; seed++ {
		if !reflect.DeepEqual(newModel(t, seed, 1).run(), newModel(t, seed, 4).run()) {
			t.Fatalf("seed %d: 1 and 4 workers give different plans", seed)
		}
	}
}

func TestPlansMatchTheModelWithNoFastPath(t *testing.T) {
	for seed := *firstSeed; seed <= *firstSeed+*seeds/2; seed++ {
		newModel(t, seed, 1).without(fastpath.All).run()
	}
}

func TestFastPathsThatKeepTheOrderChangeNoPlan(t *testing.T) {
	for seed := *firstSeed; seed <= *firstSeed+*seeds/4; seed++ {
		simple := newModel(t, seed, 1).without(fastpath.All &^ fastpath.Reordering)
		if !reflect.DeepEqual(newModel(t, seed, 1).run(), simple.run()) {
			t.Fatalf("seed %d: the fast and the simple paths give different plans", seed)
		}
	}
}

type model struct {
	*rand.Rand
	t     *testing.T
	seed  uint64
	g     *graph.Graph
	frame graph.Frame
	plans []graph.Plan

	config       graph.Config
	defaults     []setting
	classes      [3]class
	nodes        [3]*node
	actors       []*actor
	conns        []*conn
	blocked      map[pair]bool // what the filters refuse
	openedForAll bool          // whether a call to all may open channels in this frame
	dropping     bool          // whether plans are sometimes left unsent in part
}

func newModel(t *testing.T, seed uint64, workers int) *model {
	g, err := graph.New(graph.Config{})
	if err != nil {
		t.Fatal(err)
	}
	g.SetWorkers(workers)
	g.OnFault(func(err error) { t.Fatalf("seed %d: %v", seed, err) })
	return &model{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, seed: seed, g: g, frame: 1, blocked: map[pair]bool{}}
}

func (m *model) without(paths fastpath.Set) *model {
	m.g.DisableFastPaths(paths)
	return m
}

// run plays one history and returns its plans.
func (m *model) run() []graph.Plan {
	m.populate()
	calls, pace := m.someCalls(), 1+m.IntN(12)
	m.dropping = m.oneIn(3)
	for range 80 {
		for range m.IntN(pace + 1) {
			m.make(pick(m, calls))
		}
		m.step()
	}
	m.heal()
	m.empty()
	return m.plans
}

func (m *model) step() {
	m.admit()
	plans := m.collectPlans()
	if len(plans) != len(m.conns) {
		m.failf("%d plans for %d connections", len(plans), len(m.conns))
	}
	for _, c := range m.conns {
		p := plans[c.Conn]
		m.tracef("%+v", p)
		m.checkPlan(c, &p)
		m.plans = append(m.plans, p)
	}
	for _, a := range slices.Clone(m.actors) {
		m.endFrame(a)
	}
	m.checkOwners()
	m.frame++
}

func (m *model) checkOwners() {
	for _, a := range m.actors {
		var want graph.Conn
		if c := a.owningConn(); c != nil {
			want = c.Conn
		}
		if got := m.g.Owner(a.Actor); got != want {
			m.failf("%v is owned by %v, want %v", a.Actor, got, want)
		}
	}
}

func (m *model) collectPlans() map[graph.Conn]graph.Plan {
	var mu sync.Mutex
	plans := map[graph.Conn]graph.Plan{}
	m.g.Step(func(p *graph.Plan) {
		if m.dropping {
			dropSome(p)
		}
		mu.Lock()
		defer mu.Unlock()
		plans[p.Conn] = copyPlan(p)
	})
	return plans
}

// dropSome leaves a fifth of a plan unsent, the same fifth on any worker.
func dropSome(p *graph.Plan) {
	dice := rand.New(rand.NewPCG(p.Frame, uint64(p.Conn.Index)))
	for _, e := range p.Enters {
		if dice.IntN(5) == 0 {
			p.Unsent = append(p.Unsent, e.Channel)
		}
	}
	for _, u := range p.Updates {
		if dice.IntN(5) == 0 {
			p.Unsent = append(p.Unsent, u.Channel)
		}
	}
}

// heal lifts every limit and flushes, after which no client may lack anything.
func (m *model) heal() {
	m.dropping = false
	m.config.MaxChannels, m.config.JoinsPerFrame = graph.Unlimited, graph.Unlimited
	m.must(m.g.Configure(m.config))
	for _, c := range m.conns {
		c.bandwidth = graph.Unlimited
		m.must(m.g.SetBandwidth(c.Conn, graph.Unlimited))
	}
	for _, a := range m.actors {
		m.flush(a, nil)
	}
	for limit := m.frame + m.longestTurn(); m.anyoneLacksChanges(); m.step() {
		if m.frame > limit {
			m.failf("a change was never sent")
		}
	}
}

func (m *model) anyoneLacksChanges() bool {
	for _, c := range m.conns {
		for _, s := range c.stays {
			if s.relevant && (!s.entered || s.oldest != 0) {
				return true
			}
		}
	}
	return false
}

// empty destroys every actor, after which the graph must remember nothing.
func (m *model) empty() {
	for _, a := range slices.Clone(m.actors) {
		m.destroy(a, nil)
	}
	for range 2 * longestPeriod {
		m.step()
	}
	for _, c := range m.conns {
		m.release(nil, c)
		for _, level := range levels[1:] {
			m.must(m.g.SetLevelLoaded(c.Conn, level, false))
		}
	}
	if left := m.g.Leftovers(); len(left) > 0 {
		m.failf("an empty world leaves %v", left)
	}
}

func (m *model) failf(format string, args ...any) {
	m.t.Helper()
	m.t.Fatalf("frame %d: %s\nrepeat with: go test ./graph -run '^%s$' -seed %d -seeds 1 -trace",
		m.frame, fmt.Sprintf(format, args...), m.t.Name(), m.seed)
}

func (m *model) tracef(format string, args ...any) {
	if *trace {
		m.t.Logf("frame %d: %s", m.frame, fmt.Sprintf(format, args...))
	}
}

func (m *model) must(err error) {
	if err != nil {
		m.t.Helper()
		m.failf("%v", err)
	}
}

func (m *model) oneIn(n int) bool { return m.IntN(n) == 0 }

func pick[T any](m *model, from []T) T { return from[m.IntN(len(from))] }

func copyPlan(p *graph.Plan) graph.Plan {
	q := graph.Plan{
		Conn: p.Conn, Frame: p.Frame, Complete: p.Complete, Budget: p.Budget, EnterBudget: p.EnterBudget,
		Spent: p.Spent, SpentOnEnters: p.SpentOnEnters, PathRate: p.PathRate,
	}
	q.Leaves, q.Enters = append([]graph.Leave(nil), p.Leaves...), append([]graph.Enter(nil), p.Enters...)
	q.Updates, q.Calls = append([]graph.Update(nil), p.Updates...), append([]graph.Call(nil), p.Calls...)
	q.Unsent = append([]graph.Channel(nil), p.Unsent...)
	return q
}
