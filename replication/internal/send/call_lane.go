package send

import (
	"fmt"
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

// A callLane carries one channel's reliable calls from a large one on. That goes
// as a fragmented message once the calls before it have arrived, and those after it wait.
type callLane struct {
	channel    graph.Channel
	calls      []*store.Call
	fragmented uint64 // of the first, once it is started
}

// callLanes are a connection's lanes, of which there are usually none.
type callLanes struct {
	all   []*callLane
	bytes int // they count toward the reliable queue
}

// of returns a channel's lane, or nil. Each has a large call in the reliable queue, so they are few.
func (l *callLanes) of(number graph.Channel) *callLane {
	for _, lane := range l.all {
		if lane.channel == number {
			return lane
		}
	}
	return nil
}

func (c *Conn) queueInLane(number graph.Channel, call *store.Call) {
	l := &c.lanes
	if c.flow.Queued()+l.bytes+queueCost(call) > c.maxQueue {
		text := fmt.Sprintf("no room for %s: more than %d bytes of reliable messages are unacked", call.String(), c.maxQueue)
		c.Fail(netcore.Reason{Code: netcore.Overflow, Text: text})
		return
	}
	lane := l.of(number)
	if lane == nil {
		lane = &callLane{channel: number}
		l.all = append(l.all, lane)
	}
	lane.calls = append(lane.calls, call)
	l.bytes += queueCost(call)
}

func queueCost(call *store.Call) int { return len(call.Args) + wire.CallOverhead/4 }

func (l *callLanes) pop(lane *callLane) *store.Call {
	call := lane.calls[0]
	lane.calls[0], lane.calls, lane.fragmented = nil, lane.calls[1:], 0
	l.bytes -= queueCost(call)
	return call
}

// delivered takes the number of a fragmented message that has arrived.
func (l *callLanes) delivered(fragmented uint64) {
	for _, lane := range l.all {
		if lane.fragmented == fragmented {
			l.pop(lane)
		}
	}
}

// advanceLanes sends the calls whose turn has come.
func (w *worker) advanceLanes(c *Conn) {
	c.lanes.all = slices.DeleteFunc(c.lanes.all, func(lane *callLane) bool {
		for len(lane.calls) > 0 && len(lane.calls[0].Args) <= largeCall {
			w.postCallMessage(c, lane.channel, c.lanes.pop(lane))
		}
		if len(lane.calls) == 0 {
			return true
		}
		if lane.fragmented == 0 && !c.awaitsMessage(lane.channel) {
			var out bitio.Writer
			call := lane.calls[0]
			width := w.startFragmented(c, &out, lane.channel, w.definitionsFor(call.Uses, nil))
			wire.WriteRecordHeader(&out, wire.RecordCall, wire.Channel(lane.channel), width)
			call.Write(&out)
			lane.fragmented = c.flow.SendFragmented(out.Data())
		}
		return false
	})
}
