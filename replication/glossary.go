package replication

import "github.com/repgraph/repgraph/internal/layout"

// A glossary is the symbols that a server's messages have defined for a client.
type glossary struct {
	symbols map[uint32]symbol
	bytes   int
	// placed has the IDs of placed actors that are referred to, for the case that
	// the game places its copy later.
	placed map[placedKey]layout.ID
}

func (g *glossary) define(number uint32, sym symbol) error {
	if g.symbols == nil {
		g.symbols, g.placed = map[uint32]symbol{}, map[placedKey]layout.ID{}
	}
	g.bytes += sym.cost()
	if _, taken := g.symbols[number]; taken || g.bytes > maxSymbolBytes {
		return errMalformed
	}
	g.symbols[number] = sym
	if sym.placed > g.placed[sym.key] {
		g.placed[sym.key] = sym.placed
	}
	return nil
}

func (g *glossary) forget(number uint32) {
	sym, ok := g.symbols[number]
	if !ok {
		return
	}
	delete(g.symbols, number)
	g.bytes -= sym.cost()
	if g.placed[sym.key] == sym.placed {
		delete(g.placed, sym.key)
	}
}

// A scope is the names that one payload, parcel or message may use.
type scope struct {
	own      map[uint32]string // defined within it
	glossary *glossary         // nil for a parcel
}

func (s *scope) reset(g *glossary) {
	const most = 1024 // what a payload can define; a parcel's may be far more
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
		text = s.glossary.symbols[number].text
	}
	return text, text != ""
}
