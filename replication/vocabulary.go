package replication

import (
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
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
	v, table := &c.vocabulary, &c.server.world.symbols
	for _, number := range symbols {
		if v.told.Contains(number) || !table.isNeeded(number) {
			continue
		}
		definition := message(messageSymbol, func(w *bitio.Writer) { table.symbols[number].write(w, number) })
		v.told.Set(number)
		v.inFlight = append(v.inFlight, toldSymbol{number, c.post(definition, "a name")})
	}
}

// canTeach reports whether the reliable queue has room to spare for definitions.
func (c *Conn) canTeach() bool { return c.flow.Queued() < c.maxQueue/4 }

// forgetSymbols has the client drop the symbols that are not used. It also stops
// taking packets of this frame and before, in which they may have been.
func (c *Conn) forgetSymbols(used bitmap.Bitmap) {
	const perMessage = 4096
	v := &c.vocabulary
	var unused []uint32
	v.told.Range(func(number uint32) {
		if !used.Contains(number) {
			unused = append(unused, number)
		}
	})
	v.inFlight = slices.DeleteFunc(v.inFlight, func(told toldSymbol) bool { return !used.Contains(told.symbol) })
	for numbers := range slices.Chunk(unused, perMessage) {
		c.post(message(messageForget, func(w *bitio.Writer) {
			w.Uvarint(c.server.frame - c.origin)
			w.Uvarint(uint64(len(numbers)))
			last := uint32(0)
			for _, number := range numbers {
				w.Uvarint(uint64(number - last))
				last = number
			}
		}), "the names to forget")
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
func (w *sender) definitionsFor(uses []uint32, known bitmap.Bitmap) definitions {
	if len(uses) == 0 {
		return definitions{}
	}
	table, numbers := &w.server.world.symbols, w.unknown[:0]
	for _, number := range uses {
		if !known.Contains(number) && table.isNeeded(number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	w.unknown = numbers
	d := definitions{numbers: slices.Compact(numbers)}
	for _, number := range d.numbers {
		d.bits += table.symbols[number].definitionBits()
	}
	return d
}

// define writes those definitions that the packet does not have yet.
func (w *sender) define(c *Conn, d definitions) {
	for _, number := range d.numbers {
		if !slices.Contains(w.defined, number) {
			w.defined = append(w.defined, number)
			writeSymbolHeader(&w.out, w.width)
			w.server.world.symbols.symbols[number].write(&w.out, number)
		}
	}
	c.teach(d.numbers)
}

// startParcel writes a parcel's header and the definition of every symbol that it
// uses, since it may arrive after those have been forgotten. It returns the width
// of its channel number.
func (w *sender) startParcel(c *Conn, out *bitio.Writer, number graph.Channel, d definitions) (width int) {
	header := payloadHeader{frame: w.server.frame - c.origin, settled: c.ledger.settled - c.origin, width: widthFor(number)}
	header.write(out)
	for i, number := range d.numbers {
		sym := w.server.world.symbols.symbols[number]
		writeSymbolHeader(out, header.width)
		sym.write(out, number)
		if sym.placed != 0 {
			c.teach(d.numbers[i : i+1]) // for a client that places the actor later
		}
	}
	return header.width
}
