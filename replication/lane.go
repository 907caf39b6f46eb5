package replication

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/netcore"
)

// largeCall is the most bytes of arguments that go in the one stream of messages,
// where they would hold back every other call and leave.
const largeCall = 32 << 10

// A callLane carries one channel's reliable calls from a large one on. That goes
// as a parcel once the calls before it have arrived, and those after it wait.
type callLane struct {
	channel graph.Channel
	calls   []*encodedCall
	parcel  uint64 // of the first, once it is started
}

// callLanes are a connection's lanes, of which there are usually none.
type callLanes struct {
	all   []*callLane
	bytes int // they count toward the reliable queue
}

func (c *Conn) queueInLane(number graph.Channel, call *encodedCall) {
	l, x := &c.lanes, c.channels[number].extras
	if c.flow.Queued()+l.bytes+call.queueCost() > c.maxQueue {
		text := fmt.Sprintf("no room for %s: more than %d bytes of reliable messages are unacked", call.what(), c.maxQueue)
		c.fail(netcore.Reason{Code: netcore.Overflow, Text: text})
		return
	}
	if x.lane == nil {
		x.lane = &callLane{channel: number}
		l.all = append(l.all, x.lane)
	}
	x.lane.calls = append(x.lane.calls, call)
	l.bytes += call.queueCost()
}

func (call *encodedCall) queueCost() int { return len(call.args) + callOverhead/4 }

func (l *callLanes) pop(lane *callLane) *encodedCall {
	call := lane.calls[0]
	lane.calls[0], lane.calls, lane.parcel = nil, lane.calls[1:], 0
	l.bytes -= call.queueCost()
	return call
}

// delivered takes the number of a parcel that has arrived.
func (l *callLanes) delivered(parcel uint64) {
	for _, lane := range l.all {
		if lane.parcel == parcel {
			l.pop(lane)
		}
	}
}

// advanceLanes sends the calls whose turn has come.
func (w *sender) advanceLanes(c *Conn) {
	c.lanes.all = slices.DeleteFunc(c.lanes.all, func(lane *callLane) bool {
		for len(lane.calls) > 0 && len(lane.calls[0].args) <= largeCall {
			c.postCallMessage(lane.channel, c.lanes.pop(lane))
		}
		x := c.channels[lane.channel].extras
		if len(lane.calls) == 0 {
			x.lane = nil
			return true
		}
		if lane.parcel == 0 && x.lastCall <= c.flow.Delivered() {
			var out bitio.Writer
			call := lane.calls[0]
			width := w.startParcel(c, &out, lane.channel, w.definitionsFor(call.uses, nil))
			writeRecordHeader(&out, recordCall, lane.channel, width)
			call.write(&out)
			lane.parcel = c.flow.SendFragmented(out.Data())
		}
		return false
	})
}
