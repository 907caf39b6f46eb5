package mirror_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/layouttest"
	"github.com/repgraph/repgraph/internal/layout/mirror"
)

func TestPredictionSurvivesUntilItsOwnFieldChanges(t *testing.T) {
	s := layouttest.NewServer(t, layouttest.Walker{Health: 100})
	s.Commit()
	c := s.Join()
	layouttest.Want(t, "first open", c.Changed(), "Pos Yaw Health")

	c.Value.Pos.X, c.Value.Health = 7, 90
	s.Value.Health = 90
	c.Sync()
	c.Receive(s.Open())
	layouttest.Want(t, "a second open", c.Changed(), "")
	layouttest.Want(t, "predicted", c.Value.Pos.X, 7)

	c.Value.Health = 80
	s.Value.Pos.X, s.Value.Health = 0.05, 80
	c.Sync()
	layouttest.Want(t, "changes", c.Changes.Fields, []mirror.FieldChange{{Index: 0, Differs: true}, {Index: 2, Differs: false}})
	layouttest.Want(t, "corrected", c.Value.Pos.X, 0.05)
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
	s := layouttest.NewServer(t, machine{part{1, "a"}, "b"})
	s.Commit()
	c := s.Join()
	s.Value = machine{Part: part{Wear: 2}}
	c.Sync()
	layouttest.Want(t, "client", c.Value, machine{part{2, "a"}, "b"})
}

func events[K, V any](changes mirror.Changes) (list []string) {
	for _, e := range changes.Elements {
		list = append(list, fmt.Sprint(e.Event, " ", *layout.As[K](e.Key), layout.As[V](e.Old), layout.As[V](e.New)))
	}
	return list
}

func TestWatchedCollectionsReportElementEvents(t *testing.T) {
	s := layouttest.NewServer(t, layouttest.FullBag(3))
	s.Commit()
	byEdits, byOpen := s.Join(), s.Join()
	byEdits.Changes.Watch, byOpen.Changes.Watch = layout.Mask{1}, layout.Mask{1}
	s.Value.Items.Keyed.Delete(0)
	s.Value.Items.Keyed.Set(1, layouttest.Item{Kind: 2, Count: 2})
	s.Value.Items.Keyed.Set(5, layouttest.Item{Kind: 3, Count: 3})
	byEdits.Sync()
	byOpen.Receive(s.Open())
	for _, c := range []*layouttest.Client[layouttest.Bag]{byEdits, byOpen} {
		layouttest.Want(t, "list", events[int32, layouttest.Item](c.Changes), []string{"3 0 &{1 1} <nil>", "2 1 &{1 1} &{2 2}", "1 5 <nil> &{3 3}"})
	}

	type row struct{ Items []layouttest.Item }
	r := layouttest.NewServer(t, row{[]layouttest.Item{{Kind: 1, Count: 1}, {Kind: 2, Count: 2}, {Kind: 3, Count: 3}}})
	r.Commit()
	c := r.Join()
	c.Changes.Watch = layout.Mask{1}
	r.Value.Items = []layouttest.Item{{Kind: 1, Count: 1}, {Kind: 4, Count: 4}}
	c.Sync()
	layouttest.Want(t, "slice", events[int, layouttest.Item](c.Changes), []string{"3 2 &{3 3} <nil>", "2 1 &{2 2} &{4 4}"})
}

func TestSliceThatTheGameCutIsRefilled(t *testing.T) {
	type row struct{ Items []int }
	s := layouttest.NewServer(t, row{[]int{1, 2, 3}})
	s.Commit()
	c := s.Join()
	c.Value.Items, s.Value.Items[1] = nil, 9
	c.Sync()
	layouttest.Want(t, "client", c.Value, s.Value)
}

func TestUpdateThatCannotFollowChangesNothing(t *testing.T) {
	type book struct {
		Page int
		Log  layouttest.Journal
	}
	s := layouttest.NewServer(t, book{Log: layouttest.Journal{Text: make([]byte, 100)}})
	s.Commit()
	c := s.Join()
	for range 2 {
		s.Value.Page, s.Value.Log.Text = s.Value.Page+1, append(s.Value.Log.Text, 'x')
		s.Commit()
	}
	for _, c := range []*layouttest.Client[book]{c, {Server: s}} {
		if err := c.Try(s.Update(2)); !errors.Is(err, layout.ErrMismatch) || c.Value.Page != 0 {
			t.Errorf("got %v and page %d", err, c.Value.Page)
		}
	}
}

func FuzzPatch(f *testing.F) {
	s := layouttest.BusyServer(f)
	open := s.Open()
	f.Add(true, open.Data)
	for base := range s.Frame {
		f.Add(false, s.Update(base).Data)
	}
	f.Fuzz(func(t *testing.T, isOpen bool, data []byte) {
		s.T = t
		c := &layouttest.Client[layouttest.Everything]{Server: s}
		c.Receive(open)
		c.Changes.Watch, c.Changes.KeepOld = s.Layout.Visible(layout.Owner), len(data)%2 == 0
		before := c.Value.Text(false)
		if err := c.Try(layouttest.Message{Open: isOpen, Data: data, Uses: open.Uses}); err != nil && c.Value.Text(false) != before {
			t.Fatalf("a patch failed with %q but changed the value", err)
		}
		c.Receive(open)
		if after := c.Value.Text(false); after != before {
			t.Fatalf("an open gave\n%s\nin place of\n%s", after, before)
		}
	})
}
