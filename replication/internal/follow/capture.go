package follow

import (
	"errors"

	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// FollowCapture has a new follower play what export.Whole wrote, perhaps in another release that
// described its structs so. The world's classes lie in memory as the captured ones do, but their
// fields may have other tags.
func (f *Follower) FollowCapture(captured *schema.Catalog, record, facts, news *exact.Type) error {
	f.captured = captured.Classes
	return errors.Join(f.decoded.Adopt(record), f.factSheets.Adopt(facts), f.worldNews.Adopt(news))
}

// layoutOf returns the one in which an object's state comes.
func (f *Follower) layoutOf(o *store.Object) *layout.Layout {
	if f.captured != nil {
		return f.captured[o.Class().Number()].Layout
	}
	return o.Class().Def().Layout
}

func (f *Follower) readUpdate(o *store.Object, names layout.Names) (*mirror.Patch, error) {
	if f.captured != nil {
		return f.patches.ReadReplayUpdate(&f.reader, f.layoutOf(o), names)
	}
	return f.patches.ReadUpdate(&f.reader, f.layoutOf(o), names, f.world.Height())
}
