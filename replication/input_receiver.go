package replication

import (
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/fault"
	"github.com/repgraph/repgraph/replication/internal/receive"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// An inputReceiver joins each connection's [receive.Inputs] to its packets and to the world.
type inputReceiver struct {
	server *Server
	floats map[*store.Class][]layout.Float

	// These are only room to work in.
	reader  bitio.Reader
	batch   wire.InputBatch
	receipt wire.Receipt
	exact   []float64
	mask    layout.Mask
}

func newInputReceiver(s *Server) inputReceiver {
	return inputReceiver{server: s, floats: map[*store.Class][]layout.Float{}}
}

// connInputs is a connection's inputs, and the memory of what is made from them.
type connInputs struct {
	receive.Inputs
	given       [schema.MaxInputs]any // each points to the last InputFrame, in the order of the catalog's inputs
	receipt     store.Call
	receiptBits bitio.Writer
}

// inputs returns what a connection does without until it, or the game, uses one.
func (c *Conn) inputs() *connInputs {
	if c.input == nil {
		catalog := c.server.catalog
		c.input = &connInputs{}
		c.input.receipt.Number, c.input.receipt.Def = catalog.Inputs[0], catalog.Calls[catalog.Inputs[0]]
	}
	return c.input
}

// readInput stores in value the newest input whose frame has come, and returns it with the
// server's number for that frame. That is zero if there is none, or if it breaks its tags.
func (c *Conn) readInput(call int, value layout.Ptr) wire.Input {
	s, def, origin := c.server, c.server.catalog.Calls[call], c.peer.out.Origin()
	newest := c.inputs().Newest(call, s.Frame()-origin)
	if newest.Frame == 0 {
		return newest
	}
	s.inputs.reader.Reset(newest.Args)
	err := def.Layout.ReadCommand(&s.inputs.reader, value)
	if err == nil {
		newest.Frame += origin
		return newest
	}
	c.input.Discard(call)
	if fault.IsPanic(err) {
		s.Report(&Fault{Class: def.Name, Err: err})
	} else {
		c.peer.noteMalformed(def.Name, err)
	}
	return wire.Input{}
}

// take reads a batch from a client's payload.
func (ir *inputReceiver) take(c *Conn, r *bitio.Reader) {
	s, batch := ir.server, &ir.batch
	batch.Read(r, s.catalog)
	if len(batch.Runs) == 0 {
		r.Fail(wire.ErrMalformed)
	}
	if r.Err() == nil {
		c.inputs().Take(batch, s.Frame()-c.peer.out.Origin(), s.TickRate())
	}
}

// sendReceipts answers the clients that send inputs. It runs once the frame is committed.
func (ir *inputReceiver) sendReceipts() {
	s := ir.server
	if len(s.catalog.Inputs) == 0 || s.upstream != nil {
		return
	}
	for c := range s.Conns() {
		if c.input != nil {
			ir.sendReceipt(c, c.input)
		}
	}
}

func (ir *inputReceiver) sendReceipt(c *Conn, inputs *connInputs) {
	s, out := ir.server, &c.peer.out
	ir.exact = ir.exact[:0]
	confirm := func(id ID) (wire.Confirmation, bool) {
		o := s.world.Find(id)
		if !ir.mayPredict(c, o) {
			return wire.Confirmation{}, false
		}
		return ir.confirm(o, o.VisibleTo(out.Recipient(o), &ir.mask)), true
	}
	if !inputs.Answer(&ir.receipt, s.Frame()-out.Origin(), s.TickRate(), confirm) {
		return
	}
	c.sendReceipt(&ir.receipt)
}

func (c *Conn) sendReceipt(receipt *wire.Receipt) {
	inputs := c.inputs()
	inputs.receiptBits.Reset()
	receipt.Write(&inputs.receiptBits, c.peer.out.ReceiptRoom())
	inputs.receipt.Args = inputs.receiptBits.Data()
	c.peer.sendReceipt(&inputs.receipt)
}

// passOn sends a game server's receipt from a gateway, which alone knows what the client is being sent.
func (ir *inputReceiver) passOn(c *Conn, encoded []byte) error {
	ir.reader.Reset(encoded)
	receipt := wire.ReadReceipt(&ir.reader)
	if ir.reader.Err() != nil || len(ir.server.catalog.Inputs) == 0 {
		return wire.ErrMalformed
	}
	receipt.Confirmations = slices.DeleteFunc(receipt.Confirmations, func(confirmation wire.Confirmation) bool {
		return !ir.mayPredict(c, ir.server.world.Find(confirmation.ID))
	})
	c.sendReceipt(&receipt)
	return nil
}

// mayPredict reports whether a client plays an actor, and is being sent its state.
func (ir *inputReceiver) mayPredict(c *Conn, o *store.Object) bool {
	if o == nil || o.IsDying() || o.Class().Def().Subobject || c.peer.out.Traits(o)&layout.Autonomous == 0 {
		return false
	}
	if g, ok := ir.server.driver.Driver.(statusTeller); ok {
		return c.peer.remote != nil || g.Status(inDriver(o), c.InGraph()) == graph.StatusOpen
	}
	return c.pawn.o == o
}

// A statusTeller is a [Driver] that can say whether it sends an actor to a connection.
type statusTeller interface {
	Status(graph.Actor, graph.Conn) graph.Status
}

// confirm describes some of an actor's fields as they are in this frame.
func (ir *inputReceiver) confirm(o *store.Object, visible layout.Mask) wire.Confirmation {
	floats, known := ir.floats[o.Class()]
	if !known {
		floats = o.Class().Def().Layout.Floats()
		ir.floats[o.Class()] = floats
	}
	first := len(ir.exact)
	for _, f := range floats {
		v := math.NaN()
		if visible.Has(f.Field) {
			v = f.Load(o.State())
		}
		ir.exact = append(ir.exact, v)
	}
	table, row := o.Shadow()
	return wire.Confirmation{ID: o.ID(), Still: ir.server.Frame() - table.LastChange(row, visible), Floats: ir.exact[first:]}
}
