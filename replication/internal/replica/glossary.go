package replica

import (
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/wire"
)

// A glossary is the symbols that a server's messages have defined for a client.
type glossary struct {
	symbols map[uint32]wire.Symbol
	bytes   int
	// placed has the IDs of placed actors that are referred to, for the case that
	// the game places its copy later.
	placed map[wire.Key]layout.ID
}

func (g *glossary) define(sym wire.Symbol) error {
	if g.symbols == nil {
		g.symbols, g.placed = map[uint32]wire.Symbol{}, map[wire.Key]layout.ID{}
	}
	g.bytes += sym.Cost()
	if _, taken := g.symbols[sym.Number]; taken || g.bytes > wire.MaxSymbolBytes {
		return wire.ErrMalformed
	}
	g.symbols[sym.Number] = sym
	if sym.Placed > g.placed[sym.Key] {
		g.placed[sym.Key] = sym.Placed
	}
	return nil
}

func (g *glossary) forget(number uint32) {
	sym, ok := g.symbols[number]
	if !ok {
		return
	}
	delete(g.symbols, number)
	g.bytes -= sym.Cost()
	if g.placed[sym.Key] == sym.Placed {
		delete(g.placed, sym.Key)
	}
}

// A scope is the names that one payload or message may use.
type scope struct {
	own      map[uint32]string // defined within it
	glossary *glossary         // nil for a fragmented message
}

func (s *scope) reset(g *glossary) {
	const most = 1024 // what a payload can define; a fragmented message's may be far more
	if len(s.own) > most {
		s.own = nil
	}
	clear(s.own)
	s.glossary = g
}

func (s *scope) define(number uint32, text string) {
	if s.own == nil {
		s.own = map[uint32]string{}
	}
	s.own[number] = text
}

// Name implements [layout.Names].
func (s *scope) Name(number uint32) (string, bool) {
	text := s.own[number]
	if text == "" && s.glossary != nil {
		text = s.glossary.symbols[number].Text
	}
	return text, text != ""
}
