package cluster

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/repgraph/repgraph/cluster/internal/natsbus"
	"github.com/repgraph/repgraph/cluster/internal/natskv"
	"github.com/repgraph/repgraph/internal/feed"
)

// A member is what a game server and a gateway have in common: an endpoint on NATS, and a status.
//
// The goroutine that steps it notes its status a few times a second. Others answer
// from that, so a member that is stuck still answers, and says for how long.
type member struct {
	cluster  *Cluster
	role     Role
	conn     *nats.Conn
	cutOff   <-chan nats.Status // has a value once that has closed
	bus      *natsbus.Bus
	endpoint *feed.Endpoint
	store    *natskv.Store // of a game server that shares its world

	describe func(*report) // fills in what is particular to its role
	noted    atomic.Pointer[note]

	stopping  chan struct{}
	busy      sync.Mutex // held by a goroutine that must see stopping before the bus is closed
	closeOnce sync.Once
}

type note struct {
	report
	at time.Time
}

const noteInterval = 200 * time.Millisecond

// join adds a member. Describe is called by the goroutine that polls its endpoint.
func (c *Cluster) join(role Role, describe func(*report)) (*member, error) {
	if c.conn.IsClosed() {
		return nil, ErrClosed
	}
	conn, err := c.dial(string(role))
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	m := &member{cluster: c, role: role, conn: conn, bus: natsbus.New(conn, c.prefix), describe: describe, stopping: make(chan struct{})}
	m.cutOff = conn.StatusChanged(nats.CLOSED)
	m.endpoint = feed.NewEndpoint(notingBus{m.bus, m}, feed.ID(rand.Uint64()|1))
	m.noted.Store(&note{report: m.newReport(), at: time.Now()})

	c.mu.Lock()
	if c.closed {
		err = ErrClosed
	} else {
		c.members, err = append(c.members, m), m.answerQuestions()
	}
	c.mu.Unlock()
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

// notingBus has a member note its status between frames, with no hook in the game's loop.
type notingBus struct {
	*natsbus.Bus
	member *member
}

func (b notingBus) Poll(now time.Time, take func([]byte, time.Duration)) {
	if time.Since(b.member.noted.Load().at) >= noteInterval {
		b.member.note()
	}
	b.Bus.Poll(now, take)
}

func (m *member) newReport() report {
	stats := m.endpoint.Stats()
	return report{Process: Process{
		ID: m.endpoint.ID().String(), Name: m.cluster.name, Role: m.role, State: Starting,
		Traffic: Traffic{
			MessagesSent: stats.MessagesSent, BytesSent: stats.BytesSent, MessagesReceived: stats.MessagesReceived, BytesReceived: stats.BytesReceived,
			Gaps: stats.Gaps, Resent: stats.Resent, Snapshots: stats.Snapshots, Malformed: stats.Malformed, Dropped: m.bus.Dropped(),
		},
	}}
}

func (m *member) note() {
	n := &note{report: m.newReport(), at: time.Now()}
	m.describe(&n.report)
	m.noted.Store(n)
}

// report returns the last note. A member that has stopped making them is not ready.
func (m *member) report() report {
	const patience = 2 * time.Second
	n := m.noted.Load()
	r := n.report
	if time.Since(n.at) > patience && r.State != Starting {
		r.State = Stalled
	} else if r.State == Ready && !m.conn.IsConnected() {
		r.State = Waiting
	}
	return r
}

func (m *member) status() Process {
	p := m.report().Process
	p.Addresses = slices.Clone(p.Addresses)
	if p.Share != nil {
		p.Share = new(*p.Share)
	}
	return p
}

func (m *member) answerQuestions() error {
	const maxQuestions = 1024 // that wait
	questions, err := m.conn.Subscribe(m.cluster.prefix+statusSubject, func(question *nats.Msg) {
		if answer, err := json.Marshal(m.report()); err == nil {
			_ = question.Respond(answer) // it will be listed as silent
		}
	})
	if err != nil {
		return err
	}
	return questions.SetPendingLimits(maxQuestions, maxQuestions<<10)
}

func (m *member) close() {
	m.closeOnce.Do(func() {
		close(m.stopping)
		m.busy.Lock()
		defer m.busy.Unlock()
		if m.store != nil {
			m.store.Close()
		}
		m.bus.Close()
		c := m.cluster
		c.mu.Lock()
		defer c.mu.Unlock()
		c.members = slices.DeleteFunc(c.members, func(other *member) bool { return other == m })
	})
}
