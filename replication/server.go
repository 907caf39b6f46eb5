package replication

import (
	"time"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication/internal/capture"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/recording"
	"github.com/repgraph/repgraph/replication/internal/send"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Server holds a world and replicates it to its clients.
type Server struct {
	world      *store.World
	driver     *driver
	publisher  publisher // tells the driver what happens in the world
	sender     *send.Sender
	roster     roster
	recordings recording.Recordings
	capture    *capture.Capture // nil unless a replay is capturing the match
	absentees  absentees
	gateways   *gateways // nil unless it is a game server in a cluster
	upstream   *upstream // nil unless it is a gateway's
	shard      *shard    // nil unless it shares its world with other game servers
	saves      saves
	messages   messages
	handovers  handovers
	sights     []*sight // by class number; nil for one that the game has not asked about
	// These are kept, so that a step or a search allocates nothing.
	spareAnswers [][]graph.Neighbour
	sendPlan     func(*graph.Plan)
	classReach   func(class string) float64

	config   ServerConfig
	catalog  *schema.Catalog
	binding  *policy.Binding // nil with a custom driver
	refusal  error           // of the last policy that it was offered
	clock    wire.GameClock
	time     steadyClock
	commands commandRunner
	inputs   inputReceiver
	tasks    taskQueue
	probe    graph.Probe
	log      fault.Reporter

	auditAll bool // in this frame
	busy     bool
}

// NewServer returns a server with an empty world. It fails if the schema has a
// mistake, or the policy does not fit it.
func NewServer(schema *Schema, config ServerConfig) (*Server, error) {
	catalog, err := schema.catalog()
	if err != nil {
		return nil, err
	}
	if err := config.complete(); err != nil {
		return nil, err
	}
	s := &Server{config: config, catalog: catalog, log: fault.NewReporter(config.Logger), time: newSteadyClock(config.Timeout)}
	given := config.Driver
	if given == nil {
		given, err = newGraph(config.Workers)
		if err != nil {
			return nil, err
		}
	}
	s.assemble(given)
	if config.Driver != nil {
		s.followCustomDriver()
	} else if err := s.setUpGraph(); err != nil {
		return nil, err
	}
	s.driver.Observe(s.publisher.observe)
	s.driver.Observe(s.roster.observe)
	s.driver.Observe(s.absentees.observe)
	if err := s.saves.setUpAutosave(); err != nil {
		return nil, err
	}
	return s, nil
}

// assemble makes the server's parts around a driver.
func (s *Server) assemble(given Driver) {
	s.driver = newDriver(given)
	s.world = store.NewWorld(s.catalog, s.config.ServerID, &s.log)
	s.world.Host = s
	s.publisher = publisher{world: s.world, driver: s.driver, log: &s.log, refused: map[graph.Actor]struct{}{}}
	s.sender = send.New(s.world, given)
	s.roster = newRoster(s)
	s.absentees.server, s.saves.server, s.messages.server, s.handovers.server = s, s, s, s
	s.commands = newCommandRunner(s)
	s.inputs = newInputReceiver(s)
	s.recordings = recording.Recordings{World: s.world, Clock: &s.clock, Log: &s.log}
	s.recordings.Driver, _ = given.(recording.Driver)
	s.classReach = s.driver.classReach
	s.sendPlan = func(p *graph.Plan) {
		s.sender.Send(p)
		s.recordings.TakePlan(p)
		s.capture.Count(p)
	}
	if g, ok := given.(graphLike); ok {
		g.OnFault(s.Report)
		g.SetData(s)
	}
	if g, ok := given.(*graph.Graph); ok { // a wrapper sees every plan
		g.LetRest(fastpath.Key{}, s.sender.Rests)
	}
}

// Receive begins a frame. It runs what was given to [Server.Do], and takes what
// has arrived on the transports: joins, acks, commands and leaves.
func (s *Server) Receive(now time.Time, transports ...netcore.Transport) {
	if s.busy {
		return
	}
	s.busy = true
	defer func() { s.busy = false }()
	s.time.set(now)
	s.beginPhase(PhaseReceive)
	defer s.beginPhase(PhaseGame)

	for _, task := range s.tasks.take() {
		s.log.Run("a task given to Do", task)
	}
	s.roster.meter.BeginFrame(s.time.elapsed)
	for _, t := range transports {
		t.Poll(now, &s.roster)
	}
	if s.gateways != nil {
		s.gateways.receive(now)
	} else {
		s.messages.deliver()
	}
	if s.hasLeftWorld() {
		return
	}
	s.roster.resumes.expire(s.time.now, &s.config)
	s.roster.reap()
}

// Send ends a frame. It commits the game's changes, has the driver plan, and
// sends every connection its packets.
func (s *Server) Send(now time.Time, transports ...netcore.Transport) {
	if s.busy || s.hasLeftWorld() {
		return
	}
	s.busy = true
	defer func() { s.busy = false }()
	s.time.set(now)
	defer s.beginPhase(graph.PhaseIdle)

	s.beginPhase(PhaseCommit)
	s.roster.reap()
	s.publisher.commit(s.sender.ElectLag(), s.sender.PacketSize())
	s.sendCommitted()
	s.endStep()
	for _, t := range transports {
		t.Flush()
	}
	s.settleSights()
	s.saves.endFrame()
	if s.shard != nil {
		s.shard.endFrame()
	}
}

// hasLeftWorld reports whether the server's actors and players are now another game server's to go on with.
func (s *Server) hasLeftWorld() bool { return s.shard != nil && s.shard.hasLeft() }

// sendCommitted sends the frame, and goes on to the next. Fault hooks wait until then, as
// what they changed would bear this frame's number and yet miss its plans.
func (s *Server) sendCommitted() {
	defer s.log.Release(s.log.Hold())
	s.auditWrites()
	s.inputs.sendReceipts()
	s.step()

	s.beginPhase(PhaseFlush)
	s.roster.serveUnplanned()
	s.sweepSymbols()
	forgotten := s.publisher.endFrame()
	s.sender.ForgetSites(forgotten)
	s.capture.ForgetSites(forgotten)
	if s.gateways != nil {
		s.gateways.exporter.ForgetSites(forgotten)
	}
}

// step has the driver plan each connection, and the sender give it its packets.
func (s *Server) step() {
	s.world.GatherNews(s.classReach)
	s.capture.Export()
	if s.gateways != nil {
		s.gateways.send()
	}
	s.sender.BeginStep(s.time.now, s.driver.Workers())
	if s.driver.prober == nil { // else it names its own phases
		s.beginPhase(graph.PhaseConnections)
	}
	s.driver.Step(s.sendPlan)
	if s.shard != nil {
		s.shard.depart()
	}
}

// endStep deals with what the sender's workers could not.
func (s *Server) endStep() {
	failed, faults := s.sender.EndStep()
	for _, handle := range failed {
		if c := s.ConnOf(handle); c != nil {
			c.peer.takeStepFailure()
		}
	}
	s.Report(faults)
	s.roster.reap()
}

func (s *Server) auditWrites() {
	everything := s.auditAll || s.config.FindUnmarkedWrites
	s.auditAll = false
	s.world.Audit(everything)
}

// FindUnmarkedWrites has this frame's Send compare every object with its last
// commit, as [ServerConfig.FindUnmarkedWrites] has every frame's.
func (s *Server) FindUnmarkedWrites() { s.auditAll = true }

// sweepSymbols forgets, from time to time, the names that nothing uses. It runs
// once a frame's packets have all been sent.
func (s *Server) sweepSymbols() {
	symbols := s.world.Symbols()
	if !symbols.SweepIsDue() {
		return
	}
	usage := s.world.SymbolsInUse()
	for p := range s.roster.served() {
		p.out.AddSymbolsInUse(usage)
	}
	for p := range s.roster.served() {
		p.out.ForgetSymbols(usage)
	}
	symbols.KeepOnly(usage, s.recordings.Named())
}

// Close disconnects every client with [netcore.Shutdown], and refuses new ones.
// Calls that were already made are sent at once. To have them resent if they are
// lost, go on stepping while [Server.Closing]. The transports are the caller's
// to close.
//
// First it waits for the saves that are under way, and makes the last [Autosave].
func (s *Server) Close() {
	s.saves.close()
	if s.shard != nil && s.shard.close() {
		s.roster.closed = true
		return
	}
	s.roster.close()
	if s.busy {
		return
	}
	s.roster.reap()
	if s.Closing() {
		s.Send(s.time.last)
	}
}

// Closing reports whether a connection that was kicked or closed still waits for
// its last calls to arrive. Each waits for two seconds at most.
func (s *Server) Closing() bool {
	if s.shard != nil && s.shard.isClosing() {
		return true
	}
	return !s.hasLeftWorld() && (s.roster.isClosing() || s.gateways != nil && s.gateways.isClosing())
}

// Frame returns the number of the frame being built.
func (s *Server) Frame() uint64 { return s.world.Frame() }

// TickRate returns the number of frames a second.
func (s *Server) TickRate() int { return s.clock.TickRate }

// Time returns the game's time in the frame being built. It advances by one
// tick a frame, and clients estimate it with [Client.Time].
func (s *Server) Time() time.Duration { return s.clock.At(float64(s.Frame())) }

// Do has f run at the start of the next frame. Unlike the other methods, it may
// be called from any goroutine.
func (s *Server) Do(f func()) { s.tasks.add(f) }
