package follow

import (
	"fmt"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/bitio"
	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/internal/layout/exact"
	"github.com/repgraph/repgraph/internal/layout/mirror"
	"github.com/repgraph/repgraph/internal/prefetch"
	"github.com/repgraph/repgraph/internal/schema"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Host is the server whose store and graph are filled. It keeps those two in agreement.
type Host interface {
	// Spawn reports a fault and returns false if it cannot.
	Spawn(o *store.Object, at *wire.Placement) bool
	Destroy(*store.Object)
	// Mount seats a rider whose state is in the new terms already.
	Mount(rider, carrier *store.Object) error
	SetAudience(*store.Object, store.Audience)
	Republish(*store.Object)
	Call(on *store.Object, call *store.Call, to store.Recipients) error
	Report(error)

	// ConnOf returns the connection of a player that is here, and NameOf is its reverse.
	ConnOf(player string) store.Handle
	NameOf(store.Handle) string
}

// A Follower mirrors actors. An error from it means that a source has said what none of ours
// would, and leaves some of that source's actors wrong: the caller then drops it.
type Follower struct {
	world   *store.World
	graph   *graph.Graph
	catalog *schema.Catalog
	host    Host

	actors      map[layout.ID]*actor
	namedBy     nameIndex
	shells      shells
	unclaimed   []unclaimed // in order of their frames
	gone        lastEpochs
	keepsGhosts bool
	captured    []*schema.Class // by number, as the bits were written; nil unless it plays a capture

	// These are of the frame being played.
	play    uint64  // counts them
	dialect Dialect // its source's
	records []pendingRecord
	relinks []*actor
	exits   []*actor
	ended   []*actor // muted ones
	news    []*relay.WorldNews

	entries    []relay.Entry // of the body being played
	reader     bitio.Reader
	patches    mirror.Patches
	decoded    exact.Of[relay.Record]
	factSheets exact.Of[relay.Facts]
	worldNews  exact.Of[relay.WorldNews]
}

// An actor is one that is mirrored.
type actor struct {
	// What a plain update touches comes first.
	o        *store.Object   // nil once it is gone, and for one that only stands in its slots
	playedIn uint64          // the last play whose state it has
	steps    [2]layout.Steps // room for its mirror's
	mirror   mirror.Mirror

	bornIn  uint64  // the play that made it
	source  *Source // that may write to it; nil while it is between two
	epoch   uint64
	holds   []hold
	parts   map[layout.ID]*part
	links   *links
	isShell bool
}

type part struct {
	o      *store.Object
	mirror mirror.Mirror
}

type pendingRecord struct {
	*actor
	*relay.Record
}

// New returns a follower for a gateway, whose world has no actors of its own.
func New(world *store.World, g *graph.Graph, catalog *schema.Catalog, host Host) *Follower {
	return &Follower{world: world, graph: g, catalog: catalog, host: host, actors: map[layout.ID]*actor{}, namedBy: nameIndex{}, play: 1}
}

// NewForGhosts returns one for a game server, which mirrors its neighbours' actors beside its own. It
// takes their state and their places, and nothing that only concerns clients.
func NewForGhosts(world *store.World, g *graph.Graph, catalog *schema.Catalog, host Host) *Follower {
	f := New(world, g, catalog, host)
	f.keepsGhosts = true
	return f
}

// Len returns how many actors it mirrors.
func (f *Follower) Len() int { return len(f.actors) }

// Play applies the state in one body of this frame, and keeps the rest for later. A frame is
// each Play, then [Follower.Link], and then [Follower.Finish].
func (f *Follower) Play(source *Source, body feed.Body) error {
	head, entries, err := relay.ReadHead(body.Data)
	if err == nil && body.Key == relay.WorldKey && len(head) > 0 {
		err = f.takeWorldNews(source, head)
	}
	if err == nil {
		f.entries, err = relay.AppendEntries(f.entries[:0], entries)
	}
	from, frame := source.feed(body.Key), f.play
	f.dialect = source.Dialect
	for i := -2 * lookAhead; err == nil && i < len(f.entries); i++ {
		source.prefetch(f.entries, i)
		if i < 0 {
			continue
		}
		if e := &f.entries[i]; e.Kind != relay.Update {
			err = f.playEntry(from, *e)
		} else if a := source.slots.get(e.Slot); a == nil {
			err = errNoSlot
		} else if a.playedIn != frame && a.o != nil {
			a.playedIn = frame
			err = f.update(a.o, &a.mirror, e.Data, nil)
		}
	}
	clear(f.entries)
	return err
}

const lookAhead = 8 // entries

// prefetch starts to load, in two stages, what the entries after one will touch. In a large
// world each actor is in no cache, and this way the misses overlap.
func (s *Source) prefetch(entries []relay.Entry, i int) {
	if far := i + 2*lookAhead; far < len(entries) {
		if a := s.slots.get(entries[far].Slot); a != nil {
			prefetch.Before(a, &a.bornIn)
		}
	}
	if near := i + lookAhead; near >= 0 && near < len(entries) {
		if a := s.slots.get(entries[near].Slot); a != nil && a.o != nil {
			a.o.PrefetchState()
		}
	}
}

var errNoSlot = fmt.Errorf("%w: it tells of an actor that has not entered", relay.ErrMalformed)

func (f *Follower) takeWorldNews(source *Source, head []byte) error {
	news, err := f.worldNews.Read(head)
	if err != nil {
		return err
	}
	if news.Ranges != nil {
		if err := source.setRanges(*news.Ranges); err != nil {
			return err
		}
	}
	f.news = append(f.news, news)
	return nil
}

func (f *Follower) playEntry(from *heldFeed, e relay.Entry) error {
	a := from.source.slots.get(e.Slot)
	switch {
	case e.Kind == relay.Enter || e.Kind == relay.Notice:
		return f.playWhole(from, e)
	case a == nil:
		return errNoSlot
	case e.Kind == relay.Exit:
		a.release(from)
		f.exits = append(f.exits, a)
		return nil
	case a.playedIn == f.play:
		return nil
	}
	r, err := f.decoded.Read(e.Data)
	if err != nil {
		return err
	}
	if a.o == nil {
		f.followMuted(a, r)
		return nil
	}
	return f.playRecord(a, r)
}

func (f *Follower) playWhole(from *heldFeed, e relay.Entry) error {
	r, err := f.decoded.Read(e.Data)
	if err != nil {
		return err
	}
	a := f.actors[r.ID]
	switch {
	case e.Kind == relay.Notice && a == nil:
		f.rememberEpoch(r.ID, r.Epoch)
		return nil
	case e.Kind == relay.Notice && (!a.isShell && a.source != nil || r.Epoch < a.epoch):
		return nil
	case a == nil && (r.Epoch < f.gone.byID[r.ID] || f.keepsGhosts && f.world.Find(r.ID) != nil), a != nil && r.Epoch < a.epoch:
		return f.mute(from, e.Slot, r)
	case a == nil:
		if a, err = f.create(r); err != nil {
			return err
		}
	case a.source != from.source || a.epoch != r.Epoch:
		a.disown()
		f.exits = append(f.exits, a) // a notice gives it no hold
	}
	a.source, a.epoch = from.source, r.Epoch
	if e.Kind == relay.Enter {
		if err := a.hold(from, e.Slot); err != nil {
			return err
		}
		f.wake(a)
	}
	if a.playedIn == f.play {
		return nil
	}
	if len(r.Objects) > 0 {
		f.dropOtherParts(a, r)
		if r.Facts == nil && a.links != nil {
			a.links.facts = nil
			f.relink(a)
		}
	}
	return f.playRecord(a, r)
}

func (f *Follower) playRecord(a *actor, r *relay.Record) error {
	a.playedIn = f.play
	r.Symbols.Introduce(f.world)
	for i := range r.Objects {
		if err := f.playObject(a, &r.Objects[i], &r.Symbols); err != nil {
			return err
		}
	}
	if r.Facts != nil {
		sheet, err := f.factSheets.Read(r.Facts)
		if err != nil {
			return err
		}
		a.ownLinks().facts = sheet
		f.relink(a)
	}
	f.records = append(f.records, pendingRecord{a, r})
	return nil
}
