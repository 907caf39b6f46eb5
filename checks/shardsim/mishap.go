package shardsim

import (
	"maps"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/bus"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/netcore"
)

// A mishap is one kind of thing that can befall a cluster. Each seed has a few of the kinds.
type mishap struct {
	name string
	// An outage is one that can make a process seem dead, or a client wait for long.
	isOutage bool
	happen   func(*run)
}

var allMishaps = []mishap{
	{"server crashes", true, func(r *run) { r.crash(r.someServer()) }},
	{"all servers crash", true, func(r *run) { r.forAllServers(r.crash) }},
	{"server pauses", true, func(r *run) { r.pause(&r.someServer().process, 5*time.Second) }},
	{"server stutters", false, func(r *run) { r.pause(&r.someServer().process, 300*time.Millisecond) }},
	{"server is cut off", true, func(r *run) { s := r.someServer(); r.raise(6*time.Second, &s.port.Cut, &s.client.Cut) }},
	{"server loses the bus", true, func(r *run) { r.raise(3*time.Second, &r.someServer().port.Cut) }},
	{"server loses the store", false, func(r *run) { r.raise(6*time.Second, &r.someServer().client.Cut) }},
	{"server goes unheard", true, (*run).silence},
	{"store is down", false, func(r *run) { r.raise(8*time.Second, &r.store.Down) }},
	{"server joins", false, (*run).addServer},
	{"server drains", false, func(r *run) { r.retire(r.someServer(), true) }},
	{"server is upgraded", false, (*run).upgrade},
	{"server closes", true, func(r *run) { r.retire(r.someServer(), false) }},
	{"all servers close", true, func(r *run) { r.forAllServers(func(s *server) { r.retire(s, false) }) }},
	{"gateway crashes", true, func(r *run) { r.replaceGateway(func(g *gateway) { g.hasEnded = true }) }},
	{"gateway drains", false, func(r *run) { r.replaceGateway((*gateway).Drain) }},
	{"gateway pauses", true, func(r *run) { r.pause(&pick(r, r.gateways).process, 2*time.Second) }},
	{"gateway is cut off", true, func(r *run) { r.raise(2*time.Second, &pick(r, r.gateways).port.Cut) }},
}

// mishaps are a run's.
type mishaps struct {
	kinds       []mishap
	perSecond   float64
	busFaults   bus.Faults
	storeFaults kv.Client
	linkFaults  netcore.Conditions
	background  []string // the names of those three, if they have any
	happened    map[string]bool
	endings     []ending
}

type ending struct {
	at  time.Time
	end func()
}

func (r *run) chooseMishaps() {
	r.happened, r.perSecond = map[string]bool{}, 0.1+r.Float64()*0.6
	if r.chance(0.1) {
		return
	}
	for range r.between(1, 4) {
		r.kinds = append(r.kinds, pick(r, allMishaps))
	}
	if r.chance(0.5) {
		r.background = append(r.background, "bad bus")
		r.busFaults = bus.Faults{Loss: r.Float64() * 0.15, Duplication: r.Float64() * 0.1, Jitter: r.upTo(150 * time.Millisecond)}
	}
	if r.chance(0.5) {
		r.background = append(r.background, "bad store")
		r.storeFaults = kv.Client{Stale: r.Float64() * 0.3, Failure: r.Float64() * 0.2, Delay: r.upTo(200 * time.Millisecond)}
	}
	if r.chance(0.3) {
		r.background = append(r.background, "bad links")
		r.linkFaults = netcore.Conditions{Loss: r.Float64() * 0.2, Latency: r.upTo(100 * time.Millisecond)}
	}
}

func (r *run) mishapNames() []string {
	return append(slices.Sorted(maps.Keys(r.happened)), r.background...)
}

// isCalm reports whether the run has no faults of any kind.
func (r *run) isCalm() bool { return r.kinds == nil }

func (r *run) hasHadOutage() bool {
	return r.deaths > 0 || slices.ContainsFunc(r.kinds, func(m mishap) bool { return m.isOutage && r.happened[m.name] })
}

func (r *run) hasLostAGateway() bool {
	return r.happened["gateway crashes"] || r.happened["gateway drains"]
}

func (r *run) upTo(most time.Duration) time.Duration { return time.Duration(r.Int64N(int64(most))) }

func (r *run) beginMishaps() {
	for _, p := range r.players {
		p.corrections = p.predicted.Corrections()["Pos"]
	}
}

func (r *run) maybeHaveMishap() {
	if m := pick(r, r.kinds); m.happen != nil && r.often(r.perSecond) && len(r.servers) < 12 {
		r.log("mishap: %s", m.name)
		r.happened[m.name] = true
		r.reached[m.name]++
		m.happen(r)
	}
}

// staying returns the servers that are not on their way out.
func (r *run) staying() []*server {
	return slices.DeleteFunc(slices.Clone(r.servers), func(s *server) bool { return s.hasEnded || s.isDraining || s.isClosing || s.isDead })
}

func (r *run) keepAServer() {
	if len(r.staying()) == 0 {
		r.addServer()
	}
}

func (r *run) someServer() *server {
	r.keepAServer()
	return pick(r, r.staying())
}

func (r *run) forAllServers(f func(*server)) {
	for _, s := range r.staying() {
		f(s)
	}
}

func (r *run) crash(s *server) {
	r.log("%s crashes", s.name)
	s.hasEnded = true
	s.Stop()
}

func (s *server) mayHandOverTo(other *server) bool {
	return other != s && other.Status().Lease.Ready && (other.build == next || s.build == first)
}

func (r *run) retire(s *server, drains bool) {
	switch {
	case s.pauses > 0:
	case drains && !slices.ContainsFunc(r.staying(), s.mayHandOverTo): // it would close, which is another mishap
	case drains:
		r.log("%s drains", s.name)
		s.isDraining = true
		s.Drain()
	default:
		s.close()
	}
}

// upgrade goes a step further with that: it starts a server of the next build, or drains one of the first.
func (r *run) upgrade() {
	r.build = next
	if old := r.outdated(); len(old) == len(r.staying()) {
		r.addServer()
	} else if len(old) > 0 {
		r.retire(pick(r, old), true)
	}
}

func (r *run) outdated() []*server {
	return slices.DeleteFunc(r.staying(), func(s *server) bool { return s.build == r.build })
}

func (r *run) replaceGateway(end func(*gateway)) {
	if g := pick(r, r.gateways); !g.hasEnded && !g.Status().Draining {
		r.log("%s goes", g.name)
		end(g)
		r.addGateway()
	}
}

func (r *run) after(most time.Duration, end func()) {
	r.endings = append(r.endings, ending{r.now.Add(r.upTo(most)), end})
}

func (r *run) pause(p *process, most time.Duration) {
	r.log("%s pauses", p.name)
	p.pauses++
	r.after(most, func() { p.pauses--; r.log("%s goes on", p.name) })
}

// raise sets some flags for a while.
func (r *run) raise(most time.Duration, flags ...*bool) {
	set := func(on bool) {
		for _, flag := range flags {
			*flag = on
		}
	}
	set(true)
	r.after(most, func() { set(false); r.log("a cut ends") })
}

// silence has some processes hear nothing from a server that hears them, and then has it crash.
func (r *run) silence() {
	s := r.someServer()
	var ports []*bus.Port
	for _, other := range r.servers {
		ports = append(ports, other.port)
	}
	for _, g := range r.gateways {
		ports = append(ports, g.port)
	}
	for _, port := range ports {
		if r.chance(0.6) {
			port.Deaf = append(port.Deaf, s.port)
		}
	}
	r.log("%s goes unheard", s.name)
	r.after(3*time.Second, func() { r.crash(s) })
}

func (r *run) endMishaps() {
	r.endings = slices.DeleteFunc(r.endings, func(e ending) bool {
		if !e.at.After(r.now) {
			e.end()
		}
		return !e.at.After(r.now)
	})
}

func (r *run) heal() {
	r.log("all heals")
	for _, e := range r.endings {
		e.end()
	}
	r.endings, r.busFaults, r.storeFaults = nil, bus.Faults{}, kv.Client{}
	for _, s := range r.servers {
		s.port.Faults, s.client.Stale, s.client.Failure, s.client.Delay = bus.Faults{}, 0, 0, 0
	}
	for _, g := range r.gateways {
		g.port.Faults = bus.Faults{}
	}
}
