package replication_test

import (
	"testing"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

func TestASubobjectThatIsChangedAfterTheCommitIsSentInTheNextFrame(t *testing.T) {
	const filtered = "version: 1\nnodes: {sight: {type: filter, predicate: late}}\nclasses: {Door: {route: sight}}"
	for name, change := range map[string]func(replication.Actor[Chest], replication.Actor[Lamp]){
		"edited":    func(_ replication.Actor[Chest], lamp replication.Actor[Lamp]) { lamp.Edit().Watts = 60 },
		"attached":  func(chest replication.Actor[Chest], _ replication.Actor[Lamp]) { lamps.Attach(chest, Lamp{Watts: 40}) },
		"destroyed": func(_ replication.Actor[Chest], lamp replication.Actor[Lamp]) { lamp.Destroy() },
	} {
		for _, hook := range []string{"a predicate", "a probe"} {
			t.Run(name+" in "+hook, func(t *testing.T) {
				var late func()
				runOnce := func(from string) {
					if f := late; f != nil && from == hook {
						late = nil
						f()
					}
				}
				rules, err := policy.Parse("late.yaml", []byte(filtered), replication.Predicate("late", func(*replication.Conn, replication.AnyActor) bool {
					runOnce("a predicate")
					return true
				}))
				must(t, err)
				w := newWorldWith(t, game, replication.ServerConfig{Policy: rules, Workers: 1})
				w.server.SetProbe(phaseProbe{replication.PhaseFlush, func() { runOnce("a probe") }})
				client, chest := w.join(here), chests.Spawn(w.server, Chest{})
				lamp := lamps.Attach(chest, Lamp{})
				w.settle()

				late = func() { change(chest, lamp) }
				doors.Spawn(w.server, Door{})
				w.step(2)

				want(t, "the hook has run", late == nil, true)
				sent, shown := map[replication.ID]Lamp{}, map[replication.ID]Lamp{}
				for lamp := range lamps.All(w.server) {
					sent[lamp.ID()] = lamp.Get()
				}
				for lamp := range lamps.Replicas(client.Client) {
					shown[lamp.ID()] = lamp.Get()
				}
				want(t, "the lamps", shown, sent)
			})
		}
	}
}

// A phaseProbe runs a function as one phase begins.
type phaseProbe struct {
	phase graph.Phase
	run   func()
}

func (p phaseProbe) Begin(phase graph.Phase) {
	if phase == p.phase {
		p.run()
	}
}

func (phaseProbe) Planned(*graph.Plan) {}
