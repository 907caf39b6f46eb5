package replication

import (
	"fmt"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

// A symbol is what a client needs in order to read a value, and is told once:
// the text of a field tagged name, or which placed actor a reference leads to.
type symbol struct {
	text   string
	key    placedKey
	placed layout.ID // zero for a name
}

func (sym symbol) cost() int { return len(sym.text) + symbolOverhead }

// write encodes the definition of a symbol.
func (sym symbol) write(w *bitio.Writer, number uint32) {
	w.Uvarint(uint64(number))
	w.Bool(sym.placed != 0)
	if sym.placed == 0 {
		w.Bytes([]byte(sym.text))
		return
	}
	sym.key.write(w)
	layout.WriteID(w, sym.placed)
}

// definitionBits returns the most that a record which defines the symbol takes.
func (sym symbol) definitionBits() int {
	const numberAndKind, length, keyAndID = maxChannelBits + recordKindBits + 31, 40, 130
	if sym.placed == 0 {
		return numberAndKind + length + 8*len(sym.text)
	}
	return numberAndKind + keyAndID
}

func readSymbol(r *bitio.Reader) (number uint32, sym symbol) {
	n := r.Uvarint()
	if r.Bool() {
		sym.key = readPlacedKey(r)
		sym.placed = layout.ReadID(r)
	} else {
		sym.text = readText(r, MaxCallArguments)
	}
	if n >= maxSymbols || sym.text == "" && sym.placed == 0 {
		r.Fail(errMalformed)
	}
	return uint32(n), sym
}

// A symbolTable numbers a server's symbols. From time to time it is swept: those
// that nothing uses are forgotten, here and on clients, and their numbers reused.
type symbolTable struct {
	world    *world
	symbols  []symbol // by number; the zero symbol where there is none
	byText   map[string]uint32
	byPlaced map[layout.ID]uint32
	free     []uint32 // highest first
	bytes    int
	// churn is the cost of what was added or may have fallen out of use since the
	// last sweep, and the next is due at sweepAt. That grows with the work of a
	// sweep, so that each name pays a fixed share.
	churn, sweepAt int
}

const leastSweep = 1024 * symbolOverhead

// Name implements [layout.Symbols].
func (t *symbolTable) Name(text string) (uint32, error) {
	if number, ok := t.byText[text]; ok {
		return number, nil
	}
	return t.add(symbol{text: text})
}

// Placed implements [layout.Symbols].
func (t *symbolTable) Placed(id layout.ID) (uint32, bool) {
	if number, ok := t.byPlaced[id]; ok {
		return number, true
	}
	st := t.world.sites.living[id]
	if st == nil {
		return 0, false
	}
	number, err := t.add(symbol{key: st.key, placed: id}) // without it, the reference resolves when the actor enters
	return number, err == nil
}

func (t *symbolTable) add(sym symbol) (number uint32, err error) {
	if t.bytes+sym.cost() > maxSymbolBytes || len(t.free) == 0 && len(t.symbols) == maxSymbols {
		return 0, fmt.Errorf("the names in use take over %d bytes; use a plain string for text that few actors share", maxSymbolBytes)
	}
	if last := len(t.free) - 1; last >= 0 {
		number, t.free = t.free[last], t.free[:last]
	} else {
		number, t.symbols = uint32(len(t.symbols)), append(t.symbols, symbol{})
	}
	t.symbols[number] = sym
	t.index(number)
	t.churn += sym.cost()
	return number, nil
}

func (t *symbolTable) index(number uint32) {
	if t.byText == nil {
		t.byText, t.byPlaced = map[string]uint32{}, map[layout.ID]uint32{}
	}
	sym := t.symbols[number]
	if sym.placed != 0 {
		t.byPlaced[sym.placed] = number
	} else {
		t.byText[sym.text] = number
	}
	t.bytes += sym.cost()
}

// isNeeded reports whether a client must be told of a symbol. A reference to a
// placed actor that has since been destroyed leads nowhere, and needs nothing.
func (t *symbolTable) isNeeded(number uint32) bool {
	id := t.symbols[number].placed
	return id == 0 || t.world.sites.living[id] != nil
}

func (t *symbolTable) sweepIsDue() bool { return t.bytes > leastSweep && t.churn > t.sweepAt }

// keepOnly forgets the symbols that are not used, having looked at so many values
// to find those that are. Reserved numbers are not given out again.
func (t *symbolTable) keepOnly(used, reserved bitmap.Bitmap, values int) {
	t.byText, t.byPlaced, t.free, t.bytes, t.churn = nil, nil, nil, 0, 0
	end := 0
	for number := range uint32(len(t.symbols)) {
		if used.Contains(number) {
			t.index(number)
		} else {
			t.symbols[number] = symbol{}
		}
		if used.Contains(number) || reserved.Contains(number) {
			end = int(number) + 1
		}
	}
	t.symbols = slices.Clone(t.symbols[:end])
	for number := range slices.Backward(t.symbols) {
		if !used.Contains(uint32(number)) && !reserved.Contains(uint32(number)) {
			t.free = append(t.free, uint32(number))
		}
	}
	t.sweepAt = min(max(leastSweep, t.bytes+values+end), (maxSymbolBytes-t.bytes)/2)
}

// sweepSymbols runs once a frame's packets have all been sent.
func (s *Server) sweepSymbols() {
	t := &s.world.symbols
	if !t.sweepIsDue() {
		return
	}
	var used bitmap.Bitmap
	mark := func(uses []uint32) {
		for _, number := range uses {
			used.Set(number)
		}
	}
	values := 0
	for _, st := range s.world.stores {
		values += st.table.VisitSymbols(mark)
	}
	for _, o := range s.world.called {
		for _, call := range o.extras.calls {
			mark(call.uses)
		}
	}
	conns := slices.DeleteFunc(slices.Concat(s.joined, s.lingering), func(c *Conn) bool { return c == nil })
	for _, c := range conns {
		c.visitUnsentCalls(func(call *encodedCall) { mark(call.uses) })
	}
	for _, c := range conns {
		c.forgetSymbols(used)
	}
	t.keepOnly(used, s.taps.named(), values+len(conns))
}
