package layout_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/property"
)

func TestDecodedValueEqualsQuantizedInput(t *testing.T) {
	l := layouttest.Compile[layouttest.Everything](t)
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		in, out := layouttest.RandomEverything(r), layouttest.RandomEverything(r)
		var table layout.Symbols
		var names layout.Names
		sent := &layouttest.SentNames{All: &layouttest.Symbols{}}
		if rapid.Bool().Draw(t, "symbols") {
			table, names = sent.All, sent
		}
		var w bitio.Writer
		if err := l.Write(&w, layout.PtrTo(&in), table, &sent.Uses); err != nil {
			t.Fatal(err)
		}
		if err := l.Read(bitio.NewReader(w.Data()), layout.PtrTo(&out), names); err != nil {
			t.Fatal(err)
		}
		if got, want := out.Text(false), in.Text(true); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestEditsConvergeFromAnyBaseAndAnyStateSince(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		s := layouttest.NewServer(t, layouttest.RandomEverything(r))
		s.Frame = rapid.SampledFrom([]uint64{0, 1<<32 - 9, 1 << 60}).Draw(t, "start")
		s.Commit()
		c := s.Join()
		c.Changes.KeepOld = rapid.Bool().Draw(t, "keepOld")
		acked, delivery := s.Frame, rapid.IntRange(1, 8).Draw(t, "one in")
		for range rapid.IntRange(1, 40).Draw(t, "frames") {
			s.Value.Edit(r)
			if r.IntN(6) == 0 { // a commit that another follows in the same frame
				s.Table.Commit(s.Row, layout.PtrTo(&s.Value), s.Frame+1)
				s.Value.Edit(r)
			}
			s.Commit()
			if field, differs := s.Table.Differs(s.Row, layout.PtrTo(&s.Value)); differs || s.Reports != nil {
				t.Fatalf("after a commit, %q differs, with reports %q", field, s.Reports)
			}
			base := acked + r.Uint64N(c.Frame-acked+1)
			m := s.Update(base)
			if r.IntN(15) == 0 {
				s.Traits ^= layout.Owner
				m, acked = s.Open(), s.Frame
			} else if r.IntN(delivery) != 0 {
				continue
			}
			c.Receive(m)
			if got, want := c.Value.Text(false), s.Value.SeenBy(s.Traits); got != want {
				t.Fatalf("frame %d, base %d:\ngot  %s\nwant %s", s.Frame, base, got, want)
			}
		}
	})
}

func TestChangesListExactlyWhatDiffersFromAShallowCopy(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		s := layouttest.NewServer(t, layouttest.RandomEverything(r))
		s.Commit()
		c := s.Join()
		c.Changes.KeepOld = true
		for range 8 {
			var deep layouttest.Everything
			shallow := c.Value
			if err := s.Layout.Copy(layout.PtrTo(&deep), layout.PtrTo(&c.Value)); err != nil {
				t.Fatal(err)
			}
			s.Value.Edit(r)
			s.Commit()
			c.Receive([]layouttest.Message{s.Open(), s.Update(c.Frame), s.Update(0)}[r.IntN(3)])

			var differing []string
			for i, f := range s.Layout.Fields {
				if !s.Layout.Equal(i, layout.PtrTo(&deep), layout.PtrTo(&c.Value)) {
					differing = append(differing, f.Name)
				}
			}
			if want := strings.Join(differing, " "); c.Changed() != want {
				t.Fatalf("changes are %q, want %q", c.Changed(), want)
			}
			shallow.Items, shallow.Cargoes = deep.Items, deep.Cargoes
			if shallow.Text(false) != deep.Text(false) {
				t.Fatalf("the old value became\n%s\nfrom\n%s", shallow.Text(false), deep.Text(false))
			}
		}
	})
}

func TestLowBitsFixThePositionFromEveryBaseAndState(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		s := layouttest.NewServer(t, layouttest.Walker{})
		type past struct {
			frame uint64
			open  layouttest.Message
		}
		var states []past
		speed := 1.0
		for range 30 {
			if r.IntN(6) == 0 {
				speed = float64(int(1) << r.IntN(14))
			}
			s.Value.Pos.X += (speed - float64(r.IntN(2))) / 100
			s.Frame += []uint64{0, 0, 0, 0, 3, 20, 70}[r.IntN(7)]
			s.Commit()
			states = append(states, past{s.Frame, s.Open()})

			held := states[len(states)-1-r.IntN(min(len(states), 8))]
			base := held.frame - min(held.frame, r.Uint64N(3))
			m := s.Update(base)
			c := &layouttest.Client[layouttest.Walker]{Server: s}
			c.Receive(held.open)
			c.Receive(m)
			if want := math.RoundToEven(s.Value.Pos.X*100) / 100; c.Value.Pos.X != want {
				t.Fatalf("from frame %d with base %d: got %v, want %v", held.frame, base, c.Value.Pos.X, want)
			}
		}
	})
}

func TestQuaternionKeepsItsRotation(t *testing.T) {
	type body struct {
		Turn [4]float64 `rep:"quat,bits=12"`
	}
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		s := layouttest.NewServer(t, body{})
		for i := range s.Value.Turn {
			s.Value.Turn[i] = r.NormFloat64()
		}
		s.Commit()
		dot, length := 0.0, 0.0
		for i, c := range s.Join().Value.Turn {
			dot, length = dot+c*s.Value.Turn[i], math.Hypot(length, s.Value.Turn[i])
		}
		if angle := 2 * math.Acos(min(1, math.Abs(dot)/length)); angle > 0.0013 {
			t.Fatalf("%v is off by %v radians", s.Value.Turn, angle)
		}
	})
}

func TestAnyNumberOfFieldsReplicates(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		r := layouttest.Seeded(t)
		fields := make([]reflect.StructField, rapid.SampledFrom([]int{0, 1, 3, 8, 9, 64, 65, 300}).Draw(t, "fields"))
		for i := range fields {
			fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[uint8]()}
		}
		l, err := layout.Compile(reflect.StructOf(fields))
		if err != nil {
			t.Fatal(err)
		}
		table, in, out := shadow.NewTable(l, nil, nil), reflect.New(l.Type), reflect.New(l.Type)
		row := table.Add()
		var copied mirror.Mirror
		var patches mirror.Patches
		for frame := uint64(1); frame < 5; frame++ {
			for range r.IntN(len(fields)+1) >> r.IntN(6) {
				l.Value(r.IntN(len(fields)), layout.PtrOf(in)).SetUint(r.Uint64N(256))
			}
			table.Commit(row, layout.PtrOf(in), frame)
			var w bitio.Writer
			var p *mirror.Patch
			if frame == 1 {
				table.WriteOpen(&w, row, shadow.ZeroRow, l.Visible(0), nil)
				p, err = patches.ReadOpen(bitio.NewReader(w.Data()), l, nil)
			} else {
				table.WriteUpdate(&w, row, frame-1, l.Visible(0), nil)
				p, err = patches.ReadUpdate(bitio.NewReader(w.Data()), l, nil, layout.HeightZ)
			}
			if err == nil {
				err = copied.Apply(p, layout.PtrOf(out), layout.Ptr{}, nil)
			}
			if err != nil || !in.Elem().Equal(out.Elem()) {
				t.Fatalf("got %v (error: %v), want %v", out, err, in)
			}
		}
	})
}
