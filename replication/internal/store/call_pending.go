package store

import "iter"

// pendingCalls are a frame's calls on actors, which wait until the driver says who
// has those actors. An actor has a chain of its calls to all, and one of its calls
// to each connection, so no connection looks at a call that is another's.
type pendingCalls struct {
	links  []callLink // in the order in which the calls were made
	chains map[callAddress]callChain
	actors []*Object // those that have any
}

type callAddress struct {
	actor *Object
	conn  Handle
}

// A callChain names links by their places, counting from 1. Zero is none.
type callChain struct{ first, last int32 }

type callLink struct {
	call *Call
	next int32
}

// extend returns a chain with one more call at its end.
func (p *pendingCalls) extend(chain callChain, call *Call) callChain {
	p.links = append(p.links, callLink{call: call})
	last := int32(len(p.links))
	if chain.first == 0 {
		return callChain{last, last}
	}
	p.links[chain.last-1].next = last
	return callChain{chain.first, last}
}

// AddCall keeps a call on an object until the end of the frame. One on a subobject is among its actor's.
func (o *Object) AddCall(call AddressedCall) {
	w, actor := o.World(), o.Root()
	if actor != o {
		call.Part, call.On = o.id, o
	}
	for part := o; part != actor; part = part.Parent() {
		part.extras.part.calledAt = w.frame
	}
	p, x := &w.calls, actor.more()
	if !x.called {
		x.called = true
		p.actors = append(p.actors, actor)
	}
	if call.To == nil {
		x.callsToAll = p.extend(x.callsToAll, call.Call)
	} else if p.chains == nil {
		p.chains = map[callAddress]callChain{}
	}
	for _, conn := range call.To {
		to := callAddress{actor, conn}
		p.chains[to] = p.extend(p.chains[to], call.Call)
	}
	w.feed.send(Event{Kind: Called, Frame: w.frame, Object: o, Call: call})
}

// HasCalls reports whether an actor has had a call in this frame.
func (o *Object) HasCalls() bool { return o.extras != nil && o.extras.called }

// HasCalls reports whether any actor has had a call in this frame.
func (w *World) HasCalls() bool { return len(w.calls.actors) > 0 }

// Called returns the actors that have had a call in this frame.
func (w *World) Called() []*Object { return w.calls.actors }

// CallsTo yields those of an actor's calls of this frame that are for a connection, in order.
func (o *Object) CallsTo(conn Handle) iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		if !o.HasCalls() {
			return
		}
		p := &o.World().calls
		next, other := o.extras.callsToAll.first, p.chains[callAddress{o, conn}].first
		for next != 0 || other != 0 {
			if next == 0 || other != 0 && other < next {
				next, other = other, next
			}
			link := p.links[next-1]
			isFreed := link.call.On != nil && link.call.On.id != link.call.Part // it was called and destroyed between two frames
			if !isFreed && !yield(link.call) {
				return
			}
			next = link.next
		}
	}
}

func (p *pendingCalls) reset() {
	for _, o := range p.actors {
		o.extras.called, o.extras.callsToAll = false, callChain{}
	}
	if len(p.chains) < cap(p.links)/8 {
		p.chains = nil // clearing takes as long as in its busiest frame
	}
	clear(p.chains)
	clear(p.links)
	p.links, p.actors = p.links[:0], p.actors[:0]
}
