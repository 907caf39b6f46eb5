package wire

import (
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
)

// CallOverhead is the most bytes that a call's record adds to its arguments, if it is on no subobject.
const CallOverhead = 16

// A Call goes from the server to a client, in a record or in a message.
type Call struct {
	Number int
	Args   []byte    // a stream of their own
	Part   layout.ID // the subobject that it is on, if its class is one
}

// RecordSize returns the most bytes that the call's record takes.
func (c Call) RecordSize() int {
	const mostForID = 10
	if c.Part != 0 {
		return len(c.Args) + CallOverhead + mostForID
	}
	return len(c.Args) + CallOverhead
}

func (c Call) Write(w *bitio.Writer) {
	w.Uvarint(uint64(c.Number))
	w.Bytes(c.Args)
	if c.Part != 0 {
		layout.WriteID(w, c.Part)
	}
}

// ReadCall reads what [Call.Write] wrote for a channel, with its arguments in the memory of spare.
func ReadCall(r *bitio.Reader, catalog *schema.Catalog, on Channel, spare []byte) Call {
	number, args := r.Uvarint(), r.Bytes(spare[:0], MaxCallArguments)
	if r.Err() != nil || number >= uint64(len(catalog.Calls)) {
		r.Fail(ErrMalformed)
		return Call{Args: args}
	}
	call, def := Call{Number: int(number), Args: args}, catalog.Calls[number]
	if def.Command && !def.Input || (on == 0) != (def.Target == nil) {
		r.Fail(ErrMalformed)
	}
	if def.Target != nil && def.Target.Subobject {
		call.Part = layout.ReadID(r)
	}
	return call
}

// WriteMessage writes the message that makes the call on a channel or, with zero, on no actor.
func (c Call) WriteMessage(w *bitio.Writer, on Channel) {
	w.Bits(uint64(MessageCall), 8)
	w.Uvarint(uint64(on))
	c.Write(w)
}

// ReadCallChannel reads the start of that message's body. The [Call] follows.
func ReadCallChannel(r *bitio.Reader) Channel {
	number := r.Uvarint()
	if number >= 1<<MaxChannelBits {
		r.Fail(ErrMalformed)
	}
	return Channel(number)
}

// StateMessage returns the message that carries a snapshot in order with calls.
func StateMessage(snapshot []byte) []byte { return append([]byte{byte(MessageState)}, snapshot...) }

// A Command goes from a client to the server, in a payload or in a message.
type Command struct {
	Number uint64 // counts all the connection's commands, from 1
	After  uint64 // for one in a payload, the last before it that went in a message
	Call   int
	Target layout.ID // only if the call has a class
	Args   []byte
}

// Write encodes the command for a payload.
func (c Command) Write(w *bitio.Writer, catalog *schema.Catalog) {
	w.Uvarint(c.Number)
	if c.After == 0 {
		w.Uvarint(0)
	} else {
		w.Uvarint(c.Number - c.After)
	}
	c.writeCall(w, catalog)
}

// Message encodes the command as a message.
func (c Command) Message(catalog *schema.Catalog) []byte {
	return message(MessageCommand, func(w *bitio.Writer) {
		w.Uvarint(c.Number)
		c.writeCall(w, catalog)
	})
}

func (c Command) writeCall(w *bitio.Writer, catalog *schema.Catalog) {
	w.Uvarint(uint64(c.Call))
	if catalog.Calls[c.Call].Target != nil {
		layout.WriteID(w, c.Target)
	}
	w.Bytes(c.Args)
}

// ReadCommand reads one from a message or else a payload, with its arguments in
// the memory of spare.
func ReadCommand(r *bitio.Reader, catalog *schema.Catalog, inMessage bool, spare []byte) Command {
	c := Command{Number: r.Uvarint(), Args: spare[:0]}
	if !inMessage {
		if gap := r.Uvarint(); gap != 0 {
			c.After = c.Number - gap
		}
	}
	call := r.Uvarint()
	if call >= uint64(len(catalog.Calls)) || c.After >= c.Number {
		r.Fail(ErrMalformed)
		return c
	}
	def := catalog.Calls[call]
	if !def.Command || def.Input || def.Reliable && !inMessage {
		r.Fail(ErrMalformed)
	}
	if def.Target != nil {
		c.Target = layout.ReadID(r)
	}
	c.Call, c.Args = int(call), r.Bytes(c.Args, MaxCommandArguments)
	return c
}
