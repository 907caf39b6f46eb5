package store

import (
	"fmt"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// Symbols numbers a server's symbols. From time to time it is swept: those
// that nothing uses are forgotten, here and on clients, and their numbers reused.
type Symbols struct {
	sites    *Sites
	symbols  []wire.Symbol // by number; the zero symbol where there is none
	byText   map[string]uint32
	byPlaced map[layout.ID]uint32
	free     []uint32 // highest first
	bytes    int
	// churn is the cost of what was added or may have fallen out of use since the
	// last sweep, and the next is due at sweepAt. That grows with the work of a
	// sweep, so that each name pays a fixed share.
	churn, sweepAt int
}

const leastSweep = 1024 * wire.SymbolOverhead

// Name implements [layout.Symbols].
func (t *Symbols) Name(text string) (uint32, error) {
	if number, ok := t.byText[text]; ok {
		return number, nil
	}
	return t.add(wire.Symbol{Text: text})
}

// Placed implements [layout.Symbols].
func (t *Symbols) Placed(id layout.ID) (uint32, bool) {
	if number, ok := t.byPlaced[id]; ok {
		return number, true
	}
	site := t.sites.living[id]
	if site == nil {
		return 0, false
	}
	number, err := t.add(wire.Symbol{Key: site.key, Placed: id}) // without it, the reference resolves when the actor enters
	return number, err == nil
}

func (t *Symbols) add(sym wire.Symbol) (number uint32, err error) {
	if t.bytes+sym.Cost() > wire.MaxSymbolBytes || len(t.free) == 0 && len(t.symbols) == wire.MaxSymbols {
		return 0, fmt.Errorf("the names in use take over %d bytes; use a plain string for text that few actors share", wire.MaxSymbolBytes)
	}
	if last := len(t.free) - 1; last >= 0 {
		number, t.free = t.free[last], t.free[:last]
	} else {
		number, t.symbols = uint32(len(t.symbols)), append(t.symbols, wire.Symbol{})
	}
	sym.Number = number
	t.symbols[number] = sym
	t.index(number)
	t.churn += sym.Cost()
	return number, nil
}

func (t *Symbols) index(number uint32) {
	if t.byText == nil {
		t.byText, t.byPlaced = map[string]uint32{}, map[layout.ID]uint32{}
	}
	sym := t.symbols[number]
	if sym.Placed != 0 {
		t.byPlaced[sym.Placed] = number
	} else {
		t.byText[sym.Text] = number
	}
	t.bytes += sym.Cost()
}

// IsNeeded reports whether a client must be told of a symbol. A reference to a
// placed actor that has since been destroyed leads nowhere, and needs nothing.
func (t *Symbols) IsNeeded(number uint32) bool {
	id := t.symbols[number].Placed
	return id == 0 || t.sites.living[id] != nil
}

// Get returns the symbol that has a number.
func (t *Symbols) Get(number uint32) wire.Symbol { return t.symbols[number] }

// SweepIsDue reports whether enough may have fallen out of use to look.
func (t *Symbols) SweepIsDue() bool { return t.bytes > leastSweep && t.churn > t.sweepAt }

// A Usage is the symbols that have been found in use.
type Usage struct {
	Used bitmap.Bitmap
	// Work counts the values and the connections that were looked at.
	Work int
}

// Add notes that some symbols are in use.
func (u *Usage) Add(symbols []uint32) {
	for _, number := range symbols {
		u.Used.Set(number)
	}
}

// SymbolsInUse starts a sweep, with those of the world's objects and calls.
func (w *World) SymbolsInUse() *Usage {
	usage := new(Usage)
	for _, class := range w.classes {
		usage.Work += class.table.VisitSymbols(usage.Add)
	}
	for _, link := range w.calls.links {
		usage.Add(link.call.Uses)
	}
	return usage
}

// KeepOnly ends a sweep, and forgets the symbols that are not in use. Reserved
// numbers are not given out again.
func (t *Symbols) KeepOnly(usage *Usage, reserved bitmap.Bitmap) {
	used := usage.Used
	t.byText, t.byPlaced, t.free, t.bytes, t.churn = nil, nil, nil, 0, 0
	end := 0
	for number := range uint32(len(t.symbols)) {
		if used.Contains(number) {
			t.index(number)
		} else {
			t.symbols[number] = wire.Symbol{}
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
	t.sweepAt = min(max(leastSweep, t.bytes+usage.Work+end), (wire.MaxSymbolBytes-t.bytes)/2)
}
