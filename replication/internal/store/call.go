package store

import (
	"fmt"
	"slices"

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
	On   *Object  // the subobject that is its Part, or nil
	Tag  uint64   // on a gateway, the number of its [wire.Tag], or zero

	symbols *Symbols // that those are numbers of
}

// EncodeCall encodes the arguments of the call that has a number.
func (w *World) EncodeCall(def *schema.Call, number int, args layout.Ptr) (*Call, error) {
	var out bitio.Writer
	return w.encodeCall(&out, def, number, args)
}

// EncodeReply is [World.EncodeCall] for one that answers a request. It has arguments only
// if the outcome is an answer.
func (w *World) EncodeReply(def *schema.Call, number int, outcome wire.Outcome, args layout.Ptr) (*Call, error) {
	var out bitio.Writer
	outcome.Write(&out)
	if outcome.Code != wire.Answered {
		return &Call{Call: wire.Call{Number: number, Args: out.Data()}, Def: def}, nil
	}
	return w.encodeCall(&out, def, number, args)
}

func (w *World) encodeCall(out *bitio.Writer, def *schema.Call, number int, args layout.Ptr) (*Call, error) {
	call := &Call{Def: def, symbols: &w.symbols}
	if err := def.Layout.Write(out, args, &w.symbols, &call.Uses); err != nil {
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
type Recipients []Handle

// Has reports whether a connection is one of them.
func (r Recipients) Has(conn Handle) bool { return r == nil || slices.Contains(r, conn) }

// An AddressedCall is a call with those that it is for.
type AddressedCall struct {
	*Call
	To Recipients
	// Group, in a world of several game servers, is one whose members on the others it is for too.
	Group string
}

// NoteCall tells the feed of a call on no actor, to one connection or, with the
// zero Handle, to all. Such a call waits for no driver, so the world does not keep it.
func (w *World) NoteCall(call *Call, to Handle) {
	if !w.feed.isHeard() {
		return
	}
	e := Event{Kind: Called, Frame: w.frame, Call: AddressedCall{Call: call}}
	if to != (Handle{}) {
		e.Call.To = Recipients{to}
	}
	w.feed.send(e)
}
