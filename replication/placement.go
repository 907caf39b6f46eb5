package replication

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
)

// PlaceReplica is a client's half of [Class.Place], with the same placement and
// state. The replica is present at once, and stays so while it is irrelevant,
// but is [AnyReplica.Stale] until it enters. It enters and leaves as the server
// starts and stops updating it. If the client hears of its destruction while it is
// irrelevant, it enters and leaves at once.
//
// The replica stands for the name. It serves each actor that the server places
// there, unless one is torn off, or is still deferred with calls to deliver when
// the next arrives. Placing the name again returns it, and has it start from the
// new state if it has not entered.
//
// Place a level's replicas before [Client.LoadLevel], and those in no level
// before connecting; otherwise their whole state is sent.
func (c *Class[T]) PlaceReplica(client *Client, at Placement, state T) (Replica[T], error) {
	if err := at.check(); err != nil {
		return Replica[T]{}, err
	}
	if c.def.subobject {
		return Replica[T]{}, &Fault{Class: c.def.name, Err: errors.New("it is a subobject; use AttachPlacedReplica")}
	}
	data, err := client.levelDataOf(&c.def, reflect.ValueOf(&state).Elem())
	if err != nil {
		return Replica[T]{}, err
	}
	return replicaOf[T](client.world.place(at, data)), nil
}

// AttachPlacedReplica is a client's half of [Class.AttachPlaced].
func (c *Class[T]) AttachPlacedReplica(parent AnyReplica, name string, state T) (Replica[T], error) {
	if parent.r == nil || parent.r.placement == nil || parent.r.actor().placement == nil || !c.def.subobject {
		return Replica[T]{}, &Fault{Class: c.def.name, Err: errors.New("a placed subobject needs the Subobject option and a placed parent")}
	}
	client := parent.r.class.client
	data, err := client.levelDataOf(&c.def, reflect.ValueOf(&state).Elem())
	if err != nil {
		return Replica[T]{}, err
	}
	return replicaOf[T](client.world.placePart(parent.r, Placement{Name: name}.key(), data)), nil
}

// levelData is what the game placed under one name.
type levelData struct {
	class    *replicaClass
	baseline reflect.Value // points to the state
	checksum uint32
}

func (c *Client) levelDataOf(def *classDef, state reflect.Value) (data levelData, err error) {
	number, err := c.catalog.numberOfClass(def)
	if err != nil {
		return data, err
	}
	data.class = c.world.classes[number]
	data.baseline, err = startingState(def.layout, state)
	if err == nil {
		data.checksum, err = checksumOf(def, layout.PtrOf(state.Addr()))
	}
	if err != nil {
		return data, &Fault{Class: def.name, Err: err}
	}
	return data, nil
}

// A placement is a client's copy of one name in the level data, and what the
// server has said of that name.
type placement struct {
	levelData
	key     placedKey
	replica *replica
	shown   reflect.Value // points to the state it last left with, if it has left
	buried  bool          // the game has been told that the replica's actor is gone

	level *placedLevel
	parts map[placedKey]*placement // an actor's placed subobjects
	actor *placement               // a subobject's actor

	// These are an actor's. The replica follows them when it is between stays.
	id      layout.ID // of the last actor that the server has placed there
	gone    bool      // that one is destroyed
	bound   layout.ID // of the actor that the replica stands for
	leftAt  uint64    // the client's last frame in which the replica left
	pending bool      // it is listed to be reconciled
}

// A placedLevel is a level that a client has loaded, or has placed replicas in.
type placedLevel struct {
	name    string
	loaded  bool
	hasNews bool // it has copies that the server has not been told of
	copies  []*placement
}

// placements are all of a client's.
type placements struct {
	byKey  map[placedKey]*placement
	levels map[string]*placedLevel
	loaded int
	// arrived has the placed actors that came with no copy to take their state.
	arrived map[placedKey]*replica

	withNews []*placedLevel
	pending  []*placement
	nextTime []*placement // pending from the next frame
	frame    uint64
}

func newPlacements() placements {
	return placements{byKey: map[placedKey]*placement{}, levels: map[string]*placedLevel{}, arrived: map[placedKey]*replica{}, frame: 1}
}

func (ps *placements) level(name string) *placedLevel {
	if ps.levels[name] == nil {
		ps.levels[name] = &placedLevel{name: name, loaded: name == ""}
	}
	return ps.levels[name]
}

func (ps *placements) isLoaded(name string) bool {
	level := ps.levels[name]
	return level != nil && level.loaded
}

// standing reports whether a placed replica is there even without the server.
func (p *placement) standing() bool {
	switch {
	case p == nil || p.buried:
		return false
	case p.actor != nil:
		return p.actor.standing()
	}
	return !p.gone && p.level.loaded
}

// rememberShown keeps the state that a replica leaves with. The game goes on
// showing that, so it is what the next enter is a change from.
func (p *placement) rememberShown(r *replica) {
	p.shown = newState(r.class.def.layout)
	r.class.copyState(layout.PtrOf(p.shown), r.state)
}

// lastShown returns a pointer to the state that the game last knew the replica in.
func (p *placement) lastShown() reflect.Value {
	if p.shown.IsValid() {
		return p.shown
	}
	return p.baseline
}

// adopt makes a replica the placement's own or, with nil, gives it a new one.
func (p *placement) adopt(r *replica) {
	if r == nil {
		r = p.class.newReplica()
		p.class.copyState(r.state, layout.PtrOf(p.baseline))
	}
	p.replica, r.placement, r.key = r, p, p.key
}

func (w *replicaWorld) place(at Placement, data levelData) *replica {
	ps, key := &w.placements, at.key()
	p := ps.byKey[key]
	if p == nil {
		p = &placement{key: key, level: ps.level(at.Level), id: w.client.session.glossary.placed[key]}
		ps.byKey[key] = p
		p.level.copies = append(p.level.copies, p)
	} else if p.class != data.class {
		w.disown(p)
		p.replica, p.parts, p.bound = nil, nil, 0
		if id := w.client.session.glossary.placed[key]; id >= p.id {
			p.id, p.gone = id, false // it may have been gone only for being of another class
		}
	}
	p.levelData = data
	if p.replica == nil {
		w.adoptArrival(p)
	}
	if p.replica.phase == absent {
		p.shown = reflect.Value{}
		w.restart(p)
	}
	if level := p.level; level.loaded && !level.hasNews {
		level.hasNews = true
		ps.withNews = append(ps.withNews, level)
	}
	return p.replica
}

// adoptArrival gives a new placement a replica: the one that the server has
// already sent for it, if there is one.
func (w *replicaWorld) adoptArrival(p *placement) {
	r := w.placements.arrived[p.key]
	if r == nil || r.class != p.class {
		p.adopt(nil)
		return
	}
	delete(w.placements.arrived, p.key)
	p.adopt(r)
	p.id, p.bound, p.gone, p.buried = r.id, r.id, false, false
}

func (w *replicaWorld) placePart(parent *replica, key placedKey, data levelData) *replica {
	root := parent.actor()
	actor := root.placement
	p := actor.parts[key]
	if p != nil && p.class == data.class {
		p.levelData = data
		if p.replica.phase == absent {
			p.shown, p.replica.parent = reflect.Value{}, parent
			w.resetCopy(p)
		}
		return p.replica
	}
	if p != nil {
		w.disown(p)
	}
	p = &placement{levelData: data, key: key, actor: actor}
	if actor.parts == nil {
		actor.parts = map[placedKey]*placement{}
	}
	actor.parts[key] = p
	for _, part := range root.parts {
		if part.key == key && part.class == data.class {
			p.adopt(part)
			return part
		}
	}
	p.adopt(nil)
	p.replica.root, p.replica.parent = root, parent
	return p.replica
}

// disown makes ordinary replicas of a placement's, and of its subobjects'.
func (w *replicaWorld) disown(p *placement) {
	for _, part := range p.parts {
		w.disown(part)
	}
	r := p.replica
	r.placement = nil
	switch {
	case r.phase == absent:
		w.unregister(r)
	case p.actor == nil:
		w.placements.arrived[p.key] = r
	}
}

// renew leaves a placement's replicas to the game, and gives it new ones.
func (w *replicaWorld) renew(p *placement) {
	w.disown(p)
	successors := map[*replica]*replica{}
	for _, q := range append(slices.Collect(maps.Values(p.parts)), p) {
		old := q.replica
		q.adopt(nil)
		q.shown, q.replica.parent, successors[old] = reflect.Value{}, old.parent, q.replica
	}
	for _, part := range p.parts {
		part.replica.root = p.replica
		part.replica.parent = cmp.Or(successors[part.replica.parent], p.replica)
	}
}

func (w *replicaWorld) setLoaded(level *placedLevel, loaded bool) {
	level.loaded = loaded
	if loaded {
		w.placements.loaded++
	} else {
		w.placements.loaded--
	}
	for _, p := range level.copies {
		if p.replica.phase != absent {
			continue
		}
		if loaded {
			p.id = max(p.id, w.client.session.glossary.placed[p.key])
			w.restart(p)
		}
		w.notePresence(p)
	}
}

// notePresence has references follow a copy that may have come or gone.
func (w *replicaWorld) notePresence(p *placement) {
	if r := p.replica; r.id != 0 && r.present() {
		w.client.notifier.appeared = append(w.client.notifier.appeared, r.id)
	} else {
		w.unresolve(r.id)
	}
	for _, part := range p.parts {
		w.notePresence(part)
	}
}

func (w *replicaWorld) forgetLevel(name string) {
	ps := &w.placements
	level := ps.levels[name]
	if level == nil {
		return
	}
	for _, p := range level.copies {
		w.disown(p)
		delete(ps.byKey, p.key)
	}
	level.copies = nil
	delete(ps.levels, name)
}
