package recording

import (
	"maps"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A recording writes down one connection's plans. Nothing that it writes can be
// lost, so the baseline of each update is the one before.
type recording struct {
	*Recordings
	Player
	sink             replayfile.Recorder
	unsubscribe      func()
	started, stopped bool

	frame  replayfile.Frame
	fill   *backfill // nil once the first frame is whole
	stays  []stay    // by channel or, if it sees all, by the index of the actor
	named  bitmap.Bitmap
	unsent bitmap.Bitmap
	body   bitio.Writer
	uses   []uint32
	mask   layout.Mask
}

// A stay is what a replay has of one actor.
type stay struct {
	id       layout.ID
	baseline uint64 // zero if it needs an open
	parts    map[layout.ID]struct{}
	carrier  layout.ID
	version  store.Version
	traits   layout.Traits
	entered  bool // a plan has said so
}

func (r *recording) seesAll() bool { return r.Traits == nil }

func (r *recording) actor(a graph.Actor) *store.Object { return r.World.Actor(store.Handle(a)) }

func (r *recording) stop() {
	if r.stopped {
		return
	}
	r.stopped = true
	r.set(slices.DeleteFunc(slices.Clone(r.all), func(other *recording) bool { return other == r }))
	r.unsubscribe()
	if r.fill != nil {
		r.finishFirstFrame()
	}
	r.disconnect()
	r.sink.Stop()
}

func (r *recording) disconnect() {
	if r.seesAll() {
		_ = r.Driver.Disconnect(r.Handle) // the game may have done so itself
	}
}

// takeEvent leaves the calls on actors to the plans, which say who has the actor.
func (r *recording) takeEvent(e store.Event) {
	switch {
	case r.stopped:
	case e.Kind == store.Called && e.Object == nil && e.Call.To.Has(store.Handle(r.Handle)):
		r.call(0, e.Call.Call)
	case e.Kind == store.FrameEnded:
		r.endFrame(e.Frame)
	case r.fill != nil && e.Object != nil:
		r.noteNews(e.Object.Root())
	}
}

func (r *recording) endFrame(frame uint64) {
	if !r.Driver.Connected(r.Handle) {
		r.stop()
		return
	}
	if !r.started {
		r.catchUp()
	}
	if r.fill != nil {
		r.writeNews()
	}
	clock := replayfile.Clock{Frame: frame, TickRate: r.Clock.TickRate, Time: r.Clock.At(float64(frame))}
	if err := r.sink.Write(&r.frame, clock, r.has); err != nil {
		r.stop()
		r.Log.Report(err)
	} else if r.fill != nil {
		r.handOnBackfill()
	}
}

// catchUp opens the actors that a player had before the recording began.
func (r *recording) catchUp() {
	r.started = true
	if r.seesAll() {
		return
	}
	for a, status := range r.Driver.Held(r.Handle) {
		if o := r.actor(a); o != nil && status == graph.StatusOpen {
			r.state(r.stay(a, r.Driver.Channel(a, r.Handle)), o)
		}
	}
}

// has reports whether an object is in the replay.
func (r *recording) has(id layout.ID) bool {
	o := r.World.Find(id)
	if o == nil {
		return false
	}
	a := graph.Actor(o.Root().Handle())
	st := r.stay(a, r.Driver.Channel(a, r.Handle))
	if r.fill != nil && r.isMissing(st, o.Root()) {
		r.backfill(st, o.Root())
	}
	_, isPart := st.parts[id]
	return st.id == id || isPart
}

func (r *recording) takePlan(p *graph.Plan) {
	for _, l := range p.Leaves {
		st := r.stay(l.Actor, l.Channel)
		if o := r.actor(l.Actor); l.Reason == graph.TornOff && o != nil {
			r.stateAndCalls(st, o)
		}
		r.leave(st, l)
	}
	// An enter that was not sent is planned again, or else never gets a leave.
	r.unsent.Clear()
	for _, number := range p.Unsent {
		r.unsent.Set(uint32(number))
	}
	for _, e := range p.Enters {
		if o := r.actor(e.Actor); o != nil && !r.unsent.Contains(uint32(e.Channel)) {
			st := r.stay(e.Actor, e.Channel)
			r.state(st, o)
			st.entered = true
		}
	}
	for _, call := range p.Calls {
		if o := r.actor(call.Actor); o != nil {
			st := r.stay(call.Actor, call.Channel)
			r.stateAndCalls(st, o)
			st.entered = true
		}
	}
	for _, u := range p.Updates {
		if o := r.actor(u.Actor); o != nil {
			r.state(r.stay(u.Actor, u.Channel), o)
		}
	}
}

// stay returns an actor's, which lasts until the next call. A replay of every actor may
// have one before it has a channel.
func (r *recording) stay(a graph.Actor, number graph.Channel) *stay {
	i := int(number)
	if r.seesAll() {
		i = int(a.Index)
	}
	if missing := i + 1 - len(r.stays); missing > 0 {
		r.stays = append(r.stays, make([]stay, missing)...)
	}
	return &r.stays[i]
}

func (r *recording) leave(st *stay, l graph.Leave) {
	switch {
	case st.id == 0: // it was out of range when the recording began
	case l.Kept:
		r.frame.Keep(st.id)
		st.baseline = 0
	default:
		r.dropParts(st, nil, l.Reason)
		r.frame.Leave(st.id, l.Reason)
		*st = stay{}
	}
}

// dropParts has an actor's subobjects leave, children first, except for some.
func (r *recording) dropParts(st *stay, except map[layout.ID]bool, why graph.Reason) {
	if len(st.parts) == 0 {
		return
	}
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(st.parts))) {
		if !except[id] {
			r.frame.Leave(id, why)
			delete(st.parts, id)
		}
	}
}

func (r *recording) stateAndCalls(st *stay, o *store.Object) {
	r.state(st, o)
	if r.fill != nil {
		r.fill.served.Set(o.Handle().Index)
	}
	for call := range o.CallsTo(store.Handle(r.Handle)) {
		if call.On == nil {
			r.call(o.ID(), call)
		} else if _, shown := st.parts[call.Part]; shown {
			r.call(call.Part, call)
		}
	}
}

func (r *recording) call(id layout.ID, call *store.Call) {
	r.define(call.Uses)
	r.frame.Call(id, call.Number, call.Args)
}

func (r *recording) define(symbols []uint32) {
	out := &r.frame
	if r.fill != nil { // a record of the first frame may yet need the name
		out = &r.fill.records
	}
	for _, number := range symbols {
		if text := r.World.Symbols().Get(number).Text; text != "" && !r.named.Contains(number) {
			r.named.Set(number)
			out.Name(number, text)
		}
	}
}
