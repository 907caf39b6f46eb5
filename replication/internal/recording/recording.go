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
	stays  []stay // by channel
	named  bitmap.Bitmap
	unsent bitmap.Bitmap
	body   bitio.Writer
	uses   []uint32
}

// A stay is what a replay has of one actor.
type stay struct {
	id       layout.ID
	baseline uint64 // zero if it needs an open
	parts    map[layout.ID]struct{}
	version  uint32
	traits   layout.Traits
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
	clock := replayfile.Clock{Frame: frame, TickRate: r.Clock.TickRate, Time: r.Clock.At(float64(frame))}
	if err := r.sink.Write(&r.frame, clock, r.has); err != nil {
		r.stop()
		r.Log.Report(err)
	}
}

// catchUp opens the actors that a player had before the recording began.
func (r *recording) catchUp() {
	r.started = true
	for a, status := range r.Driver.Held(r.Handle) {
		if o := r.actor(a); o != nil && status == graph.StatusOpen {
			r.state(r.Driver.Channel(a, r.Handle), o)
		}
	}
}

// has reports whether an object is in the replay.
func (r *recording) has(id layout.ID) bool {
	o := r.World.Find(id)
	if o == nil {
		return false
	}
	st := r.stay(r.Driver.Channel(graph.Actor(o.Root().Handle()), r.Handle))
	_, isPart := st.parts[id]
	return st.id == id || isPart
}

func (r *recording) takePlan(p *graph.Plan) {
	for _, l := range p.Leaves {
		if o := r.actor(l.Actor); l.Reason == graph.TornOff && o != nil {
			r.stateAndCalls(l.Channel, o)
		}
		r.leave(r.stay(l.Channel), l)
	}
	// An enter that was not sent is planned again, or else never gets a leave.
	r.unsent.Clear()
	for _, number := range p.Unsent {
		r.unsent.Set(uint32(number))
	}
	for _, e := range p.Enters {
		if o := r.actor(e.Actor); o != nil && !r.unsent.Contains(uint32(e.Channel)) {
			r.state(e.Channel, o)
		}
	}
	for _, call := range p.Calls {
		if o := r.actor(call.Actor); o != nil {
			r.stateAndCalls(call.Channel, o)
		}
	}
	for _, u := range p.Updates {
		if o := r.actor(u.Actor); o != nil {
			r.state(u.Channel, o)
		}
	}
}

func (r *recording) stay(number graph.Channel) *stay {
	for int(number) >= len(r.stays) {
		r.stays = append(r.stays, stay{})
	}
	return &r.stays[number]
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

func (r *recording) stateAndCalls(number graph.Channel, o *store.Object) {
	r.state(number, o)
	for call := range o.CallsTo(store.Handle(r.Handle)) {
		r.call(o.ID(), call)
	}
}

func (r *recording) call(id layout.ID, call *store.Call) {
	r.define(call.Uses)
	r.frame.Call(id, call.Number, call.Args)
}

func (r *recording) define(symbols []uint32) {
	for _, number := range symbols {
		if text := r.World.Symbols().Get(number).Text; text != "" && !r.named.Contains(number) {
			r.named.Set(number)
			r.frame.Name(number, text)
		}
	}
}
