package replication

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/repgraph/repgraph/internal/facts"
	"github.com/repgraph/repgraph/internal/guard"
	"github.com/repgraph/repgraph/internal/savefile"
	"github.com/repgraph/repgraph/replication/internal/saving"
	"github.com/repgraph/repgraph/replication/internal/store"
)

// host returns the parts of the server that are saved, or why they cannot be.
func (ss *saves) host() (_ saving.Host, err error) {
	s := ss.server
	if s.Graph() == nil {
		return saving.Host{}, unsupported("graph, which saves need")
	}
	if ss.codecs == nil {
		ss.codecs, err = saving.Compile(s.catalog)
	}
	return saving.Host{World: s.world, Graph: s.Graph(), Codecs: ss.codecs, Data: ss.data, HasClients: !s.roster.isEmpty()}, err
}

// capture takes a part of the world or, of the whole, all but its actors.
func (ss *saves) capture(config SaveConfig) (*saving.Capture, error) {
	s, whole := ss.server, config.Actors == nil
	if whole && config.Destroyed != nil {
		return nil, errors.New("SaveConfig.Destroyed is for a part of the world; give Actors too")
	}
	if err := ss.runHooks(); err != nil {
		return nil, err
	}
	host, err := ss.host()
	if err != nil {
		return nil, err
	}
	part, err := s.chosenActors(config.Actors)
	if err != nil {
		return nil, err
	}
	c := saving.NewCapture(host, savefile.Header{
		Schema: s.catalog.Name(), Whole: whole, LastID: ss.ids.ForSave(s.world), Frame: s.Frame(), Time: s.Time(),
	})
	for conn := range s.identified() {
		c.Name(conn.InGraph(), conn.Peer().Identity)
		if whole || part[conn.Pawn().o] && conn.Pawn().Alive() {
			conn.addTo(c, conn.Peer().Identity)
		}
	}
	for o := range part {
		c.TakeActor(o)
	}
	if whole {
		c.TakeGroupsAndData()
	}
	if whole || config.Destroyed != nil {
		for site := range s.world.Sites().Vacant() {
			if t := site.Tombstone(); whole || config.Destroyed(Placement{Name: t.Name, Level: t.Level}, t.Home) {
				c.TakeTombstone(t)
			}
		}
	}
	return c, nil
}

func (ss *saves) runHooks() (err error) {
	if ss.inHooks {
		return errors.New("OnSave cannot start another save")
	}
	ss.inHooks = true
	defer func() { ss.inHooks = false }()
	for _, hook := range ss.onSave {
		if panicked := guard.Call("OnSave", func() { err = hook() }); panicked != nil {
			return panicked
		}
		if err != nil {
			return fmt.Errorf("OnSave: %w", err)
		}
	}
	return nil
}

func (s *Server) chosenActors(actors iter.Seq[AnyActor]) (map[*store.Object]bool, error) {
	if actors == nil {
		return nil, nil
	}
	chosen := map[*store.Object]bool{}
	for _, actor := range slices.Collect(actors) { // the game's loop is over before any is checked
		if _, err := s.inDriver(actor); err != nil {
			return nil, err
		}
		chosen[actor.o] = true
	}
	return chosen, nil
}

// identified yields the connections that have an identity, absentees included. One
// that has ended is there until the game hears of that.
func (s *Server) identified() iter.Seq[*Conn] {
	return func(yield func(*Conn) bool) {
		for _, p := range s.roster.joined {
			if p != nil && p.from.Identity != "" && !yield(p.conn) {
				return
			}
		}
		maps.Values(s.absentees.byIdentity)(yield)
	}
}

// addTo saves what the server knows of a player, if that is anything.
func (c *Conn) addTo(capture *saving.Capture, name string) {
	player := savefile.Player{
		Pawn: uint64(c.Pawn().ID()), Team: savefile.Team{Group: c.team.group},
		Graph: facts.In(c.server.Graph()).ConnFacts(facts.Handle(c.InGraph()), capture),
	}
	if player.Pawn == 0 && reflect.ValueOf(player).IsZero() {
		return
	}
	player.Identity = name
	if t := c.team; player.Pawn != 0 {
		player.Team.AddedPawn, player.Team.SharedPawn = t.addedPawn, t.sharedPawn
		if t.sharedPawn {
			player.Team.SharedBefore = t.sharedBefore.name
		}
	}
	capture.World.Players = append(capture.World.Players, player)
}
