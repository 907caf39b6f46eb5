package layout_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

type vec3 struct{ X, Y, Z float64 }

// ref and list wrap ID and Keyed as the public types do.
type ref struct{ id layout.ID }

type list[V any] struct{ keyed layout.Keyed[int32, V] }

type walker struct {
	Pos    vec3    `rep:"position"`
	Yaw    float32 `rep:"angle,bits=8"`
	Health uint16
}

type item struct{ Kind, Count uint16 }

type bag struct{ Items list[item] }

// colour has a custom codec of fixed size.
type colour struct{ rgb uint32 }

func (c colour) AppendReplica(b []byte) []byte { return binary.LittleEndian.AppendUint32(b, c.rgb) }

func (c *colour) ReadReplica(b []byte) error {
	if len(b) != 4 {
		return errors.New("a colour is 4 bytes")
	}
	c.rgb = binary.LittleEndian.Uint32(b)
	return nil
}

// journal has deltas: the length of the text that stays, then the new end.
type journal struct{ text []byte }

func (j journal) AppendReplica(b []byte) []byte { return append(b, j.text...) }

func (j *journal) ReadReplica(b []byte) error {
	j.text = b
	return nil
}

func (j journal) AppendReplicaDelta(b []byte, old journal) []byte {
	same := 0
	for same < min(len(j.text), len(old.text)) && j.text[same] == old.text[same] {
		same++
	}
	return append(binary.AppendUvarint(b, uint64(same)), j.text[same:]...)
}

func (j *journal) ReadReplicaDelta(b []byte) error {
	same, n := binary.Uvarint(b)
	if n <= 0 || same > uint64(len(j.text)) {
		return errors.New("the delta does not fit")
	}
	j.text = append(j.text[:same], b[n:]...)
	return nil
}

type Stats struct {
	Level int8 `rep:"min=-3,max=60"`
	Title string
}

type parcel struct {
	Weight float32 `rep:"step=0.5"`
	Model  string  `rep:"name"`
	Tags   []string
	Owner  ref
	Extra  *item
	Counts map[string]uint8
	Inner  list[bool]
}

// everything has a field of every kind.
type everything struct {
	Pos   vec3 `rep:"position"`
	Alive bool
	Small int8
	Mid   uint32
	Big   int64
	Huge  uint64
	Rank  uint16 `rep:"min=1,max=9"`
	Raw32 float32
	Raw64 float64
	Speed float64    `rep:"step=0.25,min=-10,max=10"`
	Far   float32    `rep:"step=0.5"`
	Yaw   float64    `rep:"angle,bits=3,degrees"`
	Vel   [2]float32 `rep:"vector,step=0.5"`
	Name  string     `rep:"max=12"`
	Data  []byte
	Model string `rep:"name"`
	Pet   ref
	Grid  [2][2]int16
	Stats
	Secret  Stats `rep:"to=owner"`
	Whole   Stats `rep:"atomic"`
	Maybe   *Stats
	Scores  []int32
	Hidden  []item `rep:"to=owner"`
	Frozen  []item `rep:"atomic"`
	ByName  map[string]parcel
	Friends map[ref]struct{}
	Items   list[item]
	Parcels list[parcel]
	Tint    colour
	Log     journal
	When    time.Time
}

// symbols is both ends of a table of names. Odd IDs are placed actors.
type symbols struct{ names []string }

const placedSymbol = 1000

func (s *symbols) Name(name string) (uint32, error) {
	if !slices.Contains(s.names, name) {
		s.names = append(s.names, name)
	}
	return uint32(slices.Index(s.names, name)), nil
}

func (s *symbols) Placed(id layout.ID) (uint32, bool) { return placedSymbol, id%2 == 1 }

// sentNames knows only the symbols that the encoders said they used.
type sentNames struct {
	all  *symbols
	uses []uint32
}

func (s *sentNames) Name(symbol uint32) (string, bool) {
	if symbol == placedSymbol || !slices.Contains(s.uses, symbol) {
		return "", false
	}
	return s.all.names[symbol], true
}

// failer is what tests, benchmarks and property checks share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func compile[T any](t failer) *layout.Layout {
	t.Helper()
	l, err := layout.Compile(reflect.TypeFor[T]())
	if err != nil {
		t.Fatalf("%v", err)
	}
	return l
}

// A server is one object in a table.
type server[T any] struct {
	t        failer
	layout   *layout.Layout
	table    *layout.Table
	symbols  *symbols
	value    T
	defaults T
	row      layout.Row
	baseline layout.Row
	frame    uint64
	traits   layout.Traits
	reports  []string
}

func newServer[T any](t failer, defaults T) *server[T] {
	s := &server[T]{t: t, layout: compile[T](t), symbols: &symbols{}, defaults: defaults, traits: layout.Owner}
	s.table = layout.NewTable(s.layout, s.symbols, func(field string, err error) {
		s.reports = append(s.reports, field+": "+err.Error())
	})
	s.baseline, s.row = s.table.Add(), s.table.Add()
	s.table.Commit(s.baseline, layout.PtrTo(&s.defaults), 1)
	if err := s.layout.Copy(layout.PtrTo(&s.value), layout.PtrTo(&s.defaults)); err != nil {
		t.Fatalf("%v", err)
	}
	s.reports = nil
	return s
}

func (s *server[T]) commit() layout.Change {
	s.frame++
	return s.table.Commit(s.row, layout.PtrTo(&s.value), s.frame)
}

// A message is an encoded open or update.
type message struct {
	open bool
	data []byte
	bits int
	uses []uint32
	span layout.Span
}

func (s *server[T]) open() message {
	var w bitio.Writer
	m := message{open: true}
	s.table.WriteOpen(&w, s.row, s.baseline, s.layout.Visible(s.traits), &m.uses)
	m.data, m.bits = w.Data(), w.Len()
	return m
}

func (s *server[T]) update(base uint64) message {
	var w bitio.Writer
	var m message
	m.span, _ = s.table.WriteUpdate(&w, s.row, base, s.layout.Visible(s.traits), &m.uses)
	m.data, m.bits = w.Data(), w.Len()
	return m
}

func (m message) same(other message) bool {
	return m.bits == other.bits && bytes.Equal(m.data, other.data)
}

// A client is one copy of a server's object.
type client[T any] struct {
	server  *server[T]
	value   T
	mirror  layout.Mirror
	patches layout.Patches
	changes layout.Changes
	frame   uint64
}

func (s *server[T]) join() *client[T] {
	c := &client[T]{server: s}
	c.receive(s.open())
	return c
}

func (c *client[T]) try(m message) error {
	c.patches.Reset()
	c.changes.Reset()
	read := c.patches.ReadUpdate
	if m.open {
		read = c.patches.ReadOpen
	}
	r := bitio.NewReader(m.data)
	p, err := read(r, c.server.layout, &sentNames{c.server.symbols, m.uses})
	if err != nil {
		return err
	}
	if m.bits != 0 && r.Pos() != m.bits {
		c.server.t.Fatalf("read %d bits of %d", r.Pos(), m.bits)
	}
	return c.mirror.Apply(p, layout.PtrTo(&c.value), layout.PtrTo(&c.server.defaults), &c.changes)
}

func (c *client[T]) receive(m message) {
	c.server.t.Helper()
	if err := c.try(m); err != nil {
		c.server.t.Fatalf("%v", err)
	}
	c.frame = c.server.frame
}

// sync commits the server's value and brings the client up to date.
func (c *client[T]) sync() message {
	c.server.t.Helper()
	c.server.commit()
	m := c.server.update(c.frame)
	c.receive(m)
	return m
}

// changed returns the names of the fields that the last message changed.
func (c *client[T]) changed() string {
	var names []string
	for _, f := range c.changes.Fields {
		names = append(names, c.server.layout.Fields[f.Index].Name)
	}
	return strings.Join(names, " ")
}

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
