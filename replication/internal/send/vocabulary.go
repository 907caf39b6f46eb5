package send

import (
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A vocabulary is the symbols that one client has been told, in messages. Until
// such a message is acked, each packet that uses the symbol defines it as well,
// so no state ever waits for a name.
type vocabulary struct {
	told, known bitmap.Bitmap
	inFlight    []toldSymbol
}

type toldSymbol struct {
	symbol  uint32
	message uint64
}

// noteDelivered takes the number up to which messages are acked.
func (v *vocabulary) noteDelivered(message uint64) {
	for len(v.inFlight) > 0 && v.inFlight[0].message <= message {
		v.known.Set(v.inFlight[0].symbol)
		v.inFlight = v.inFlight[1:]
	}
}

// teach sends the definitions that the client has not been sent.
func (c *Conn) teach(symbols []uint32) {
	v, table := &c.vocabulary, c.sender.world.Symbols()
	for _, number := range symbols {
		if v.told.Contains(number) || !table.IsNeeded(number) {
			continue
		}
		definition := table.Get(number).Message()
		v.told.Set(number)
		v.inFlight = append(v.inFlight, toldSymbol{number, c.Post(definition, "a name")})
	}
}

// canTeach reports whether the reliable queue has room to spare for definitions.
func (c *Conn) canTeach() bool { return c.flow.Queued() < c.maxQueue/4 }

// ForgetSymbols has the client drop the symbols that are not used. It also stops
// taking packets of this frame and before, in which they may have been.
func (c *Conn) ForgetSymbols(usage *store.Usage) {
	const perMessage = 4096
	used := usage.Used
	v := &c.vocabulary
	var unused []uint32
	v.told.Range(func(number uint32) {
		if !used.Contains(number) {
			unused = append(unused, number)
		}
	})
	v.inFlight = slices.DeleteFunc(v.inFlight, func(told toldSymbol) bool { return !used.Contains(told.symbol) })
	for numbers := range slices.Chunk(unused, perMessage) {
		c.Post(wire.Forget{Frame: c.sender.frame - c.origin, Numbers: numbers}.Message(), "the names to forget")
	}
	for _, number := range unused {
		v.told.Remove(number)
		v.known.Remove(number)
	}
}

// definitions are the symbols that one record must be preceded by.
type definitions struct {
	numbers []uint32
	bits    int
}

// definitionsFor returns those of the symbols used that are not known. They last
// until it is next called.
func (w *worker) definitionsFor(uses []uint32, known bitmap.Bitmap) definitions {
	if len(uses) == 0 {
		return definitions{}
	}
	table, numbers := w.sender.world.Symbols(), w.unknown[:0]
	for _, number := range uses {
		if !known.Contains(number) && table.IsNeeded(number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	w.unknown = numbers
	d := definitions{numbers: slices.Compact(numbers)}
	for _, number := range d.numbers {
		d.bits += table.Get(number).RecordBits()
	}
	return d
}

// define writes those definitions that the packet does not have yet.
func (w *worker) define(c *Conn, d definitions) {
	for _, number := range d.numbers {
		if !slices.Contains(w.defined, number) {
			w.defined = append(w.defined, number)
			wire.WriteRecordHeader(&w.out, wire.RecordSymbol, 0, w.width)
			w.sender.world.Symbols().Get(number).Write(&w.out)
		}
	}
	c.teach(d.numbers)
}

// startFragmented writes the header of a fragmented message, and the definition
// of every symbol that it uses, since it may arrive after those have been
// forgotten. It returns the width of its channel number.
func (w *worker) startFragmented(c *Conn, out *bitio.Writer, number graph.Channel, d definitions) (width int) {
	width = wire.WidthFor(wire.Channel(number))
	c.header(width).Write(out)
	for i, number := range d.numbers {
		symbol := w.sender.world.Symbols().Get(number)
		wire.WriteRecordHeader(out, wire.RecordSymbol, 0, width)
		symbol.Write(out)
		if symbol.Placed != 0 {
			c.teach(d.numbers[i : i+1]) // for a client that places the actor later
		}
	}
	return width
}
