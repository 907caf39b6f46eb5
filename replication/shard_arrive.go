package replication

import (
	"fmt"
	"slices"
	"time"

	"github.com/repgraph/repgraph/internal/feed"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/internal/wire"
	"github.com/repgraph/repgraph/replication/internal/handover"
	"github.com/repgraph/repgraph/replication/internal/saving"
)

// takeOffer makes an offer's actors and players this server's. One that it cannot restore, it offers back.
func (sh *shard) takeOffer(from *shardPeer, offer *handover.Offer) error {
	const grudge = 10 * time.Second
	s := sh.server
	links, err := sh.readLinks(&offer.Cargo)
	if err != nil {
		return err
	}
	sh.ledger.Received(offer.Receipt(), sh.worldMap.Round)
	sh.tell(from, handover.Note{Taken: &handover.Taken{Epoch: offer.Epoch, Round: sh.worldMap.Round}})
	sh.out.After(feed.Cause{Source: from.ID, Frame: offer.Frame})
	if offer.Returned {
		from.refusesUntil = s.time.now + grudge
	}
	choice := handover.Choice{Cargo: &offer.Cargo}
	loaded, err := sh.load(&choice)
	if err != nil {
		s.Report(fmt.Errorf("actors from the game server %v cannot be restored: %w", from.ID, err))
		if !offer.Returned {
			offer.Returned = true
			sh.sendOffer(from, offer)
		}
		return nil
	}
	arrival := sh.unload(choice, loaded, offer.Epoch, func(i int) *Conn { return sh.admit(&offer.Players[i], &links[i], offer.Epoch) })
	arrival.Missed = int(min(s.Frame()-min(offer.Frame+1, s.Frame()), 1<<30))
	sh.stats.Received += uint64(len(arrival.Actors))
	sh.noteCrossings(arrival.Actors, true)
	s.handovers.arrive(arrival)
	for _, c := range arrival.Conns {
		sh.catchUp(c.peer.remote)
	}
	return nil
}

// load reads the part of a cargo that is chosen. It leaves out a placed actor whose name is taken here, so
// that the rest can be restored.
func (sh *shard) load(choice *handover.Choice) (_ *saving.Loaded, err error) {
	s := sh.server
	if choice.File == nil {
		if choice.File, err = handover.ReadSave(choice.Save); err != nil {
			return nil, err
		}
	}
	for object := range choice.File.Objects() {
		if !choice.Outdated[object.ID] {
			sh.ghosts.follower.Yield(object.ID)
		}
	}
	host := sh.saveHost()
	host.Skips = func(o *saving.Object) bool {
		if f := o.Facts; !choice.Outdated[o.ID] && f != nil && f.Placed != nil && f.Parent == 0 {
			if site := s.world.Sites().Find(wire.Placement(*f.Placed).Key()); site != nil && site.Actor() != nil {
				s.Report(fmt.Errorf("two game servers have placed %q, and actor %d is dropped; place actors in Populate", f.Placed.Name, o.ID))
				return true
			}
		}
		return choice.Outdated[o.ID]
	}
	loaded, err := saving.Load(choice.File, host, s.catalog.Changes(), choice.File.Budget())
	if err == nil {
		loaded.Players = slices.DeleteFunc(loaded.Players, func(p savefile.Player) bool { return choice.OutdatedPlayers[p.Identity] })
	}
	return loaded, err
}

// unload puts what was loaded into the world, under an epoch. Admit gives each of the cargo's players its connection.
func (sh *shard) unload(choice handover.Choice, loaded *saving.Loaded, epoch uint64, admit func(player int) *Conn) (arrival Handover) {
	s := sh.server
	defer s.log.Release(s.log.Hold())
	conns := make([]*Conn, len(choice.Players))
	for i, p := range choice.Players {
		if !choice.OutdatedPlayers[p.Name] {
			conns[i] = admit(i)
		}
	}
	arrival.Actors = (&restorer{server: s, find: sh.connNamed}).restore(loaded)
	for _, h := range arrival.Actors {
		sh.ledger.IsBack(h.ID())
		sh.exporter.Arrive(h.o.Handle(), epoch)
	}
	for _, note := range choice.Actors {
		if h, ok := s.Actor(note.ID); ok && !h.IsGhost() && !choice.Outdated[note.ID] {
			sh.exporter.Linger(h.o.Root().Handle(), note.Feeds, note.StaysHeld)
			s.handovers.unpackActor(h, note.Data)
		}
	}
	for i, c := range conns {
		if c != nil && c.peer.joined {
			arrival.Conns = append(arrival.Conns, c)
			s.handovers.unpackConn(c, choice.Players[i].Data)
		}
	}
	return arrival
}
