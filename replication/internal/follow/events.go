package follow

import (
	"cmp"
	"errors"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/layout"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// Finish plays the rest of the frame, in an order in which a game could have done it: the calls
// and then the ends of their objects.
func (f *Follower) Finish() error {
	var errs []error
	for _, p := range f.records {
		if p.Events != nil && p.o != nil {
			errs = append(errs, f.playEvents(p.actor, p.Events))
		}
	}
	for _, p := range f.records {
		if p.o != nil {
			f.playEnds(p.actor, p.Events)
		}
	}
	for _, a := range f.ended {
		a.releaseAll()
	}
	f.exits = slices.DeleteFunc(f.exits, f.letGoIfUnheld)
	for _, news := range f.news {
		errs = append(errs, f.playWorldNews(news))
	}
	clear(f.records)
	f.records, f.ended, f.news = f.records[:0], nil, nil
	f.play++
	f.expireUnclaimed()
	f.gone.expire(f.world.Frame())
	f.sweepShells()
	f.Link() // those that have become shells
	return errors.Join(errs...)
}

func (f *Follower) playEvents(a *actor, e *relay.Events) error {
	if e.Teleported {
		a.o.Teleport()
	}
	if f.keepsGhosts {
		return nil
	}
	if e.Flushed {
		f.report(a, f.graph.Flush(a.inGraph()))
	}
	if e.Forced {
		f.report(a, f.graph.Force(a.inGraph()))
	}
	if e.Rechecked {
		facts.In(f.graph).MirrorRecheck(facts.Handle(a.inGraph()), facts.Handle{})
	}
	for _, c := range e.Calls {
		call, err := c.In(f.world, f.catalog)
		if err != nil {
			return err
		}
		call.Tag = c.Tag
		on, to := a.object(c.On), f.recipients(&c)
		switch {
		case on == nil: // it was called and destroyed between two frames
		case call.Def.Target != on.Class().Def():
			return relay.ErrMalformed
		default:
			f.report(a, f.host.Call(on, call, to))
		}
	}
	return nil
}

func (f *Follower) recipients(c *relay.ActorCall) store.Recipients {
	if c.ForAll {
		return nil
	}
	here := store.Recipients{}
	for _, player := range c.To {
		if conn := f.host.ConnOf(player); conn != (store.Handle{}) {
			here = append(here, conn)
		}
	}
	if members, err := f.graph.Members(c.Group); err == nil && c.Group != "" {
		for member := range members {
			here = append(here, store.Handle(member))
		}
		slices.SortFunc(here, func(a, b store.Handle) int { return cmp.Compare(a.Index, b.Index) })
	}
	return slices.Compact(here)
}

// playEnds takes nil for no events.
func (f *Follower) playEnds(a *actor, e *relay.Events) {
	if e == nil {
		e = new(relay.Events)
	}
	for _, id := range e.Removed {
		f.dropPart(a, id)
	}
	switch {
	case f.keepsGhosts:
	case e.TearsOff:
		f.report(a, f.graph.TearOff(a.inGraph()))
	case a.links != nil && a.links.facts != nil && a.links.facts.Graph.TornOff:
		facts.In(f.graph).MirrorTornOff(facts.Handle(a.o.Handle()), a.bornIn == f.play)
	}
	if e.Destroyed {
		f.remove(a)
	} else if e.Departs {
		a.releaseAll()
		f.awaitClaim(a)
	}
}

// remove destroys an actor, and forgets it.
func (f *Follower) remove(a *actor) {
	a.releaseAll()
	if a.links != nil {
		f.unindex(a)
	}
	delete(f.actors, a.o.ID())
	f.rememberEpoch(a.o.ID(), a.epoch)
	f.host.Destroy(a.o)
	*a = actor{}
}

func (f *Follower) playWorldNews(news *relay.WorldNews) error {
	for _, site := range news.Sites {
		if site.Check() != nil || site.ID == 0 || site.ID > layout.MaxID || !site.Home.Valid() || !(site.Reach >= 0) {
			return relay.ErrMalformed
		}
		f.world.MirrorSite(site.Tombstone, site.Gone)
	}
	for _, site := range news.Forgotten {
		f.world.ForgetSite(site.Tombstone)
	}
	for i := range news.Volumes {
		if err := f.playVolumes(&news.Volumes[i]); err != nil {
			return err
		}
	}
	if news.Rechecked {
		facts.In(f.graph).MirrorRecheck(facts.Handle{}, facts.Handle{})
	}
	for _, group := range news.RemovedGroups {
		if !facts.In(f.graph).GroupIsInUse(group) { // as it may be for another game server
			_ = f.graph.RemoveGroup(group) // nothing here may have named it
		}
	}
	return nil
}
