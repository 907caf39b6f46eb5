package recording

import (
	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A lister is a driver that can take several frames to give a connection every actor.
type lister interface {
	Listing(graph.Conn) bool
	IsTornOff(graph.Actor) bool
}

// A backfill writes the first frame of a replay of every actor during the frames that
// follow it. An actor is written when the driver comes to it, or just before it changes
// if that is sooner, so what is written is always its state in the first frame. Until
// the driver comes to it, the store's feed says what happens to it.
type backfill struct {
	lister
	frame   uint64           // the first
	records replayfile.Frame // of that frame, written in this one
	cancel  func()

	news          []*store.Object // the actors, yet to enter, to which something has happened in this frame
	noted, served bitmap.Bitmap   // by index: those actors, and any whose calls a plan has had written
}

func (r *recording) startBackfill(driver lister) {
	r.fill = &backfill{lister: driver, frame: r.World.Frame()}
	r.sink.Backfill(&r.fill.records, false)
	r.stays = make([]stay, len(r.World.Actors()))
	r.fill.cancel = r.World.BeforeChange(func(o *store.Object) {
		if st := r.stayOf(o); r.World.Frame() > r.fill.frame && r.isMissing(st, o) {
			r.backfill(st, o)
		}
	})
	for _, o := range r.World.Called() {
		r.noteNews(o)
	}
}

func (r *recording) stayOf(o *store.Object) *stay { return r.stay(graph.Actor(o.Handle()), 0) }

// isMissing reports whether an actor belongs in the first frame, and has not been written.
func (r *recording) isMissing(st *stay, o *store.Object) bool {
	bornLater := o.IsNewborn() && r.World.Frame() > r.fill.frame
	return st.id != o.ID() && !bornLater && !o.IsDying() && !r.fill.IsTornOff(graph.Actor(o.Handle()))
}

func (r *recording) backfill(st *stay, o *store.Object) {
	r.write(&r.fill.records, st, o)
	st.baseline = r.fill.frame
}

func (r *recording) noteNews(o *store.Object) {
	index := o.Handle().Index
	if !r.stayOf(o).entered && !r.fill.noted.Contains(index) && !r.fill.IsTornOff(graph.Actor(o.Handle())) {
		r.fill.noted.Set(index)
		r.fill.news = append(r.fill.news, o)
	}
}

// writeNews writes what the plan has left out.
func (r *recording) writeNews() {
	f := r.fill
	for _, o := range f.news {
		st := r.stayOf(o)
		if !f.served.Contains(o.Handle().Index) && (st.id == o.ID() && !o.IsRemoved() || o.HasCalls()) {
			r.stateAndCalls(st, o)
		}
		if o.IsDying() && !st.entered {
			r.leave(st, graph.Leave{Reason: graph.Destroyed})
		}
	}
	f.news = f.news[:0]
	f.noted.Clear()
	f.served.Clear()
}

// handOnBackfill follows the data of a frame, which may add to the first.
func (r *recording) handOnBackfill() {
	if r.fill.Listing(r.Handle) {
		r.sink.Backfill(&r.fill.records, false)
	} else {
		r.endBackfill()
	}
}

// finishFirstFrame is for a recording that stops before the driver has come to every actor.
func (r *recording) finishFirstFrame() {
	for _, o := range r.World.Actors() {
		if r.started && o != nil && r.isMissing(r.stayOf(o), o) {
			r.backfill(r.stayOf(o), o)
		}
	}
	r.endBackfill()
}

func (r *recording) endBackfill() {
	r.sink.Backfill(&r.fill.records, true)
	r.fill.cancel()
	r.fill = nil
}
