package shardsim

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/repgraph/repgraph/internal/cellmap"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/kv"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

// A server is one game server's process.
type server struct {
	process
	*replication.Server
	introspect.Shard
	*build
	client *kv.Client
	// slowness is how long each of its frames seems to take.
	slowness, clock                  time.Duration
	isPlaying, isDraining, isClosing bool

	// checkpoints has the run's count of deeds as each was stored.
	checkpoints map[uint64]uint64
	// A server that is dead to the store keeps its deeds up to lastDeed.
	isDead   bool
	lastDeed uint64
}

func (r *run) addServer() {
	s := &server{build: r.build, client: r.store.NewClient(), checkpoints: map[uint64]uint64{}, slowness: time.Duration(r.IntN(40)) * time.Millisecond}
	endpoint := s.start(r, fmt.Sprint("server ", len(r.servers)))
	s.client.Stale, s.client.Failure, s.client.Delay = r.storeFaults.Stale, r.storeFaults.Failure, r.storeFaults.Delay
	var err error
	s.Server, err = replication.NewServer(s.Schema, replication.ServerConfig{Policy: r.policy, Workers: 1, Logger: r.logger(s.name)})
	r.must(err)
	s.Shard, err = s.Tools(introspect.Key{}).ShareWorld(endpoint, introspect.ShardConfig{
		Store: s, Grid: cellmap.Grid{West: -halfWidth, South: -halfHeight, Side: cellSide, Columns: 4, Rows: 2}, Name: s.name,
		Populate: s.populate, Checkpoint: time.Duration(r.between(5, 30)) * 100 * time.Millisecond, CoolDown: 3 * time.Second,
		Clock:      func() time.Time { s.clock += s.slowness; return time.Time{}.Add(1 + s.clock) },
		Background: func(f func()) { f() },
	})
	r.must(err)
	s.watch(endpoint)
	s.setHooks()
	r.servers = append(r.servers, s)
}

// Start implements [kv.Store]. So small a world is saved in one frame, and that is the one before this request.
func (s *server) Start(request kv.Request) kv.Operation {
	if request.Kind == kv.WriteBlob {
		number, _ := strconv.ParseUint(request.Key[strings.LastIndexByte(request.Key, '.')+1:], 10, 64)
		if _, isRetry := s.checkpoints[number]; !isRetry {
			s.checkpoints[number] = s.run.deeds
		}
	}
	return s.client.Start(request)
}

func (s *server) setHooks() {
	r := s.run
	s.OnFault(func(err error) {
		if s.build != r.build && strings.Contains(err.Error(), "waits for a server of a build that can") {
			r.reached["heir of too old a build"]++
		} else if !errors.Is(err, s.Err()) {
			r.note(soundness, "%s reports: %v", s.name, err)
		}
	})
	s.OnJoin(s.welcome)
	s.OnLeave(func(c *replication.Conn, why netcore.Reason) {
		r.log("%s: %s leaves: %v", s.name, c.Peer().Identity, why)
		r.playerOf(c).hasLeft = true
		for _, a := range slices.Collect(c.Owned()) {
			if !s.isClosing { // the world has been saved with them
				s.destroy(a)
			}
		}
	})
	s.OnDepart(func(h replication.Handover) {
		r.log("%s hands over %v and %d players", s.name, idsOf(h.Actors), len(h.Conns))
		r.departedIn = r.frame
	})
	s.OnArrive(s.arrive)
	s.CarryActorData(func(a replication.AnyActor) []byte { return fmt.Append(nil, a.ID()) }, func(a replication.AnyActor, data []byte) {
		if string(data) != fmt.Sprint(a.ID()) {
			r.note(oneWriter, "actor %d comes with the data of %s", a.ID(), data)
		}
	})
	s.orders.Handle(s.Server, func(c *replication.Conn, order serial) {
		r.log("%s runs command %d of %s", s.name, order.N, c.Peer().Identity)
		r.playerOf(c).ran = append(r.playerOf(c).ran, numbered{s.did(), order.N})
	})
	s.questions.Handle(s.Server, func(_ *replication.Conn, question serial) (serial, error) { return question, nil })
	s.deliveries.Handle(s.Server, func(u replication.Actor[unit], m serial) { r.noteDelivery(s, u.ID(), m.N) })
}

func idsOf(actors []replication.AnyActor) (ids []replication.ID) {
	for _, a := range actors {
		ids = append(ids, a.ID())
	}
	return ids
}

func (s *server) populate() {
	s.run.foundings = append(s.run.foundings, s.did())
	s.noteHeld(s.banners.Spawn(s.Server, banner{}).ID(), 0)
	for range 12 {
		s.spawn(s.run.somewhere(), nil)
	}
}

func (r *run) somewhere() spatial.Vec3 {
	return spatial.Vec3{X: float64(r.between(-halfWidth, halfWidth)), Y: float64(r.between(-halfHeight, halfHeight))}
}

// someStride is up to about 60 a second along each axis.
func (r *run) someStride() stride {
	most := 60 / r.tickRate
	return stride{int8(r.between(-most, most)), int8(r.between(-most, most))}
}

func (s *server) spawn(at spatial.Vec3, owner *replication.Conn) replication.Actor[unit] {
	r, state := s.run, unit{Pos: at, Secret: 1}
	if owner != nil {
		state.Owner = r.playerOf(owner).number
	}
	u := s.units.Spawn(s.Server, state)
	if hasGear := r.chance(0.5); hasGear && s.build == first {
		gears.Attach(u, gear{})
	} else if hasGear {
		nextGears.Attach(u, nextGear{})
	}
	if owner != nil {
		r.must(u.SetOwner(owner))
	}
	r.log("%s spawns %d at %v for player %d", s.name, u.ID(), at, state.Owner)
	s.noteHeld(u.ID(), 0)
	return u
}

func (s *server) destroy(a replication.AnyActor) {
	for _, rider := range slices.Collect(a.Riders()) {
		s.destroy(rider)
	}
	if a.Alive() {
		s.run.log("%s destroys %d", s.name, a.ID())
		s.noteEnd(a.ID())
		a.Destroy()
	}
}

func (s *server) welcome(c *replication.Conn) {
	s.run.log("%s: %s joins", s.name, c.Peer().Identity)
	s.run.playerOf(c).joins = append(s.run.playerOf(c).joins, s.did())
	if !c.Pawn().Alive() {
		c.Possess(s.spawn(s.run.somewhere(), c))
	}
}

func (s *server) arrive(h replication.Handover) {
	r := s.run
	r.log("%s gets %v and %d players; restored %v, missed %d", s.name, idsOf(h.Actors), len(h.Conns), h.Restored, h.Missed)
	r.reached[map[bool]string{false: "handover", true: "restore"}[h.Restored]]++
	r.reached["handover of a player"] += len(h.Conns)
	if h.Missed > 0 && r.isCalm() {
		r.note(seamless, "%v miss %d frames on their way to %s", idsOf(h.Actors), h.Missed, s.name)
	}
	for _, a := range h.Actors {
		s.checkWear(a, h.Restored)
		st := stampOf(a)
		if s.noteHeld(a.ID(), st.Version); h.Restored {
			st.Life = uint32(s.Status().Map.Generation)
		}
	}
}

// stampOf marks the actor as edited.
func stampOf(a replication.AnyActor) *stamp {
	if u, ok := unitOf(a); ok {
		return &u.Edit().stamp
	}
	b, ok := first.banners.Of(a)
	if !ok {
		b, _ = next.banners.Of(a)
	}
	return &b.Edit().stamp
}

// actors returns those that the server writes.
func (s *server) actors() (all []replication.AnyActor) {
	for u := range s.units.All(s.Server) {
		all = append(all, u.AnyActor)
	}
	for b := range s.banners.All(s.Server) {
		all = append(all, b.AnyActor)
	}
	return all
}

// step plays a frame, and more if the other servers are ahead, as [replication.Server.Run] would.
func (s *server) step() {
	r := s.run
	for again := s.isRunning(); again; again = s.isPlaying && s.isRunning() && !s.NextDue().IsZero() && !s.NextDue().After(r.now) {
		if !s.isPlaying {
			s.isPlaying, _ = s.Prepare(r.now)
		}
		if s.isPlaying {
			s.playFrame()
		}
		if err := s.Err(); err != nil || s.isClosing && !s.Closing() {
			r.log("%s ends: %v", s.name, err)
			s.hasEnded = true
			r.checkEnd(s, err)
		}
	}
}

func (s *server) playFrame() {
	r := s.run
	s.Receive(r.now)
	if s.Err() == nil && !s.isClosing && r.isActive {
		s.moveAll()
		s.act()
	}
	s.Send(r.now)
	if s.isDraining && !s.isClosing && s.Status().Drained {
		r.reached["drained"]++
		s.close()
	}
}

func (s *server) close() {
	s.run.log("%s closes", s.name)
	s.isClosing = true
	s.Close()
}

func (s *server) moveAll() {
	for c := range s.Conns() {
		if pawn := s.units.Pawn(c); pawn.Alive() {
			walk(pawn.Edit(), s.strides.Of(c))
		}
	}
	for _, a := range s.actors() {
		st := stampOf(a)
		st.Version++
		s.noteHeld(a.ID(), st.Version)
		for part := range a.Subobjects() {
			if g, ok := gears.Of(part); ok {
				g.Edit().Version = st.Version
			} else if g, ok := nextGears.Of(part); ok {
				*g.Edit() = nextGear{Wear: 1, Version: st.Version}
				s.run.worn[part.ID()] = s.run.worn[part.ID()] || !s.isDead
			}
		}
		if u, ok := unitOf(a); ok && u.Get().Owner == 0 && !u.Carrier().Alive() {
			state := u.Edit()
			if s.run.often(0.3) {
				course := s.run.someStride()
				state.Course = spatial.Vec3{X: float64(course.X), Y: float64(course.Y)}
			}
			state.moveBy(state.Course.X, state.Course.Y)
		}
	}
}

// act does a few things at random.
func (s *server) act() {
	r := s.run
	u, c := pick(r, slices.Collect(s.units.All(s.Server))), pick(r, slices.Collect(s.Conns()))
	isFree := u.Alive() && u.Get().Owner == 0 && !u.Carrier().Alive()
	switch {
	case r.often(0.4):
		s.spawn(r.somewhere(), nil)
	case isFree && r.often(0.4):
		s.destroy(u.AnyActor)
	case isFree && r.often(0.2):
		u.Edit().Pos = r.somewhere()
	case isFree && r.often(0.1):
		s.noteHeld(s.units.SpawnOn(u, unit{Secret: 1}).ID(), 0)
	case c != nil && r.often(0.1):
		s.spawn(r.somewhere(), c)
	case c != nil && r.often(0.2):
		hidden := s.spawn(c.Pawn().WorldPosition(), nil)
		r.must(hidden.SetHidden(c, true))
		r.playerOf(c).vetoes[hidden.ID()] = s.did()
	}
	s.speak(c)
}

func (s *server) speak(c *replication.Conn) {
	r := s.run
	if c != nil && r.often(3) {
		r.must(s.whispers.To(c, r.noteCall(s, false, r.playerOf(c))))
	}
	if c != nil && c.Pawn().Alive() && r.often(1) {
		r.must(s.nudges.To(c, s.units.Pawn(c), r.noteCall(s, true, r.playerOf(c))))
	}
	if r.often(0.7) {
		r.must(s.heralds.ToAll(s.Server, r.noteCall(s, false, nil)))
	}
	if target := pick(r, r.units); target.ID() != 0 && r.often(3) {
		r.must(s.deliveries.SendTo(s.Server, target, r.noteMessage(s, target.ID())))
	}
}
