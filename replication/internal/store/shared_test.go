package store_test

import (
	"testing"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/replication/internal/store"
)

func TestNoSharedUpdateOutlastsItsFrameEvenWhenMemoryIsGivenBack(t *testing.T) {
	g := newGame(t, newCatalog(t), 0)
	o := g.spawn(nil)
	shared := &g.Shared().ByIndex[o.Handle().Index]

	for range scratch.Interval + 2 {
		g.BeginCommits(store.Lag{Mean: 1, Usual: 1}, 1, 1000)
		if *shared != 0 {
			t.Fatalf("frame %d starts with the update of the last", g.Frame())
		}
		layout.As[ship](o.State()).Pos.X += 0.1
		o.Mark()
		g.Commit()
		if *shared == 0 && g.Frame() > 10 {
			t.Fatalf("frame %d shares no update", g.Frame())
		}
		g.endFrame()
	}
}
