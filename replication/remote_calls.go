package replication

import (
	"fmt"
	"slices"

	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A callLog has the reliable calls that a remote player's next gateway would have to send. Those on
// no actor arrive in order, so a client that rejoins can say how many it has had.
type callLog struct {
	arrived uint64
	sent    []*relay.Call // since those
	// held are calls on actors that were made to it, and are not known to have arrived.
	held  []relay.ActorCall
	bytes int
}

func logCost(call *relay.Call) int { return len(call.Args) + 32 }

func newCallLog(arrived uint64, sent []*relay.Call, held []relay.ActorCall) callLog {
	l := callLog{arrived: arrived, sent: slices.DeleteFunc(sent, func(call *relay.Call) bool { return call == nil })}
	l.held = slices.DeleteFunc(held, func(call relay.ActorCall) bool { return call.Call == nil })
	for _, call := range l.sent {
		l.bytes += logCost(call)
	}
	for _, call := range l.held {
		l.bytes += logCost(call.Call)
	}
	return l
}

func (l *callLog) count() uint64 { return l.arrived + uint64(len(l.sent)) }

// reaches reports whether the log has all the calls after so many.
func (l *callLog) reaches(count uint64) bool { return count >= l.arrived && count <= l.count() }

// noteArrived reports whether that can be the count.
func (l *callLog) noteArrived(count uint64) bool {
	if !l.reaches(count) {
		return false
	}
	for ; l.arrived < count; l.arrived++ {
		l.bytes -= logCost(l.sent[0])
		l.sent[0], l.sent = nil, l.sent[1:]
	}
	return true
}

// sendCall is for one on no actor.
func (r *remote) sendCall(call *store.Call) {
	if call != r.lastCall { // one to many comes here many times in a row
		r.lastCall, r.lastRelayed = call, relay.NewCall(r.server.world, call)
	}
	if call.Def.Reliable {
		if !r.keep(r.lastRelayed) {
			return
		}
		r.calls.sent = append(r.calls.sent, r.lastRelayed)
	}
	if r.seat != nil {
		r.seat.directCall(r.lastRelayed)
	}
}

// keep reports whether there is room for a call in the log, and otherwise ends the connection. The
// log holds more than a reliable queue would, since it is trimmed only a few times a second.
func (r *remote) keep(call *relay.Call) bool {
	r.calls.bytes += logCost(call)
	if limit := 4 * r.server.roster.flowConfig.MaxQueue; r.calls.bytes > limit {
		r.peer.end(netcore.Reason{Code: netcore.Overflow, Text: fmt.Sprintf("over %d bytes of reliable calls have yet to arrive", limit)})
		return false
	}
	return true
}

// Hold implements [export.Players].
func (g *gateways) Hold(conn store.Handle, call *relay.ActorCall) {
	r := g.remoteOf(conn)
	if r == nil || !g.server.catalog.Calls[call.Number].Reliable || r.peer.isEnded() || !r.keep(call.Call) {
		return
	}
	for call.Tag == 0 {
		const spread = 0x9e3779b97f4a7c15 // so that each game server counts from a place far from the others'
		g.tags++
		call.Tag = (uint64(g.endpoint.ID())*spread>>(64-wire.TagBits) + g.tags) % (1 << wire.TagBits)
	}
	r.calls.held = append(r.calls.held, relay.ActorCall{Call: call.Call, On: call.On, Tag: call.Tag})
	r.direct(relay.Directive{Tag: call.Tag})
}

// release lets go of the held calls up to the one with a tag.
func (l *callLog) release(tag uint64) {
	count := 1 + slices.IndexFunc(l.held, func(call relay.ActorCall) bool { return call.Tag == tag })
	for _, call := range l.held[:count] {
		l.bytes -= logCost(call.Call)
	}
	clear(l.held[:count])
	l.held = l.held[count:]
}

// resendCalls is for a new seat, whose client has had or will have so many. The log must have the rest.
func (r *remote) resendCalls(had uint64) {
	r.isRestored = false
	for _, call := range r.calls.sent[had-r.calls.arrived:] {
		r.seat.directCall(call)
	}
	for _, call := range r.calls.held {
		r.calls.bytes -= logCost(call.Call)
		r.exporter.Recall(call, store.Handle(r.peer.handle))
	}
	r.calls.held = nil
}
