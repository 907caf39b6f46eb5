package sim

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/replication"
)

// A call is the oracle's record of a call or a command.
type call struct {
	serial   uint32
	frame    uint64
	delivery replication.Delivery
	target   *object // nil if it is on none
	actor    *actor  // the target, or what that is a part of
	print    uint64  // of its arguments
	tag      uint64  // the secret among them
	number   uint64  // a command's, on its client

	// It is for one session, or for a group's members of the time, or else for all.
	only    *session
	group   string
	members []*session
	// isOptional says that it is made again after a rejoin, if the server still has it.
	isOptional bool
}

func (c *call) String() string {
	return fmt.Sprintf("%s message %d of frame %d", deliveryNames()[c.delivery], c.serial, c.frame)
}

func (c *call) isFor(s *session) bool {
	return c.only == s || c.only == nil && (c.group == "" || slices.Contains(c.members, s))
}

func (c *call) isAddressed() bool { return c.only != nil || c.group != "" }

func (r *run) newCall(on *object) (*call, message) {
	var m message
	args := reflect.ValueOf(&m).Elem()
	for i := range r.messageFields {
		if f := &r.messageFields[i]; f.secret || r.chance(0.4) {
			r.scribble(args.Field(i), f)
		}
	}
	if r.has(LargeCalls) && r.largeCalls < 3 && r.chance(0.15) {
		r.reach("large call")
		r.largeCalls++
		m.Blob = r.bytes(r.between(32<<10-40, 36<<10))
	}
	return r.callOf(on, pick(r.dice, replication.Reliable, replication.Unreliable), m)
}

// callOf gives a message its serial number, and returns it with its record.
func (r *run) callOf(on *object, delivery replication.Delivery, m message) (*call, message) {
	r.lastSerial++
	m.Serial = r.lastSerial
	c := &call{
		serial: m.Serial, frame: r.frame, delivery: delivery, target: on,
		print: fingerprint(reflect.ValueOf(&m).Elem(), 0), tag: m.Tag.bits(),
	}
	if on != nil {
		c.actor = on.actor
	}
	return c, m
}

// A mailbox holds, in the order they were made, the calls that may yet arrive somewhere.
type mailbox struct{ letters []letter }

type letter struct {
	*call
	owed bool // it must arrive
}

func (b *mailbox) post(c *call, certain bool) {
	if c.only != nil && c.actor != nil { // it may be made again
		b.letters = slices.DeleteFunc(b.letters, func(l letter) bool { return l.serial == c.serial })
	}
	b.letters = append(b.letters, letter{c, certain && c.delivery == replication.Reliable})
}

func (b *mailbox) firstOwed() *call {
	if i := slices.IndexFunc(b.letters, func(l letter) bool { return l.owed }); i >= 0 {
		return b.letters[i].call
	}
	return nil
}
