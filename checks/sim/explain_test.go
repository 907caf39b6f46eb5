package sim

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/replication"
)

// checkForecast compares what the game server says of a session's actors with the oracle, less hysteresis.
func (r *run) checkForecast(s *session) {
	for _, a := range r.actors {
		defer func(st *stay, relevant bool) { st.relevant = relevant }(s.stay(a), s.stay(a).relevant)
		s.stay(a).relevant = false
	}
	r.look(s)
	for _, a := range r.actors {
		if a.dead || a.doomed {
			continue
		}
		why, err := r.graph.Explain(a.inGraph, s.conn.InGraph())
		r.must(err)
		if want := r.reaches(s.stay(a)); why.Relevant != want || why.Cause.Kind == graph.CauseNotYet {
			r.fail(scheduling, "%v is relevant: %v. The game server says: %v", s.stay(a), want, why)
		}
		r.reach("explained by " + why.Cause.Kind.String())
	}
}

func TestAGameServerExplainsThePlayersOfItsGateways(t *testing.T) {
	g, causes := newGame(), map[string]int{}
	for seed := range uint64(12) {
		r := newRun(g, Config{Seed: seed, With: Gateways, Without: Heavy | Swaps | Panics | Restarts | busFaults | Failovers}, engine{workers: 1})
		r.config.AfterFrame = func(*replication.Server) {
			for _, s := range r.joined {
				if r.frame%5 == 0 && s.usable() {
					r.checkForecast(s)
				}
			}
		}
		if violation := r.play(); violation != nil {
			t.Errorf("seed %d, frame %d: %v", seed, violation.Frame, violation.Problem)
		}
		for what, times := range r.reached {
			causes[what] += times
		}
	}
	for _, kind := range []graph.CauseKind{graph.CauseFilter, graph.CauseCarrier, graph.CauseDistance, graph.CauseGroup, graph.CauseOwner, graph.CauseVeto} {
		if causes["explained by "+kind.String()] == 0 {
			t.Errorf("no actor was explained by %v", kind)
		}
	}
}
