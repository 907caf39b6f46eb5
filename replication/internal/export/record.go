package export

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// encoder is an exporter's room to encode in. State comes from the shadow, as it does for a
// client, but with every field whatever its condition.
type encoder struct {
	baseline  uint64        // the last frame that was exported
	allFields []layout.Mask // by class
	bits      bitio.Writer
	uses      []uint32
	// forCapture has updates in the form that replays keep, and one feed with every actor.
	forCapture bool

	record     relay.Record
	recordRoom []byte
	bodyRoom   []byte
	records    exact.Of[relay.Record]
	factSheets exact.Of[relay.Facts]
	worldNews  exact.Of[relay.WorldNews]
	noFacts    []byte
}

func (e *encoder) prepareFor(w *store.World) {
	e.noFacts = e.factSheets.Append(nil, new(relay.Facts))
	for _, class := range w.Classes() {
		fields := len(class.Def().Layout.Fields)
		all := layout.NewMask(fields)
		for field := range fields {
			all.Set(field)
		}
		e.allFields = append(e.allFields, all)
	}
}

// update encodes the fields that have changed since the last export. The bits last until the next encoding.
func (e *encoder) update(o *store.Object) (bits []byte, changed bool) {
	e.uses = e.uses[:0]
	return e.addUpdate(o)
}

// addUpdate is update that keeps the symbols used so far.
func (e *encoder) addUpdate(o *store.Object) (bits []byte, changed bool) {
	table, row := o.Shadow()
	e.bits.Reset()
	if all := e.allFields[o.Class().Number()]; e.forCapture {
		changed = table.WriteReplayUpdate(&e.bits, row, e.baseline, all, &e.uses)
	} else {
		changed = table.WriteMirrorUpdate(&e.bits, row, e.baseline, all, &e.uses)
	}
	return e.bits.Data(), changed
}

func (e *encoder) open(o *store.Object, row shadow.Row) []byte {
	table, _ := o.Shadow()
	e.bits.Reset()
	table.WriteFullOpen(&e.bits, row, e.allFields[o.Class().Number()], &e.uses)
	return bytes.Clone(e.bits.Data())
}

// readFacts notes whether a live actor's facts differ from those last sent, and has its feeds chosen again.
func (x *Exporter) readFacts(a *actor) {
	audience, handle := a.o.Audience(), graph.Actor(a.handle)
	f := &x.sheet
	*f = relay.Facts{SharedWith: audience.Group, Autonomous: audience.Autonomous, Carrier: a.o.CommittedCarrier()}
	f.Nodes = x.readNodeFacts(a)
	var encoded []byte
	if facts.In(x.graph).ReadFacts(facts.Handle(handle), &f.Graph, x) || !a.o.IsBare() || f.Nodes != nil {
		f.Graph.Owner = x.Identity(facts.Handle(x.graph.Owner(handle)))
		f.Graph.OwnerActor, f.Graph.Possessed = 0, false
		if !x.forCapture { // which may be played under a policy that gives its class another
			f.Graph.Dormancy = ""
		}
		encoded = x.factSheets.Append(nil, f)
	}
	if bytes.Equal(encoded, x.noFacts) {
		encoded = nil
	}
	n := a.news
	n.factsDiffer, a.facts = !bytes.Equal(encoded, a.facts), encoded
	n.TearsOff = f.Graph.TornOff && !x.graph.IsTornOff(handle)
	a.staysHeld = a.staysHeld || facts.In(x.graph).StaysHeld(facts.Handle(a.handle), int(x.filing.linger)-2)
	if a.ties != nil || f.Graph.Groups != nil || f.Graph.OwnerOnly {
		a.ownTies().groups, a.ties.ownerOnly = f.Graph.Groups, f.Graph.OwnerOnly
	}
	x.markStale(a)
}

func (x *Exporter) beginRecord(a *actor, events *relay.Events) *relay.Record {
	clear(x.record.Objects)
	x.uses = x.uses[:0]
	x.record = relay.Record{ID: a.id, Objects: x.record.Objects[:0], Dormancy: uint8(x.graph.Dormancy(graph.Actor(a.handle)))}
	if events != nil && !reflect.ValueOf(events).Elem().IsZero() {
		x.record.Events = events
	}
	return &x.record
}

// endRecord returns the record's encoding, which lasts until the next.
func (x *Exporter) endRecord() []byte {
	r := &x.record
	slices.SortFunc(r.Objects, func(a, b relay.Object) int { return cmp.Compare(a.ID, b.ID) })
	r.Objects = slices.CompactFunc(r.Objects, func(a, b relay.Object) bool { return a.ID == b.ID })
	r.Symbols = relay.NewSymbols(x.world, x.uses)
	x.recordRoom = x.records.Append(x.recordRoom[:0], r)
	return x.recordRoom
}

// changes returns the record of an actor's frame, or nil if that would say nothing.
func (x *Exporter) changes(a *actor) []byte {
	n := a.news
	r := x.beginRecord(a, &n.Events)
	if !x.isLive(a) {
		return x.endRecord()
	}
	slices.Sort(n.opened)
	add := func(o *store.Object) {
		if _, opened := slices.BinarySearch(n.opened, o.ID()); opened {
			r.Objects = append(r.Objects, x.wholeObject(o))
		} else if bits, changed := x.addUpdate(o); changed {
			r.Objects = append(r.Objects, relay.Object{ID: o.ID(), Bits: bytes.Clone(bits)})
		}
	}
	add(a.o)
	for part := range a.o.PartsChangedAfter(x.baseline) {
		add(part)
	}
	for _, part := range n.ruled {
		if part.Root() == a.o && !part.IsRemoved() { // its memory may since have gone to another
			add(part)
		}
	}
	if n.factsDiffer {
		r.Facts = a.facts
		if r.Facts == nil {
			r.Facts = x.noFacts
		}
	}
	if len(r.Objects) == 0 && r.Events == nil && !n.factsDiffer && !n.dormancyChanged {
		return nil
	}
	return x.endRecord()
}

// whole returns a record of all that an actor is. It has no object if the actor has left the graph.
func (x *Exporter) whole(a *actor, events *relay.Events) []byte {
	r := x.beginRecord(a, events)
	r.Epoch = a.epoch
	if x.isLive(a) {
		r.Objects, r.Facts = append(r.Objects, x.wholeObject(a.o)), a.facts
		for part := range a.o.PartsChangedAfter(0) {
			if events != nil || !part.IsDying() { // it lasts only for its calls
				r.Objects = append(r.Objects, x.wholeObject(part))
			}
		}
	}
	return x.endRecord()
}

func (x *Exporter) wholeObject(o *store.Object) relay.Object {
	open := &relay.Open{Class: o.Class().Number(), Rules: x.rules(o)}
	if parent := o.Parent(); parent != nil {
		open.Parent = parent.ID()
	}
	if row, placed := o.PlacedRow(); placed && !x.graph.IsTornOff(graph.Actor(o.Root().Handle())) {
		at, _ := o.Placement()
		open.Placed = &relay.Placed{Placement: at, Bits: x.open(o, row)}
	}
	_, row := o.Shadow()
	return relay.Object{ID: o.ID(), Bits: x.open(o, row), Open: open}
}

// rules returns nil for an object that is as its tags say.
func (x *Exporter) rules(o *store.Object) *relay.Rules {
	var rules relay.Rules
	if o.Parent() != nil {
		rules.Whole = x.sight(o.OwnCondition(), o.ChosenForWhole())
	}
	fields := o.Class().Def().Layout.Fields
	for i := 0; o.HasOwnConditions() && i < len(fields); i++ {
		condition, on := o.FieldCondition(i)
		if chosen := o.ChosenForField(i); !on || condition != fields[i].Condition || len(chosen) > 0 {
			rules.Fields = append(rules.Fields, relay.FieldRule{Field: i, Sight: x.sight(condition, chosen), Off: !on})
		}
	}
	if rules.Fields == nil && rules.Whole.Condition == "" {
		return nil
	}
	return new(rules)
}

func (x *Exporter) sight(condition layout.Condition, chosen []store.Handle) relay.Sight {
	sight := relay.Sight{Condition: condition.String()}
	for _, conn := range chosen {
		if name := x.players.NameOf(conn); name != "" {
			sight.Chosen = append(sight.Chosen, name)
		}
	}
	return sight
}
