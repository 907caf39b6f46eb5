package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/fastpath"
	replays "github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

// A witness records a run, and notes from the oracle what the replay may show.
type witness struct {
	follows  *session // nil if it sees all
	file     bytes.Buffer
	recorder *replays.Recorder
	stays    map[replication.ID]*stay
	// allowed has, for each frame, the actors that may be there; true for those
	// that must.
	allowed map[uint64]map[replication.ID]bool
}

func newWitness(r *run, follows *session) *witness {
	w := &witness{follows: follows, stays: map[replication.ID]*stay{}, allowed: map[uint64]map[replication.ID]bool{}}
	config := replays.Config{CheckpointFrames: 7}
	if follows != nil {
		config.Follow = follows.conn
	}
	var err error
	w.recorder, err = replays.Record(r.server, &w.file, config)
	r.must(err)
	return w
}

func (w *witness) note(r *run) {
	allowed := map[replication.ID]bool{}
	for _, a := range r.actors {
		t := simulated | replay
		switch {
		case a.tornOff:
			continue
		case w.follows == nil:
			allowed[a.id] = !a.dead // one that lasted for its calls may leave in this frame or the next
		default:
			if st := w.follows.stay(a); st.open || st.kept {
				allowed[a.id] = st.relevant && st.open && st.entered && r.healing && r.frame-st.since > 60
			}
			t = traitsOf(w.follows.stay(a)) | replay
		}
		st := cmp.Or(w.stays[a.id], &stay{actor: a, session: &session{player: &player{run: r}}})
		if n := len(st.views); n == 0 || st.views[n-1].version != a.version || st.views[n-1].traits != t {
			st.views = append(st.views, r.viewFor(a, w.follows, t))
		}
		w.stays[a.id] = st
	}
	w.allowed[r.frame] = allowed
}

// A scene is all that a client shows.
type scene map[replication.ID]string

func sceneOf(client *replication.Client) scene {
	p := scene{}
	for r := range client.Replicas() {
		p[r.ID()] = fmt.Sprint(r.Class(), r.Parent().ID(), r.Owned(), r.Role(), r.Stale(), sightOf(r)[0].prints)
	}
	return p
}

func (w *witness) checkFrame(client *replication.Client, last bool) error {
	frame := client.Frame()
	for id, must := range w.allowed[frame] {
		if _, has := client.Replica(id); must && !has {
			return fmt.Errorf("%v is missing", w.stays[id].actor)
		}
	}
	for r := range client.Replicas() {
		if r.Parent().ID() != 0 {
			continue
		}
		must, may := w.allowed[frame][r.ID()]
		if !may {
			return fmt.Errorf("%s %d should not be there", r.Class(), r.ID())
		}
		st, s := w.stays[r.ID()], sightOf(r)
		if last && must {
			st.at = len(st.views) - 1
		}
		at := st.find(s, st.at)
		if at < 0 || st.views[at].from > frame {
			return fmt.Errorf("%v is in no state that it could be. %s", st.actor, st.nearest(s))
		}
		st.at = at
	}
	return nil
}

// check plays the replay through, and then seeks all over it.
func (w *witness) check(r *run) (err error) {
	player, err := replays.NewPlayer(bytes.NewReader(w.file.Bytes()))
	if err != nil {
		return err
	}
	client, err := replication.NewClient(r.schema, replication.ClientConfig{InterpolationDelay: time.Second / 10})
	if err != nil {
		return err
	}
	played := map[uint64]scene{}
	player.OnFrame(func() {
		frame, shown := client.Frame(), sceneOf(client)
		if before, seen := played[frame]; err != nil {
			return
		} else if !seen {
			played[frame], err = shown, w.checkFrame(client, frame == r.frame)
		} else if !maps.Equal(shown, before) {
			err = fmt.Errorf("seeking gives\n%v\nand playing gave\n%v", shown, before)
		}
		if err != nil {
			err = fmt.Errorf("frame %d of the replay: %w", frame, err)
		}
	})
	now := time.Unix(0, 0)
	for ; !player.Ended() && client.Err() == nil; now = now.Add(time.Second) {
		client.Receive(now, player)
	}
	frames := slices.Sorted(maps.Keys(played))
	for range min(len(frames), 20) {
		player.Seek(pick(r.dice, frames...))
		client.Receive(now, player)
	}
	return cmp.Or(err, client.Err())
}

func TestARecordingOfARunPlaysBackTrueStatesAndSeeksToThem(t *testing.T) {
	g := newGame()
	for seed := range uint64(10) {
		var witnesses []*witness
		var late *witness
		r := newRun(g, Config{Seed: seed, Without: Gateways | Heavy | Farewells | Restarts}, engine{workers: 2})
		r.config.OnServer = func(*replication.Server) { witnesses = append(witnesses, newWitness(r, nil)) }
		r.config.AfterFrame = func(*replication.Server) {
			if late != nil {
				late.note(r)
			}
			for _, w := range witnesses {
				if w.follows == nil || w.follows.joined() {
					w.note(r)
				}
			}
			if r.frame == 20+seed {
				r.graph.SetTurnSize(fastpath.Key{}, 1) // so that its first frame is written over many
				late = newWitness(r, nil)
			}
			if len(witnesses) == 1 && r.frame > seed%30 && len(r.joined) > 0 && r.joined[0].usable() {
				witnesses = append(witnesses, newWitness(r, r.joined[0]))
			}
		}
		if violation := r.play(); violation != nil {
			t.Fatalf("seed %d: %v", seed, violation.Problem)
		}
		for _, w := range append(witnesses, late) {
			err := w.recorder.Close()
			if err == nil && len(w.allowed) > 0 {
				err = w.check(r)
			}
			if err != nil {
				t.Errorf("seed %d, following %v: %v", seed, w.follows, err)
			}
		}
	}
}
