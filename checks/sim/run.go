package sim

import (
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/nodes"
	"github.com/repgraph/repgraph/replication"
)

// timeout is long enough that chance alone never silences a link for it.
const timeout = 8 * time.Second

// A run is one seed being played.
type run struct {
	*game
	dice
	config   Config
	features Features
	engine   engine
	frame    uint64
	now      time.Time
	healing  bool
	focus    *actor // the last that the game did something to

	server       *replication.Server
	graph        *graph.Graph
	network      *memory.Network
	players      []*player
	serverClock  clock
	mishaps      mishaps
	serverConfig replication.ServerConfig // with the policy in force
	spreadSave   *spreadSave
	restarts     int
	world
	cluster

	secretSource *rand.ChaCha8 // for the proofs of resumes
	populatedAt  uint64
	longestTrip  time.Duration // that any packet can have taken
	digests      []uint64      // of all packets, up to each frame
	sights       []uint64      // of what the clients show after each frame, with SimplePaths
	reached      map[string]int
	journal      journal
	failure      *Violation
}

// A world is the oracle's record of the game.
type world struct {
	rules     *rules
	centre    point
	districts int
	fog       uint64
	spots     []*spot
	actors    []*actor // those that live, or died in this frame
	objects   map[replication.ID]*object
	byHandle  map[graph.Actor]*actor
	toldSeen  map[*actor]bool   // by OnSeen and OnUnseen; nil until the game asks
	secrets   map[uint64]string // the name of the field that each was written to

	sessions, joined      []*session
	absent                []*session // since a restart
	spawned               int
	requests              []*request
	remembered            recollection
	lastSerial            uint32
	admittedAt            uint64
	namesUsed, largeCalls int
	// These are when the policy was last swapped, and when something else last
	// happened that may hasten any actor's update.
	swappedAt, disturbedAt uint64
	// reloadedAt is when the last swap began; swappedAt follows it until every actor has had its turn.
	reloadedAt uint64
	byNewRules bool
	filters    []*nodes.Filter // of every policy so far, since a replaced one lasts through the reload
}

func newRun(g *game, config Config, on engine) *run {
	r := &run{
		game: g, dice: newDice(config.Seed), config: config, engine: on,
		now: time.Unix(1e9, 0), network: memory.NewNetwork(config.Seed), reached: map[string]int{},
		world: world{objects: map[replication.ID]*object{}, byHandle: map[graph.Actor]*actor{}, secrets: map[uint64]string{}},
	}
	r.features = withGateways((pickFeatures(r.dice)|pickTwins(config.Seed)|config.With)&^config.Without, config)
	r.secretSource = rand.NewChaCha8([32]byte{})
	return r
}

func (r *run) has(anyOf Features) bool { return r.features&anyOf != 0 }

func (r *run) reach(what string) { r.reached[what]++ }

// play plays the whole run, and returns the violation that ended it, if any.
func (r *run) play() (v *Violation) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *Violation:
			v = p
		default:
			r.note(soundness, "panic: %v\n%s", p, debug.Stack())
			v = r.failure
		}
	}()
	r.start()
	frames := r.between(40, 160)
	switch {
	case r.has(Horde):
		frames = 10
	case r.has(Throng):
		frames = 25
	case r.has(Stragglers):
		frames = 50
	case r.has(Marathon):
		frames = 2 * starvation
	case r.districts > 1 && !r.has(Heavy):
		frames *= 2 // so that gateways let go of what they no longer need
	}
	actions, bustle := r.newRepertoire(), pick(r.dice, 1, 3, 3, 8)
	for range frames {
		r.step(func() { r.act(actions, r.IntN(bustle+1)) })
		r.betweenFrames()
	}
	r.finishSave()
	r.heal()
	if r.has(Farewells) {
		r.shutDown()
	}
	return nil
}

func (r *run) start() {
	r.log("the features are %v", r.features)
	for name := range strings.SplitSeq(r.features.String(), ",") {
		r.reach("feature " + name)
	}
	if r.has(Far) {
		r.centre = point{1e6, -1e6, 0}
	}
	if r.has(Gateways) && !r.has(Marathon) {
		r.districts = r.between(1, 3)
	}
	config := replication.ServerConfig{
		Policy: r.newPolicy(), Workers: r.engine.workers, Timeout: timeout, ServerID: pick(r.dice, 0, 0, 1023),
		Grace:  r.graceOfRun(),
		Logger: zerolog.Nop(), // a random policy earns warnings
	}
	if r.has(Bursts) {
		config.PacketsPerSecond, config.CommandsPerSecond = pick(r.dice, 0, 60), pick(r.dice, 0, 300)
	}
	r.serverConfig = config
	r.openServer()
	if r.has(Gateways) {
		r.startCluster()
	}
	r.idleUntilTidying()
	r.populate()
}

func (r *run) openServer() {
	var err error
	r.server, err = replication.NewServer(r.schema, r.serverConfig)
	r.must(err)
	r.setUp(r.server)
	r.graph = r.server.Graph()
	r.shortenTurns()
	r.server.OnJoin(r.onJoin)
	r.server.OnLeave(r.onLeave)
	r.server.AllowLevel(r.allowLevel)
	r.watchOutages()
	for _, c := range r.classes {
		for _, serve := range c.serve {
			serve(r)
		}
	}
	for _, command := range r.commands {
		command.Handle(r.server, func(conn *replication.Conn, m message) { r.onCommand(conn, 0, m) })
	}
	r.asks.HandleLater(r.server, func(conn *replication.Conn, m message, reply replication.Reply[message]) {
		r.onRequest(conn, 0, m, reply)
	})
	r.marks.Handle(r.server, func(conn *replication.Conn, m levelMark) { conn.Data.(*session).levels.heard = m.Number })
	if r.config.OnServer != nil {
		r.config.OnServer(r.server)
	}
}

// setUp is for the game's server, and for each of a gateway's.
func (r *run) setUp(s *replication.Server) {
	tools := s.Tools(introspect.Key{})
	tools.DisableFastPaths(r.engine.disabled)
	tools.SetRandom(func(b []byte) { _, _ = r.secretSource.Read(b) }) // it never fails
	s.OnFault(r.onFault)
}

// idleUntilTidying has one run in four start shortly before the server gives memory back,
// which most are too short to reach.
func (r *run) idleUntilTidying() {
	if r.config.Seed%4 != 1 {
		return
	}
	for start := scratch.Interval - 5 - r.config.Seed/4%40; r.frame < start; {
		r.step(func() {})
	}
}

func (r *run) populate() {
	r.populatedAt = r.frame
	if r.has(Placed) {
		r.makeSpots()
	}
	for _, sp := range r.spots {
		r.spawn(sp.class, sp)
	}
	for range r.between(2, 20) {
		r.spawn(r.anyClass(), nil)
	}
	for range r.extraActors() {
		r.spawn(pick(r.dice, r.motes, r.walkers), nil)
	}
	for range r.firstPlayers() {
		r.addPlayer()
	}
}

const throng = 40

func (r *run) extraActors() int {
	switch {
	case r.has(Horde):
		return 4300
	case r.has(Crowd):
		return r.between(50, 140)
	case r.has(Marathon):
		return 40
	}
	return 0
}

func (r *run) firstPlayers() int {
	switch {
	case r.has(Throng):
		return throng
	case r.has(Stragglers):
		return 12
	case r.has(Horde):
		return 2
	case r.has(Workers):
		return r.between(2, 4)
	}
	return r.between(1, 3)
}

func (r *run) frameTime() time.Duration { return time.Second / time.Duration(r.rules.tickRate) }

// step plays one frame: the server's, in which the game acts, and each client's.
func (r *run) step(game ...func()) {
	r.frame++
	r.now = r.now.Add(r.frameTime())
	r.server.Receive(r.now.Add(r.serverClock.offset), onTrueTime{r.network, r})
	r.stopIfFailed()
	if r.mishaps.tasks != 0 {
		r.fail(soundness, "%d of the tasks given to Do have not run", r.mishaps.tasks)
	}
	for _, s := range r.joined {
		r.checkHandled(s)
		if r.has(Inputs) {
			r.checkInput(s)
		}
	}
	for _, act := range game {
		act()
	}
	r.beforeSend()
	gameTime := r.server.Time()
	r.server.Send(r.now.Add(r.serverClock.offset), r.network)
	r.stopIfFailed()
	if r.mishaps.unreported != 0 {
		r.fail(soundness, "%d of the game's panics have no fault with a stack", r.mishaps.unreported)
	}
	r.afterSend()
	r.checkRewind(gameTime)
	for _, p := range r.players {
		p.step()
	}
	r.stepGateways()
	if r.has(SimplePaths) {
		r.sights = append(r.sights, r.hashSights())
	}
	if r.config.AfterFrame != nil {
		r.config.AfterFrame(r.server)
	}
}

func (r *run) beforeSend() {
	for _, s := range r.joined {
		if r.has(Levels) {
			r.hearLevels(s)
		}
	}
	for _, a := range r.actors {
		if a.dead {
			continue
		}
		if a.class == r.pawns && a.doomed || a.class != r.pawns && a.written {
			a.commit()
		}
		r.dropLasting(a)
		for _, part := range a.parts {
			if part.written {
				part.commit()
			}
		}
	}
}

func (r *run) afterSend() {
	for _, a := range r.actors {
		if a.class == r.pawns && !a.dead && !a.doomed { // the server writes Handled until it commits
			r.checkHandledIsKept(a)
			a.commit()
		}
		if a.usable() && a.pending > 0 {
			r.fail(scheduling, "%v has a position, and was not polled", a)
		}
	}
	r.admit()
	r.followReload()
	for _, s := range r.joined {
		r.look(s)
		r.noteUnowned(s)
	}
	if r.has(Gateways) {
		r.playGateways()
	} else {
		r.judgeAll()
	}
	var digest uint64
	for _, s := range r.sessions {
		if s.kickedAt == r.frame {
			r.setPawn(s, nil)
		}
		digest = mix(digest, s.wire.digest)
	}
	r.digests = append(r.digests, digest)
	r.checkQueries()
	r.endFrame()
}

// judgeAll is for a server that sends its clients their packets itself.
func (r *run) judgeAll() {
	for _, s := range r.joined {
		r.readStatuses(s)
		r.judge(s)
	}
	for _, s := range r.sessions {
		if s.kickedAt == r.frame {
			r.judgeLastFrame(s)
		}
		r.checkWire(s)
	}
}
