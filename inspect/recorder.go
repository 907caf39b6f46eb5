package inspect

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/replication"
)

// phaseInspector is the time that a world spends on visits.
const phaseInspector graph.Phase = "inspector"

const (
	phaseCount = 7
	// watchedTime is how long a world counts as watched after a request.
	watchedTime   = 3 * time.Second
	historyFrames = 300
)

// A recorder is a world's probe. It times each frame's phases and, at the end of
// the frame, copies the world's counts to where any goroutine can read them.
type recorder struct {
	world   *world
	now     func() time.Time
	phases  []graph.Phase
	traffic traffic
	askedAt atomic.Pointer[time.Time]

	// These belong to the world's goroutine.
	phase   graph.Phase
	since   time.Time
	spent   [phaseCount]time.Duration
	workers []workerTally

	mu      sync.Mutex
	total   totals
	history [historyFrames]frameSample // by frame, around and around
}

// totals are all that is known of a world as of its last frame.
type totals struct {
	frames    uint64
	endedAt   time.Time
	tickRate  int
	frameTime histogram
	phaseTime [phaseCount]histogram
	planned   planCounts
	graph     graph.Stats
	server    replication.ServerStats
	bytes     float64 // a server's own count, or else the estimate
	refusal   error   // of a server's last policy
}

type planCounts struct{ enters, updates, leaves uint64 }

type workerTally struct {
	planCounts
	_ [104]byte // keeps two workers off one cache line
}

type frameSample struct {
	phases [phaseCount]time.Duration
	bytes  float64
}

func newRecorder(w *world, now func() time.Time) *recorder {
	r := &recorder{world: w, now: now, phase: graph.PhaseIdle}
	r.phases = []graph.Phase{graph.PhasePrepare, graph.PhaseConnections, phaseInspector}
	if w.server != nil {
		r.phases = []graph.Phase{
			replication.PhaseReceive, replication.PhaseGame, replication.PhaseCommit,
			graph.PhasePrepare, graph.PhaseConnections, replication.PhaseFlush, phaseInspector,
		}
		r.total.server = w.server.Stats()
		r.total.bytes = float64(r.total.server.BytesSent)
	}
	r.traffic.init(w)
	return r
}

// Begin implements [graph.Probe].
func (r *recorder) Begin(phase graph.Phase) {
	r.switchTo(phase)
	switch phase {
	case graph.PhasePrepare:
		r.beginStep()
	case graph.PhaseIdle:
		r.endFrame()
	}
}

func (r *recorder) switchTo(phase graph.Phase) {
	now := r.now()
	if i := slices.Index(r.phases, r.phase); i >= 0 {
		r.spent[i] += now.Sub(r.since)
	}
	r.phase, r.since = phase, now
}

// interrupt charges the inspector with the time until resume is called.
func (r *recorder) interrupt() (resume func()) {
	phase := r.phase
	r.switchTo(phaseInspector)
	return func() { r.switchTo(phase) }
}

func (r *recorder) watch() { r.askedAt.Store(new(r.now())) }

func (r *recorder) beginStep() {
	g, askedAt := r.world.graph, r.askedAt.Load()
	watched := askedAt != nil && r.since.Sub(*askedAt) < watchedTime
	if watched {
		g.TimeNodes(r.now)
	} else {
		g.TimeNodes(nil)
	}
	r.traffic.choose(g.Stats().Conns, watched)
	for len(r.workers) < g.Workers() {
		r.workers = append(r.workers, workerTally{})
	}
}

// Planned implements [graph.Probe].
func (r *recorder) Planned(p *graph.Plan) {
	if p.Worker >= len(r.workers) {
		return // the worker was added, or the probe was set, during this step
	}
	tally := &r.workers[p.Worker]
	tally.enters += uint64(len(p.Enters))
	tally.updates += uint64(len(p.Updates))
	tally.leaves += uint64(len(p.Leaves))
	if r.traffic.chosen(p.Conn) {
		r.traffic.sample(p)
	}
}

func (r *recorder) endFrame() {
	w := r.world
	if w.isRemoved() {
		w.setProbe(nil)
		if w.graph != nil {
			w.graph.TimeNodes(nil)
		}
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	t, before := &r.total, r.total.bytes
	if w.graph != nil {
		t.graph, t.tickRate = w.graph.Stats(), w.graph.TickRate()
	}
	if w.server != nil {
		t.server, t.tickRate = w.server.Stats(), w.server.TickRate()
		t.bytes, t.refusal = float64(t.server.BytesSent), w.server.Tools(introspect.Key{}).PolicyRefusal()
	} else {
		t.bytes = r.traffic.sum()
	}
	for i := range r.workers {
		tally := &r.workers[i].planCounts
		t.planned = planCounts{t.planned.enters + tally.enters, t.planned.updates + tally.updates, t.planned.leaves + tally.leaves}
		*tally = planCounts{}
	}
	var whole time.Duration
	for i, phase := range r.phases {
		t.phaseTime[i].observe(r.spent[i])
		// A bare graph is visited outside its frames, however long it rests.
		if phase != phaseInspector || w.server != nil {
			whole += r.spent[i]
		}
	}
	t.frameTime.observe(whole)
	r.history[t.frames%historyFrames] = frameSample{r.spent, t.bytes - before}
	t.frames, t.endedAt = t.frames+1, r.since
	clear(r.spent[:])
}

func (r *recorder) totals() totals {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.total
}

// recent returns the last frames, oldest first.
func (r *recorder) recent() []frameSample {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.total.frames < historyFrames {
		return slices.Clone(r.history[:r.total.frames])
	}
	oldest := r.total.frames % historyFrames
	return slices.Concat(r.history[oldest:], r.history[:oldest])
}
