package send

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/replication/internal/store"
	"github.com/repgraph/repgraph/spatial"
)

// A Driver answers the three things that a sender asks. Each may be called from a
// worker, about the connection whose plan that worker has.
type Driver interface {
	// Lost has a channel planned again, and reports whether it will be.
	Lost(graph.Conn, graph.Channel, graph.Part) bool
	// Release says that a channel's number is free.
	Release(graph.Conn, graph.Channel)
	// IsMember reports whether a connection is in a group.
	IsMember(on graph.Conn, group string) bool
}

// A Sender serves all of a world's connections.
type Sender struct {
	frame      uint64
	now        time.Duration
	world      *store.World
	driver     Driver
	conns      []*Conn // those that have joined, by the driver's index
	resting    resting
	workers    []*worker
	packetSize int
	rushed     bool
	disabled   fastpath.Set
	stats      Stats
	lag        store.Lag
	shared     *store.SharedUpdates
}

// Stats count what a sender has done since its start.
type Stats struct{ PacketsSent, BytesSent, Updates, PacketsLost uint64 }

// A worker turns plans into packets. It writes only to itself and to the
// connection whose plan it has.
type worker struct {
	sender *Sender
	packet
	prefetched *graph.Plan // the next plan, if it has been prefetched for
	run        run
	bodies     bodyCache
	encodings  encodingCache
	cachedIn   uint64 // the frame that those two are of

	stats  Stats
	lags   lagVotes
	faults []error
	failed []graph.Conn

	// These are only room to work in.
	message bitio.Writer
	encoder store.Encoder
	others  []graph.Update
	unknown []uint32
	viewers []spatial.Vec3
}

// New returns a sender with no connections.
func New(world *store.World, driver Driver) *Sender {
	s := &Sender{world: world, driver: driver, shared: world.Shared(), lag: store.Lag{Mean: 1}}
	s.workers = []*worker{{sender: s}}
	return s
}

// PacketSize returns the most bytes in a packet.
func (s *Sender) PacketSize() int { return s.packetSize }

// SetPacketSize changes that, between frames.
func (s *Sender) SetPacketSize(bytes int) { s.packetSize = bytes }

// DisableFastPaths is for tests.
func (s *Sender) DisableFastPaths(paths fastpath.Set) { s.disabled = paths }

// Stats returns the counts up to the last step.
func (s *Sender) Stats() Stats { return s.stats }

func (s *Sender) actor(a graph.Actor) *store.Object { return s.world.Actor(store.Handle(a)) }

func (s *Sender) conn(handle graph.Conn) *Conn {
	if int(handle.Index) < len(s.conns) {
		if c := s.conns[handle.Index]; c != nil && c.handle == handle {
			return c
		}
	}
	return nil
}

// BeginStep readies the sender for a frame's plans, from up to so many workers.
func (s *Sender) BeginStep(now time.Duration, workers int) {
	s.frame, s.now = s.world.Frame(), now
	s.reviewResting()
	for len(s.workers) < workers {
		s.workers = append(s.workers, &worker{sender: s})
	}
}

// Send gives a plan's connection its packets, and fills in what they took.
func (s *Sender) Send(p *graph.Plan) {
	w := s.workers[p.Worker]
	if p != w.prefetched {
		w.prefetch(p)
	}
	w.prefetched = p.Next(fastpath.Key{})
	if c := s.conn(p.Conn); c != nil && !w.restsThrough(c, p) {
		w.sendFrame(c, p)
		c.restIfDone()
		if c.failure != nil {
			w.failed = append(w.failed, p.Conn)
		}
	}
}

// SendUnplanned serves a connection that the driver does not know, after the plans.
func (s *Sender) SendUnplanned(c *Conn, budget int) {
	s.workers[0].sendFrame(c, &graph.Plan{Budget: budget})
}

// EndStep returns what the workers could not act on: the planned connections that
// have failed or timed out, and the faults. Their order does not depend on the number of workers.
func (s *Sender) EndStep() (failed []graph.Conn, faults error) {
	s.tidyConns()
	var all []error
	for _, w := range s.workers {
		s.stats.PacketsSent += w.stats.PacketsSent
		s.stats.BytesSent += w.stats.BytesSent
		s.stats.Updates += w.stats.Updates
		s.stats.PacketsLost += w.stats.PacketsLost
		failed, all = append(failed, w.failed...), append(all, w.faults...)
		w.stats, w.failed, w.faults = Stats{}, nil, nil
	}
	slices.SortFunc(failed, func(a, b graph.Conn) int { return cmp.Compare(a.Index, b.Index) })
	return failed, errors.Join(all...)
}
