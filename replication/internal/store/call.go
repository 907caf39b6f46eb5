package store

import (
	"fmt"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
)

// A Call is one with its arguments encoded. All the connections that get it share it.
type Call struct {
	wire.Call
	Def  *schema.Call
	Uses []uint32 // the symbols in its arguments

	symbols *Symbols // that those are numbers of
}

// EncodeCall encodes the arguments of the call that has a number.
func (w *World) EncodeCall(def *schema.Call, number int, args layout.Ptr) (*Call, error) {
	call := &Call{Def: def, symbols: &w.symbols}
	var out bitio.Writer
	if err := def.Layout.Write(&out, args, &w.symbols, &call.Uses); err != nil {
		return nil, &fault.Fault{Class: def.Name, Err: err}
	}
	call.Number, call.Args = number, out.Data()
	if size := len(call.Args); size > wire.MaxCallArguments {
		return nil, &fault.Fault{Class: def.Name, Err: fmt.Errorf("its arguments take %d bytes; the limit is %d", size, wire.MaxCallArguments)}
	}
	return call, nil
}

func (c *Call) String() string {
	if c.Def.Target != nil {
		return fmt.Sprintf("call %s of %s", c.Def.Name, c.Def.Target.Name)
	}
	return "call " + c.Def.Name
}

// Recipients are the connections that a call is for. Nil means all.
type Recipients map[Handle]struct{}

// Has reports whether a connection is one of them.
func (r Recipients) Has(conn Handle) bool {
	_, listed := r[conn]
	return listed || r == nil
}

// A PendingCall waits on its actor until the driver says who has that actor.
type PendingCall struct {
	*Call
	To Recipients
}

// AddCall keeps a call on an actor until the end of the frame.
func (o *Object) AddCall(call PendingCall) {
	w, x := o.World(), o.more()
	if len(x.calls) == 0 {
		w.called = append(w.called, o)
	}
	x.calls = append(x.calls, call)
	w.feed.send(Event{Kind: Called, Frame: w.frame, Object: o, Call: call})
}

// Calls returns those made on an actor in this frame.
func (o *Object) Calls() []PendingCall {
	if o.extras == nil {
		return nil
	}
	return o.extras.calls
}

// HasCalls reports whether any actor has had a call in this frame.
func (w *World) HasCalls() bool { return len(w.called) > 0 }

// NoteCall tells the feed of a call on no actor, to one connection or, with the
// zero Handle, to all. Such a call waits for no driver, so the world does not keep it.
func (w *World) NoteCall(call *Call, to Handle) {
	if !w.feed.isHeard() {
		return
	}
	e := Event{Kind: Called, Frame: w.frame, Call: PendingCall{Call: call}}
	if to != (Handle{}) {
		e.Call.To = Recipients{to: {}}
	}
	w.feed.send(e)
}
