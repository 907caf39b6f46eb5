package replication

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore"
)

// DeferEnter has wait asked about each actor of the class as it arrives, with
// its state already set. If wait returns true, the actor does not enter until
// [AnyReplica.Resume] is called, as when its assets have loaded. Meanwhile its
// state is kept up and its reliable calls are held, and other actors go on.
// One that leaves first is never seen, unless it has such calls or was torn off.
func (c *Class[T]) DeferEnter(client *Client, wait func(Replica[T]) bool) {
	client.classOf(&c.def).wait = func(r *replica) bool { return wait(replicaOf[T](r)) }
}

// Resume lets a deferred actor enter, in the next Receive.
func (r AnyReplica) Resume() {
	if r.r != nil && r.r.root == nil && r.r.phase == deferred {
		w := &r.r.class.client.world
		w.resumed = append(w.resumed, r.r)
	}
}

// admit has an actor that has just arrived enter, unless the game defers it.
func (w *replicaWorld) admit(r *replica) {
	waits := false
	if r.class.wait != nil {
		w.client.run("DeferEnter", func() { waits = r.class.wait(r) })
	}
	if !waits {
		w.announce(r)
	}
}

// announce enters an actor and its subobjects, and delivers the calls it held.
func (w *replicaWorld) announce(r *replica) {
	w.enter(r)
	for _, part := range r.sortedParts() {
		w.enter(part)
	}
	if r.placement != nil {
		w.buryPlacedParts(r)
	}
	if r.stale {
		w.client.notifier.note(note{kind: EventStale, replica: r})
	}
	for _, held := range r.calls {
		w.client.notifier.note(note{kind: EventCall, replica: r, call: held.receivedCall})
	}
	w.dropCalls(r.calls)
	r.calls = nil
}

func (w *replicaWorld) resumeDeferred() {
	resumed := w.resumed
	w.resumed = nil
	for _, r := range resumed {
		if r.phase != deferred {
			continue
		}
		w.announce(r)
		w.client.dispatch()
		if why, ok := w.lingering[r]; ok {
			w.close(r, why)
		}
	}
	w.client.dispatch()
}

// A heldCall waits for its actor to enter.
type heldCall struct {
	receivedCall
	size int
}

const (
	// maxHeldBytes bounds the calls that wait for actors to enter.
	maxHeldBytes = 16 << 20
	// maxLingering bounds the torn-off actors that wait to enter. More go unseen.
	maxLingering = 1 << 14
)

// linger keeps a deferred actor whose stay has ended until the game resumes it,
// if it has calls or a torn-off copy to hand over. It reports whether it did.
func (w *replicaWorld) linger(r *replica, why Reason) bool {
	owed := len(r.calls) > 0 || why == TornOff && len(w.lingering) < maxLingering
	if r.phase != deferred || why == Disconnected || !owed {
		return false
	}
	w.lingering[r] = why
	return true
}

// deliver passes a call to the game, and reports false if its actor has not entered.
func (w *replicaWorld) deliver(number graph.Channel, call receivedCall) bool {
	r := w.channels.peek(number).replica
	if number != 0 && (r == nil || r.phase != entered) {
		return false
	}
	w.client.notifier.note(note{kind: EventCall, replica: r, call: call})
	return true
}

// takeCall delivers a reliable call, or holds it until its actor has entered.
func (w *replicaWorld) takeCall(number graph.Channel, call receivedCall, size int) error {
	if w.deliver(number, call) {
		return nil
	}
	def, ch := w.client.catalog.calls[call.number], w.channels.at(number)
	held := heldCall{call, size + 64 + int(def.layout.Type.Size())}
	if w.heldBytes += held.size; w.heldBytes > maxHeldBytes {
		return netcore.Reason{
			Code: netcore.Overflow,
			Text: fmt.Sprintf("over %d bytes of calls wait for actors to enter, the last being %s of %s", maxHeldBytes, def.name, def.target.name),
		}
	}
	if r := ch.replica; r != nil {
		r.calls = append(r.calls, held)
	} else {
		ch.calls = append(ch.calls, held)
	}
	return nil
}

func (w *replicaWorld) dropCalls(calls []heldCall) {
	for _, call := range calls {
		w.heldBytes -= call.size
	}
}
