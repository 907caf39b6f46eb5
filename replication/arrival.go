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
	if r.class.wait == nil || !r.class.wait(r) {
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
		if r.leftFor != 0 {
			w.close(r, r.leftFor)
		}
	}
	w.client.dispatch()
}

// A heldCall waits for its actor to enter.
type heldCall struct {
	receivedCall
	size int
}

// maxHeldBytes bounds the calls that wait for actors to enter.
const maxHeldBytes = 16 << 20

// takeCall delivers a call, or holds a reliable one until its actor has entered.
func (w *replicaWorld) takeCall(number uint64, call receivedCall, reliable bool, size int) error {
	def := w.client.catalog.calls[call.number]
	if number >= 1<<maxChannelBits || (number == 0) != (def.target == nil) {
		return errMalformed
	}
	r := w.channels.peek(graph.Channel(number)).replica
	if number == 0 || r != nil && r.phase == entered {
		w.client.notifier.note(note{kind: EventCall, replica: r, call: call})
		return nil
	}
	if !reliable {
		return nil
	}
	held := heldCall{call, size + 64 + int(def.layout.Type.Size())}
	if w.heldBytes += held.size; w.heldBytes > maxHeldBytes {
		return netcore.Reason{
			Code: netcore.Overflow,
			Text: fmt.Sprintf("over %d bytes of calls wait for actors to enter, the last being %s of %s", maxHeldBytes, def.name, def.target.name),
		}
	}
	if r != nil {
		r.calls = append(r.calls, held)
	} else {
		ch := w.channels.at(graph.Channel(number))
		ch.calls = append(ch.calls, held)
	}
	return nil
}

func (w *replicaWorld) dropCalls(calls []heldCall) {
	for _, call := range calls {
		w.heldBytes -= call.size
	}
}
