package replication

import (
	"fmt"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A symbol is a text that crosses a connection once, and is then a number: a
// field tagged name, or the name of a placed object.
type symbol struct {
	text   string
	placed layout.ID // the actor that has this name, if it is one's
}

// A symbolTable numbers a server's symbols. It never forgets one.
type symbolTable struct {
	symbols  []symbol
	byText   map[string]uint32
	byPlaced map[layout.ID]uint32
	bytes    int
}

// Name implements [layout.Symbols].
func (t *symbolTable) Name(text string) (uint32, error) {
	if number, ok := t.byText[text]; ok {
		return number, nil
	}
	return t.add(symbol{text: text})
}

// Placed implements [layout.Symbols].
func (t *symbolTable) Placed(id layout.ID) (uint32, bool) {
	number, ok := t.byPlaced[id]
	return number, ok
}

func (t *symbolTable) add(sym symbol) (uint32, error) {
	if len(t.symbols) == maxSymbols || t.bytes+len(sym.text) > maxSymbolBytes {
		return 0, fmt.Errorf("a server holds at most %d names, of %d bytes in all; use a plain string for text that keeps changing",
			maxSymbols, maxSymbolBytes)
	}
	if t.symbols == nil {
		t.byText, t.byPlaced = map[string]uint32{}, map[layout.ID]uint32{}
	}
	number := uint32(len(t.symbols))
	t.symbols, t.bytes = append(t.symbols, sym), t.bytes+len(sym.text)
	if sym.placed != 0 {
		t.byPlaced[sym.placed] = number
	} else {
		t.byText[sym.text] = number
	}
	return number, nil
}

func (t *symbolTable) definition(number uint32) []byte {
	sym, kind := t.symbols[number], messageName
	if sym.placed != 0 {
		kind = messagePlaced
	}
	return message(kind, func(w *bitio.Writer) {
		w.Uvarint(uint64(number))
		w.Bytes([]byte(sym.text))
		if sym.placed != 0 {
			layout.WriteID(w, sym.placed)
		}
	})
}

// A vocabulary is the symbols that one client has been told.
type vocabulary struct {
	told, known bitmap.Bitmap
	inFlight    []toldSymbol
}

type toldSymbol struct {
	symbol  uint32
	message uint64
}

// knows reports whether the client has acked the definitions of all the symbols.
func (c *Conn) knows(symbols []uint32) bool {
	v := &c.vocabulary
	for len(symbols) > 0 && len(v.inFlight) > 0 && v.inFlight[0].message <= c.flow.Delivered() {
		v.known.Set(v.inFlight[0].symbol)
		v.inFlight = v.inFlight[1:]
	}
	for _, number := range symbols {
		if !v.known.Contains(number) {
			return false
		}
	}
	return true
}

// define sends the definitions that the client has not been sent, and returns a
// message after whose delivery it knows all the symbols.
func (c *Conn) define(symbols []uint32) (message uint64) {
	if c.knows(symbols) {
		return 0
	}
	v := &c.vocabulary
	for _, number := range symbols {
		if !v.told.Contains(number) {
			v.told.Set(number)
			v.inFlight = append(v.inFlight, toldSymbol{number, c.post(c.server.world.symbols.definition(number), "a name")})
		}
	}
	return v.inFlight[len(v.inFlight)-1].message
}
