package export

import (
	"cmp"
	"slices"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/replication/internal/relay"
)

// An Outlet is one feed of actors, at its source.
type Outlet struct {
	entries  []byte // of this frame
	isActive bool
	closed   bool
	key      feed.Key
	members  []*actor
}

// A place is an actor's in one feed.
type place struct {
	outlet *Outlet
	until  uint64 // the frame of its exit, if it only lingers
	index  int    // among the members
}

func (a *actor) placeIn(outlet *Outlet) *place {
	for i := range a.places {
		if a.places[i].outlet == outlet {
			return &a.places[i]
		}
	}
	return nil
}

func (o *Outlet) add(a *actor) {
	a.places = append(a.places, place{outlet: o, index: len(o.members)})
	o.members = append(o.members, a)
}

func (o *Outlet) remove(a *actor) {
	index, last := a.placeIn(o).index, len(o.members)-1
	o.members[last].placeIn(o).index = index
	o.members[index] = o.members[last]
	o.members = slices.Delete(o.members, last, last+1)
	a.places = slices.DeleteFunc(a.places, func(p place) bool { return p.outlet == o })
}

// NewPrivateOutlet returns a gateway's own feed.
func NewPrivateOutlet() *Outlet { return &Outlet{key: feed.Private} }

// Close is for the feed of a gateway that has gone.
func (o *Outlet) Close() {
	for len(o.members) > 0 {
		o.remove(o.members[0])
	}
	o.closed = true
}

// outlet returns the public feed with a key, which it makes if need be.
func (x *Exporter) outlet(key feed.Key) *Outlet {
	outlet := x.outlets[key]
	if outlet == nil {
		outlet = &Outlet{key: key}
		x.outlets[key] = outlet
		x.activate(outlet) // so that it goes again if it stays empty
	}
	return outlet
}

func (x *Exporter) activate(outlet *Outlet) {
	if !outlet.isActive && outlet.key != feed.Private {
		outlet.isActive, x.active = true, append(x.active, outlet)
	}
}

func (x *Exporter) write(outlet *Outlet, kind relay.EntryKind, slot uint32, data []byte) {
	if len(outlet.entries) == 0 {
		x.activate(outlet)
	}
	outlet.entries = relay.AppendEntry(outlet.entries, kind, slot, data)
}

func (x *Exporter) dropIfEmpty(outlet *Outlet) {
	if len(outlet.members) == 0 && outlet != x.everyone {
		delete(x.outlets, outlet.key)
	}
}

// body returns a head with an outlet's entries, and empties that. It lasts until the next call.
func (x *Exporter) body(head []byte, outlet *Outlet) []byte {
	const kept = 4 << 10
	x.bodyRoom = append(relay.AppendHead(x.bodyRoom[:0], head), outlet.entries...)
	if len(outlet.entries) < cap(outlet.entries)/4 && cap(outlet.entries) > kept {
		outlet.entries = nil // what a burst of enters took
	}
	outlet.entries = outlet.entries[:0]
	return x.bodyRoom
}

func (x *Exporter) sendOutlets() {
	if head := x.worldHead(); head != nil {
		x.out.Send(relay.WorldKey, x.body(head, x.everyone))
	}
	for _, outlet := range x.active {
		outlet.isActive = false
		if len(outlet.entries) > 0 {
			x.out.Send(outlet.key, x.body(nil, outlet))
		}
		x.dropIfEmpty(outlet)
	}
	clear(x.active)
	x.active = x.active[:0]
}

// worldHead returns this frame's [relay.WorldNews], or nil if there is none.
func (x *Exporter) worldHead() []byte {
	n := x.general
	x.general = relay.WorldNews{}
	n.Volumes = x.volumeChanges()
	if x.filing.rangesChanged {
		n.Ranges, x.filing.rangesChanged = x.filing.ranges(), false
	}
	for _, site := range x.world.Sites().News() {
		n.Sites = append(n.Sites, relay.Site{Tombstone: site.Tombstone(), Gone: site.Fate().Gone})
	}
	n.RemovedGroups = slices.DeleteFunc(n.RemovedGroups, func(name string) bool {
		_, err := x.graph.Members(name)
		return err == nil // it has been made again
	})
	if n.Ranges == nil && len(n.Sites)+len(n.Forgotten)+len(n.RemovedGroups)+len(n.Volumes) == 0 && !n.Rechecked {
		return nil
	}
	return x.worldNews.Append(nil, new(n))
}

// SendPrivate sends a gateway its own feed, unless that has nothing.
func (x *Exporter) SendPrivate(to feed.ID, outlet *Outlet, head []byte) {
	if len(head)+len(outlet.entries) > 0 {
		x.out.SendPrivate(to, x.body(head, outlet))
	}
}

// SendSnapshot answers a want for any feed but the charter's, and returns how many actors that took.
func (x *Exporter) SendSnapshot(want feed.Want) (actors int) {
	var head []byte
	if want.Key == relay.WorldKey {
		head = x.worldNews.Append(nil, &relay.WorldNews{Ranges: x.filing.ranges(), Sites: x.vacantSites(), Volumes: x.allVolumes()})
	}
	body := relay.AppendHead(nil, head)
	if outlet := x.outlets[want.Key]; outlet != nil {
		for _, a := range outlet.members {
			events := x.called[a]           // a client that it enters in this frame is owed those
			if events == nil && a.departs { // nothing more will come of it
				events = &relay.Events{Departs: true}
			}
			body = relay.AppendEntry(body, relay.Enter, a.slot, x.whole(a, events))
		}
		actors = len(outlet.members)
	}
	x.out.SendSnapshot(want, body)
	return actors
}

func (x *Exporter) vacantSites() (sites []relay.Site) {
	for site := range x.world.Sites().Vacant() {
		sites = append(sites, relay.Site{Tombstone: site.Tombstone(), Gone: true})
	}
	slices.SortFunc(sites, func(a, b relay.Site) int { return cmp.Compare(a.ID, b.ID) })
	return sites
}
