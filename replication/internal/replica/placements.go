package replica

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// Place returns the client's copy of a placed actor, made or started afresh from a state.
func (c *Client) Place(def *schema.Class, at wire.Placement, state reflect.Value) (*Object, error) {
	if err := at.Check(); err != nil {
		return nil, err
	}
	if def.Subobject {
		return nil, &fault.Fault{Class: def.Name, Err: errors.New("it is a subobject; use AttachPlacedReplica")}
	}
	data, err := c.levelDataOf(def, state)
	if err != nil {
		return nil, err
	}
	return c.world.place(at, data), nil
}

// PlacePart is [Client.Place] for a subobject.
func PlacePart(def *schema.Class, parent *Object, name string, state reflect.Value) (*Object, error) {
	if parent == nil || parent.placement == nil || parent.actor().placement == nil || !def.Subobject {
		return nil, &fault.Fault{Class: def.Name, Err: errors.New("a placed subobject needs the Subobject option and a placed parent")}
	}
	c := parent.class.client
	data, err := c.levelDataOf(def, state)
	if err != nil {
		return nil, err
	}
	return c.world.placePart(parent, wire.Placement{Name: name}.Key(), data), nil
}

// levelData is what the game placed under one name.
type levelData struct {
	class    *Class
	baseline reflect.Value // points to the state
	checksum uint32
}

func (c *Client) levelDataOf(def *schema.Class, state reflect.Value) (data levelData, err error) {
	number, err := c.catalog.NumberOfClass(def)
	if err != nil {
		return data, err
	}
	data.class = c.world.classes[number]
	data.baseline, err = schema.Quantized(def.Layout, state)
	if err == nil {
		data.checksum, err = wire.Checksum(def.Layout, layout.PtrOf(state.Addr()))
	}
	if err != nil {
		return data, &fault.Fault{Class: def.Name, Err: err}
	}
	return data, nil
}

// A placement is a client's copy of one name in the level data, and what the
// server has said of that name.
type placement struct {
	levelData
	key          wire.Key
	replica      *Object
	shown        reflect.Value // points to the state it last left with, if it has left
	goneReported bool          // the game has been told that the replica's actor is gone

	level *placedLevel
	parts map[wire.Key]*placement // an actor's placed subobjects
	actor *placement              // a subobject's actor

	// These are an actor's. The replica follows them when it is between stays.
	id      layout.ID // of the last actor that the server has placed there
	gone    bool      // that one is destroyed or torn off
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
	// loadMessage is the number of the Level message that told of its present load.
	loadMessage uint64
}

// placements are all of a client's.
type placements struct {
	byKey  map[wire.Key]*placement
	levels map[string]*placedLevel
	loaded int
	// arrived has the placed actors that came with no copy to take their state.
	arrived map[wire.Key]*Object

	withNews []*placedLevel
	pending  []*placement
	nextTime []*placement // pending from the next frame
	frame    uint64
}

func newPlacements() placements {
	return placements{byKey: map[wire.Key]*placement{}, levels: map[string]*placedLevel{}, arrived: map[wire.Key]*Object{}, frame: 1}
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

// isStanding reports whether a placed replica is there even without the server.
func (p *placement) isStanding() bool {
	switch {
	case p == nil || p.goneReported:
		return false
	case p.actor != nil:
		return p.actor.isStanding()
	}
	return !p.gone && p.level.loaded
}

// rememberShown keeps the state that a replica leaves with. The game goes on
// showing that, so it is what the next enter is a change from.
func (p *placement) rememberShown(r *Object) {
	p.shown = newState(r.class.def.Layout)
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
func (p *placement) adopt(r *Object) {
	if r == nil {
		r = p.class.newReplica()
		p.class.copyState(r.state, layout.PtrOf(p.baseline))
	}
	p.replica, r.placement, r.key = r, p, p.key
}

func (w *world) place(at wire.Placement, data levelData) *Object {
	ps, key := &w.placements, at.Key()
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
func (w *world) adoptArrival(p *placement) {
	r := w.placements.arrived[p.key]
	if r == nil || r.class != p.class {
		p.adopt(nil)
		return
	}
	delete(w.placements.arrived, p.key)
	p.adopt(r)
	p.id, p.bound, p.gone, p.goneReported = r.id, r.id, false, false
}

func (w *world) placePart(parent *Object, key wire.Key, data levelData) *Object {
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
		actor.parts = map[wire.Key]*placement{}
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
func (w *world) disown(p *placement) {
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
func (w *world) renew(p *placement) {
	w.disown(p)
	successors := map[*Object]*Object{}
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

func (w *world) setLoaded(level *placedLevel, loaded bool) {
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
func (w *world) notePresence(p *placement) {
	if r := p.replica; r.id != 0 && r.Present() {
		w.client.notifier.appeared = append(w.client.notifier.appeared, r.id)
	} else {
		w.unresolve(r.id)
	}
	for _, part := range p.parts {
		w.notePresence(part)
	}
}

func (w *world) forgetLevel(name string) {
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
