package replica

import (
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/bucket"
	"github.com/repgraph/repgraph/internal/flow"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// An uplink sends a client's commands, messages and acks, in order and no faster
// than the server allows.
type uplink struct {
	link netcore.Link // nil once it is closed
	flow *flow.Conn

	limits   wire.BucketLimits
	window   uint64
	buckets  wire.Buckets
	path     bucket.Bucket // holds messages to what the path will take
	welcomed bool

	queue                     []outgoing
	reliableBytes, unreliable int // in the queue
	lastCommand, lastReliable uint64
	posted, postedCommand     uint64 // the flow's last message, and its last that is a command

	inputs inputOutbox
	kept   commandLog

	packet  []byte
	payload bitio.Writer
}

// An outgoing is a message, or an unreliable command.
type outgoing struct {
	data []byte
	bits int // of an unreliable command; zero for a message
	// expires is when an unreliable command is no longer worth sending. It is set
	// once the command has had to wait.
	expires time.Duration
}

func (o *outgoing) is(kind wire.MessageKind) bool {
	return o.bits == 0 && wire.MessageKind(o.data[0]) == kind
}

const (
	maxQueuedBytes      = 4 << 20 // of reliable commands, sent or not, that are unacked
	maxQueuedUnreliable = 4096
	unreliableWait      = 100 * time.Millisecond
)

func newUplink(link netcore.Link, conn *flow.Conn) uplink {
	return uplink{link: link, flow: conn, limits: wire.LeastLimits.Paced(), window: wire.LeastLimits.Window()}
}

// welcome takes the server's limits.
func (u *uplink) welcome(limits wire.RateLimits) {
	if !u.welcomed {
		u.limits, u.window, u.buckets, u.welcomed = limits.Paced(), limits.Window(), wire.Buckets{}, true
		u.kept.noteWelcome()
	}
}

// restart forgets all that is queued, which a server with another schema would ignore,
// and takes that server's limits.
func (u *uplink) restart(limits wire.RateLimits) {
	u.queue, u.reliableBytes, u.unreliable, u.lastReliable = nil, 0, 0, 0
	u.kept = commandLog{}
	u.limits, u.window, u.buckets = limits.Paced(), limits.Window(), wire.Buckets{}
}

// takeOver is for a session that has rejoined. The commands that may not have run go again.
func (u *uplink) takeOver(old *uplink) {
	u.lastCommand, u.lastReliable, u.inputs, u.kept = old.lastCommand, old.lastReliable, old.inputs, old.kept
	for _, command := range u.kept.commands {
		u.addMessage(command.message)
	}
}

// addMessage queues a message, after all that is queued.
func (u *uplink) addMessage(msg []byte) {
	u.queue = append(u.queue, outgoing{data: msg})
	u.reliableBytes += len(msg)
}

// addUrgent puts a message first, unless one of its kind is there already.
func (u *uplink) addUrgent(msg []byte) {
	if len(u.queue) == 0 || !u.queue[0].is(wire.MessageKind(msg[0])) {
		u.queue = slices.Insert(u.queue, 0, outgoing{data: msg})
		u.reliableBytes += len(msg)
	}
}

// addCommand queues a command that has its number.
func (u *uplink) addCommand(command wire.Command, reliable bool, catalog *schema.Catalog) error {
	command.After = u.lastReliable
	if reliable {
		msg := command.Message(catalog)
		if max(u.reliableBytes+u.flow.Queued(), u.kept.bytes)+len(msg) > maxQueuedBytes {
			return netcore.Reason{Code: netcore.Overflow, Text: fmt.Sprintf("%d bytes of reliable commands are unacked", maxQueuedBytes)}
		}
		u.addMessage(msg)
		u.kept.add(command.Number, msg)
		u.lastCommand, u.lastReliable = max(u.lastCommand, command.Number), command.Number
		return nil
	}
	if u.unreliable == maxQueuedUnreliable {
		return fmt.Errorf("%d unreliable commands already wait to be sent", maxQueuedUnreliable)
	}
	var w bitio.Writer
	command.Write(&w, catalog)
	u.queue = append(u.queue, outgoing{data: w.Data(), bits: w.Len()})
	u.unreliable++
	u.lastCommand = max(u.lastCommand, command.Number)
	return nil
}

// owesCommands reports whether any command has yet to be sent or, if it is reliable, to arrive.
func (u *uplink) owesCommands() bool {
	return u.unreliable > 0 || u.postedCommand > u.flow.Delivered() ||
		slices.ContainsFunc(u.queue, func(o outgoing) bool { return o.is(wire.MessageCommand) })
}

// send writes as many packets as there is cause and allowance for.
func (u *uplink) send(now time.Duration) {
	if u.link == nil {
		return
	}
	u.expire(now)
	for more := true; more; {
		more = u.sendPacket(now)
	}
	for i := len(u.queue) - 1; i >= 0 && u.queue[i].expires == 0; i-- {
		u.queue[i].expires = now + unreliableWait
	}
}

// sendPacket reports whether there was cause and allowance for one.
func (u *uplink) sendPacket(now time.Duration) bool {
	if u.flow.Paused() || !u.buckets.Packets.Fits(u.limits.Packets, 1, now) || !u.buckets.Bytes.Fits(u.limits.Bytes, netcore.MaxPacket, now) {
		return false
	}
	u.packet = u.flow.Start(u.packet[:0])
	u.payload.Reset()
	if u.flow.Writable() {
		u.inputs.write(&u.payload, now)
		u.fill(netcore.MaxPacket-len(u.packet), now)
	}
	room, path := 0, wire.BucketLimit(u.flow.Rate(), 0, 4*netcore.MaxPacket)
	if u.flow.Waiting() > 0 && u.path.Fits(path, netcore.MaxPacket, now) {
		room = netcore.MaxPacket
	}
	if u.payload.Len() == 0 && room == 0 && !u.flow.Due(now) {
		return false
	}
	u.packet, _ = u.flow.Finish(append(u.packet, u.payload.Data()...), room, now)
	if room > 0 { // or unreliable commands, which it does not hold back, could keep it full for good
		u.path.Take(path, len(u.packet), now)
	}
	u.link.Send(u.packet)
	u.buckets.Packets.Take(u.limits.Packets, 1, now)
	u.buckets.Bytes.Take(u.limits.Bytes, len(u.packet), now)
	return true
}

// expire drops the unreliable commands that have waited too long, and all of
// them while the server would not yet take them.
func (u *uplink) expire(now time.Duration) {
	if u.unreliable == 0 {
		return
	}
	before := len(u.queue)
	u.queue = slices.DeleteFunc(u.queue, func(o outgoing) bool {
		return o.bits > 0 && (!u.welcomed || o.expires != 0 && o.expires < now)
	})
	u.unreliable -= before - len(u.queue)
}

// fill takes from the front of the queue: messages for the flow, and unreliable
// commands for a payload of so many bytes. Those leave room for the messages
// before them, without which they could not run.
func (u *uplink) fill(room int, now time.Duration) {
	taken := 0
	for ; taken < len(u.queue); taken++ {
		next := &u.queue[taken]
		if next.bits > 0 && u.payload.Len()+next.bits > 8*(room-u.roomForMessages()) {
			break
		}
		if next.bits == 0 && u.posted-u.flow.Delivered() >= u.window && !next.is(wire.MessageLacks) {
			break
		}
		if !u.buckets.Commands.Take(u.limits.Commands, 1, now) {
			break
		}
		if next.bits > 0 {
			u.payload.Append(next.data, next.bits)
			u.unreliable--
		} else {
			u.post(next)
		}
	}
	clear(u.queue[:taken])
	if taken == len(u.queue) && cap(u.queue) <= maxQueuedUnreliable {
		u.queue = u.queue[:0]
	} else {
		u.queue = u.queue[taken:]
	}
}

func (u *uplink) roomForMessages() int {
	if waiting := u.flow.Waiting(); waiting > 0 {
		return waiting + flow.MinRoom
	}
	return 0
}

func (u *uplink) post(msg *outgoing) {
	u.posted, _ = u.flow.Send(msg.data) // its queue has no bound but ours
	u.reliableBytes -= len(msg.data)
	if msg.is(wire.MessageCommand) {
		u.postedCommand = u.posted
	}
}

// close tells the server why the link ends.
func (u *uplink) close(why netcore.Reason) {
	if u.link != nil {
		u.link.Close(why)
		u.link, u.queue, u.unreliable, u.postedCommand = nil, nil, 0, 0
	}
}
