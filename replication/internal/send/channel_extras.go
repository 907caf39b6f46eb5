package send

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// channelExtras holds what most channels do without.
type channelExtras struct {
	snapshot *snapshot
	version  store.Version // of the actor's conditions, when it was opened
	// Its open must not arrive before that of the channel after, unless that
	// number has since been given to another actor.
	after     graph.Channel
	afterLife uint32
	life      uint32
	site      *store.Site // if its actor is placed
	placedID  layout.ID
	oversized bool // that has been reported

	calledParts calledParts
	// Its open waits for the closes that began by this frame: see channel_return.go.
	afterCloses uint64
}

// extrasOf returns a channel's extras, or nil.
func (t *channelTable) extrasOf(number graph.Channel) *channelExtras {
	if int(number) < len(t.extras) {
		return t.extras[number]
	}
	return nil
}

// extrasFor returns a channel's extras, which it makes if need be.
func (t *channelTable) extrasFor(number graph.Channel) *channelExtras {
	for int(number) >= len(t.extras) {
		t.extras = append(t.extras, nil)
	}
	if t.extras[number] == nil {
		t.extras[number] = new(channelExtras)
	}
	return t.extras[number]
}

// snapshotOf returns a channel's snapshot, or nil.
func (t *channelTable) snapshotOf(number graph.Channel) *snapshot {
	if x := t.extrasOf(number); x != nil {
		return x.snapshot
	}
	return nil
}

func (t *channelTable) versionOf(number graph.Channel) store.Version {
	if x := t.extrasOf(number); x != nil {
		return x.version
	}
	return store.Version{}
}
