package store_test

import (
	"testing"

	"github.com/repgraph/repgraph/replication/internal/store"
)

func TestMoveIsSharedDespiteAPrivateChangeOnlyIfNobodySeesThat(t *testing.T) {
	for audience, want := range map[store.Audience]bool{{}: true, {Group: "red"}: false} {
		g := newGame(t, newCatalog(t), 0)
		o, shared := g.spawn(nil), false
		o.SetAudience(audience)
		for range 8 {
			state := (*ship)(o.State().Addr())
			state.Pos.X += 0.02
			state.Orders++
			o.Mark()
			g.BeginCommits(store.Lag{Mean: 1, Usual: 1}, 1, 1000)
			g.Commit()
			shared = g.Shared().ByIndex[o.Handle().Index] != 0
			g.endFrame()
		}
		if shared != want {
			t.Errorf("with the audience %+v, shared is %v", audience, shared)
		}
	}
}
