package export

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// An actor is in the feeds that a gateway follows if any of its players could get it:
//
//   - by its route: that of its cell or, if distance does not bound it, the world's
//   - those of its groups
//   - those of the actors that it depends on
//   - its pins, which are the private feeds of its owner's gateway, of a gateway with a viewer that
//     follows it or a player that it was added for, and for one frame of one with a player that it has a call to
//
// A rider is relevant only where its carrier is. So it has just its carrier's feeds, and gives
// that its pins, and the feeds that it lingers in.

// filing is the state of choosing those.
type filing struct {
	frame uint64
	// linger is how many frames an actor stays in a feed that it has left. That covers its close
	// frames, and spares one that loiters on a border from being sent whole again and again.
	linger    uint64
	lingering []lingerer // in order of their frames
	stale     []*actor

	lowestTier relay.Tier
	// reaches has the longest that each tier has had. It never falls, since a tier's actors may linger.
	reaches       map[relay.Tier]float64
	rangesChanged bool
	settledAt     uint64 // the frame by which gateways have the cells that those call for
	room          []*Outlet
}

type lingerer struct {
	actor *actor
	until uint64
}

// ties are what decides an actor's feeds, besides its route. Most actors have none.
type ties struct {
	groups    []string
	ownerOnly bool
	carrier   *actor
	followers []store.Handle // connections whose viewers follow it
	addedFor  []store.Handle
	called    []*Outlet
	pins      []*Outlet // its own and its riders'
}

func (a *actor) ownTies() *ties {
	if a.ties == nil {
		a.ties = new(ties)
	}
	return a.ties
}

func (f *filing) begin(frame uint64, tickRate int) {
	f.frame, f.linger = frame, relay.LingerFrames(tickRate)
}

// FollowPolicy has the cells suit the classes' usual reach. Smaller ones would only be more messages.
func (x *Exporter) FollowPolicy() { x.filing.lowestTier = relay.TierOf(x.UsualReach()) }

// UsualReach returns the median of those of the classes that distance bounds, or zero.
func (x *Exporter) UsualReach() float64 {
	var reaches []float64
	for name := range x.graph.Classes() {
		if reach := x.graph.ClassReach(name); !math.IsInf(reach, 1) {
			reaches = append(reaches, reach)
		}
	}
	if len(reaches) == 0 {
		return 0
	}
	slices.Sort(reaches)
	return reaches[(len(reaches)-1)/2]
}

// Refile has the feeds of an actor chosen again, as when its owner has a new gateway.
func (x *Exporter) Refile(handle store.Handle) { x.markStale(x.find(handle)) }

// SetFollowed says whether a connection's viewers follow an actor.
func (x *Exporter) SetFollowed(handle, by store.Handle, followed bool) {
	a := x.find(handle)
	if a == nil {
		return
	}
	t := a.ownTies()
	t.followers = slices.DeleteFunc(t.followers, func(other store.Handle) bool { return other == by })
	if followed {
		t.followers = append(t.followers, by)
	}
	x.markStale(a)
}

// pinForCall has a gateway get an actor in this frame, with all that could make it relevant.
func (x *Exporter) pinForCall(a *actor, outlet *Outlet) {
	for todo := []*actor{a}; len(todo) > 0; todo = todo[1:] {
		next := todo[0]
		if next == nil || slices.Contains(next.ownTies().called, outlet) {
			continue
		}
		next.ties.called = append(next.ties.called, outlet)
		x.markStale(next)
		todo = append(todo, x.find(store.Handle(x.graph.Carrier(graph.Actor(next.handle)))))
		for _, parent := range x.graph.Parents(graph.Actor(next.handle)) {
			todo = append(todo, x.find(store.Handle(parent)))
		}
	}
}

// broadcastEvents puts the actors that have calls or are torn off on the world's feed, for a while
// after a range has grown. Their state can wait until gateways follow their cells, but those cannot.
func (x *Exporter) broadcastEvents() {
	if x.filing.frame >= x.filing.settledAt {
		return
	}
	for _, a := range x.news {
		if x.isLive(a) && (a.news.TearsOff || len(a.news.Calls) > 0) {
			x.pinForCall(a, x.everyone)
		}
	}
	x.refile()
}

func (x *Exporter) markStale(a *actor) {
	if a != nil && !a.stale {
		a.stale, x.filing.stale = true, append(x.filing.stale, a)
	}
}

func (x *Exporter) checkCell(a *actor) {
	if a.inCell && x.cellOf(a, a.cell.Tier, a.cell.Scope) != a.cell || x.borders != nil && x.squareOf(a) != a.square {
		x.markStale(a)
	}
}

func (x *Exporter) cellOf(a *actor, tier relay.Tier, scope uint32) relay.Cell {
	east, north := x.world.Up().Ground(a.o.Position())
	return relay.Cell{Scope: scope, Tier: tier, X: tier.Index(east), Y: tier.Index(north)}
}

// refile chooses the feeds of the stale actors, and of those that follow from them.
func (x *Exporter) refile() {
	f := &x.filing
	for i := 0; i < len(f.stale); i++ { //nolint:intrange // each can make more stale
		a := f.stale[i]
		a.stale = false
		if !x.isLive(a) {
			continue
		}
		x.newsOf(a)
		if x.borders != nil {
			a.square = x.squareOf(a)
			x.borders.Visit(a.o)
		}
		x.choosePins(a)
		f.room = x.appendWanted(f.room[:0], a)
		if slices.Equal(f.room, a.wanted) {
			continue
		}
		a.wanted = append(a.wanted[:0], f.room...)
		for _, dependent := range facts.In(x.graph).Dependents(facts.Handle(a.handle)) {
			x.markStale(x.find(store.Handle(dependent)))
		}
		for _, rider := range a.o.Riders() { // one that is torn off is no dependent
			x.markStale(x.find(rider.Handle()))
		}
	}
	f.stale = nil
}

func (x *Exporter) choosePins(a *actor) {
	if a.o.IsBare() && a.ties == nil {
		return
	}
	t := a.ownTies()
	pins := with(slices.Clone(t.called), x.players.OutletOf(a.o.Audience().Owner))
	for _, conn := range slices.Concat(t.followers, t.addedFor) {
		pins = with(pins, x.players.OutletOf(conn))
	}
	for _, o := range a.o.Riders() {
		if rider := x.find(o.Handle()); rider != nil && rider.ties != nil {
			pins = with(pins, rider.ties.pins...)
		}
	}
	carrier := x.find(store.Handle(x.graph.Carrier(graph.Actor(a.handle))))
	for i := 0; carrier != t.carrier && i < len(a.places); i++ { // or a gateway would have a rider with no place
		x.pinForCall(carrier, a.places[i].outlet)
	}
	if carrier != t.carrier || !slices.Equal(pins, t.pins) {
		x.markStale(t.carrier)
		x.markStale(carrier)
	}
	t.pins, t.carrier = pins, carrier
}

func (x *Exporter) appendWanted(wanted []*Outlet, a *actor) []*Outlet {
	a.inCell = false
	t := cmp.Or(a.ties, &ties{})
	switch {
	case x.forCapture:
		return append(wanted, x.everyone)
	case t.carrier != nil:
		return with(wanted, t.carrier.wanted...)
	case t.ownerOnly:
		return with(wanted, t.pins...)
	}
	route := x.routeOutlet(a)
	wanted = with(x.withNeighbours(with(wanted, route), a, route), t.pins...)
	for _, group := range t.groups {
		wanted = with(wanted, x.outlet(relay.GroupKey(group)))
	}
	for _, handle := range x.graph.Parents(graph.Actor(a.handle)) {
		if parent := x.find(store.Handle(handle)); parent != nil {
			wanted = with(wanted, parent.wanted...)
		}
	}
	return wanted
}

// with adds outlets to a set of them. It leaves out nil, and those that are closed.
func with(set []*Outlet, more ...*Outlet) []*Outlet {
	for _, outlet := range more {
		if outlet != nil && !outlet.closed && !slices.Contains(set, outlet) {
			set = append(set, outlet)
		}
	}
	return set
}

// routeOutlet returns the feed that an actor's route calls for, or nil.
func (x *Exporter) routeOutlet(a *actor) *Outlet {
	reach, isRouted := facts.In(x.graph).RouteReach(facts.Handle(a.handle))
	tier := max(relay.TierOf(reach), x.filing.lowestTier)
	switch {
	case !isRouted:
		return nil
	case tier > relay.HighestTier:
		return x.everyone
	}
	a.inCell, a.cell = true, x.cellOf(a, tier, uint32(x.graph.Scope(graph.Actor(a.handle))))
	x.filing.widen(relay.NewRange(tier, reach))
	return x.outlet(a.cell.Key())
}

func (f *filing) widen(r relay.Range) {
	if reach, known := f.reaches[r.Tier]; !known || r.Reach > reach {
		f.reaches[r.Tier], f.rangesChanged, f.settledAt = r.Reach, true, f.frame+f.linger
	}
}

func (f *filing) ranges() *[]relay.Range {
	var ranges []relay.Range
	for _, tier := range slices.Sorted(maps.Keys(f.reaches)) {
		ranges = append(ranges, relay.Range{Tier: tier, Reach: f.reaches[tier]})
	}
	return &ranges
}

// followWanted has an actor linger in the feeds that it should leave, and returns those that it enters.
func (x *Exporter) followWanted(a *actor) (entered []*Outlet) {
	f := &x.filing
	for _, key := range a.news.wasIn {
		if outlet := x.outlet(max(key, relay.WorldKey)); a.placeIn(outlet) == nil {
			outlet.add(a)
			entered = append(entered, outlet)
		}
	}
	for i := range a.places {
		switch p := &a.places[i]; {
		case slices.Contains(a.wanted, p.outlet):
			p.until = 0
		case p.until == 0:
			p.until = f.frame + f.linger
			f.lingering = append(f.lingering, lingerer{a, p.until})
		}
	}
	for _, outlet := range a.wanted {
		if !outlet.closed && a.placeIn(outlet) == nil {
			outlet.add(a)
			entered = append(entered, outlet)
		}
	}
	return entered
}

func (x *Exporter) endLingering() {
	f := &x.filing
	for ; len(f.lingering) > 0 && f.lingering[0].until <= f.frame; f.lingering = f.lingering[1:] {
		a := f.lingering[0].actor
		f.lingering[0].actor = nil
		for i := len(a.places) - 1; i >= 0 && (a.news == nil || !a.news.Destroyed); i-- {
			if p := a.places[i]; p.until != 0 && p.until <= f.frame {
				x.write(p.outlet, relay.Exit, a.slot, nil)
				p.outlet.remove(a)
			}
		}
	}
}

// unfile is for an actor that is destroyed, which is all the exit that it needs.
func (x *Exporter) unfile(a *actor) {
	for len(a.places) > 0 {
		outlet := a.places[0].outlet
		outlet.remove(a)
		x.dropIfEmpty(outlet)
	}
	if a.ties != nil {
		x.markStale(a.ties.carrier)
	}
	a.wanted, a.ties = nil, nil
}
