package export

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/prefetch"
	"github.com/repgraph/repgraph/internal/scratch"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Players is what an exporter asks about connections.
type Players interface {
	// NameOf returns a connection's world-wide name, or "" if it is no gateway's to serve.
	NameOf(store.Handle) string
	// OutletOf returns the private feed of a connection's gateway, or nil if it has none now.
	OutletOf(store.Handle) *Outlet
	// Hold keeps a call for a connection's next gateway, if it is reliable, and gives it a tag if it has none.
	Hold(store.Handle, *relay.ActorCall)
	// ViewChanges hears that a connection's facts may be about to change.
	ViewChanges(store.Handle)
	// Recheck has the filters of a connection's gateway ask about it again.
	Recheck(store.Handle)
}

// An Exporter follows one world.
type Exporter struct {
	world   *store.World
	graph   *graph.Graph
	players Players
	out     *feed.Publisher

	actors     []*actor                 // by the index of their handles
	edited     []store.Handle           // may repeat
	news       []*actor                 // those with more than edits
	called     map[*actor]*relay.Events // in the last export, for the snapshots that follow it
	slots      slots
	filing     filing
	borders    Borders // nil for a server that is alone
	squareSide float64
	encoder

	outlets  map[feed.Key]*Outlet
	active   []*Outlet // written to or emptied in this frame
	everyone *Outlet
	general  relay.WorldNews

	changedVolumes []volumeName
	sheet          relay.Facts // scratch
}

// An actor is what an exporter keeps of one.
type actor struct {
	// What a plain update touches comes first.
	o          *store.Object // it may have been freed, if it is destroyed
	handle     store.Handle
	news       *news
	places     []place
	firstPlace [1]place   // room
	cell       relay.Cell // if it is in one
	writtenIn  uint64     // the last frame in which its places had a plain update
	slot       uint32
	inCell     bool
	departs    bool
	isDropped  bool
	isInNodes  bool // the game may have told a node of it
	stale      bool // its feeds must be chosen again
	// staysHeld says that a client may have it for longer than it lingers in a feed. A copy that
	// has been kept outlasts the setting, so this never ends.
	staysHeld bool

	square [2]float64 // if there are borders

	id     layout.ID
	epoch  uint64
	facts  []byte // as last sent, or nil if they are zero
	wanted []*Outlet
	ties   *ties
}

// news is what has happened to an actor in this frame, besides edits.
type news struct {
	relay.Events
	calls           []store.AddressedCall
	recalled        int             // of those, which are older than the rest
	opened          []layout.ID     // objects to send whole
	ruled           []*store.Object // those subobjects among them whose rules have changed
	factsMayDiffer  bool
	factsDiffer     bool
	dormancyChanged bool
	hasArrived      bool
	wasIn           []feed.Key // on its last server
}

// New starts to export a world, with the actors that it has.
func New(world *store.World, g *graph.Graph, players Players, out *feed.Publisher) *Exporter {
	x := newExporter(world, g, players)
	x.out = out
	world.Subscribe(x.hear)
	g.Observe(x.observe)
	facts.In(g).FollowFacts(x)
	return x
}

func newExporter(world *store.World, g *graph.Graph, players Players) *Exporter {
	x := &Exporter{world: world, graph: g, players: players, outlets: map[feed.Key]*Outlet{}, called: map[*actor]*relay.Events{}}
	x.everyone = x.outlet(relay.WorldKey)
	x.filing.reaches = map[relay.Tier]float64{}
	x.prepareFor(world)
	x.FollowPolicy()
	for _, o := range world.Actors() {
		if o != nil && !o.IsDying() && !o.IsGhost() {
			x.add(o)
			x.NodeChanges(facts.Handle(o.Handle()))
		}
	}
	return x
}

func (x *Exporter) add(o *store.Object) {
	a := &actor{o: o, id: o.ID(), handle: o.Handle(), slot: x.slots.take()}
	a.places = a.firstPlace[:0]
	for int(a.handle.Index) >= len(x.actors) {
		x.actors = append(x.actors, nil)
	}
	x.actors[a.handle.Index] = a
	x.newsOf(a).factsMayDiffer = true
}

// find returns the actor that has a handle, or nil.
func (x *Exporter) find(handle store.Handle) *actor {
	if a := x.at(handle); a != nil && a.handle == handle {
		return a
	}
	return nil
}

// at returns the one that has a handle's index, or nil.
func (x *Exporter) at(handle store.Handle) *actor {
	if int(handle.Index) < len(x.actors) {
		return x.actors[handle.Index]
	}
	return nil
}

func (x *Exporter) newsOf(a *actor) *news {
	if a.news == nil {
		a.news = new(news)
		x.news = append(x.news, a)
	}
	return a.news
}

// isLive reports whether an actor has a part in this frame's step. One that is destroyed
// does, if it has calls or is torn off.
func (x *Exporter) isLive(a *actor) bool {
	return !a.isDropped && x.graph.Alive(graph.Actor(a.handle)) && a.o.ID() == a.id
}

func (x *Exporter) hear(e store.Event) {
	o := e.Object
	if o == nil || e.Kind == store.Carried || o.IsGhost() {
		return
	}
	root := o.Root()
	switch {
	case e.Kind == store.Created && o == root:
		x.add(o)
		return
	case e.Kind == store.Edited && o == root:
		x.edited = append(x.edited, o.Handle())
		return
	}
	a := x.find(root.Handle())
	if a == nil {
		return
	}
	switch n := x.newsOf(a); e.Kind {
	case store.Created:
		n.opened = append(n.opened, o.ID())
	case store.ConditionsChanged:
		n.opened = append(n.opened, o.ID())
		if o != root {
			n.ruled = append(n.ruled, o)
		}
	case store.Teleported:
		n.Teleported = true
	case store.AudienceChanged, store.CarrierChanged:
		n.factsMayDiffer = true
	case store.Called:
		n.calls = append(n.calls, e.Call)
		n.Calls = append(n.Calls, relay.ActorCall{Call: relay.NewCall(x.world, e.Call.Call), On: o.ID(), Group: e.Call.Group})
	case store.Destroyed:
		if o == root {
			n.Destroyed = true
			x.noteTargetGone(a)
		} else {
			n.Removed = append(n.Removed, o.ID())
		}
	}
}

// noteTargetGone has the viewers that follow an actor told where it ends, as its last move is in no feed.
func (x *Exporter) noteTargetGone(a *actor) {
	for i := 0; a.ties != nil && i < len(a.ties.followers); i++ {
		x.players.ViewChanges(a.ties.followers[i])
	}
}

func (x *Exporter) observe(e graph.Event) {
	switch a := x.find(store.Handle(e.Actor)); {
	case e.Kind == graph.GroupChanged:
		x.players.ViewChanges(store.Handle(e.Conn))
	case e.Kind == graph.GroupRemoved:
		x.general.RemovedGroups = append(x.general.RemovedGroups, e.Group)
	case a == nil:
	case e.Kind == graph.UpdateForced:
		x.newsOf(a).Forced = true
	case e.Kind == graph.DormancyFlushed:
		x.newsOf(a).Flushed = true
	case e.Kind == graph.DormancyChanged:
		x.newsOf(a).dormancyChanged = true
	case e.Kind == graph.ActorTornOff, e.Kind == graph.Reshaped:
		x.newsOf(a).factsMayDiffer = true
	}
}

// ActorChanges implements [facts.Follower].
func (x *Exporter) ActorChanges(handle facts.Handle) {
	if a := x.find(store.Handle(handle)); a != nil {
		x.newsOf(a).factsMayDiffer = true
	}
}

// ConnChanges implements [facts.Follower].
func (x *Exporter) ConnChanges(handle facts.Handle) { x.players.ViewChanges(store.Handle(handle)) }

// ID implements [facts.Names].
func (x *Exporter) ID(handle facts.Handle) uint64 {
	if a := x.find(store.Handle(handle)); a != nil {
		return uint64(a.id)
	}
	return 0
}

// Identity implements [facts.Names].
func (x *Exporter) Identity(conn facts.Handle) string { return x.players.NameOf(store.Handle(conn)) }

// Recall makes a call that was held for a connection again, if its object is still there.
func (x *Exporter) Recall(call relay.ActorCall, to store.Handle) {
	if o := x.world.Find(call.On); o != nil && !o.IsGhost() {
		n := x.newsOf(x.find(o.Root().Handle()))
		n.calls = slices.Insert(n.calls, n.recalled, store.AddressedCall{To: store.Recipients{to}})
		n.Calls = slices.Insert(n.Calls, n.recalled, call)
		n.recalled++
	}
}

// ForgetSites tells the gateways, in the next frame, of sites that the world has forgotten.
func (x *Exporter) ForgetSites(sites []*store.Site) {
	for _, site := range sites {
		x.general.Forgotten = append(x.general.Forgotten, relay.Site{Tombstone: site.Tombstone(), Gone: true})
	}
}

// Export sends the feeds of a frame that has been committed, and that the graph has yet to step.
// Private feeds and snapshots are for the caller to send next.
func (x *Exporter) Export() { x.export(x.sendOutlets) }

func (x *Exporter) export(send func()) {
	frame := x.world.Frame()
	x.filing.begin(frame, x.graph.TickRate())
	clear(x.called)
	for i, handle := range x.edited {
		x.prefetchAhead(x.edited[i:])
		if a := x.find(handle); a != nil && a.news == nil && a.writtenIn != frame {
			x.writeEdit(a)
		}
	}
	slices.SortFunc(x.news, func(a, b *actor) int { return cmp.Compare(a.slot, b.slot) })
	for _, a := range x.news {
		x.prepare(a)
	}
	x.refile()
	x.broadcastEvents()
	for _, a := range x.news {
		x.writeNews(a)
	}
	x.endLingering()
	send()

	done := x.news
	x.edited, x.news = scratch.Emptied(x.edited, frame), nil
	for _, a := range done {
		x.finish(a)
	}
	x.baseline = frame
}

// prefetchAhead starts to load, in three stages, what the edits of later actors will read.
func (x *Exporter) prefetchAhead(next []store.Handle) {
	const stage = 4
	if len(next) <= 3*stage {
		return
	}
	if a := x.at(next[3*stage]); a != nil {
		prefetch.Before(a, &a.id)
	}
	if a := x.at(next[2*stage]); a != nil {
		prefetch.Value(a.o)
	}
	if a := x.find(next[stage]); a != nil && a.news == nil { // so its object has not been freed
		a.o.Prefetch()
	}
}

// writeEdit is all that most changes need.
func (x *Exporter) writeEdit(a *actor) {
	bits, changed := x.update(a.o)
	switch {
	case !changed:
		return
	case len(x.uses) > 0:
		x.newsOf(a) // its names need a record
		return
	}
	for i := range a.places {
		x.write(a.places[i].outlet, relay.Update, a.slot, bits)
	}
	a.writtenIn = x.filing.frame
	x.checkCell(a)
}

// prepare works out what decides the feeds of an actor that has news.
func (x *Exporter) prepare(a *actor) {
	if !x.isLive(a) {
		return
	}
	if a.news.factsMayDiffer {
		x.readFacts(a)
	}
	x.addressCalls(a)
	x.checkCell(a)
}

// addressCalls names those that an actor's calls are for, and has their gateways get the actor.
// One that is for nobody stays, as it has a destroyed actor last for the frame.
func (x *Exporter) addressCalls(a *actor) {
	n := a.news
	for i := range n.Calls {
		call := &n.Calls[i]
		call.ForAll = n.calls[i].To == nil
		for _, conn := range n.calls[i].To {
			x.players.Hold(conn, call)
			if outlet := x.players.OutletOf(conn); outlet != nil {
				call.To = append(call.To, x.players.NameOf(conn))
				x.pinForCall(a, outlet)
			}
		}
	}
}

// writeNews gives an actor's feeds its record, and has it enter and leave feeds.
func (x *Exporter) writeNews(a *actor) {
	n := a.news
	if len(a.places) > 0 && a.writtenIn != x.filing.frame {
		if record := x.changes(a); record != nil {
			for i := range a.places {
				x.write(a.places[i].outlet, relay.News, a.slot, record)
			}
		}
	}
	var whole []byte
	encoded := func() []byte {
		if whole == nil {
			whole = x.whole(a, &n.Events)
		}
		return whole
	}
	if (a.staysHeld && n.factsDiffer || (a.staysHeld || n.hasArrived) && n.Destroyed) && a.placeIn(x.everyone) == nil {
		x.write(x.everyone, relay.Notice, a.slot, encoded())
	}
	if x.isLive(a) {
		for _, outlet := range x.followWanted(a) {
			x.write(outlet, relay.Enter, a.slot, encoded())
		}
	}
}

// finish ends an actor's frame, and lets go of one that was destroyed.
func (x *Exporter) finish(a *actor) {
	n := a.news
	a.news = nil
	if len(n.Calls) > 0 {
		x.called[a] = &n.Events
	}
	if n.Destroyed && !a.isDropped {
		x.drop(a)
	} else if a.ties != nil && a.ties.called != nil {
		a.ties.called = nil
		x.markStale(a)
	}
}

func (x *Exporter) drop(a *actor) {
	x.unfile(a)
	if x.find(a.handle) == a {
		x.actors[a.handle.Index] = nil
	}
	x.slots.give(a.slot)
	a.isDropped = true
}

// slots gives out small numbers.
type slots struct {
	next uint32
	free []uint32
}

func (s *slots) take() (slot uint32) {
	if last := len(s.free) - 1; last >= 0 {
		slot, s.free = s.free[last], s.free[:last]
		return slot
	}
	s.next++
	return s.next - 1
}

func (s *slots) give(slot uint32) { s.free = append(s.free, slot) }
