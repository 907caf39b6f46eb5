package layout_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
)

func TestPredictionSurvivesUntilItsOwnFieldChanges(t *testing.T) {
	s := newServer(t, walker{Health: 100})
	s.commit()
	c := s.join()
	want(t, "first open", c.changed(), "Pos Yaw Health")

	c.value.Pos.X, c.value.Health = 7, 90
	s.value.Health = 90
	c.sync()
	c.receive(s.open())
	want(t, "a second open", c.changed(), "")
	want(t, "predicted", c.value.Pos.X, 7)

	c.value.Health = 80
	s.value.Pos.X, s.value.Health = 0.05, 80
	c.sync()
	want(t, "changes", c.changes.Fields, []layout.FieldChange{{Index: 0, Differs: true}, {Index: 2, Differs: false}})
	want(t, "corrected", c.value.Pos.X, 0.05)
}

func TestLocalFieldsComeFromTheBaselineAndThenStay(t *testing.T) {
	type part struct {
		Wear  int
		cache string
	}
	type machine struct {
		Part  part   `rep:"atomic"`
		Local string `rep:"-"`
	}
	s := newServer(t, machine{part{1, "a"}, "b"})
	s.commit()
	c := s.join()
	s.value = machine{Part: part{Wear: 2}}
	c.sync()
	want(t, "client", c.value, machine{part{2, "a"}, "b"})
}

func events[K, V any](changes layout.Changes) (list []string) {
	for _, e := range changes.Elements {
		list = append(list, fmt.Sprint(e.Event, " ", *layout.As[K](e.Key), layout.As[V](e.Old), layout.As[V](e.New)))
	}
	return list
}

func TestWatchedCollectionsReportElementEvents(t *testing.T) {
	s := newServer(t, fullBag(3))
	s.commit()
	byEdits, byOpen := s.join(), s.join()
	byEdits.changes.Watch, byOpen.changes.Watch = layout.Mask{1}, layout.Mask{1}
	s.value.Items.keyed.Delete(0)
	s.value.Items.keyed.Set(1, item{2, 2})
	s.value.Items.keyed.Set(5, item{3, 3})
	byEdits.sync()
	byOpen.receive(s.open())
	for _, c := range []*client[bag]{byEdits, byOpen} {
		want(t, "list", events[int32, item](c.changes), []string{"3 0 &{1 1} <nil>", "2 1 &{1 1} &{2 2}", "1 5 <nil> &{3 3}"})
	}

	type row struct{ Items []item }
	r := newServer(t, row{[]item{{1, 1}, {2, 2}, {3, 3}}})
	r.commit()
	c := r.join()
	c.changes.Watch = layout.Mask{1}
	r.value.Items = []item{{1, 1}, {4, 4}}
	c.sync()
	want(t, "slice", events[int, item](c.changes), []string{"3 2 &{3 3} <nil>", "2 1 &{2 2} &{4 4}"})
}

func TestSliceThatTheGameCutIsRefilled(t *testing.T) {
	type row struct{ Items []int }
	s := newServer(t, row{[]int{1, 2, 3}})
	s.commit()
	c := s.join()
	c.value.Items, s.value.Items[1] = nil, 9
	c.sync()
	want(t, "client", c.value, s.value)
}

func TestCopySharesNothingThatReplicates(t *testing.T) {
	l := compile[everything](t)
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		original, copied := randomEverything(r), everything{}
		before := original.text(false)
		want(t, "error", l.Copy(layout.PtrTo(&copied), layout.PtrTo(&original)), nil)
		for _, p := range original.Parcels.keyed.All() {
			clear(p.Tags)
			clear(p.Counts)
			p.Inner.keyed.Clear()
		}
		for range 20 {
			original.edit(r)
		}
		want(t, "copy", copied.text(false), before)
	}
}

func TestRefsAreFoundAtAnyDepth(t *testing.T) {
	l := compile[everything](t)
	v := everything{Pet: ref{1}, ByName: map[string]parcel{"a": {Owner: ref{2}}, "b": {}}, Friends: map[ref]struct{}{{3}: {}}}
	v.Parcels.keyed.Set(0, parcel{Owner: ref{4}})
	var found []layout.ID
	for i := range l.Fields {
		l.Refs(i, layout.PtrTo(&v), func(id layout.ID) { found = append(found, id) })
	}
	want(t, "refs", found, []layout.ID{1, 2, 3, 4})
	want(t, "flags", []bool{l.HasRefs(), l.HasSymbols(), compile[walker](t).HasSymbols()}, []bool{true, true, false})
}

func TestKeyedListIteratesInKeyOrderWhileEdited(t *testing.T) {
	var l layout.Keyed[string, int]
	for _, key := range []string{"c", "a", "b"} {
		l.Set(key, 0)
	}
	var seen []string
	for key := range l.All() {
		seen = append(seen, key)
		l.Delete("b")
		l.Set("d", 0)
	}
	want(t, "seen", seen, []string{"a", "c"})
	want(t, "length", l.Len(), 3)
}

func TestUpdateThatCannotFollowChangesNothing(t *testing.T) {
	type book struct {
		Page int
		Log  journal
	}
	s := newServer(t, book{Log: journal{make([]byte, 100)}})
	s.commit()
	c := s.join()
	for range 2 {
		s.value.Page, s.value.Log.text = s.value.Page+1, append(s.value.Log.text, 'x')
		s.commit()
	}
	for _, c := range []*client[book]{c, {server: s}} {
		if err := c.try(s.update(2)); !errors.Is(err, layout.ErrMismatch) || c.value.Page != 0 {
			t.Errorf("got %v and page %d", err, c.value.Page)
		}
	}
}

func TestReadEnforcesRangesAndLimits(t *testing.T) {
	for problem, c := range map[string]struct {
		typ   reflect.Type
		write func(*bitio.Writer)
	}{
		"outside its range":  {holding[uint8]("max=9"), func(w *bitio.Writer) { w.Bits(10, 4) }},
		"number is outside":  {holding[float32](""), func(w *bitio.Writer) { w.Bits(0x7fc00000, 32) }},
		"the most is 3":      {holding[string]("max=3"), func(w *bitio.Writer) { w.Bytes([]byte("four")) }},
		"ends too soon":      {holding[[][1000]int64](""), func(w *bitio.Writer) { w.Uvarint(1 << 20) }},
		"appears twice":      {holding[map[uint8]bool](""), func(w *bitio.Writer) { w.Uvarint(2); w.Bits(0, 18) }},
		"is 4 bytes":         {holding[colour](""), func(w *bitio.Writer) { w.Bytes(nil) }},
		"panic in the codec": {holding[trusting](""), func(w *bitio.Writer) { w.Bytes(nil) }},
	} {
		var w bitio.Writer
		c.write(&w)
		l, _ := layout.Compile(c.typ)
		wantError(t, l.Read(bitio.NewReader(w.Data()), layout.PtrOf(reflect.New(c.typ)), nil), "field F: ", problem)
	}
}

// trusting does not check the length of its input.
type trusting struct{ b byte }

func (c trusting) AppendReplica(b []byte) []byte { return append(b, c.b) }

func (c *trusting) ReadReplica(b []byte) error {
	c.b = b[0]
	return nil
}

// busyServer returns a server whose object has had 20 frames of edits.
func busyServer(t failer) *server[everything] {
	s := newServer(t, everything{Rank: 1})
	for r := rand.New(rand.NewPCG(5, 6)); s.frame < 20; s.commit() {
		s.value.edit(r)
	}
	return s
}

func FuzzPatch(f *testing.F) {
	s := busyServer(f)
	open := s.open()
	f.Add(true, open.data)
	for base := range s.frame {
		f.Add(false, s.update(base).data)
	}
	f.Fuzz(func(t *testing.T, isOpen bool, data []byte) {
		s.t = t
		c := &client[everything]{server: s}
		c.receive(open)
		c.changes.Watch, c.changes.KeepOld = s.layout.Visible(layout.Owner), len(data)%2 == 0
		before := c.value.text(false)
		if err := c.try(message{open: isOpen, data: data, uses: open.uses}); err != nil && c.value.text(false) != before {
			t.Fatalf("a patch failed with %q but changed the value", err)
		}
		c.receive(open)
		if after := c.value.text(false); after != before {
			t.Fatalf("an open gave\n%s\nin place of\n%s", after, before)
		}
	})
}

func FuzzRead(f *testing.F) {
	l := compile[everything](f)
	for seed := range uint64(8) {
		var w bitio.Writer
		if err := l.Write(&w, layout.PtrTo(new(randomEverything(rand.New(rand.NewPCG(seed, 0))))), nil, nil); err != nil {
			f.Fatal(err)
		}
		f.Add(slices.Clone(w.Data()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var v everything
		if l.Read(bitio.NewReader(data), layout.PtrTo(&v), nil) != nil {
			return
		}
		if v.Rank < 1 || v.Rank > 9 || len(v.Name) > 12 || math.Abs(v.Speed) > 10 || v.Level > 60 || math.IsNaN(v.Raw64) || v.Pet.id > layout.MaxID {
			t.Fatalf("accepted %+v", v)
		}
	})
}
