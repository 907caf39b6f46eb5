package sim

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/replayfile"
	replays "github.com/repgraph/repgraph/replay"
	"github.com/repgraph/repgraph/replication"
)

// views returns the actors that are relevant to each player, with their owners.
func views(s *replication.Server) (all []string) {
	for c := range s.Conns() {
		var view []string
		for a, status := range s.Graph().Held(c.InGraph()) {
			if actor, alive := s.ActorOf(a); alive && (status == graph.StatusOpen || status == graph.StatusWaiting) {
				view = append(view, fmt.Sprint(actor.ID(), actor.Owner() == c))
			}
		}
		slices.Sort(view)
		all = append(all, fmt.Sprintln(c.Peer().Identity, view))
	}
	slices.Sort(all)
	return all
}

// The run's last frame has been checked against the oracle, so it stands for that here.
func TestACaptureOfARunPlaysAgainToTheSameViews(t *testing.T) {
	g := newGame()
	for seed := range uint64(12) {
		var file bytes.Buffer
		var recorder *replays.Recorder
		var live []string
		r := newRun(g, Config{Seed: seed, Without: Gateways | Heavy | Farewells | Restarts | Panics}, engine{workers: 2})
		r.config.AfterFrame = func(s *replication.Server) {
			if live = views(s); recorder == nil && r.frame > seed%2*20 {
				var err error
				recorder, err = replays.Record(s, &file, replays.Config{Capture: true})
				r.must(err)
			}
		}
		if violation := r.play(); violation != nil {
			t.Fatalf("seed %d: %v", seed, violation.Problem)
		}
		if err := recorder.Close(); err != nil {
			t.Fatal(err)
		}
		if played, err := rerun(file.Bytes()); err != nil || !slices.Equal(played, live) {
			t.Errorf("seed %d: %v; playing again gives\n%s\nand the run ended with\n%s", seed, err, played, live)
		}
	}
}

func rerun(file []byte) (lastViews []string, err error) {
	reader, err := replayfile.NewReader(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	r, err := replication.NewRerun(introspect.Key{}, reader, introspect.RerunConfig{})
	if err != nil {
		return nil, err
	}
	r.Server().OnFault(func(fault error) { err = fault })
	for err == nil && r.Server().Frame() <= reader.Last.Frame {
		if err := r.Prepare(); err != nil {
			return nil, err
		}
		r.Serve()
	}
	return views(r.Server()), err
}
