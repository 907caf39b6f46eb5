package replication

import (
	"errors"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/spatial"
)

// A world is a server's objects.
type world struct {
	dirty   []*object
	byIndex []*object // actors, by the driver's index
	shared  sharedUpdates
	crew    commitCrew

	server     *Server
	stores     []*store // by class number
	byID       map[layout.ID]*object
	lastID     layout.ID
	symbols    symbolTable
	sites      sites
	sharedWith map[string]map[*object]struct{} // actors, by the group that sees their to=group fields

	newborn, called, dying []*object // in this frame
	committing             *object
	audit                  audit
	hooked                 bool
	nobody                 object // what the handles of failed look-ups point to
}

func (w *world) init(s *Server, serverID int) {
	w.server, w.byID, w.lastID = s, map[layout.ID]*object{}, layout.ID(serverID)
	w.symbols.world = w
	w.sharedWith = map[string]map[*object]struct{}{}
	w.nobody = object{store: &store{world: w}, generation: 1}
	for number, def := range s.catalog.classes {
		w.stores = append(w.stores, newStore(s, def, number))
	}
}

func (s *Server) storeOf(def *classDef) *store {
	number, err := s.catalog.numberOfClass(def)
	if s.report(err) != nil {
		return nil
	}
	return s.world.stores[number]
}

func (w *world) actor(a graph.Actor) *object {
	if int(a.Index) < len(w.byIndex) {
		if o := w.byIndex[a.Index]; o != nil && o.actor == a {
			return o
		}
	}
	return nil
}

// Actor returns the living object with an ID.
func (s *Server) Actor(id ID) (AnyActor, bool) {
	h := s.world.byID[layout.ID(id)].handle()
	return h, h.Alive()
}

// ActorOf returns the living actor that [Server.Graph] knows by a handle.
func (s *Server) ActorOf(a graph.Actor) (AnyActor, bool) {
	h := s.world.actor(a).handle()
	return h, h.Alive()
}

// begin gives a new object its ID and its first commit.
func (s *Server) begin(o *object) {
	w := &s.world
	w.lastID += 1 << layout.ServerBits
	o.id, w.committing = w.lastID, o
	w.byID[o.id] = o
	o.store.table.Commit(o.row, o.state, s.frame)
	if len(o.store.hooks) > 0 {
		o.mark()
	}
}

// abandon reports why a new object cannot be, and takes it back.
func (s *Server) abandon(o *object, err error) *object {
	s.fault(o, "", err)
	o.flags |= removed
	s.world.condemn(o)
	return nil
}

// spawn makes an actor of a new object, and returns it, or nil if it cannot.
func (s *Server) spawn(o *object, at *Placement) *object {
	w := &s.world
	if o.store.def.subobject {
		return s.abandon(o, errors.New("it is a subobject; add it to an actor with Attach"))
	}
	s.begin(o)
	if at != nil {
		if err := s.place(o, *at); err != nil {
			return s.abandon(o, err)
		}
	}
	var err error
	if o.actor, err = s.driver.Spawn(o.store.def.name, s.position(o)); err != nil {
		return s.abandon(o, err)
	}
	for int(o.actor.Index) >= len(w.byIndex) {
		w.byIndex, w.shared.byIndex = append(w.byIndex, nil), append(w.shared.byIndex, sharedUpdate{})
	}
	w.byIndex[o.actor.Index], w.shared.byIndex[o.actor.Index] = o, sharedUpdate{}
	o.flags |= newborn
	w.newborn = append(w.newborn, o)
	if at != nil && at.Level != "" {
		s.fail(o, s.driver.SetLevel(o.actor, at.Level))
	}
	return o
}

// fail reports err, if there is one, as a fault of o.
func (s *Server) fail(o *object, err error) {
	if err != nil {
		s.fault(o, "", err)
	}
}

// position returns where an actor is, as its clients will see it.
func (s *Server) position(o *object) spatial.Vec3 {
	if !o.store.positioned {
		return spatial.Vec3{}
	}
	x, y, z := o.store.table.Position(o.row)
	if s.up != spatial.UpZ && o.store.def.layout.Dimensions() == 2 {
		return s.up.Vec(x, y, 0)
	}
	return spatial.Vec3{X: x, Y: y, Z: z}
}

func (s *Server) destroy(o *object) {
	defer s.log.release(s.log.hold())
	if o.store.def.subobject {
		s.detach(o)
		return
	}
	s.world.condemn(o)
	// An actor with calls to deliver stays with the driver for one more step.
	if !o.hasCalls() {
		s.lastMove(o)
		s.remove(o)
	}
}

// lastMove tells the driver where an actor ends, which decides who gets it if it
// is being torn off.
func (s *Server) lastMove(o *object) {
	if o.is(dirty) && o.store.positioned {
		if s.world.committing = o; o.store.table.Commit(o.row, o.state, s.frame)&layout.Moved != 0 {
			_ = s.driver.Move(o.actor, s.position(o)) // if refused, it ends where it was
		}
	}
}

func (s *Server) remove(o *object) {
	if !o.is(removed) && s.driver.Destroy(o.actor) == nil {
		o.flags |= removed
	}
}

// condemn makes the handles of an object and its subobjects stale. Their state
// lasts to the end of the frame, as a tear-off or a call may still need it.
func (w *world) condemn(o *object) {
	if o.store.def.polled {
		o.mark() // no poll will see its last writes
	}
	o.generation++
	o.flags |= dying
	w.dying = append(w.dying, o)
	delete(w.byID, o.id)
	x := o.extras
	if x == nil {
		return
	}
	delete(o.store.byKey, x.key)
	if st := o.site(); st != nil {
		w.vacate(st)
	}
	for child := x.firstChild; child != nil; child = child.extras.part.nextSibling {
		w.condemn(child)
	}
}

// endFrame forgets the frame's calls, and frees what was destroyed in it.
func (s *Server) endFrame() {
	w := &s.world
	for _, o := range w.newborn {
		o.flags &^= newborn
	}
	for _, o := range w.called {
		clear(o.extras.calls)
		o.extras.calls = o.extras.calls[:0]
	}
	for i := 0; i < len(w.dying); i++ { //nolint:intrange // the driver's observers may destroy more
		if o := w.dying[i]; !o.store.def.subobject {
			s.remove(o)
		}
	}
	if len(w.dying) > 0 { // one marked since the commit would be listed twice once it is reused
		w.dirty = slices.DeleteFunc(w.dirty, func(o *object) bool { return o.is(dying) })
	}
	for _, o := range w.dying {
		if w.actor(o.actor) == o {
			w.byIndex[o.actor.Index] = nil
		}
		w.sites.bury(o)
		w.unshare(o)
		o.store.give(o)
	}
	s.forgetLevels()
	w.newborn, w.called, w.dying = w.newborn[:0], w.called[:0], w.dying[:0]
	if cap(w.newborn) > 1<<12 {
		w.newborn = nil // as large as a whole level, once
	}
}

// observe keeps up with what the game does to the driver directly.
func (s *Server) observe(e graph.Event) {
	switch o := s.world.actor(e.Actor); {
	case e.Kind == graph.GroupChanged:
		s.groupChanged(e.Group)
	case e.Kind == graph.GroupRemoved:
		s.groupRemoved(e.Group)
	case e.Kind == graph.Disconnecting:
		if c := s.ConnOf(e.Conn); c != nil {
			c.Kick("the game removed the connection from its graph")
		}
	case o == nil:
	case e.Kind == graph.OwnerChanged:
		o.more().owner = s.driver.Owner(e.Actor)
		s.audienceChanged(o)
	case e.Kind == graph.ActorDestroyed:
		if o.flags |= removed; !o.is(dying) {
			s.world.condemn(o)
		}
	}
}
