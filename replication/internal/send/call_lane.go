package send

import (
	"fmt"
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// largeCall is the most bytes of arguments that go in the one stream of messages,
// where they would hold back every other call and leave.
const largeCall = 32 << 10

// A callLane keeps one channel's reliable calls in order with what cannot simply be posted: a
// large call, or state that calls depend on. What is large goes as a fragmented message once all
// before it has arrived, and what is after it waits.
type callLane struct {
	channel    graph.Channel
	queue      []laneItem
	fragmented uint64 // of the first, once it is started

	states []*receipt // of its state that has yet to arrive, oldest first
}

// A laneItem is a call or else state, which is encoded as a snapshot is.
type laneItem struct {
	call    *store.Call
	state   []byte
	receipt *receipt // nil if nothing waits for it
	tagged  bool     // a large call's tag has gone ahead of it
}

func (item *laneItem) isLarge() bool {
	return len(item.state) > largeCall || item.call != nil && len(item.call.Args) > largeCall
}

// A receipt tells whether an item of a frame has arrived.
type receipt struct {
	frame   uint64
	serial  uint64 // a later item has a higher one
	message uint64 // it has once that is acked
}

func (c *Conn) newReceipt() *receipt {
	c.lanes.receipts++
	return &receipt{frame: c.sender.frame, serial: c.lanes.receipts, message: math.MaxUint64}
}

// awaits is false of nil.
func (c *Conn) awaits(r *receipt) bool { return r != nil && r.message > c.flow.Delivered() }

// callLanes are a connection's lanes, of which there are usually none.
type callLanes struct {
	all       []*callLane
	byChannel map[graph.Channel]*callLane
	bytes     int // of their calls, which count toward the reliable queue
	receipts  uint64
}

// of returns a channel's lane, or nil.
func (l *callLanes) of(number graph.Channel) *callLane { return l.byChannel[number] }

// open returns a channel's lane, which it makes if need be.
func (l *callLanes) open(number graph.Channel) *callLane {
	if l.byChannel == nil {
		l.byChannel = map[graph.Channel]*callLane{}
	}
	lane := l.byChannel[number]
	if lane == nil {
		lane = &callLane{channel: number}
		l.all, l.byChannel[number] = append(l.all, lane), lane
	}
	return lane
}

func (c *Conn) queueCall(number graph.Channel, call *store.Call, r *receipt) {
	l := &c.lanes
	if c.flow.Queued()+l.bytes+queueCost(call) > c.maxQueue {
		text := fmt.Sprintf("no room for %s: more than %d bytes of reliable messages are unacked", call.String(), c.maxQueue)
		c.Fail(netcore.Reason{Code: netcore.Overflow, Text: text})
		return
	}
	lane := l.open(number)
	lane.queue = append(lane.queue, laneItem{call: call, receipt: r})
	l.bytes += queueCost(call)
}

func queueCost(call *store.Call) int { return len(call.Args) + wire.CallOverhead/4 }

// queueState sends an actor's state after the channel's calls so far, and before any later ones.
func (c *Conn) queueState(number graph.Channel, o *store.Object, state []byte) {
	lane, r := c.lanes.open(number), c.newReceipt()
	lane.queue = append(lane.queue, laneItem{state: state, receipt: r})
	lane.states = append(lane.states, r)
	c.holdFrozen(o, state)
}

// hasState reports whether a channel's lane has been given the state of this frame.
func (c *Conn) hasState(number graph.Channel) bool {
	lane := c.lanes.of(number)
	return lane != nil && len(lane.states) > 0 && lane.states[len(lane.states)-1].frame == c.sender.frame
}

// pop finishes with a lane's first item, which has arrived once a message is acked.
func (c *Conn) pop(lane *callLane, message uint64) {
	item := lane.queue[0]
	lane.queue[0], lane.queue, lane.fragmented = laneItem{}, lane.queue[1:], 0
	if item.receipt != nil {
		item.receipt.message = message
	}
	if item.call != nil {
		c.lanes.bytes -= queueCost(item.call)
	} else {
		c.snapshots.bytes -= frozenCost(item.state)
	}
}

// largeItemArrived takes the number of a fragmented message.
func (c *Conn) largeItemArrived(fragmented uint64) {
	for _, lane := range c.lanes.all {
		if lane.fragmented == fragmented {
			c.pop(lane, 0)
		}
	}
}

// advanceLanes acts on the state that has arrived, and sends what has its turn.
func (w *worker) advanceLanes(c *Conn) {
	c.lanes.all = slices.DeleteFunc(c.lanes.all, func(lane *callLane) bool {
		for len(lane.states) > 0 && !c.awaits(lane.states[0]) {
			c.outOfStep(lane.channel)
			c.arrived(lane.channel, lane.states[0].frame)
			lane.states = lane.states[1:]
		}
		w.advanceLane(c, lane)
		done := len(lane.queue)+len(lane.states) == 0
		if done {
			delete(c.lanes.byChannel, lane.channel)
		}
		return done
	})
}

func (w *worker) advanceLane(c *Conn, lane *callLane) {
	for len(lane.queue) > 0 && lane.fragmented == 0 {
		item := &lane.queue[0]
		if item.isLarge() && item.call != nil && !item.tagged {
			item.tagged = true
			c.postTag(lane.channel, item.call)
		}
		if item.isLarge() && c.awaitsMessage(lane.channel) {
			return
		}
		if item.state != nil {
			if !c.canTeach() || c.waitsForName(lane.channel) || c.holdForParent(lane.channel, 0) {
				return
			}
			c.announce(lane.channel)
		}
		switch {
		case item.isLarge():
			lane.fragmented = c.flow.SendFragmented(w.encodeLarge(c, lane.channel, item))
		case item.call != nil:
			c.pop(lane, w.postCallMessage(c, lane.channel, item.call))
		default:
			c.posted.add(lane.channel, c.Post(wire.StateMessage(item.state), "the state that a call needs"))
			c.pop(lane, c.posted.last)
		}
	}
}

func (w *worker) encodeLarge(c *Conn, number graph.Channel, item *laneItem) []byte {
	if item.call == nil {
		return item.state
	}
	var out bitio.Writer
	width := w.startFragmented(c, &out, number, w.definitionsFor(item.call.Uses, nil))
	wire.WriteRecordHeader(&out, wire.RecordCall, wire.Channel(number), width)
	item.call.Write(&out)
	return out.Data()
}
