package replication

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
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
}

type payload struct {
	payloadHeader
	records []record
}

type record struct {
	kind        recordKind
	channel     graph.Channel
	reason      Reason // of a close
	role        Role   // these three are an open's
	owned, pawn bool
	objectState
	teleported bool
	framesAgo  uint64 // of that teleport
	steps      []step // by ID, so parents come before their children
	call       receivedCall
}

// An objectState is an open or an update of one actor or subobject.
type objectState struct {
	class *replicaClass
	id    layout.ID
	patch *mirror.Patch

	placed bool
	key    placedKey
	// A relative open builds on the placed state that has this checksum.
	relative bool
	checksum uint32
	baseline layout.Ptr // that state, once it is found
}

// A step is what happens to one subobject.
type step struct {
	kind   uint64
	parent layout.ID // zero for the actor
	objectState
}

type receivedCall struct {
	number int
	args   reflect.Value // a pointer
	fault  error         // a codec panicked in them, so the call is reported and not made
}

func (d *decoder) reset() {
	d.patches.Reset()
	clear(d.records)
	d.records, d.steps = d.records[:0], d.steps[:0]
}

// payload parses the state in a packet, unless it is from frame stale or before.
func (d *decoder) payload(c *Client, data []byte, stale uint64) (payload, error) {
	r := &d.reader
	r.Reset(data)
	h, first := readPayloadHeader(r), len(d.records)
	if r.Err() == nil && h.frame <= stale {
		return payload{}, errSuperseded
	}
	d.names.reset(&c.session.glossary)
	for !atEnd(r) {
		kind, number := readRecordHeader(r, h.width)
		rec := d.record(c, r, kind, number)
		if kind == recordCall && r.Err() == nil && c.catalog.calls[rec.call.number].reliable {
			r.Fail(errMalformed)
		}
	}
	return payload{h, d.records[first:]}, r.Err()
}

// parcel parses definitions and then a call, or a frozen record unless its
// channel has newer state.
func (d *decoder) parcel(c *Client, data []byte) (payload, error) {
	r := &d.reader
	r.Reset(data)
	h, first := readPayloadHeader(r), len(d.records)
	d.names.reset(nil)
	kind, number := readRecordHeader(r, h.width)
	for ; kind == recordSymbol && r.Err() == nil; kind, number = readRecordHeader(r, h.width) {
		// A parcel cannot be refused, so these may take effect as they are read.
		symbolNumber, sym := readSymbol(r)
		d.names.define(symbolNumber, sym.text)
		if sym.placed != 0 && r.Err() == nil {
			c.world.placements.hear(sym.key, sym.placed, false)
		}
	}
	if r.Err() == nil && kind != recordCall && h.frame <= c.world.channels.peek(number).frame {
		return payload{}, errSuperseded
	}
	rec := d.record(c, r, kind, number)
	if kind == recordClose || kind == recordKeep || rec.relative || slices.ContainsFunc(rec.steps, func(s step) bool { return s.relative }) {
		r.Fail(errMalformed)
	}
	return payload{h, d.records[first:]}, r.Err()
}

func readRecordHeader(r *bitio.Reader, width int) (recordKind, graph.Channel) {
	if number := r.Bits(width); number != 0 {
		return recordUpdate, graph.Channel(number)
	}
	kind := recordKind(r.Bits(recordKindBits))
	if kind == recordSymbol {
		return kind, 0
	}
	number := r.Bits(width)
	if kind == recordUpdate || kind > recordCall || number == 0 && kind != recordCall {
		r.Fail(errMalformed)
	}
	return kind, graph.Channel(number)
}

func (d *decoder) record(c *Client, r *bitio.Reader, kind recordKind, number graph.Channel) *record {
	d.records = append(d.records, record{kind: kind, channel: number})
	rec := &d.records[len(d.records)-1]
	if r.Err() != nil {
		return rec
	}
	switch kind {
	case recordUpdate, recordExtended:
		if rec.class = c.world.channels.peek(number).class; rec.class == nil {
			r.Fail(errMalformed)
			return rec
		}
		rec.patch, _ = d.patches.ReadUpdate(r, rec.class.def.layout, &d.names) // an error fails r too
		if kind == recordExtended {
			d.extension(c, r, rec)
		}
	case recordOpen:
		if rec.owned = r.Bool(); rec.owned && r.Bool() {
			rec.role, rec.pawn = Autonomous, r.Bool()
		}
		if rec.objectState = d.object(c, r, false, true); r.Bool() {
			d.extension(c, r, rec)
		}
	case recordClose:
		if rec.reason = Reason(r.Bits(reasonBits)); rec.reason < Destroyed || rec.reason > TornOff {
			r.Fail(errMalformed)
		}
	case recordCall:
		rec.call = d.call(c, r, uint64(number))
	case recordSymbol:
		number, sym := readSymbol(r)
		rec.key, rec.id = sym.key, sym.placed
		d.names.define(number, sym.text)
	}
	return rec
}

// object parses a class, an ID and then an open or an update.
func (d *decoder) object(c *Client, r *bitio.Reader, subobject, open bool) (s objectState) {
	number := r.Uvarint()
	if s.id = layout.ReadID(r); number >= uint64(len(c.world.classes)) || s.id == 0 || c.world.classes[number].def.subobject != subobject {
		r.Fail(errMalformed)
		return s
	}
	if s.class = c.world.classes[number]; !open {
		s.patch, _ = d.patches.ReadUpdate(r, s.class.def.layout, &d.names)
		return s
	}
	s.placed = r.Bool()
	if s.placed {
		s.key, s.relative = readPlacedKey(r), r.Bool()
	}
	if s.relative {
		s.checksum = uint32(r.Bits(checksumBits))
	}
	s.patch, _ = d.patches.ReadOpen(r, s.class.def.layout, &d.names)
	return s
}

func (d *decoder) extension(c *Client, r *bitio.Reader, rec *record) {
	if rec.teleported = r.Bool(); rec.teleported {
		rec.framesAgo = r.Uvarint()
	}
	first := len(d.steps)
	for kind := r.Bits(subobjectStepBits); kind != subobjectsEnd; kind = r.Bits(subobjectStepBits) {
		s := step{kind: kind}
		switch {
		case kind == subobjectOpen:
			if r.Bool() {
				s.parent = layout.ReadID(r)
			}
			s.objectState = d.object(c, r, true, true)
			if s.relative && (rec.kind != recordOpen || !rec.placed) {
				r.Fail(errMalformed)
			}
		case rec.kind == recordOpen:
			r.Fail(errMalformed)
		case kind == subobjectUpdate:
			s.objectState = d.object(c, r, true, false)
		default:
			s.id = layout.ReadID(r)
		}
		d.steps = append(d.steps, s)
	}
	rec.steps = d.steps[first:]
	slices.SortStableFunc(rec.steps, func(a, b step) int { return cmp.Compare(a.id, b.id) })
	if setsOneTwice(rec.steps) {
		r.Fail(errMalformed)
	}
}

// setsOneTwice reports whether sorted steps add or change a subobject more than
// once. Each may copy a large collection, so repeats would buy much work for few bits.
func setsOneTwice(steps []step) bool {
	var last layout.ID
	for _, s := range steps {
		if s.kind == subobjectRemove {
			continue
		}
		if s.id == last {
			return true
		}
		last = s.id
	}
	return false
}

func (d *decoder) call(c *Client, r *bitio.Reader, channel uint64) receivedCall {
	number := r.Uvarint()
	d.args = r.Bytes(d.args[:0], MaxCallArguments)
	if r.Err() != nil || number >= uint64(len(c.catalog.calls)) {
		r.Fail(errMalformed)
		return receivedCall{}
	}
	def := c.catalog.calls[number]
	if def.command || channel >= 1<<maxChannelBits || (channel == 0) != (def.target == nil) {
		r.Fail(errMalformed)
		return receivedCall{}
	}
	l := def.layout
	args := newState(l)
	call := receivedCall{number: int(number), args: args}
	if err := l.Read(bitio.NewReader(d.args), layout.PtrOf(args), &d.names); isPanic(err) {
		call.fault = &Fault{Class: def.name, Err: err}
	} else {
		r.Fail(err)
	}
	return call
}

// newState returns a pointer to a zero value of a layout's type.
func newState(l *layout.Layout) reflect.Value { return reflect.New(l.Type) }
