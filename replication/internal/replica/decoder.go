package replica

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/convert"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// errSuperseded is for state that later packets have made up for.
var errSuperseded = errors.New("superseded")

// A decoder parses and checks what the server sends, and changes nothing. What
// it returns lasts until it is reset.
type decoder struct {
	patches mirror.Patches
	records []record
	steps   []step
	args    []byte
	reader  bitio.Reader
	names   scope
	height  layout.Height
	budget  convert.Budget
}

type payload struct {
	wire.Header
	records []record
}

type record struct {
	kind      wire.RecordKind
	channel   wire.Channel
	reason    wire.Reason    // of a close
	ownership wire.Ownership // of an open
	objectState
	teleport wire.Teleport
	ride     wire.Ride
	steps    []step // by ID, so parents come before their children
	call     receivedCall
}

// An objectState is an open or an update of one actor or subobject.
type objectState struct {
	class *Class
	id    layout.ID
	patch *mirror.Patch
	wire.Origin
	baseline layout.Ptr // of a relative open, once it is found
}

// A step is what happens to one subobject.
type step struct {
	kind   wire.StepKind
	parent layout.ID // zero for the actor
	objectState
}

type receivedCall struct {
	number   int // the client's own, or -1 if its build lacks the call
	reliable bool
	tag      uint64        // or zero
	part     layout.ID     // if it is on a subobject
	args     reflect.Value // a pointer
	fault    error         // they do not fit or a codec panicked, so the call is reported and not made
	outcome  wire.Outcome  // if it answers a request
	receipt  *wire.Receipt // in place of the rest, if the call is an input
}

func (d *decoder) reset() {
	d.patches.Reset()
	clear(d.records)
	d.records, d.steps = d.records[:0], d.steps[:0]
}

// begin is for a payload or a message of so many bytes, which may use a glossary's names.
func (d *decoder) begin(g *glossary, size int) {
	d.names.reset(g)
	d.budget = convert.NewBudget(size)
}

// payload parses the state in a packet, unless it is from frame obsolete or before.
func (d *decoder) payload(c *Client, data []byte, obsolete uint64) (payload, error) {
	r := &d.reader
	r.Reset(data)
	h, first := wire.ReadHeader(r), len(d.records)
	if r.Err() == nil && h.Frame <= obsolete {
		return payload{}, errSuperseded
	}
	if c.skims {
		return payload{Header: h}, r.Err()
	}
	d.begin(&c.session.glossary, len(data))
	d.height = h.Height
	for !wire.AtEnd(r) {
		kind, number := wire.ReadRecordHeader(r, h.Width)
		if kind == wire.RecordRun {
			d.run(c, r, int(number), h.Width)
			continue
		}
		rec := d.record(c, r, kind, number)
		if kind == wire.RecordCall && rec.call.reliable {
			r.Fail(wire.ErrMalformed)
		}
	}
	return payload{h, d.records[first:]}, r.Err()
}

// run parses the updates of a run, each as a record of its own.
func (d *decoder) run(c *Client, r *bitio.Reader, count, width int) {
	var number wire.Channel
	for ; count > 0 && r.Err() == nil; count-- {
		number = wire.ReadGap(r, number, width)
		d.record(c, r, wire.RecordUpdate, number)
	}
}

// fragmented parses a fragmented message: definitions and then a call, or a
// snapshot unless its channel has newer state.
func (d *decoder) fragmented(c *Client, data []byte) (payload, error) {
	r := &d.reader
	r.Reset(data)
	h, first := wire.ReadHeader(r), len(d.records)
	d.begin(nil, len(data))
	d.height = h.Height
	kind, number := wire.ReadRecordHeader(r, h.Width)
	for ; kind == wire.RecordSymbol && r.Err() == nil; kind, number = wire.ReadRecordHeader(r, h.Width) {
		// The message cannot be refused, so these may take effect as they are read.
		symbol := wire.ReadSymbol(r)
		d.names.define(symbol.Number, symbol.Text)
		if symbol.Placed != 0 && r.Err() == nil {
			c.world.placements.hear(symbol.Key, symbol.Placed, false)
		}
	}
	if kind == wire.RecordRun {
		r.Fail(wire.ErrMalformed)
	}
	if r.Err() == nil && kind != wire.RecordCall && h.Frame <= c.world.channels.peek(number).frame {
		return payload{}, errSuperseded
	}
	rec := d.record(c, r, kind, number)
	if kind == wire.RecordClose || kind == wire.RecordKeep || rec.Relative || slices.ContainsFunc(rec.steps, func(s step) bool { return s.Relative }) {
		r.Fail(wire.ErrMalformed)
	}
	return payload{h, d.records[first:]}, r.Err()
}

func (d *decoder) record(c *Client, r *bitio.Reader, kind wire.RecordKind, number wire.Channel) *record {
	d.records = append(d.records, record{kind: kind, channel: number})
	rec := &d.records[len(d.records)-1]
	if r.Err() != nil {
		return rec
	}
	switch kind {
	case wire.RecordUpdate, wire.RecordExtended:
		rec.class = c.world.channels.peek(number).class
		if rec.class == nil {
			r.Fail(wire.ErrMalformed)
			return rec
		}
		rec.patch = d.update(r, rec.class)
		if kind == wire.RecordExtended {
			d.extension(c, r, rec)
		}
	case wire.RecordOpen:
		rec.ownership = wire.ReadOwnership(r)
		rec.objectState = d.object(c, r, false, true)
		if r.Bool() {
			d.extension(c, r, rec)
		}
	case wire.RecordClose:
		rec.reason = wire.ReadReason(r)
	case wire.RecordCall:
		rec.call = d.call(c, r, number)
	case wire.RecordSymbol:
		symbol := wire.ReadSymbol(r)
		rec.Key, rec.id = symbol.Key, symbol.Placed
		d.names.define(symbol.Number, symbol.Text)
	}
	return rec
}

// object parses an identity, and then an open or an update.
func (d *decoder) object(c *Client, r *bitio.Reader, subobject, open bool) objectState {
	who := wire.ReadIdentity(r, c.session.server.Catalog, subobject)
	if r.Err() != nil {
		return objectState{}
	}
	s := objectState{class: c.session.server.classes[who.Class], id: who.ID}
	if open {
		s.Origin = wire.ReadOrigin(r)
		s.patch = d.open(r, s.class)
	} else {
		s.patch = d.update(r, s.class)
	}
	return s
}

func (d *decoder) open(r *bitio.Reader, class *Class) *mirror.Patch {
	if class.bridge != nil {
		return class.bridge.ReadOpen(&d.patches, r, &d.names, &d.budget)
	}
	patch, _ := d.patches.ReadOpen(r, class.def.Layout, &d.names) // an error fails r too
	return patch
}

func (d *decoder) update(r *bitio.Reader, class *Class) *mirror.Patch {
	if class.bridge != nil {
		return class.bridge.ReadUpdate(&d.patches, r, &d.names, d.height, &d.budget)
	}
	patch, _ := d.patches.ReadUpdate(r, class.def.Layout, &d.names, d.height) // an error fails r too
	return patch
}

func (d *decoder) extension(c *Client, r *bitio.Reader, rec *record) {
	rec.teleport = wire.ReadTeleport(r)
	rec.ride = wire.ReadRide(r)
	first := len(d.steps)
	for next := wire.ReadStep(r); next.Kind != wire.StepEnd; next = wire.ReadStep(r) {
		s := step{kind: next.Kind, parent: next.Parent}
		switch {
		case next.Kind == wire.StepAdd:
			s.objectState = d.object(c, r, true, true)
			if s.Relative && (rec.kind != wire.RecordOpen || !rec.Placed) {
				r.Fail(wire.ErrMalformed)
			}
		case rec.kind == wire.RecordOpen:
			r.Fail(wire.ErrMalformed)
		case next.Kind == wire.StepChange:
			s.objectState = d.object(c, r, true, false)
		default:
			s.id = next.Removed
		}
		d.steps = append(d.steps, s)
	}
	rec.steps = d.steps[first:]
	slices.SortStableFunc(rec.steps, func(a, b step) int { return cmp.Compare(a.id, b.id) })
	if setsOneTwice(rec.steps) {
		r.Fail(wire.ErrMalformed)
	}
}

// setsOneTwice reports whether sorted steps add or change a subobject more than
// once. Each may copy a large collection, so repeats would buy much work for few bits.
func setsOneTwice(steps []step) bool {
	var last layout.ID
	for _, s := range steps {
		if s.kind == wire.StepRemove {
			continue
		}
		if s.id == last {
			return true
		}
		last = s.id
	}
	return false
}

func (d *decoder) call(c *Client, r *bitio.Reader, on wire.Channel) receivedCall {
	server := &c.session.server
	encoded := wire.ReadCall(r, server.Catalog, on, d.args)
	d.args = encoded.Args
	if r.Err() != nil {
		return receivedCall{}
	}
	if server.Calls[encoded.Number].Input {
		args := bitio.NewReader(encoded.Args)
		receipt := wire.ReadReceipt(args)
		r.Fail(args.Err())
		return receivedCall{number: -1, receipt: &receipt}
	}
	pair := server.call(encoded.Number)
	call := receivedCall{number: pair.Number, reliable: server.Calls[encoded.Number].Reliable, part: encoded.Part}
	if call.number < 0 {
		return call
	}
	def, args := c.catalog.Calls[call.number], bitio.NewReader(encoded.Args)
	call.args = newState(def.Layout)
	if def.Answers != nil {
		call.outcome = wire.ReadOutcome(args)
		r.Fail(args.Err())
	}
	if call.outcome.Code == wire.Answered {
		call.fault = fault.In(def.Name, 0, d.arguments(r, args, def.Layout, pair.Plan, layout.PtrOf(call.args)))
	}
	return call
}

// arguments decodes those of a call to v, through a plan if that is not nil. It returns
// a fault of the call alone, and fails r for any other error.
func (d *decoder) arguments(r, args *bitio.Reader, l *layout.Layout, plan *convert.Plan, v layout.Ptr) error {
	if plan != nil {
		var misfit layout.CodecFault
		convert.Reader{Decoder: layout.Decoder{Reader: args, Names: &d.names, Fault: &misfit}, Budget: &d.budget}.ReadAll(plan, v)
		r.Fail(args.Err())
		return misfit.Err
	}
	err := l.Read(args, v, &d.names)
	if fault.IsPanic(err) {
		return err
	}
	r.Fail(err)
	return nil
}

// newState returns a pointer to a zero value of a layout's type.
func newState(l *layout.Layout) reflect.Value { return reflect.New(l.Type) }
