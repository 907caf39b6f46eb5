package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	replays "github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

// delaying are the features by which a client may show something other than what its frame's plan said.
const delaying = linkFaults | hindrances | Budgets | Placed | Builds | Churn | Farewells | Panics | SmallPackets | Collections |
	Calls | Dependents | Riders | Subobjects | Conditions | TearOffs

// A cameraman keeps a session's last second, and notes from the oracle what that may hold.
type cameraman struct {
	*session
	buffer *replays.Buffer
	// fromJoin says that the buffer began with the session. A later one starts ahead of what periods hold back.
	fromJoin bool
	allowed  map[uint64]map[replication.ID]*stay // by frame
	shown    map[uint64]scene                    // by its client
}

func (c *cameraman) note(r *run) {
	allowed := map[replication.ID]*stay{}
	for _, st := range c.stays {
		if st != nil && (st.open || st.kept) {
			allowed[st.actor.id] = st
		}
	}
	c.allowed[r.frame] = allowed
	if c.fromJoin && !r.has(delaying) {
		c.shown[r.frame] = sceneOf(c.player.client)
	}
}

// A footage is what a clip plays.
type footage struct {
	scenes map[uint64]scene
	calls  map[uint32]uint64 // their frames, by serial number
}

// screen plays a clip, which may hold only what its receiver and the player whose view it is could both see.
func (r *run) screen(clip *replays.Clip, view, receiver *cameraman) footage {
	file, err := clip.Bytes()
	r.must(err)
	for _, bits := range appendMarked(nil, file) {
		if _, allowed := receiver.wire.allowed[bits]; allowed {
			r.reach("secret found in a clip")
		} else if name, known := r.secrets[bits]; known {
			r.fail(secrecy, "the clip of %v for %v has a value of %s that it was never to see", view, receiver, name)
		}
	}
	player, err := replays.NewPlayer(bytes.NewReader(file))
	r.must(err)
	client, err := replication.NewClient(r.schema, replication.ClientConfig{})
	r.must(err)
	played := footage{map[uint64]scene{}, map[uint32]uint64{}}
	var problem error
	player.OnFrame(func() {
		played.scenes[client.Frame()] = sceneOf(client)
		for replica := range client.Replicas() {
			if replica.Parent().ID() == 0 && problem == nil {
				problem = checkClipped(replica, client.Frame(), view, receiver)
			}
		}
	})
	for now := time.Unix(0, 0); !player.Ended() && client.Err() == nil; now = now.Add(time.Millisecond * 5) {
		client.Receive(now, player)
		for e := range client.Events() {
			if m, ok := e.Args.(*message); ok {
				played.calls[m.Serial] = client.Frame()
				problem = cmp.Or(problem, view.checkHeard(m), receiver.checkHeard(m))
			}
		}
	}
	if err := cmp.Or(problem, player.Err(), client.Err()); err != nil {
		r.fail(secrecy, "the clip of %v for %v: %v", view, receiver, err)
	}
	return played
}

func (c *cameraman) checkHeard(m *message) error {
	if _, allowed := c.wire.allowed[m.Tag.bits()]; !allowed {
		return fmt.Errorf("message %d was not for %v", m.Serial, c)
	}
	return nil
}

// checkClipped checks one actor of a clip's frame, with its subobjects.
func checkClipped(replica replication.AnyReplica, frame uint64, view, receiver *cameraman) error {
	seen, sent := view.allowed[frame][replica.ID()], receiver.allowed[frame][replica.ID()]
	if seen == nil || sent == nil {
		return fmt.Errorf("in frame %d, %s %d should not be there", frame, replica.Class(), replica.ID())
	}
	s := sightOf(replica)
	isMissing := func(o objectView) bool {
		return !slices.ContainsFunc(s, func(shown objectSight) bool { return shown.ID() == o.id })
	}
	asSent := &stay{actor: sent.actor, session: &session{player: &player{run: receiver.player.run}}}
	for _, v := range sent.views {
		if view != receiver { // whose subobjects may be fewer
			v.objects = slices.DeleteFunc(slices.Clone(v.objects), isMissing)
		}
		if v.from <= frame {
			asSent.views = append(asSent.views, v)
		}
	}
	if asSent.find(s, 0) < 0 {
		return fmt.Errorf("in frame %d, %v is in no state that %v was allowed. %s", frame, sent.actor, receiver, asSent.nearest(s))
	}
	return nil
}

// checkClips cuts two sessions' own clips, and the first one's for the second.
func (r *run) checkClips(killer, victim *cameraman) {
	var own [2]footage
	for i, c := range []*cameraman{killer, victim} {
		clip, err := c.buffer.Clip()
		r.must(err)
		own[i] = r.screen(clip, c, c)
		for frame, played := range own[i].scenes {
			if shown, known := c.shown[frame]; known {
				r.compareScenes(played, shown, frame, c)
			}
		}
	}
	clip, err := killer.buffer.ClipFor(victim.buffer)
	r.must(err)
	shared := r.screen(clip, killer, victim)
	for frame, played := range shared.scenes {
		for id, want := range own[1].scenes[frame] {
			_, inBoth := own[0].scenes[frame][id]
			got, there := played[id]
			if there && (!inBoth || got != want) || !there && inBoth && !r.mayBeStale(id, frame, killer) {
				r.fail(convergence, "in frame %d, the clip of %v for %v has %d as %q, and not %q; both had it: %v", frame, killer, victim, id, got, want, inBoth)
			}
			r.reach(fmt.Sprint("object in a kill-cam: ", there))
		}
	}
	for serial, frame := range own[1].calls {
		_, heard := shared.calls[serial]
		if own[0].calls[serial] == frame && !heard {
			r.fail(calls, "the clip of %v for %v lacks message %d of frame %d", killer, victim, serial, frame)
		}
		r.reach(fmt.Sprint("call in a kill-cam: ", heard))
	}
}

// compareScenes checks that a clip has what its player's client had.
func (r *run) compareScenes(played, shown scene, frame uint64, c *cameraman) {
	r.reach("clip compared with its client")
	for _, id := range slices.Concat(slices.Collect(maps.Keys(played)), slices.Collect(maps.Keys(shown))) {
		if played[id] != shown[id] {
			r.fail(convergence, "in frame %d, the clip of %v has %v as %q, and its client had %q", frame, c, r.objects[id], played[id], shown[id])
		}
	}
}

// mayBeStale reports whether a session may have had only a kept copy of an object's actor.
func (r *run) mayBeStale(id replication.ID, frame uint64, c *cameraman) bool {
	return slices.ContainsFunc(c.stay(r.objects[id].actor).exits, func(e exit) bool { return e.kept && e.frame <= frame })
}

func TestAClipHoldsWhatItsPlayersWereShownAndNoMore(t *testing.T) {
	g, reached := newGame(), map[string]int{}
	for seed := range uint64(9) {
		config := Config{Seed: seed, With: Workers | Calls | Owners | Subobjects | Vetoes, Without: Gateways | Heavy | Restarts}
		if seed%3 == 0 {
			config.Without |= delaying
		}
		r, crew := newRun(g, config, engine{workers: 2}), []*cameraman{}
		film := func(s *session, fromJoin bool) {
			buffer, err := replays.KeepLast(r.server, time.Second, s.conn)
			r.must(err)
			crew = append(crew, &cameraman{s, buffer, fromJoin, map[uint64]map[replication.ID]*stay{}, map[uint64]scene{}})
		}
		r.config.OnServer = func(server *replication.Server) {
			server.OnJoin(func(conn *replication.Conn) {
				if s := r.sessionOf(conn); s.conn != nil && s.index%4 != 3 {
					film(s, true)
				}
			})
		}
		r.config.AfterFrame = func(*replication.Server) {
			crew = slices.DeleteFunc(crew, func(c *cameraman) bool { return !c.usable() })
			for _, c := range crew {
				c.note(r)
			}
			if turn := int(r.frame / 25); r.frame%25 == 0 && len(crew) > 1 {
				r.checkClips(crew[turn%len(crew)], crew[(turn+1)%len(crew)])
			}
			for _, s := range r.joined {
				isFilmed := slices.ContainsFunc(crew, func(c *cameraman) bool { return c.session == s })
				if s.usable() && !isFilmed && r.frame%25 == 10 {
					film(s, false)
				}
			}
		}
		if violation := r.play(); violation != nil {
			t.Errorf("seed %d, frame %d: %v", seed, violation.Frame, violation.Problem)
		}
		for what, times := range r.reached {
			reached[what] += times
		}
	}
	for _, what := range []string{
		"secret found in a clip", "clip compared with its client",
		"object in a kill-cam: true", "object in a kill-cam: false", "call in a kill-cam: true", "call in a kill-cam: false",
	} {
		if reached[what] == 0 {
			t.Errorf("no run came to %q", what)
		}
	}
}

func TestThePlayerOfAGatewayIsFilmedThere(t *testing.T) {
	r := newRun(newGame(), Config{Seed: 1, With: Gateways | Owners, Without: All &^ (Gateways | Owners)}, engine{workers: 1})
	var filmed *cameraman
	r.config.AfterFrame = func(server *replication.Server) {
		if filmed != nil || len(r.joined) == 0 || r.joined[0].seat == nil {
			return
		}
		s := r.joined[0]
		if _, err := replays.KeepLast(server, time.Second, s.conn); err == nil || !strings.Contains(err.Error(), "OnMirror") {
			t.Errorf("the game server, which has no plans to film, gave %v", err)
		}
		buffer, err := replays.KeepLast(s.gateway.mirror, time.Second, s.seat.conn)
		r.must(err)
		filmed = &cameraman{session: s, buffer: buffer}
	}
	if violation := r.play(); violation != nil {
		t.Fatal(violation)
	}
	clip, err := filmed.buffer.Clip()
	r.must(err)
	file, err := clip.Bytes()
	r.must(err)
	player, err := replays.NewPlayer(bytes.NewReader(file))
	r.must(err)
	client, err := replication.NewClient(r.schema, replication.ClientConfig{})
	r.must(err)
	client.Receive(r.now, player)
	if played, shown := sceneOf(client), sceneOf(filmed.player.client); len(shown) == 0 || !maps.Equal(played, shown) {
		t.Errorf("the clip has\n%v\nand the client has\n%v", played, shown)
	}
}
