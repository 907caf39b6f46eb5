package replication

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/relay"
	"github.com/repgraph/repgraph/replication/internal/saving"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// departures are the families that leave in this frame, with one cargo for each server that they go to.
type departures struct {
	all []*departure
	// waiting are strays that could not leave when they were last looked at.
	waiting map[AnyActor]bool
}

type departure struct {
	family
	to   *shardPeer
	save []byte
}

// These hold handovers back, and actors stay where they are meanwhile.
const (
	maxDepartures  = 2048 // actors in a frame, give or take a family
	maxPipeBacklog = 32 << 20
	maxLedger      = 256 << 20
)

// takesActors reports whether a server could be offered some now. An older build might lose their new fields.
func (sh *shard) takesActors(p *shardPeer) bool {
	return sh.hears(p) && p.beat.TakesActors && p.pipe.Backlog() < maxPipeBacklog && sh.server.time.now >= p.refusesUntil &&
		p.isUnderstood && (p.dialect == nil || p.beat.Build >= sh.server.catalog.Build().Number)
}

// planDepartures follows the commit. It saves the families that leave, and has the export say so.
func (sh *shard) planDepartures() {
	d := &sh.departures
	strays := sh.takeStrays()
	if len(strays) == 0 && !sh.draining || sh.isOver() {
		return
	}
	finder := familyFinder{sh.server, map[graph.Actor]bool{}, map[*Conn]bool{}}
	for i, stray := range strays {
		if len(finder.actors) > maxDepartures {
			sh.territory.strays = strays[i:]
			break
		}
		if stray.Alive() && !sh.plan(finder.find(stray.InGraph(), nil)) {
			d.waiting[stray] = true
		}
	}
	if sh.draining && sh.server.Frame()%8 == 0 { // some own nothing
		for _, c := range sh.players() {
			sh.plan(finder.find(graph.Actor{}, c))
		}
	}
	d.all = slices.DeleteFunc(d.all, func(leaving *departure) bool { return !sh.announce(leaving) })
}

// takeStrays adds, a few times a second, those that are waiting.
func (sh *shard) takeStrays() []AnyActor {
	d, strays := &sh.departures, sh.territory.strays
	sh.territory.strays = nil
	if d.waiting == nil || sh.server.Frame()%8 == 0 {
		waiting := slices.SortedFunc(maps.Keys(d.waiting), func(a, b AnyActor) int { return cmp.Compare(a.ID(), b.ID()) })
		strays, d.waiting = append(strays, waiting...), map[AnyActor]bool{}
	}
	return strays
}

// plan adds a family to this frame's departures if it should leave. It reports false if it should, and cannot yet.
func (sh *shard) plan(f family) (settled bool) {
	to := sh.territory.refuge()
	if anchor := f.anchor(); anchor != nil && anchor.Class().HasPosition() {
		to = sh.territory.destination(anchor)
	}
	switch {
	case to == nil || len(f.actors)+len(f.conns) == 0:
		return true
	// Until a new world is in a checkpoint, it would be filled again if its founder died.
	case f.isBusy || !sh.takesActors(to) || sh.ledger.Bytes() > maxLedger || !sh.worldMap.Founded && sh.checkpoints.founds:
		return false
	}
	d := &sh.departures
	i := slices.IndexFunc(d.all, func(other *departure) bool { return other.to == to })
	if i < 0 {
		i, d.all = len(d.all), append(d.all, &departure{to: to})
	}
	d.all[i].actors, d.all[i].conns = append(d.all[i].actors, f.actors...), append(d.all[i].conns, f.conns...)
	return true
}

// announce saves a departure and tells the gateways. It reports false if that cannot be saved.
func (sh *shard) announce(d *departure) bool {
	capture := sh.newCapture()
	capture.NameOf = func(conn graph.Conn) string { return sh.NameOf(store.Handle(conn)) }
	for _, c := range d.conns {
		c.addTo(capture, sh.nameOf(c))
	}
	for _, o := range d.actors {
		capture.TakeActor(o)
	}
	var err error
	if d.save, err = encodeCapture(capture); err != nil {
		sh.server.Report(fmt.Errorf("actors cannot be handed over: %w", err))
		return false
	}
	for _, o := range d.actors {
		sh.exporter.Depart(o.Handle())
	}
	for _, c := range d.conns {
		if r := c.peer.remote; r != nil {
			r.direct(relay.Directive{MovesTo: d.to.ID})
		}
	}
	return true
}

func (sh *shard) newCapture() *saving.Capture {
	s := sh.server
	return saving.NewCapture(sh.saveHost(), savefile.Header{Schema: s.catalog.Name(), LastID: s.world.LastID(), Frame: s.Frame(), Time: s.Time()})
}

func encodeCapture(capture *saving.Capture) ([]byte, error) {
	var save bytes.Buffer
	_, err := destination{writer: &save}.write(capture)
	return save.Bytes(), err
}

// depart follows the step. From here on the families are no longer this server's, whatever becomes of the offers.
func (sh *shard) depart() {
	for _, d := range sh.departures.all {
		sh.offer(d)
	}
	sh.departures.all = nil
	for _, p := range sh.peers {
		p.pipe.Flush()
	}
	sh.endpoint.Flush()
}

func (sh *shard) offer(d *departure) {
	s, hooks := sh.server, &sh.server.handovers
	offer := &handover.Offer{Cargo: handover.Cargo{Save: d.save}, Frame: s.Frame()}
	var ghosts [][]byte
	leaving := Handover{Conns: slices.DeleteFunc(slices.Clone(d.conns), func(c *Conn) bool { return !c.peer.joined })}
	for _, o := range d.actors {
		leaving.Actors = append(leaving.Actors, handleOf(o))
		offer.Actors = append(offer.Actors, handover.Actor{
			ID: o.ID(), Data: hooks.packActor(handleOf(o)), Feeds: sh.exporter.FeedsOf(o.Handle()), StaysHeld: sh.exporter.StaysHeld(o.Handle()),
		})
		if ghost := sh.exporter.Ghost(o.Handle()); ghost != nil && !sh.draining {
			ghosts = append(ghosts, ghost)
		}
	}
	for _, c := range d.conns {
		offer.Players = append(offer.Players, sh.playerNote(c))
	}
	for _, hook := range hooks.onDepart {
		s.log.Run("OnDepart", func() { hook(leaving) })
	}
	sh.noteCrossings(leaving.Actors, false)
	offer.Links = sh.encodeLinks(d.conns)
	for _, c := range d.conns {
		sh.sendAway(c)
	}
	for _, o := range d.actors {
		sh.exporter.Forget(o.Handle())
	}
	for _, h := range leaving.Actors {
		if h.Alive() {
			h.o.HandOver()
			s.publisher.destroy(h.o)
		}
	}
	sh.sendOffer(d.to, offer)
	sh.stats.HandedOver += uint64(len(d.actors))

	f := sh.ghosts.follower
	for _, ghost := range ghosts {
		s.Report(f.Inherit(ghost))
	}
	f.Link()
	s.Report(f.Finish())
}

func (sh *shard) sendOffer(to *shardPeer, offer *handover.Offer) {
	offer.Era, offer.Epoch = sh.worldMap.Era, sh.ledger.NextEpoch()
	sh.ledger.Offered(offer.Cargo, to.ID)
	sh.tell(to, handover.Note{Offer: offer})
}
