package layouttest

import (
	"bytes"
	"math/rand/v2"
	"reflect"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
)

// An end is one object of any class, which it can both receive and send.
type end struct {
	t             Failer
	class         *schema.Class
	symbols       *Symbols
	value         layout.Ptr
	height        layout.Height
	mirror        mirror.Mirror
	table         *shadow.Table
	row, baseline shadow.Row
}

func newEnd(t Failer, class *schema.Class, symbols *Symbols, height layout.Height) *end {
	e := &end{t: t, class: class, symbols: symbols, height: height, value: layout.PtrOf(class.NewState())}
	e.table = shadow.NewTable(class.Layout, symbols, nil)
	e.table.SetHeight(height)
	e.row = e.table.Add()
	if !class.Defaults.Elem().IsZero() {
		e.baseline = e.table.Add()
		e.table.Commit(e.baseline, layout.PtrOf(class.Defaults), 1)
	}
	return e
}

func (e *end) open(visible layout.Mask) Message {
	var w bitio.Writer
	m := Message{Open: true}
	e.table.WriteOpen(&w, e.row, e.baseline, visible, &m.Uses)
	m.Data, m.Bits = w.Data(), w.Len()
	return m
}

func (e *end) update(write func(*shadow.Table, *bitio.Writer, shadow.Row, uint64, layout.Mask, *[]uint32) bool, baseline uint64, visible layout.Mask) (m Message) {
	var w bitio.Writer
	write(e.table, &w, e.row, baseline, visible, &m.Uses)
	m.Data, m.Bits = w.Data(), w.Len()
	return m
}

func (e *end) receive(m Message) {
	var patches mirror.Patches
	var p *mirror.Patch
	var err error
	r, names := bitio.NewReader(m.Data), &SentNames{e.symbols, m.Uses}
	if m.Open {
		p, err = patches.ReadOpen(r, e.class.Layout, names)
	} else {
		p, err = patches.ReadUpdate(r, e.class.Layout, names, e.height)
	}
	if err == nil {
		err = e.mirror.Apply(p, e.value, layout.PtrOf(e.class.Defaults), nil)
	}
	if err != nil || r.Pos() != m.Bits || len(p.Faults()) > 0 {
		e.t.Fatalf("%s: read %d bits of %d: %v", e.class.Name, r.Pos(), m.Bits, err)
	}
}

// Relay plays one object of a game's class, and feeds its stand-in. It fails unless the
// two send the same bits, from which real clients get the same values.
func Relay(t Failer, r *rand.Rand, class, standIn *schema.Class) {
	symbols, height := new(Symbols), layout.Height(r.IntN(2))
	game, relay := newEnd(t, class, symbols, height), newEnd(t, standIn, symbols, height)
	direct, relayed := newEnd(t, class, symbols, height), newEnd(t, class, symbols, height)
	all := layout.NewMask(len(class.Layout.Fields))
	for i := range class.Layout.Fields {
		all.Set(i)
	}
	traits := layout.Traits(r.IntN(64))
	ours, theirs := class.Layout.Visible(traits), standIn.Layout.Visible(traits)
	same := func(what string, frame uint64, got, want Message) Message {
		if !got.Same(want) {
			t.Fatalf("%s, frame %d: the stand-in's %s is %d bits %x, and the game's %d bits %x", class.Name, frame, what, got.Bits, got.Data, want.Bits, want.Data)
		}
		return got
	}
	if err := class.Layout.Copy(game.value, layout.PtrOf(class.Defaults)); err != nil {
		t.Fatalf("%v", err)
	}
	acked := uint64(1)
	for frame := uint64(1); frame <= 30; frame++ {
		if frame > 1 || r.IntN(2) == 0 {
			Scramble(r, class.Layout, game.value, frame == 10)
		}
		game.table.Commit(game.row, game.value, frame)
		if frame == 1 {
			relay.receive(game.open(all))
		} else {
			relay.receive(game.update((*shadow.Table).WriteMirrorUpdate, frame-1, all))
		}
		relay.table.Commit(relay.row, relay.value, frame)

		open := same("open", frame, relay.open(theirs), game.open(ours))
		if frame == 1 {
			direct.receive(open)
			relayed.receive(open)
		}
		direct.receive(game.update((*shadow.Table).WriteUpdate, acked, ours))
		relayed.receive(same("update", frame, relay.update((*shadow.Table).WriteUpdate, acked, theirs), game.update((*shadow.Table).WriteMirrorUpdate, acked, ours)))
		for i, f := range class.Layout.Fields {
			if !class.Layout.Equal(i, relayed.value, direct.value) {
				t.Fatalf("%s, frame %d: the clients differ in %s", class.Name, frame, f.Name)
			}
		}
		if want, err := wire.Checksum(class.Layout, game.value); err == nil { // a zero may be out of range
			if got, err := wire.Checksum(standIn.Layout, relay.value); got != want || err != nil {
				t.Fatalf("%s, frame %d: the checksum is %x, want %x: %v", class.Name, frame, got, want, err)
			}
		}
		acked += r.Uint64N(frame - acked + 1)
	}
}

// RelayCall fails unless a stand-in encodes some arguments again as the game did.
func RelayCall(t Failer, r *rand.Rand, call, standIn *schema.Call) {
	encode := func(l *layout.Layout, args layout.Ptr) []byte {
		var w bitio.Writer
		err := l.Write(&w, args, nil, nil)
		data := w.Data()
		if call.Command {
			data, err = l.EncodeCommand(args, wire.MaxCommandArguments)
		}
		if err != nil {
			t.Fatalf("%s: %v", call.Name, err)
		}
		return data
	}
	args, relayed := layout.PtrOf(reflect.New(call.Layout.Type)), layout.PtrOf(reflect.New(standIn.Layout.Type))
	Scramble(r, call.Layout, args, true)
	want := encode(call.Layout, args)
	err := standIn.Layout.Read(bitio.NewReader(want), relayed, nil)
	if call.Command {
		err = standIn.Layout.ReadCommand(bitio.NewReader(want), relayed)
	}
	if err != nil {
		t.Fatalf("%s: %v", call.Name, err)
	}
	if got := encode(standIn.Layout, relayed); !bytes.Equal(got, want) {
		t.Fatalf("%s: the stand-in writes %x, and the game %x", call.Name, got, want)
	}
}
