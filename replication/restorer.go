package replication

import (
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/saving"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A restorer puts a loaded save into a server's world. All that could stop it has been
// checked, so whatever else goes wrong is a fault of one object.
type restorer struct {
	server *Server
	// find returns the connection that a save has under a name, or nil.
	find func(name string) *Conn
}

// newRestorer returns one for a save that names connections by their identities.
func newRestorer(s *Server) *restorer {
	present := map[string]*Conn{}
	for c := range s.Conns() {
		present[c.Peer().Identity] = c
	}
	return &restorer{s, func(identity string) *Conn {
		if c := present[identity]; c != nil {
			return c
		}
		c, err := s.absentees.reserve(identity)
		s.Report(err)
		return c
	}}
}

// restore returns the new actors. They are all made first, since their facts name each other.
func (r *restorer) restore(loaded *saving.Loaded) (actors []AnyActor) {
	s := r.server
	defer s.log.Release(s.log.Hold())
	for _, group := range loaded.Groups {
		s.Report(s.AddGroup(group))
	}
	for _, saved := range loaded.Objects {
		if f := saved.Facts; f != nil && f.Placed != nil && f.Parent == 0 {
			s.world.ExpectPlaced(saved.ID, wire.Placement(*f.Placed))
		}
	}
	for i := range loaded.Objects {
		if o := r.create(&loaded.Objects[i]); o != nil && o.Root() == o {
			actors = append(actors, handleOf(o))
			if !s.roster.isEmpty() {
				o.NoteReturn()
			}
		}
	}
	for _, t := range loaded.Tombstones {
		at := wire.Placement{Level: t.Level, Name: t.Name}
		s.world.RestoreTombstone(store.Tombstone{Placement: at, ID: ID(t.ID), Class: t.Class, Home: t.Home, Reach: t.Reach})
	}
	r.restorePlaces(loaded)
	players := make([]*Conn, len(loaded.Players))
	for i := range players {
		players[i] = r.restorePlayer(&loaded.Players[i])
	}
	for _, saved := range loaded.Objects {
		if saved.Facts != nil {
			r.restoreFacts(handleOf(s.world.Find(saved.ID)), saved.Facts)
		}
	}
	for i, c := range players {
		if c != nil {
			s.Report(c.errorOf(c.restoreTeam(&loaded.Players[i])))
		}
	}
	loaded.SetData()
	return actors
}

// create returns the object, or nil if it is refused.
func (r *restorer) create(saved *saving.Object) *store.Object {
	s := r.server
	var at *wire.Placement
	var parent ID
	if f := saved.Facts; f != nil {
		at, parent = (*wire.Placement)(f.Placed), ID(f.Parent)
	}
	first := saved.State
	if !saved.PlacedState.IsNil() {
		first = saved.PlacedState
	}
	to := s.world.Find(parent)
	if parent != 0 && to == nil {
		return nil
	}
	o := saved.Class.Restore(saved.ID, first)
	switch {
	case to == nil:
		s.publisher.spawn(o, at)
	case at == nil:
		s.world.Attach(o, to, "")
	default:
		s.world.Attach(o, to, at.Name)
	}
	if o.IsDying() {
		return nil
	}
	if first != saved.State {
		o.TakeState(saved.State)
		o.Mark()
	}
	return o
}

// restorePlaces seats the riders, and then tells the driver where they are in the world, and
// where placed actors have got to, so that a search finds them before the next commit.
func (r *restorer) restorePlaces(loaded *saving.Loaded) {
	s := r.server
	var displaced []*store.Object
	for _, saved := range loaded.Objects {
		if saved.Facts == nil || saved.Facts.Ride == nil && saved.PlacedState.IsNil() {
			continue
		}
		o := s.world.Find(saved.ID)
		if handleOf(o).checkActor() != nil {
			continue
		}
		if saved.Facts.Ride != nil {
			r.restoreRide(o, saved.Facts.Ride)
		}
		displaced = append(displaced, o)
	}
	for _, o := range displaced {
		s.publisher.locate(o)
	}
}

// restoreRide puts a rider back on its carrier or, if it cannot, where it was in the world.
func (r *restorer) restoreRide(rider *store.Object, ride *savefile.Ride) {
	s := r.server
	if carrier := handleOf(s.world.Find(ID(ride.Carrier))); carrier.checkActor() == nil && !s.Graph().IsTornOff(carrier.InGraph()) {
		err := s.publisher.mount(rider, carrier.o)
		if err == nil {
			return
		}
		s.publisher.reportOn(rider, err)
	}
	rider.Class().Def().Layout.Rebase(rider.State(), ride.Basis(), s.world.Height())
	rider.Mark()
}

func (r *restorer) restoreFacts(h AnyActor, f *savefile.Facts) {
	s := r.server
	if !h.Alive() {
		return
	}
	if f.Key != nil {
		s.Report(h.o.RestoreKey(store.SavedKey(*f.Key)))
	}
	if f.Condition != "" {
		s.Report(h.SetCondition("", f.Condition))
	}
	r.restoreChosen(h, "", f.ShownTo)
	for _, rule := range f.Fields {
		if rule.Condition != nil {
			s.Report(h.SetCondition(rule.Field, *rule.Condition))
		}
		r.restoreChosen(h, rule.Field, rule.ShownTo)
		s.Report(h.SetReplicated(rule.Field, !rule.Off))
	}
	for _, key := range f.PlacedNames {
		h.o.RestorePlacedName(wire.Key(key))
	}
	if f.Autonomous {
		s.Report(h.SetAutonomous(true))
	}
	if f.SharedWith != "" {
		s.Report(s.AddGroup(f.SharedWith))
		h.shareWith(f.SharedWith)
	}
	if f.Graph != nil {
		s.Report(h.errorOf(facts.In(s.Graph()).RestoreFacts(facts.Handle(h.InGraph()), f.Graph, r)))
	}
}

func (r *restorer) restoreChosen(h AnyActor, field string, identities []string) {
	if len(identities) == 0 {
		return
	}
	chosen := make([]store.Handle, len(identities))
	for i, identity := range identities {
		chosen[i] = store.Handle(r.Conn(identity))
	}
	r.server.Report(h.showTo(field, chosen))
}

// restorePlayer gives a connection all but its team, and returns it. That is nil if the driver refuses one.
func (r *restorer) restorePlayer(p *savefile.Player) *Conn {
	s, c := r.server, r.conn(p.Identity)
	if c == nil {
		return nil
	}
	if before := c.team.group; before != "" && p.Team.Group != "" && before != p.Team.Group {
		s.Report(s.driver.tuner.SetMember(c.InGraph(), before, false))
	}
	if pawn := handleOf(s.world.Find(ID(p.Pawn))); pawn.checkActor() == nil && pawn.possessor() == nil {
		err := c.takeInDriver(pawn, nil)
		if err == nil {
			c.setPawn(pawn)
		}
		s.Report(c.errorOf(err))
	}
	s.Report(c.errorOf(facts.In(s.Graph()).RestoreConnFacts(facts.Handle(c.InGraph()), &p.Graph, r)))
	return c
}

// restoreTeam comes last, once the pawn has its groups. A connection keeps a team that the save does not replace.
func (c *Conn) restoreTeam(p *savefile.Player) error {
	if t := p.Team; t.Group != "" && c.server.driver.IsMember(c.InGraph(), t.Group) {
		if uint64(c.pawn.ID()) == p.Pawn {
			c.team = team{group: t.Group, addedPawn: t.AddedPawn, sharedPawn: t.SharedPawn, sharedBefore: c.server.roster.groupRefs.to(t.SharedBefore)}
			return nil
		}
		c.team.group = t.Group
	}
	return c.joinTeamWithPawn()
}

// conn returns the connection that has an identity, or is to. There is none for "".
func (r *restorer) conn(identity string) *Conn {
	if identity == "" {
		return nil
	}
	return r.find(identity)
}

// Conn implements [facts.Handles].
func (r *restorer) Conn(identity string) facts.Handle {
	if c := r.conn(identity); c != nil {
		return facts.Handle(c.InGraph())
	}
	return facts.Handle{}
}

// Actor implements [facts.Handles].
func (r *restorer) Actor(id uint64) facts.Handle {
	if o := r.server.world.Find(ID(id)); o != nil && !o.IsGhost() {
		return facts.Handle(o.Handle())
	}
	return facts.Handle{}
}
