package replica

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/netcore"
)

// Resume lets a deferred actor enter, in the next Receive.
func (r *Object) Resume() {
	if r.root == nil && r.phase == deferred {
		w := &r.class.client.world
		w.resumed = append(w.resumed, r)
	}
}

// admit has an actor that has just arrived enter, unless the game defers it.
func (w *world) admit(r *Object) {
	waits := r.unknown
	if r.class.Wait != nil {
		w.client.run("DeferEnter", func() { waits = r.class.Wait(r) })
	}
	if !waits {
		w.announce(r)
	}
}

// announce enters an actor and its subobjects, and delivers the calls it held.
func (w *world) announce(r *Object) {
	w.enter(r)
	for _, part := range r.sortedParts() {
		w.enter(part)
	}
	if r.placement != nil {
		w.reportMissingParts(r)
	}
	if r.stale {
		w.client.notifier.note(note{kind: EventStale, replica: r})
	}
	w.deliverHeld(r)
}

// deliverHeld delivers the calls that an actor has held. A subobject that has left
// since its call came enters for the sake of that, and leaves again.
func (w *world) deliverHeld(r *Object) {
	departed := map[layout.ID]*Object{}
	for _, held := range r.calls {
		for part := held.on; part != nil && part != r && r.parts[part.id] == nil; part = part.parent {
			departed[part.id] = part
		}
	}
	ids := slices.Sorted(maps.Keys(departed))
	for _, id := range ids {
		w.enter(departed[id])
	}
	for _, held := range r.calls {
		w.noteCall(cmp.Or(r.targetOf(held.receivedCall), departed[held.part]), held.receivedCall)
	}
	for _, id := range slices.Backward(ids) {
		w.leave(departed[id], wire.Destroyed)
	}
	w.dropCalls(r.calls)
	r.calls = nil
}

// targetOf returns the actor, or the subobject of it that a call is on, or nil if it has no such.
func (r *Object) targetOf(call receivedCall) *Object {
	if call.part == 0 {
		return r
	}
	return r.parts[call.part]
}

// noteCall notes a call on an object, unless that is nil or the game cannot know of it.
func (w *world) noteCall(on *Object, call receivedCall) {
	if on != nil && !on.unknown {
		w.client.notifier.note(note{kind: EventCall, replica: on, call: call})
	}
}

func (w *world) resumeDeferred() {
	resumed := w.resumed
	w.resumed = nil
	for _, r := range resumed {
		if r.phase == deferred {
			w.resume(r)
		}
	}
	w.client.dispatch()
}

// resume enters a deferred actor, which then leaves if its stay has ended.
func (w *world) resume(r *Object) {
	w.announce(r)
	w.client.dispatch()
	if why, ok := w.lingering[r]; ok {
		w.close(r, why)
	}
}

// A heldCall waits for its actor to enter.
type heldCall struct {
	receivedCall
	size int
	on   *Object // its target when it came, if the actor had arrived
}

const (
	// maxHeldBytes bounds the calls that wait for actors to enter.
	maxHeldBytes = 16 << 20
	// maxLingering bounds the torn-off actors that wait to enter. More go unseen.
	maxLingering = 1 << 14
)

// linger keeps a deferred actor whose stay has ended until the game resumes it,
// if it has calls or a torn-off copy to hand over. It reports whether it did.
func (w *world) linger(r *Object, why wire.Reason) bool {
	owed := len(r.calls) > 0 || why == wire.TornOff && len(w.lingering) < maxLingering
	if r.phase != deferred || r.unknown || why == wire.Disconnected || !owed {
		return false
	}
	w.lingering[r] = why
	return true
}

// resumeOwed enters those deferred actors that have something to hand over. It
// is for the end of the connection, after which they cannot wait to be resumed.
func (w *world) resumeOwed() {
	for _, r := range w.actors() {
		if r.phase == deferred && !r.unknown && (len(r.calls) > 0 || w.lingering[r] != 0) {
			w.resume(r)
		}
	}
}

// deliver passes a call to the game, and reports false if its actor has not entered.
func (w *world) deliver(number wire.Channel, call receivedCall) bool {
	if call.receipt != nil {
		w.client.session.takeReceipt(call.receipt)
		return true
	}
	r := w.channels.peek(number).replica
	switch {
	case call.number < 0 || r != nil && r.unknown: // the client's build has no use for it
	case number == 0:
		w.client.notifier.note(note{kind: EventCall, call: call})
	case r == nil || r.phase != entered:
		return false
	default:
		w.noteCall(r.targetOf(call), call)
	}
	return true
}

// takeCall delivers a reliable call, or holds it until its actor has entered.
func (w *world) takeCall(number wire.Channel, call receivedCall, size int) error {
	if w.deliver(number, call) {
		return nil
	}
	def, ch := w.client.catalog.Calls[call.number], w.channels.at(number)
	held := heldCall{receivedCall: call, size: size + 64 + int(def.Layout.Type.Size())}
	w.heldBytes += held.size
	if w.heldBytes > maxHeldBytes {
		return netcore.Reason{
			Code: netcore.Overflow,
			Text: fmt.Sprintf("over %d bytes of calls wait for actors to enter, the last being %s of %s", maxHeldBytes, def.Name, def.Target.Name),
		}
	}
	if r := ch.replica; r != nil {
		held.on = r.targetOf(call)
		r.calls = append(r.calls, held)
	} else {
		ch.calls = append(ch.calls, held)
	}
	return nil
}

func (w *world) dropCalls(calls []heldCall) {
	for _, call := range calls {
		w.heldBytes -= call.size
	}
}
