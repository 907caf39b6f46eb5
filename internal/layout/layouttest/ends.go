package layouttest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/layout/shadow"
)

// Symbols is both ends of a table of names. Odd IDs are placed actors.
type Symbols struct{ names []string }

// PlacedSymbol is the symbol of every placed actor.
const PlacedSymbol = 1000

// Name implements [layout.Symbols].
func (s *Symbols) Name(name string) (uint32, error) {
	if !slices.Contains(s.names, name) {
		s.names = append(s.names, name)
	}
	return uint32(slices.Index(s.names, name)), nil
}

// Placed implements [layout.Symbols].
func (s *Symbols) Placed(id layout.ID) (uint32, bool) { return PlacedSymbol, id%2 == 1 }

// SentNames knows only the symbols that the encoders said they used.
type SentNames struct {
	All  *Symbols
	Uses []uint32
}

// Name implements [layout.Names].
func (s *SentNames) Name(symbol uint32) (string, bool) {
	if symbol == PlacedSymbol || !slices.Contains(s.Uses, symbol) {
		return "", false
	}
	return s.All.names[symbol], true
}

// A Server is one object in a table.
type Server[T any] struct {
	T        Failer
	Layout   *layout.Layout
	Table    *shadow.Table
	symbols  *Symbols
	Value    T
	Defaults T
	Row      shadow.Row
	Baseline shadow.Row
	Frame    uint64
	Traits   layout.Traits
	Height   layout.Height
	Reports  []string
}

// NewServer returns a server whose object has its class's defaults, and is not yet
// committed.
func NewServer[T any](t Failer, defaults T) *Server[T] {
	s := &Server[T]{T: t, Layout: Compile[T](t), symbols: &Symbols{}, Defaults: defaults, Traits: layout.Owner}
	s.Table = shadow.NewTable(s.Layout, s.symbols, func(field string, err error) {
		s.Reports = append(s.Reports, field+": "+err.Error())
	})
	s.Baseline, s.Row = s.Table.Add(), s.Table.Add()
	s.Table.Commit(s.Baseline, layout.PtrTo(&s.Defaults), 1)
	if err := s.Layout.Copy(layout.PtrTo(&s.Value), layout.PtrTo(&s.Defaults)); err != nil {
		t.Fatalf("%v", err)
	}
	s.Reports = nil
	return s
}

// Commit commits the value in a new frame.
func (s *Server[T]) Commit() shadow.Change {
	s.Frame++
	s.Table.SetHeight(s.Height)
	return s.Table.Commit(s.Row, layout.PtrTo(&s.Value), s.Frame)
}

// A Message is an encoded open or update.
type Message struct {
	Open bool
	Data []byte
	Bits int
	Uses []uint32
}

// Open encodes the whole object.
func (s *Server[T]) Open() Message {
	var w bitio.Writer
	m := Message{Open: true}
	s.Table.WriteOpen(&w, s.Row, s.Baseline, s.Layout.Visible(s.Traits), &m.Uses)
	m.Data, m.Bits = w.Data(), w.Len()
	return m
}

// Update encodes the changes after a baseline frame.
func (s *Server[T]) Update(baseline uint64) Message {
	var w bitio.Writer
	var m Message
	s.Table.WriteUpdate(&w, s.Row, baseline, s.Layout.Visible(s.Traits), &m.Uses)
	m.Data, m.Bits = w.Data(), w.Len()
	return m
}

// Same reports whether two messages have the same bits.
func (m Message) Same(other Message) bool {
	return m.Bits == other.Bits && bytes.Equal(m.Data, other.Data)
}

// A Client is one copy of a server's object.
type Client[T any] struct {
	Server  *Server[T]
	Value   T
	Mirror  mirror.Mirror
	Patches mirror.Patches
	Changes mirror.Changes
	Frame   uint64
}

// Join returns a client that has received an open.
func (s *Server[T]) Join() *Client[T] {
	c := &Client[T]{Server: s}
	c.Receive(s.Open())
	return c
}

// Parse reads a message, which must have no bits left over.
func (c *Client[T]) Parse(m Message) (p *mirror.Patch, err error) {
	c.Patches.Reset()
	r, names := bitio.NewReader(m.Data), &SentNames{c.Server.symbols, m.Uses}
	if m.Open {
		p, err = c.Patches.ReadOpen(r, c.Server.Layout, names)
	} else {
		p, err = c.Patches.ReadUpdate(r, c.Server.Layout, names, c.Server.Height)
	}
	if err == nil && m.Bits != 0 && r.Pos() != m.Bits {
		c.Server.T.Fatalf("read %d bits of %d", r.Pos(), m.Bits)
	}
	return p, err
}

// Try parses and applies a message.
func (c *Client[T]) Try(m Message) error {
	c.Changes.Reset()
	p, err := c.Parse(m)
	if err != nil {
		return err
	}
	return c.Mirror.Apply(p, layout.PtrTo(&c.Value), layout.PtrTo(&c.Server.Defaults), &c.Changes)
}

// Receive is [Client.Try] for a message that must be good.
func (c *Client[T]) Receive(m Message) {
	c.Server.T.Helper()
	if err := c.Try(m); err != nil {
		c.Server.T.Fatalf("%v", err)
	}
	c.Frame = c.Server.Frame
}

// Sync commits the server's value and brings the client up to date.
func (c *Client[T]) Sync() Message {
	c.Server.T.Helper()
	c.Server.Commit()
	m := c.Server.Update(c.Frame)
	c.Receive(m)
	return m
}

// Changed returns the names of the fields that the last message changed.
func (c *Client[T]) Changed() string {
	var names []string
	for _, f := range c.Changes.Fields {
		names = append(names, c.Server.Layout.Fields[f.Index].Name)
	}
	return strings.Join(names, " ")
}

// A Pipe commits, encodes, parses and applies, reusing all its memory.
type Pipe[T any] struct {
	*Client[T]
	w bitio.Writer
	r bitio.Reader
}

// NewPipe returns a pipe whose client has received value.
func NewPipe[T any](t Failer, value T) *Pipe[T] {
	s := NewServer(t, *new(T))
	s.Value = value
	s.Commit()
	return &Pipe[T]{Client: s.Join()}
}

// Pump commits a frame, and applies its update to the client.
func (p *Pipe[T]) Pump() {
	s := p.Server
	s.Commit()
	p.w.Reset()
	s.Table.WriteUpdate(&p.w, s.Row, s.Frame-1, s.Layout.Visible(s.Traits), nil)
	p.r.Reset(p.w.Data())
	p.Patches.Reset()
	p.Changes.Reset()
	patch, err := p.Patches.ReadUpdate(&p.r, s.Layout, nil, s.Height)
	if err == nil {
		err = p.Mirror.Apply(patch, layout.PtrTo(&p.Value), layout.Ptr{}, &p.Changes)
	}
	if err != nil {
		s.T.Fatalf("%v", err)
	}
}
