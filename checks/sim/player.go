package sim

import (
	"strconv"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/replication"
)

// A player is one client, through all its sessions.
type player struct {
	*run
	build       build
	client      *replication.Client
	link        *memory.Client
	session     *session
	heir        *session // its next, after a restart
	returnAt    time.Time
	triesResume bool      // on the restarted server
	recorder    *recorder // nil for most

	levels []string
	copies map[*spot]*placedCopy
	// entered has nil for a replica that enters only to say that it is gone.
	entered  map[replication.AnyReplica]*object
	notified map[replication.AnyReplica]replication.ID // of a reference to this, which has stayed since
	deferred []deferral
	picture  picture

	redialled   bool // since its last frame
	hung        bool // it will never run again
	pausedUntil time.Time
	clock       clock
	fast        bool    // it draws many frames in each of the server's
	samples     bool    // it makes inputs
	thrown      *mishap // the first of the call under way
}

type deferral struct {
	replica replication.AnyReplica
	until   uint64
}

func (r *run) addPlayer() {
	p := &player{
		run: r, build: r.newBuild(), copies: map[*spot]*placedCopy{},
		entered: map[replication.AnyReplica]*object{}, notified: map[replication.AnyReplica]replication.ID{},
	}
	config := replication.ClientConfig{Timeout: timeout}
	if r.has(SlowClients) && r.flip() {
		var clock time.Time // each look at it takes a millisecond
		config.TimeLimit, config.Now = r.milliseconds(3)+2*time.Millisecond, func() time.Time {
			clock = clock.Add(time.Millisecond)
			return clock
		}
	}
	if r.has(Teleports) && (r.config.Seed+uint64(len(r.players)))%3 == 0 {
		config.InterpolationDelay = 100 * time.Millisecond
	}
	var err error
	p.client, err = replication.NewClient(p.build.schema, config)
	r.must(err)
	for _, c := range r.classes {
		for _, watch := range c.watch {
			watch(p)
		}
	}
	for _, call := range r.calls {
		call.Handle(p.client, func(m message) { p.onCall(replication.AnyReplica{}, m) })
	}
	p.client.OnFault(r.onFault)
	p.client.OnDisconnect(func(why error) {
		if !p.session.doomed && !p.redialled {
			p.fail(soundness, "%v lost its connection: %v", p.session, why)
		}
		p.checkLastCalls()
		p.startAfresh()
	})
	p.client.OnLevelRefused(p.onLevelRefused)
	p.watchOutages()
	p.samples = r.has(Inputs) && r.chance(0.8)
	if p.samples {
		r.strokes.Sample(p.client, p.makeInput)
	}
	p.placeAll()
	p.fast = r.has(FastClients) && len(r.players) > 0 && r.flip()
	if len(r.players) == 0 && r.config.Record != nil {
		p.recorder = newRecorder(p)
	}
	r.players = append(r.players, p)
	p.dial()
}

func (p *player) newSession() *session {
	s := &session{index: len(p.sessions), identity: len(p.sessions), player: p, wire: wire{allowed: map[uint64]struct{}{}}}
	s.levels = newLevelNews()
	p.sessions = append(p.sessions, s)
	return s
}

// dial starts a new session, which ends the last.
func (p *player) dial() {
	if p.session != nil {
		p.session.doomed = true
		p.session.commandsOwed = p.session.commandsOwed && !p.client.Closing()
	}
	s := p.heir
	if s == nil {
		s = p.newSession()
	}
	p.session, p.heir, p.redialled = s, nil, true
	p.connect(s)
}

// connect gives the client a new link.
func (p *player) connect(s *session) {
	conditions := p.newConditions()
	if p.healing || p.has(Throng) && p.frame == p.populatedAt { // a throng joins in one frame
		conditions = netcore.Conditions{}
	}
	p.log("%v dials, over %+v", s, conditions)
	if p.has(Gateways) {
		s.gateway = pickIf(p.dice, p.gateways, (*gateway).takesPlayers)
		p.log("%v comes through %v", s, s.gateway)
	}
	p.openLink(s, conditions)
}

// openLink dials a session's gateway, or else the server.
func (p *player) openLink(s *session, conditions netcore.Conditions) {
	network := p.network
	if s.gateway != nil {
		network = s.gateway.network
	}
	dialled := s.gateway
	tap := func(direction memory.Direction, packet []byte) {
		if s.gateway == dialled { // one that it has left goes on sending down a cut link, by a seat that is no longer judged
			s.wire.tap(direction, packet)
		}
	}
	var err error
	p.link, err = network.Dial(memory.DialConfig{Identity: strconv.Itoa(s.identity), Conditions: conditions, Tap: tap})
	p.must(err)
}

// straggles reports whether it is the one client on a long path.
func (p *player) straggles() bool { return p.has(Stragglers) && p == p.players[0] }

// isRecordable reports whether it must do nothing that a recording cannot say.
func (p *player) isRecordable() bool { return p == p.players[0] }

func (p *player) newConditions() (c netcore.Conditions) {
	if p.has(Loss) {
		c.Loss = pick(p.dice, 0.05, 0.15, 0.25, 0.25)
	}
	if p.has(Duplication) {
		c.Duplication = pick(p.dice, 0.05, 0.25)
	}
	if p.has(Latency) {
		c.Latency = pick(p.dice, p.milliseconds(50), p.milliseconds(100), p.milliseconds(250), 500*time.Millisecond)
		c.Jitter = p.milliseconds(60)
	}
	if p.has(Reordering) {
		c.Reordering = pick(p.dice, 0.05, 0.25)
	}
	if p.straggles() {
		c.Latency, c.Loss = 50*time.Millisecond+p.milliseconds(250), 0.2 // only a loss shows a wrong base
	}
	if c != (netcore.Conditions{}) {
		p.longestTrip = max(p.longestTrip, 2*c.Latency+c.Jitter+100*time.Millisecond)
	}
	return c
}

func (p *player) running() bool { return !p.hung && !p.now.Before(p.pausedUntil) }

// active reports whether its client has a link that the game has not ended.
func (p *player) active() bool { return p.running() && !p.redialled && !p.session.doomed }

func (p *player) step() {
	if !p.running() {
		return
	}
	p.resume()
	p.endOutage()
	p.comeBack()
	if p.recorder == nil {
		p.receive(0)
	} else {
		p.survive(func() { p.recorder.receive(p) })
	}
	if p.redialled {
		for _, c := range p.copies {
			c.held = nil
		}
	}
	if p.redialled && !p.session.doomed {
		p.markLevels()
	}
	p.checkCopies()
	if p.has(References) {
		p.checkReferences()
	}
	p.redialled = false
	if p.samples {
		p.checkConfirmed()
	}
	if p.has(Teleports) {
		p.draw()
	}
	if p.session.usable() {
		p.checkNotLate()
		p.checkRenewal()
	}
	p.send(0)
	if p.fast && !p.healing {
		p.drawMoreFrames()
	}
}

// receive and send are the two halves of a frame that comes so long after the server's.
func (p *player) receive(after time.Duration) {
	p.survive(func() { p.client.Receive(p.now.Add(p.clock.offset+after), onTrueTime{p.link, p.run}) })
}

func (p *player) send(after time.Duration) { p.client.Send(p.now.Add(p.clock.offset+after), p.link) }

// drawMoreFrames fills the rest of the server's frame, with a command in each.
func (p *player) drawMoreFrames() {
	const each = time.Second / 540
	for after := each; after < p.frameTime(); after += each {
		p.reach("fast frame drawn")
		p.receive(after)
		if p.active() {
			p.plainCommand(replication.Unreliable)
		}
		p.send(after)
	}
}

// defers decides whether an actor that has arrived must wait to enter.
func (p *player) defers(replica replication.AnyReplica) bool {
	a := p.objects[replica.ID()].actor
	p.checkArrival(a, replica)
	if p.healing || p.chance(0.7) {
		return false
	}
	p.reach("enter deferred")
	p.log("%v: its enter is deferred", p.session.stay(a))
	p.deferred = append(p.deferred, deferral{replica, p.frame + uint64(p.between(1, 25))})
	return true
}

func (p *player) resume() {
	waiting := p.deferred[:0]
	for _, d := range p.deferred {
		if d.until > p.frame || p.redialled {
			waiting = append(waiting, d)
		} else {
			d.replica.Resume()
		}
	}
	p.deferred = waiting
}
