package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

const (
	maxClients = 16_000 // within a listener's default limit
	warmUp     = time.Second
	joinLimit  = 2 * time.Minute
)

type holdCommand struct {
	Clients  int           `default:"1000" help:"How many clients."`
	Duration time.Duration `default:"1m" help:"How long to measure, once all have joined."`
}

func (c holdCommand) Validate() error {
	if c.Clients < 1 || c.Clients > maxClients || c.Duration < time.Second {
		return fmt.Errorf("use 1 to %d clients, and a duration of at least 1s", maxClients)
	}
	return nil
}

type holdReport struct {
	Clients int `json:"clients"`
	// Shortfall says why the server did not hold them, and is empty if it did.
	Shortfall string `json:"shortfall,omitempty"`

	TickRate float64 `json:"frames_per_second"`
	// These are of the time from one frame to the next, which should be 33.3 ms.
	IntervalP50 float64 `json:"interval_ms_p50"`
	IntervalP99 float64 `json:"interval_ms_p99"`
	IntervalMax float64 `json:"interval_ms_max"`

	Sent       uint64  `json:"packets_sent"`
	Received   uint64  `json:"packets_received"`
	Lost       uint64  `json:"packets_lost"`
	PacketSize float64 `json:"bytes_per_packet_sent"`
	// These cover the whole server: game, replication, encryption and system calls.
	// A round is a packet sent, with its share of those received.
	Cores        float64 `json:"server_cores"`
	CPUPerRound  float64 `json:"server_cpu_us_per_round"`
	CPUPerPacket float64 `json:"server_cpu_us_per_packet"`

	// Before and After follow a collection. Forcing one between would jolt the tick.
	Before  sample   `json:"memory_before"`
	After   sample   `json:"memory_after"`
	Samples []sample `json:"memory_during,omitempty"`

	Bots botsReport `json:"bots"`
}

func (c holdCommand) Run(ctx context.Context) error {
	r, err := c.measure(ctx)
	if err != nil {
		return err
	}
	err = printJSON(r)
	if r.Shortfall != "" {
		return errors.New(r.Shortfall)
	}
	return err
}

func (c holdCommand) measure(ctx context.Context) (holdReport, error) {
	w, r := newWorld(), holdReport{Clients: c.Clients}
	server, err := replication.NewServer(w.schema, replication.ServerConfig{})
	if err != nil {
		return r, err
	}
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{})
	if err != nil {
		return r, err
	}
	running, stop := context.WithTimeout(ctx, joinLimit+c.Duration)
	defer stop()
	bots, err := startBots(running, listener, c.Clients, stop)
	if err != nil {
		return r, errors.Join(err, listener.Close())
	}

	m := meter{server: server, report: &r, duration: c.Duration, bots: bots.input}
	tick := w.serve(server)
	err = server.Run(running, func() {
		tick()
		m.frame(time.Now())
	}, listener)
	botsErr := <-bots.done
	switch {
	case err != nil || ctx.Err() != nil:
		return r, errors.Join(err, ctx.Err())
	case botsErr != nil || !m.finished:
		r.Shortfall = fmt.Sprintf("the bots' process stopped early: %v", botsErr)
		return r, nil
	}
	err = json.Unmarshal(bots.output.Bytes(), &r.Bots)
	r.Shortfall = r.judge()
	return r, err
}

func (r *holdReport) judge() string {
	const interval = 1000.0 / tickRate
	switch {
	case r.Bots.Whole < r.Clients:
		return fmt.Sprintf("%d clients were lost", r.Clients-r.Bots.Whole)
	case r.TickRate < 0.99*tickRate || r.IntervalP99 > 1.5*interval:
		return "the tick was not steady"
	case r.Lost > r.Sent/100 || r.Bots.PacketRate < 0.95*tickRate:
		return "packets were lost, or held back"
	case !flat(r.Before, r.After):
		return "memory grew"
	}
	return ""
}

// A botsProcess is the second process, as the first sees it.
type botsProcess struct {
	input  io.WriteCloser
	output bytes.Buffer
	done   chan error
}

func startBots(ctx context.Context, listener *udp.Listener, clients int, onExit func()) (*botsProcess, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &botsProcess{done: make(chan error, 1)}
	command := exec.CommandContext(ctx, self, "bots",
		"--address", listener.Addr().String(), "--key", listener.PublicKey().String(), "--clients", strconv.Itoa(clients))
	command.Stdout, command.Stderr = &p.output, os.Stderr
	p.input, err = command.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.done <- command.Wait()
		onExit()
	}()
	return p, nil
}

// A meter fills in a report from within the server's frames.
type meter struct {
	server   *replication.Server
	report   *holdReport
	duration time.Duration
	bots     io.WriteCloser

	joined, start, last time.Time
	intervals           []time.Duration
	before              counters
	finished            bool
}

type counters struct {
	replication.ServerStats
	received uint64
	cpu      time.Duration
}

func (m *meter) count() counters {
	c := counters{ServerStats: m.server.Stats(), cpu: cpuTime()}
	for conn := range m.server.Conns() {
		c.received += conn.Stats().PacketsReceived
	}
	return c
}

func (m *meter) frame(now time.Time) {
	r := m.report
	switch {
	case m.finished:
	case m.joined.IsZero():
		if m.server.Stats().Connections == r.Clients {
			fmt.Fprintf(os.Stderr, "%d clients have joined; measuring for %v\n", r.Clients, m.duration)
			m.joined, m.intervals = now, make([]time.Duration, 0, int(m.duration.Seconds()+1)*tickRate)
		}
	case now.Sub(m.joined) < warmUp:
	case r.Before == sample{}:
		r.Before = liveSample(now)
	case now.Sub(m.joined) < 2*warmUp: // the tick recovers from that collection
	case m.start.IsZero():
		_, _ = fmt.Fprintln(m.bots) // if they have gone, their exit says why
		m.start, m.last, m.before = now, now, m.count()
	default:
		const samples = 10
		m.intervals, m.last = append(m.intervals, now.Sub(m.last)), now
		if now.Sub(m.start) >= m.duration*time.Duration(len(r.Samples)+1)/samples {
			r.Samples = append(r.Samples, takeSample(m.start))
		}
		if now.Sub(m.start) >= m.duration {
			m.finish(now.Sub(m.start))
		}
	}
}

func (m *meter) finish(elapsed time.Duration) {
	r, after := m.report, m.count()
	_ = m.bots.Close() // as above
	m.finished, r.After = true, liveSample(m.start)

	slices.Sort(m.intervals)
	percentile := func(p int) float64 { return m.intervals[(len(m.intervals)-1)*p/100].Seconds() * 1000 }
	r.TickRate, r.IntervalP50, r.IntervalP99, r.IntervalMax = float64(len(m.intervals))/elapsed.Seconds(), percentile(50), percentile(99), percentile(100)

	r.Sent, r.Lost = after.PacketsSent-m.before.PacketsSent, after.PacketsLost-m.before.PacketsLost
	r.Received = after.received - min(m.before.received, after.received) // a lost client takes its count with it
	sent, cpu := float64(max(r.Sent, 1)), (after.cpu - m.before.cpu).Seconds()
	r.PacketSize, r.Cores = float64(after.BytesSent-m.before.BytesSent)/sent, cpu/elapsed.Seconds()
	r.CPUPerRound, r.CPUPerPacket = 1e6*cpu/sent, 1e6*cpu/(sent+float64(r.Received))
}
