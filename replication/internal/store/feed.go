package store

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
)

// An Event is one change to a world. The events of its feed are all of them, in order.
type Event struct {
	Kind  EventKind
	Frame uint64
	// Object is what changed, as it now stands. It may be read only during the event.
	Object *Object
	Call   AddressedCall
}

// An EventKind says what an [Event] is.
type EventKind uint8

// The kinds of event.
const (
	Created           EventKind = iota + 1 // an actor or a subobject, after its parent
	Edited                                 // it was marked in this frame, and is now committed
	Teleported                             // an actor's move in this frame is a jump
	AudienceChanged                        // of an actor
	ConditionsChanged                      // of the object's fields, or of a whole subobject, or whom those are shown to
	CarrierChanged                         // an actor got on or off, and its state is in the new terms
	Carried                                // a commit has moved or turned a rider in the world, whether or not it was edited
	Called                                 // on an actor or, with no Object, on none
	Destroyed                              // it is about to be, with its subobjects
	FrameEnded
)

type feed struct {
	subscribers []*func(Event)
	preservers  []*func(*Object)
}

// BeforeChange has f called with an actor whose last commit is about to be lost, until
// cancel is: it or a subobject is about to be committed, destroyed, attached or given
// other conditions. It must not change the world.
func (w *World) BeforeChange(f func(actor *Object)) (cancel func()) {
	w.feed.preservers = append(slices.Clone(w.feed.preservers), &f)
	return func() {
		w.feed.preservers = slices.DeleteFunc(slices.Clone(w.feed.preservers), func(other *func(*Object)) bool { return other == &f })
	}
}

func (f *feed) beforeChange(objects ...*Object) {
	for _, preserve := range f.preservers {
		for _, o := range objects {
			if o.is(published) && !o.is(dying) {
				(*preserve)(o.Root())
			}
		}
	}
}

// Subscribe has f called with each later event, until cancel is. It must not
// change the world. A world with no subscriber does no work for its feed.
func (w *World) Subscribe(f func(Event)) (cancel func()) {
	w.feed.subscribers = append(slices.Clone(w.feed.subscribers), &f)
	return func() {
		w.feed.subscribers = slices.DeleteFunc(slices.Clone(w.feed.subscribers), func(other *func(Event)) bool { return other == &f })
	}
}

func (f *feed) isHeard() bool { return len(f.subscribers) > 0 }

func (f *feed) send(e Event) {
	for _, subscriber := range f.subscribers {
		(*subscriber)(e)
	}
}

func (f *feed) publish(kind EventKind, o *Object) {
	if f.isHeard() {
		f.send(Event{Kind: kind, Frame: o.World().frame, Object: o})
	}
}

func (f *feed) publishEdits(objects []*Object) {
	for i := 0; f.isHeard() && i < len(objects); i++ {
		if o := objects[i]; o.is(published) && !o.is(dying) {
			f.publish(Edited, o)
		}
	}
}

// Apply makes in this world the change that another, of the same catalog, has had
// in its feed. Objects keep their IDs and their handles, so a world that is given
// every event becomes a copy. Its owner commits it and ends its frames as usual.
func (w *World) Apply(e Event) error {
	from := e.Object
	switch {
	case e.Kind == FrameEnded, e.Kind == Carried:
		return nil
	case e.Kind == Created:
		return w.applyCreated(from)
	case from == nil:
		return w.applyCall(nil, e.Call)
	}
	o := w.Find(from.id)
	if o == nil {
		if from.is(dying) {
			return nil // the last word on one that this world has let go of
		}
		return fmt.Errorf("the feed changes object %d, which it never created", from.id)
	}
	switch e.Kind {
	case Edited, Destroyed:
		o.SetState(from.State())
		o.Mark()
		if e.Kind == Destroyed {
			w.Destroy(o)
		}
	case Teleported:
		o.Teleport()
	case AudienceChanged:
		o.SetAudience(from.Audience())
		o.Republish()
	case ConditionsChanged:
		o.copyConditions(from)
	case CarrierChanged:
		w.applyCarrier(o, from)
	case Called:
		return w.applyCall(o, e.Call)
	}
	return nil
}

func (w *World) applyCreated(from *Object) error {
	var parent *Object
	if from.Parent() != nil {
		parent = w.Find(from.Parent().id)
	}
	if w.Find(from.id) != nil || (parent == nil) != (from.Parent() == nil) {
		return fmt.Errorf("the feed creates object %d twice, or before its parent", from.id)
	}
	o := w.classes[from.class.number].newUntyped(from.State())
	o.id = from.id
	w.SkipIDs(from.id)
	var at *wire.Placement
	if from.extras != nil && from.extras.placed != nil {
		at = &from.extras.placed.at
	}
	switch {
	case parent == nil:
		if w.Spawn(o, at) {
			w.Bind(o, from.handle)
		}
	case at == nil:
		w.Attach(o, parent, "")
	default:
		w.Attach(o, parent, at.Name)
	}
	return nil
}

// applyCall encodes a call's arguments again, since each world numbers its own symbols.
func (w *World) applyCall(on *Object, theirs AddressedCall) error {
	call, err := w.RecodeCall(theirs.Def, theirs.Number, theirs.Args, namesOf{theirs.symbols})
	if err != nil {
		return err
	}
	if on != nil {
		on.AddCall(AddressedCall{Call: call, To: theirs.To})
	} else {
		w.feed.send(Event{Kind: Called, Frame: w.frame, Call: AddressedCall{Call: call, To: theirs.To}})
	}
	return nil
}

type namesOf struct{ symbols *Symbols }

// Name implements [layout.Names].
func (n namesOf) Name(number uint32) (string, bool) { return n.symbols.Get(number).Text, true }
