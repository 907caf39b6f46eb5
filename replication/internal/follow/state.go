package follow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// State is read as a client reads it, into the object's struct. The store then commits that as
// it would a game's write, so all that follows is a plain server's frame.

var errObject = fmt.Errorf("%w: it tells of an object that cannot be", relay.ErrMalformed)

func (f *Follower) update(o *store.Object, m *mirror.Mirror, bits []byte, names *relay.Symbols) (err error) {
	f.reader.ResetWithin(bits)
	bridge := f.dialect.bridge(o.Class().Number())
	if bridge == nil && f.captured == nil && m.ApplyNumbers(&f.reader, o.State(), f.world.Height()) {
		o.MarkNumbers()
		return f.reader.Err()
	}
	o.MarkAll()
	f.reader.Reset(bits)
	f.patches.Reset()
	var patch *mirror.Patch
	if bridge != nil {
		patch = bridge.ReadUpdate(&f.patches, &f.reader, cmp.Or(names, &noSymbols), f.world.Height(), new(convert.NewBudget(len(bits))))
		err = f.reader.Err()
	} else {
		patch, err = f.readUpdate(o, cmp.Or(names, &noSymbols))
	}
	if err != nil {
		return err
	}
	return f.apply(o, m, patch)
}

var noSymbols relay.Symbols

// open does not mark the object, which may not be in the world yet.
func (f *Follower) open(o *store.Object, m *mirror.Mirror, bits []byte, names *relay.Symbols) (err error) {
	f.reader.Reset(bits)
	f.patches.Reset()
	var patch *mirror.Patch
	if bridge := f.dialect.bridge(o.Class().Number()); bridge != nil {
		patch = bridge.ReadOpen(&f.patches, &f.reader, names, new(convert.NewBudget(len(bits))))
		err = f.reader.Err()
	} else {
		patch, err = f.patches.ReadOpen(&f.reader, f.layoutOf(o), names)
	}
	if err != nil {
		return err
	}
	return f.apply(o, m, patch)
}

func (f *Follower) apply(o *store.Object, m *mirror.Mirror, patch *mirror.Patch) error {
	err := m.Apply(patch, o.State(), layout.Ptr{}, nil)
	for _, fault := range patch.Faults() {
		f.host.Report(o.Fault(fault.Field, fault.Err))
	}
	return err
}

// newObject returns one with the state that it begins with. That is as it was placed, if it was.
func (f *Follower) newObject(object *relay.Object, isSubobject bool, names *relay.Symbols) (*store.Object, error) {
	classes, open := f.world.Classes(), object.Open
	if open == nil || open.Class < 0 || open.Class >= len(classes) || classes[open.Class].Def().Subobject != isSubobject ||
		object.ID == 0 || object.ID > layout.MaxID || f.world.Find(object.ID) != nil {
		return nil, errObject
	}
	o, bits := classes[open.Class].NewBlank(object.ID), object.Bits
	if f.keepsGhosts {
		o.MakeGhost()
		open.Placed, open.Rules = nil, nil
	}
	if open.Placed != nil {
		bits = open.Placed.Bits
	}
	if err := f.open(o, new(mirror.Mirror), bits, names); err != nil {
		o.Discard()
		return nil, err
	}
	return o, nil
}

// create spawns the actor of a whole record, which is still to be played.
func (f *Follower) create(r *relay.Record) (*actor, error) {
	if len(r.Objects) == 0 || r.Objects[0].ID != r.ID {
		return nil, errObject
	}
	r.Symbols.Introduce(f.world)
	o, err := f.newObject(&r.Objects[0], false, &r.Symbols)
	if err != nil {
		return nil, err
	}
	if !f.host.Spawn(o, f.makeRoomAt(r.Objects[0].Open.Placed, r.ID)) {
		return nil, errObject
	}
	a := &actor{o: o, bornIn: f.play}
	a.mirror.UseRoom(a.steps[:])
	f.actors[r.ID] = a
	f.relinkNaming(name{actor: r.ID})
	return a, nil
}

// makeRoomAt frees a name for an actor, and returns it. A name can have two actors in a frame in
// which the first is destroyed, and they come in any order. It returns nil for one that is too late.
func (f *Follower) makeRoomAt(placed *relay.Placed, id layout.ID) *wire.Placement {
	if placed == nil {
		return nil
	}
	if site := f.world.Sites().Find(placed.Key()); site != nil && site.Actor() != nil {
		if site.Actor().ID() > id {
			return nil
		}
		f.world.Vacate(site.Actor(), 0)
	}
	return &placed.Placement
}

func (f *Follower) playObject(a *actor, object *relay.Object, names *relay.Symbols) error {
	o, m := a.o, &a.mirror
	if object.ID != o.ID() {
		p := a.parts[object.ID]
		if p == nil {
			var err error
			if p, err = f.attach(a, object, names); err != nil {
				return err
			}
		}
		o, m = p.o, &p.mirror
	}
	if object.Open == nil {
		return f.update(o, m, object.Bits, names)
	}
	if object.Open.Class != o.Class().Number() {
		return errObject
	}
	f.setRules(a, object.ID, f.dialect.localRules(object.Open.Class, object.Open.Rules))
	o.MarkAll()
	return f.open(o, m, object.Bits, names)
}

func (f *Follower) attach(a *actor, object *relay.Object, names *relay.Symbols) (*part, error) {
	o, err := f.newObject(object, true, names)
	if err != nil {
		return nil, err
	}
	parent, placedAs := a.object(object.Open.Parent), ""
	if parent == nil || parent.ID() > object.ID {
		o.Discard()
		return nil, errObject
	}
	if _, parentIsPlaced := parent.PlacedRow(); parentIsPlaced && object.Open.Placed != nil {
		placedAs = object.Open.Placed.Name
	}
	if !f.world.Attach(o, parent, placedAs) {
		return nil, errObject
	}
	if a.parts == nil {
		a.parts = map[layout.ID]*part{}
	}
	a.parts[object.ID] = &part{o: o}
	return a.parts[object.ID], nil
}

// object returns the actor's own or one of its subobjects, or nil.
func (a *actor) object(id layout.ID) *store.Object {
	if id == a.o.ID() {
		return a.o
	}
	if p := a.parts[id]; p != nil {
		return p.o
	}
	return nil
}

// dropOtherParts destroys the subobjects that a whole record lacks.
func (f *Follower) dropOtherParts(a *actor, r *relay.Record) {
	if len(a.parts) == 0 {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(a.parts)) {
		if _, has := slices.BinarySearchFunc(r.Objects, id, func(o relay.Object, id layout.ID) int { return cmp.Compare(o.ID, id) }); !has {
			f.dropPart(a, id)
		}
	}
}

func (f *Follower) dropPart(a *actor, id layout.ID) {
	p := a.parts[id]
	if p == nil {
		return
	}
	for todo := []*store.Object{p.o}; len(todo) > 0; todo = slices.AppendSeq(todo[1:], todo[0].Children()) {
		delete(a.parts, todo[0].ID())
		if a.links != nil {
			delete(a.links.rules, todo[0].ID())
		}
	}
	f.host.Destroy(p.o)
}
