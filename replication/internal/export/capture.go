package export

import (
	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// A Whole exports a world as one feed that has every actor, whatever the policy says, for a capture.
type Whole struct {
	*Exporter // nil once it has stopped
	stops     []func()
}

// CapturedPlayers is the part of [Players] that a [Whole] needs.
type CapturedPlayers interface {
	NameOf(store.Handle) string
	ViewChanges(store.Handle)
	Recheck(store.Handle)
}

// NewWhole starts to export a world, with the actors and the tombstones that it has.
func NewWhole(world *store.World, g *graph.Graph, players CapturedPlayers) *Whole {
	w := new(Whole)
	w.Exporter = newExporter(world, g, oneFeed{players, w})
	w.forCapture, w.general.Sites = true, w.vacantSites()
	w.stops = []func(){world.Subscribe(w.hear), facts.In(g).FollowFacts(w.Exporter)}
	g.Observe(func(e graph.Event) {
		if w.Exporter != nil {
			w.observe(e)
		}
	})
	return w
}

// oneFeed has every player follow the world's.
type oneFeed struct {
	CapturedPlayers
	whole *Whole
}

func (f oneFeed) OutletOf(store.Handle) *Outlet     { return f.whole.everyone }
func (oneFeed) Hold(store.Handle, *relay.ActorCall) {}

// Body is [Exporter.Export]. It returns the feed's body, which lasts until the next call.
func (w *Whole) Body() (body []byte) {
	w.export(func() { body = w.body(w.worldHead(), w.everyone) })
	return body
}

// Stop lets go of the world.
func (w *Whole) Stop() {
	for _, stop := range w.stops {
		stop()
	}
	*w = Whole{}
}
