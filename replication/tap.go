package replication

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kelindar/bitmap"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/shadow"
	"github.com/repgraph/repgraph/internal/replayfile"
)

// A tap writes down one connection's plans for a replay: a player's, or those of
// a connection that sees all and has no client. Nothing that it writes can be
// lost, so each update is based on the one before.
type tap struct {
	server  *Server
	sink    replayfile.Recorder
	handle  graph.Conn
	player  *Conn // nil if it sees all
	started bool
	stopped bool

	frame  replayfile.Frame
	stays  []stay // by channel
	named  bitmap.Bitmap
	unsent bitmap.Bitmap
	body   bitio.Writer
	uses   []uint32
}

// A stay is what a replay has of one actor.
type stay struct {
	id      layout.ID
	base    graph.Frame // zero if it needs an open
	parts   map[layout.ID]struct{}
	version uint32
	traits  layout.Traits
}

// taps are a server's taps, of which there are usually none.
type taps struct {
	all    []*tap
	byConn map[graph.Conn][]*tap // those that see all are under the zero Conn too
}

// Tap starts a recording, for the recorder's backstage.Server.
func (b *back) Tap(sink replayfile.Recorder, player graph.Conn) (stop func(), err error) {
	s := (*Server)(b)
	t := &tap{server: s, sink: sink, handle: player, player: s.ConnOf(player)}
	if s.graph == nil {
		return nil, errors.New("a server with a custom Driver cannot be recorded")
	}
	if t.player == nil {
		if t.handle, err = s.graph.Connect(graph.ConnConfig{SeesAll: true}); err != nil {
			return nil, err
		}
	}
	if err := sink.Start(s.catalog.json); err != nil {
		t.disconnect()
		return nil, err
	}
	s.taps.set(append(slices.Clone(s.taps.all), t))
	return t.stop, nil
}

func (ts *taps) set(all []*tap) {
	ts.all, ts.byConn = all, map[graph.Conn][]*tap{}
	for _, t := range all {
		if ts.byConn[t.handle] = append(ts.byConn[t.handle], t); t.player == nil {
			ts.byConn[graph.Conn{}] = append(ts.byConn[graph.Conn{}], t)
		}
	}
}

func (t *tap) stop() {
	if ts := &t.server.taps; !t.stopped {
		t.stopped = true
		ts.set(slices.DeleteFunc(slices.Clone(ts.all), func(o *tap) bool { return o == t }))
		t.disconnect()
		t.sink.Stop()
	}
}

func (t *tap) disconnect() {
	if t.player == nil {
		_ = t.server.graph.Disconnect(t.handle) // the game may have done so itself
	}
}

// takePlan runs on a worker, once the plan's client has been served.
func (ts *taps) takePlan(p *graph.Plan) {
	for _, t := range ts.byConn[p.Conn] {
		t.takePlan(p)
	}
}

// takeCall records a call on no actor, to one connection or, with the zero Conn, to all.
func (ts *taps) takeCall(to graph.Conn, call *encodedCall) {
	for _, t := range ts.byConn[to] {
		t.call(0, call)
	}
}

// named returns the symbols that the replays being written have defined. A
// replay never defines a number twice.
func (ts *taps) named() (all bitmap.Bitmap) {
	for _, t := range ts.all {
		t.named.Range(all.Set)
	}
	return all
}

// endFrame hands each sink its frame.
func (ts *taps) endFrame() {
	for _, t := range ts.all {
		s := t.server
		if t.stopped || !s.graph.Connected(t.handle) {
			t.stop()
			continue
		}
		if !t.started {
			t.catchUp()
		}
		if err := t.sink.Write(&t.frame, replayfile.Clock{Frame: s.frame, TickRate: s.TickRate(), Time: s.Time()}, t.has); err != nil {
			t.stop()
			s.Report(err)
		}
	}
}

// catchUp opens the actors that a player had before the recording began.
func (t *tap) catchUp() {
	t.started = true
	for a, status := range t.server.graph.Held(t.handle) {
		if o := t.server.world.actor(a); o != nil && status == graph.StatusOpen {
			t.state(t.server.graph.Channel(a, t.handle), o)
		}
	}
}

// has reports whether an object is in the replay.
func (t *tap) has(id layout.ID) bool {
	o := t.server.world.byID[id]
	if o == nil {
		return false
	}
	st := t.stay(t.server.graph.Channel(o.root().actor, t.handle))
	_, isPart := st.parts[id]
	return st.id == id || isPart
}

func (t *tap) takePlan(p *graph.Plan) {
	world := &t.server.world
	for _, l := range p.Leaves {
		if o := world.actor(l.Actor); l.Reason == graph.TornOff && o != nil {
			t.stateAndCalls(l.Channel, o)
		}
		t.leave(t.stay(l.Channel), l)
	}
	// An enter that was not sent is planned again, or else never gets a leave.
	t.unsent.Clear()
	for _, number := range p.Unsent {
		t.unsent.Set(uint32(number))
	}
	for _, e := range p.Enters {
		if o := world.actor(e.Actor); o != nil && !t.unsent.Contains(uint32(e.Channel)) {
			t.state(e.Channel, o)
		}
	}
	for _, call := range p.Calls {
		if o := world.actor(call.Actor); o != nil {
			t.stateAndCalls(call.Channel, o)
		}
	}
	for _, u := range p.Updates {
		if o := world.actor(u.Actor); o != nil {
			t.state(u.Channel, o)
		}
	}
}

func (t *tap) stay(number graph.Channel) *stay {
	for int(number) >= len(t.stays) {
		t.stays = append(t.stays, stay{})
	}
	return &t.stays[number]
}

func (t *tap) leave(st *stay, l graph.Leave) {
	switch {
	case st.id == 0: // it was out of range when the recording began
	case l.Kept:
		t.frame.Keep(st.id)
		st.base = 0
	default:
		t.dropParts(st, nil, l.Reason)
		t.frame.Leave(st.id, l.Reason)
		*st = stay{}
	}
}

// dropParts has an actor's subobjects leave, children first, except for some.
func (t *tap) dropParts(st *stay, except map[layout.ID]bool, why Reason) {
	if len(st.parts) == 0 {
		return
	}
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(st.parts))) {
		if !except[id] {
			t.frame.Leave(id, why)
			delete(st.parts, id)
		}
	}
}

func (t *tap) stateAndCalls(number graph.Channel, o *object) {
	if t.state(number, o); o.extras == nil {
		return
	}
	for _, call := range o.extras.calls {
		if _, listed := call.to[t.handle]; listed || call.to == nil {
			t.call(o.id, call.encodedCall)
		}
	}
}

func (t *tap) call(id layout.ID, call *encodedCall) {
	t.define(call.uses)
	t.frame.Call(id, call.number, call.args)
}

func (t *tap) define(symbols []uint32) {
	for _, number := range symbols {
		if text := t.server.world.symbols.symbols[number].text; text != "" && !t.named.Contains(number) {
			t.named.Set(number)
			t.frame.Name(number, text)
		}
	}
}

// state writes what the replay lacks of an actor and its subobjects.
func (t *tap) state(number graph.Channel, o *object) {
	st, x, traits := t.stay(number), o.extras, layout.Simulated|layout.Replay
	if t.player != nil {
		traits = t.server.traits(t.player, o) | layout.Replay
	}
	if x != nil && st.base != 0 && x.teleportedAt > st.base {
		t.frame.Teleport(o.id)
	}
	if st.traits != traits || x != nil && st.version != x.version {
		st.base = 0
	}
	if t.object(o, traits, st.base); x != nil {
		if st.version = x.version; st.base == 0 || x.extendedAt > st.base {
			t.parts(st, o, traits)
		}
	}
	st.id, st.base, st.traits = o.id, t.server.frame, traits
}

// object writes one object's changes after a frame or, with zero, its open.
func (t *tap) object(o *object, traits layout.Traits, base graph.Frame) {
	t.body.Reset()
	t.uses = t.uses[:0]
	if base != 0 {
		if o.store.table.WriteWithoutDeltas(&t.body, o.row, base, o.visible(traits), &t.uses) {
			t.define(t.uses)
			t.frame.Update(o.id, &t.body)
		}
		return
	}
	who := replayfile.Identity{ID: o.id, Class: o.store.number}
	if o.root() == o {
		who.Owned, who.Autonomous = traits&layout.Owner != 0, traits&layout.Autonomous != 0
	} else {
		who.Parent = o.extras.part.parent.id
	}
	// The defaults and the level data may have changed by the time it is played.
	o.store.table.WriteOpen(&t.body, o.row, shadow.ZeroRow, o.visible(traits|layout.Initial), &t.uses)
	t.define(t.uses)
	t.frame.Open(who, &t.body)
}

func (t *tap) parts(st *stay, o *object, traits layout.Traits) {
	x := o.extras
	shown := func(sub *object) bool { return sub.extras.part.effectiveCondition().Admits(traits | layout.Initial) }
	if last := len(x.removals) - 1; st.base == 0 || x.forgottenAt > st.base || last >= 0 && x.removals[last].frame > st.base {
		staying := map[layout.ID]bool{}
		for sub := x.newest; sub != nil; sub = sub.extras.part.older {
			staying[sub.id] = shown(sub)
		}
		t.dropParts(st, staying, Destroyed)
	}
	var changed []*object
	for sub := x.newest; sub != nil && sub.extras.part.changedAt > st.base; sub = sub.extras.part.older {
		changed = append(changed, sub)
	}
	slices.SortFunc(changed, func(a, b *object) int { return cmp.Compare(a.id, b.id) })
	for _, sub := range changed {
		switch _, has := st.parts[sub.id]; {
		case !shown(sub):
		case !has || st.base == 0:
			if st.parts == nil {
				st.parts = map[layout.ID]struct{}{}
			}
			st.parts[sub.id] = struct{}{}
			t.object(sub, traits, 0)
		case sub.extras.part.effectiveCondition().Admits(traits):
			t.object(sub, traits, st.base)
		}
	}
}
