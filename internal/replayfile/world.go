package replayfile

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/dynamic"
)

// A World is all that a replay holds as of one frame.
type World struct {
	Clock
	Schema  *Schema
	Objects map[layout.ID]*Object
	Data    []byte // the game's own, for this frame

	names map[uint32]string
	sent  layout.Mask
}

// An Object is an actor or a subobject.
type Object struct {
	Identity
	State dynamic.State
	Stale bool
	Data  []byte // the game's own, as last set

	children int
}

// An Event is a record that has just been applied.
type Event struct {
	Kind   Kind
	Object *Object // nil for a call on no actor, and for the frame's data
	// Entered says that an open is the object's first.
	Entered bool
	// Fields are those of an update. They last until the next event.
	Fields layout.Mask
	Reason graph.Reason
	// Call is a call's number in the schema.
	Call int
	Args map[string]any

	// The record itself is so many bits of this.
	record bitio.Reader
	bits   int
}

func newWorld(schema *Schema) *World {
	return &World{Schema: schema, Objects: map[layout.ID]*Object{}, names: map[uint32]string{}}
}

// Name implements [layout.Names].
func (w *World) Name(symbol uint32) (string, bool) {
	text, ok := w.names[symbol]
	return text, ok
}

// VisitAsEvents gives visit the events that would make this world of an empty one.
func (w *World) VisitAsEvents(visit func(Event)) {
	// A parent's ID is lower than its children's.
	for _, id := range slices.Sorted(maps.Keys(w.Objects)) {
		o := w.Objects[id]
		visit(Event{Kind: Open, Object: o, Entered: true})
		if o.Stale {
			visit(Event{Kind: Keep, Object: o})
		}
		if len(o.Data) > 0 {
			visit(Event{Kind: Data, Object: o})
		}
	}
	if len(w.Data) > 0 {
		visit(Event{Kind: Data})
	}
}

// apply plays a block's records, and gives each to visit if that is not nil.
// After an error the world is of no use.
func (w *World) apply(frame uint64, payload []byte, visit func(Event)) error {
	r := bitio.NewReader(payload)
	w.Clock, w.Data = readClock(r, frame), nil
	for r.Err() == nil {
		start := *r
		switch kind := Kind(r.Bits(kindBits)); kind {
		case end:
			return r.Err()
		case name:
			symbol, text := r.Uvarint(), r.Bytes(nil, maxBlock)
			if _, known := w.names[uint32(symbol)]; known || symbol > math.MaxUint32 {
				r.Fail(errMalformed)
			}
			w.names[uint32(symbol)] = string(text)
		default:
			id := layout.ReadID(r)
			event := w.applyRecord(r, kind, id)
			if r.Err() != nil {
				return fmt.Errorf("object %d: %w", id, r.Err())
			} else if visit != nil {
				event.record, event.bits = start, r.Pos()-start.Pos()
				visit(event)
			}
		}
	}
	return r.Err()
}

func (w *World) applyRecord(r *bitio.Reader, kind Kind, id layout.ID) Event {
	o := w.Objects[id]
	e := Event{Kind: kind, Object: o}
	switch {
	case kind == Open:
		e.Object, e.Entered = w.open(r, Identity{ID: id}), o == nil
	case kind == rider:
		who := Identity{ID: id, Carrier: layout.ReadID(r), Height: layout.Height(r.Bits(1))}
		e.Kind, e.Object, e.Entered = Open, w.open(r, who), o == nil
	case kind == Data && id == 0:
		w.Data = r.Bytes(nil, maxBlock)
	case kind == Call && (id == 0 || o != nil):
		e.Call, e.Args = w.call(r)
	case o == nil:
		r.Fail(errMalformed)
	case kind == Data:
		o.Data = r.Bytes(nil, maxBlock)
	case kind == Update:
		w.sent = w.Schema.Classes[o.Class].Shape.ReadUpdate(r, &o.State, w, w.sent)
		e.Fields = w.sent
	case kind == Teleport && o.Parent == 0:
	case kind == Keep && o.Parent == 0:
		o.Stale = true
	case kind == Leave && o.children == 0:
		e.Reason = graph.Reason(r.Bits(reasonBits))
		if e.Reason < graph.Destroyed || e.Reason > graph.TornOff {
			r.Fail(errMalformed)
		}
		delete(w.Objects, id)
		if o.Parent != 0 {
			w.Objects[o.Parent].children--
		}
	default:
		r.Fail(errMalformed)
	}
	return e
}

// open reads the rest of an identity, and then the state.
func (w *World) open(r *bitio.Reader, who Identity) *Object {
	id, class := who.ID, r.Uvarint()
	who.Class, who.Parent, who.Owned, who.Autonomous = int(class), layout.ReadID(r), r.Bool(), r.Bool()
	o, parent := w.Objects[id], w.Objects[who.Parent]
	if class >= uint64(len(w.Schema.Classes)) || who.Parent >= id || (who.Parent != 0) != (parent != nil) ||
		w.Schema.Classes[class].Subobject != (parent != nil) || o != nil && (o.Class != who.Class || o.Parent != who.Parent) {
		r.Fail(errMalformed)
		return nil
	}
	if o == nil {
		o = new(Object)
		w.Objects[id] = o
		if parent != nil {
			parent.children++
		}
	}
	o.Identity, o.Stale = who, false
	w.Schema.Classes[class].Shape.ReadOpen(r, &o.State, w)
	return o
}

func (w *World) call(r *bitio.Reader) (int, map[string]any) {
	number, args := r.Uvarint(), bitio.NewReader(r.Bytes(nil, maxBlock))
	if number >= uint64(len(w.Schema.Calls)) {
		r.Fail(errMalformed)
		return 0, nil
	}
	values := w.Schema.Calls[number].Shape.Read(args, w)
	r.Fail(args.Err())
	return int(number), values
}

// checkpoint returns the payload that makes this world of an empty one.
func (w *World) checkpoint() []byte {
	var (
		f     Frame
		state bitio.Writer
	)
	for _, symbol := range slices.Sorted(maps.Keys(w.names)) {
		f.Name(symbol, w.names[symbol])
	}
	w.VisitAsEvents(func(e Event) {
		switch o := e.Object; {
		case o == nil:
			f.Data(0, w.Data)
		case e.Kind == Data:
			f.Data(o.ID, o.Data)
		case e.Kind == Keep:
			f.Keep(o.ID)
		default:
			state.Reset()
			w.Schema.Classes[o.Class].Shape.WriteOpen(&state, &o.State)
			f.Open(o.Identity, &state)
		}
	})
	return f.take(w.Clock)
}
