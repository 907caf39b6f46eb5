package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/fastpath"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	"github.com/repgraph/repgraph/netcore"
	replays "github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

// views returns the actors that are relevant to each player, and perhaps which of them it owns.
func views(s *replication.Server, withOwners bool) (all []string) {
	for c := range s.Conns() {
		var view []string
		for a, status := range s.Graph().Held(c.InGraph()) {
			if actor, alive := s.ActorOf(a); alive && (status == graph.StatusOpen || status == graph.StatusWaiting) {
				view = append(view, fmt.Sprint(actor.ID(), actor.Owner() == c && withOwners))
			}
		}
		slices.Sort(view)
		all = append(all, fmt.Sprintln(c.Peer().Identity, view))
	}
	slices.Sort(all)
	return all
}

// shiftFogPiecemeal is shiftFog, by a recheck of each connection or of each actor.
func (r *run) shiftFogPiecemeal(byConn bool) {
	r.fog, r.disturbedAt = r.fog+1, r.frame+1
	r.noteFilters()
	for _, filter := range r.filters {
		for _, s := range r.joined {
			if byConn {
				r.must(filter.RecheckConn(s.conn.InGraph()))
			}
		}
		for _, a := range r.actors {
			if !byConn && a.usable() {
				r.must(filter.RecheckActor(a.inGraph))
			}
		}
	}
}

// The run's frames have been checked against the oracle, so they stand for that here.
func TestACaptureOfARunPlaysAgainToTheSameViewsInEveryFrame(t *testing.T) {
	g := newGame()
	for _, seed := range []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 33, 62} { // the last two have a pawn that dies as it moves, and a recheck that matters
		var file bytes.Buffer
		var recorder *replays.Recorder
		var last []string
		live := map[uint64][]string{}
		config := Config{Seed: seed, Without: Gateways | Heavy | Farewells | Restarts | Panics}
		if seed%2 == 1 { // it starts late, and its players all join again at once
			config.Without |= Limits
		}
		r := newRun(g, config, engine{workers: 2})
		r.config.OnServer = func(s *replication.Server) {
			r.graph.SetTurnSize(fastpath.Key{}, math.MaxInt32) // as it is, in effect, for the server that plays it again
			s.OnLeave(func(*replication.Conn, netcore.Reason) { live[r.frame] = nil })
		}
		r.config.AfterFrame = func(s *replication.Server) {
			if _, hasLeave := live[r.frame]; !hasLeave { // which is played a frame later
				live[r.frame] = views(s, false)
			}
			last = views(s, true)
			if recorder == nil && r.frame > seed%2*20 {
				var err error
				recorder, err = replays.Record(s, &file, replays.Config{Capture: true})
				r.must(err)
			}
			if r.frame%15 == 0 && !r.healing {
				r.shiftFogPiecemeal(r.frame%2 == 0)
			}
		}
		if violation := r.play(); violation != nil {
			t.Fatalf("seed %d: %v", seed, violation.Problem)
		}
		if err := cmp.Or(recorder.Close(), rerun(file.Bytes(), live, last)); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

// rerun plays a capture, and compares its views with those of the live frames. Owners are compared only
// at the last, since one that is lost as a frame ends is lost in the capture's next.
func rerun(file []byte, live map[uint64][]string, last []string) error {
	reader, err := replayfile.NewReader(bytes.NewReader(file))
	if err != nil {
		return err
	}
	r, err := replication.NewRerun(introspect.Key{}, reader, introspect.RerunConfig{})
	if err != nil {
		return err
	}
	r.Server().OnFault(func(fault error) { err = fault })
	for frame := r.Server().Frame(); err == nil && frame <= reader.Last.Frame; frame++ {
		if err := r.Prepare(); err != nil {
			return err
		}
		r.Serve()
		if played := views(r.Server(), false); live[frame] != nil && !slices.Equal(played, live[frame]) {
			return fmt.Errorf("in frame %d, playing again gives\n%s\nand the run had\n%s", frame, played, live[frame])
		}
	}
	if played := views(r.Server(), true); err == nil && !slices.Equal(played, last) {
		return fmt.Errorf("playing again ends with\n%s\nand the run ended with\n%s", played, last)
	}
	return err
}
