package replication

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/spatial"
)

// ServerConfig configures a [Server]. The zero value is a good one.
type ServerConfig struct {
	_ [0]func()

	// Policy says which actors go to whom, and how often. Nil means [policy.Default].
	Policy *policy.Policy
	// Setup, if set, is given the graph before the policy is applied, to add
	// groups and the nodes that the policy leaves to the game.
	Setup func(*graph.Graph) error
	// Workers is how many goroutines share the connections. Zero means one for
	// each processor. The packets do not depend on it.
	Workers int

	// Driver, if set, takes the place of the graph. The three fields above are
	// then unused, and TickRate gives the frames a second; zero means 30.
	Driver   Driver
	TickRate int

	// MaxConnections is how many clients it takes. Zero means 65,536.
	MaxConnections int
	// Timeout is how long a client may be silent. Zero means 10 s.
	Timeout time.Duration
	// These bound what each client may send in a second. Clients are told them and
	// pace themselves; one that does not is dropped. Zero means 500 packets, 256 kB
	// and 1,000 commands, and [graph.Unlimited] means no limit. A client needs 20
	// packets and 4 kB, and is allowed those whatever is given.
	PacketsPerSecond, BytesPerSecond, CommandsPerSecond int

	// ServerID, from 0 to 1023, goes into every [ID], to tell servers apart.
	ServerID int
	// FindUnmarkedWrites compares every object in every frame, so that a write made
	// without [Actor.Edit] is reported at once. Otherwise a few are compared in each.
	FindUnmarkedWrites bool
	// Logger gets joins, leaves, warnings and faults. With the zero value, warnings
	// and faults go to standard error, unless [Server.OnFault] takes them.
	Logger zerolog.Logger
}

// A Server holds a world and replicates it to its clients.
type Server struct {
	frame  graph.Frame // the one being built
	time   steadyClock
	meter  meter
	driver Driver
	world  world
	roster
	senders []*sender
	send    func(*graph.Plan) // kept, so that a step allocates nothing

	config     ServerConfig
	catalog    *catalog
	graph      *graph.Graph
	binding    *policy.Binding
	flowConfig *flow.Config
	packetSize int
	up         spatial.Up
	clock      gameClock

	hooks struct {
		join    []func(*Conn)
		leave   []func(*Conn, netcore.Reason)
		level   []func(*Conn, string) bool
		command []commandHandler // by call number
	}
	arguments struct { // of the command being read
		data   []byte
		reader bitio.Reader
	}
	tasks        taskQueue
	taps         taps
	probe        graph.Probe
	stats        ServerStats
	log          reporter
	busy, closed bool
}

// NewServer returns a server with an empty world. It fails if the schema has a
// mistake, or the policy does not fit it.
func NewServer(schema *Schema, config ServerConfig) (*Server, error) {
	catalog, err := schema.catalog()
	if err != nil {
		return nil, err
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	s := &Server{
		frame: 1, config: config, catalog: catalog, driver: config.Driver,
		log: newReporter(config.Logger), time: newSteadyClock(config.Timeout), meter: newMeter(&config),
	}
	s.hooks.command = make([]commandHandler, len(catalog.calls))
	s.send = func(p *graph.Plan) { s.senders[p.Worker].send(p) }
	s.world.init(s, config.ServerID)
	if s.driver != nil {
		s.tune(cmp.Or(config.TickRate, 30), policy.Connection{})
	} else if err := s.buildGraph(); err != nil {
		return nil, err
	}
	s.driver.Observe(s.observe)
	return s, nil
}

func (c *ServerConfig) check() error {
	switch {
	case c.ServerID < 0 || c.ServerID >= 1<<layout.ServerBits:
		return fmt.Errorf("replication: ServerID is %d; use 0 to %d", c.ServerID, 1<<layout.ServerBits-1)
	case c.TickRate < 0 || c.TickRate > graph.MaxTickRate:
		return fmt.Errorf("replication: TickRate is %d; use 1 to %d", c.TickRate, graph.MaxTickRate)
	case c.TickRate != 0 && c.Driver == nil:
		return errors.New("replication: TickRate is for a custom Driver; set tick_rate in the policy")
	case c.Driver != nil && (c.Policy != nil || c.Setup != nil):
		return errors.New("replication: with a custom Driver, Policy and Setup would go unused; remove them")
	case min(c.Workers, c.MaxConnections, c.PacketsPerSecond, c.BytesPerSecond, c.CommandsPerSecond) < 0 || c.Timeout < 0:
		return errors.New("replication: a count, limit or time in ServerConfig is negative; use zero for its default")
	}
	c.MaxConnections = cmp.Or(c.MaxConnections, 1<<16)
	c.Timeout = cmp.Or(c.Timeout, 10*time.Second)
	c.PacketsPerSecond = cmp.Or(c.PacketsPerSecond, 500)
	c.BytesPerSecond = cmp.Or(c.BytesPerSecond, 256_000)
	c.CommandsPerSecond = cmp.Or(c.CommandsPerSecond, 1000)
	return nil
}

func (s *Server) buildGraph() (err error) {
	if s.graph, err = graph.New(graph.Config{}); err != nil {
		return err
	}
	s.driver, s.world.sites.tombstones.graph = s.graph, s.graph
	s.graph.SetWorkers(s.config.Workers)
	s.graph.OnFault(s.Report)
	if s.config.Setup != nil {
		if err := s.config.Setup(s.graph); err != nil {
			return err
		}
	}
	var classes []policy.Class
	for _, def := range s.catalog.classes {
		if !def.subobject {
			classes = append(classes, policy.Class{Name: def.name, Spatial: def.layout.HasPosition()})
		}
	}
	s.binding = policy.Bind(s.graph, classes...)
	return s.SetPolicy(s.config.Policy)
}

// SetPolicy applies a policy, or with nil the default one, from the next frame.
// Actors that stay relevant do not blink. On an error, the old policy goes on.
func (s *Server) SetPolicy(p *policy.Policy) error {
	if s.graph == nil {
		return errors.New("replication: a server with a custom Driver has no policy")
	}
	if p == nil {
		p = policy.Default()
	}
	if err := s.binding.Apply(p); err != nil {
		return err
	}
	for _, warning := range p.Warnings() {
		s.log.logger.Warn().Str("warning", fmt.Sprint(warning)).Msg("policy")
	}
	config := s.graph.Config()
	s.tune(config.TickRate, p.Connection())
	if config.Up != s.up {
		s.up = config.Up
		for _, o := range s.world.byIndex {
			if o != nil && !o.is(removed) && o.store.def.layout.Dimensions() == 2 {
				s.fail(o, s.driver.Move(o.actor, s.position(o)))
			}
		}
	}
	return nil
}

// tune takes up the settings that the driver does not apply. A new reliable
// queue's size is for the connections that come later.
func (s *Server) tune(tickRate int, limits policy.Connection) {
	const onTheWire = 1200
	s.packetSize = cmp.Or(limits.PacketSize, onTheWire) - (onTheWire - netcore.MaxPacket)
	s.flowConfig = &flow.Config{
		Timeout: s.config.Timeout, MaxQueue: cmp.Or(limits.ReliableQueue, 4<<20), MaxMessageIn: MaxCommandArguments + 64,
	}
	if tickRate != s.clock.tickRate {
		s.clock = gameClock{tickRate: tickRate, frame: s.frame, time: s.Time()}
		for c := range s.Conns() {
			c.tellClock()
		}
	}
}

// Graph returns the graph that drives the server, for viewers, vetoes, groups,
// dormancy and the rest; or nil if it has a custom driver. [AnyActor.InGraph] and
// [Conn.InGraph] give the handles that it takes.
func (s *Server) Graph() *graph.Graph { return s.graph }

// Frame returns the number of the frame being built.
func (s *Server) Frame() uint64 { return s.frame }

// TickRate returns the number of frames a second.
func (s *Server) TickRate() int { return s.clock.tickRate }

// Time returns the game's time in the frame being built. It advances by one
// tick a frame, and clients estimate it with [Client.Time].
func (s *Server) Time() time.Duration { return s.clock.at(float64(s.frame)) }

// OnJoin has f called for each client once its schema has been checked.
func (s *Server) OnJoin(f func(*Conn)) { s.hooks.join = append(s.hooks.join, f) }

// OnLeave has f called when a client that joined has gone. It still has its
// pawn then, which lives on unless f destroys it.
func (s *Server) OnLeave(f func(*Conn, netcore.Reason)) { s.hooks.leave = append(s.hooks.leave, f) }

// Conns yields the clients that have joined.
func (s *Server) Conns() iter.Seq[*Conn] {
	return func(yield func(*Conn) bool) {
		for _, c := range s.joined {
			if c != nil && !c.ended() && !yield(c) {
				return
			}
		}
	}
}

// Do has f run at the start of the next frame. Unlike the other methods, it may
// be called from any goroutine.
func (s *Server) Do(f func()) { s.tasks.add(f) }

// Receive begins a frame. It runs what was given to [Server.Do], and takes what
// has arrived on the transports: joins, acks, commands and leaves.
func (s *Server) Receive(now time.Time, transports ...netcore.Transport) {
	if s.busy {
		return
	}
	s.busy = true
	defer func() { s.busy = false }()
	s.time.set(now)
	s.meter.beginFrame(s.time.elapsed)
	s.beginPhase(PhaseReceive)
	defer s.beginPhase(PhaseGame)
	for _, task := range s.tasks.take() {
		s.log.run("a task given to Do", task)
	}
	for _, t := range transports {
		t.Poll(now, (*doorman)(s))
	}
	s.reap()
}

// Send ends a frame. It commits the game's changes, has the driver plan, and
// sends every connection its packets.
func (s *Server) Send(now time.Time, transports ...netcore.Transport) {
	if s.busy {
		return
	}
	s.busy = true
	defer func() { s.busy = false }()
	s.time.set(now)
	s.beginPhase(PhaseCommit)
	defer s.beginPhase(graph.PhaseIdle)
	s.reap()
	s.commit()
	for len(s.senders) < s.driver.Workers() {
		s.senders = append(s.senders, &sender{server: s})
	}
	s.world.sites.beginStep(s.up)
	s.beginStep()
	s.driver.Step(s.send)
	s.beginPhase(PhaseFlush)
	s.greet()
	s.serveLingering()
	s.taps.endFrame()
	s.sweepSymbols()
	s.frame++
	s.endFrame()
	s.collectFromSenders()
	s.reap()
	for _, t := range transports {
		t.Flush()
	}
}

// Close disconnects every client with [netcore.Shutdown], and refuses new ones.
// Calls that were already made are sent at once. To have them resent if they are
// lost, go on stepping while [Server.Closing]. The transports are the caller's
// to close.
func (s *Server) Close() {
	s.closed = true
	for _, conns := range [][]*Conn{s.joined, s.greeting} {
		for _, c := range conns {
			if c != nil {
				c.dismiss(netcore.Reason{Code: netcore.Shutdown})
			}
		}
	}
	if s.busy {
		return
	}
	s.reap()
	if s.Closing() {
		s.Send(s.time.last)
	}
}

// Closing reports whether a connection that was kicked or closed still waits for
// its last calls to arrive. Each waits for two seconds at most.
func (s *Server) Closing() bool { return len(s.ending)+len(s.lingering) > 0 }
