package graph_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func (w *world) explain(a graph.Actor) graph.Explanation {
	e, err := w.Explain(a, w.conn)
	w.must(err)
	return e
}

func TestExplainNamesTheCause(t *testing.T) {
	// Each case changes a world in which the actor, 10 away, has entered.
	for want, change := range map[string]func(w *world, a graph.Actor) error{
		`is relevant to connection 0.1. It is 10 away, within its cull distance of 150. It is next due in frame 3.`: (*world).Changed,

		`It is 200 away, beyond its cull distance of 150. Bring a viewer within 150 of it, or raise its cull_distance to 200. It leaves in frame 5.`: func(w *world, a graph.Actor) error {
			return w.Move(a, at(200))
		},
		"stays open, without updates": func(w *world, a graph.Actor) error {
			return w.Set(a, graph.CullDistance(1), graph.CloseFrames(graph.NeverClose))
		},
		"keeps a stale copy": func(w *world, a graph.Actor) error {
			return w.Set(a, graph.CullDistance(1), graph.CloseFrames(0), graph.Keep(true))
		},
		"has no cull distance":                         func(w *world, a graph.Actor) error { return w.SetFor(a, w.conn, graph.NoCull()) },
		"has no viewer":                                func(w *world, _ graph.Actor) error { return w.SetViewers(w.conn) },
		`Class "thing" has no route`:                   func(w *world, _ graph.Actor) error { return w.SetNode("world", nil) },
		`in level "cave", which`:                       func(w *world, a graph.Actor) error { return w.SetLevel(a, "cave") },
		"in scope 7, and the connection is in scope 0": func(w *world, a graph.Actor) error { return w.SetScope(a, 7) },
		"hidden from the connection":                   func(w *world, a graph.Actor) error { return w.SetHidden(a, w.conn, true) },
		"hidden from all but its owner":                func(w *world, a graph.Actor) error { return w.SetOwnerOnly(a, true) },
		`hidden from group "red"`: func(w *world, a graph.Actor) error {
			w.must(w.AddGroup("red"))
			w.must(w.SetMember(w.conn, "red", true))
			return w.SetHiddenFromGroup(a, "red", true)
		},
		"depends on actor 1.1, which is relevant": func(w *world, a graph.Actor) error {
			w.must(w.Move(a, at(200)))
			return w.SetDependent(a, w.spawn("parent", 1), true)
		},
		"held by its hysteresis of 20": func(w *world, a graph.Actor) error {
			w.must(w.Set(a, graph.Hysteresis(20)))
			return w.Move(a, at(160))
		},
		"torn off": (*world).TearOff,
		"with SetHidden. That alone is not enough, as it is 200 away": func(w *world, a graph.Actor) error {
			w.must(w.Move(a, at(200)))
			return w.SetHidden(a, w.conn, true)
		},
		"It rides on actor 1.1, and actor 1.1 is 900 away, beyond its cull distance of 150. Bring a viewer within 150 of actor 1.1": func(w *world, a graph.Actor) error {
			return w.SetCarrier(a, w.spawn("tank", 900))
		},
		"It rides on actor 1.1, and actor 1.1 is hidden from the connection. Lift": func(w *world, a graph.Actor) error {
			tank := w.spawn("tank", 10)
			w.must(w.SetHidden(tank, w.conn, true))
			return w.SetCarrier(a, tank)
		},
		`Node "world" filters it out`: func(w *world, _ graph.Actor) error {
			fog := w.NewFilter(func(graph.Conn, graph.Actor) bool { return false }, 0)
			return w.SetNode("world", &node{Node: listNode{w.NewList(graph.ListConfig{})}, g: w.Graph, filter: fog})
		},
		"wait for a flush": func(w *world, a graph.Actor) error {
			w.must(w.SetDormancy(a, graph.Dormant))
			return w.Set(a, graph.AutoFlush(false))
		},
		"a limiter's turn": func(w *world, _ graph.Actor) error {
			return w.SetNode("world", listNode{w.NewList(graph.ListConfig{PerFrame: 1})})
		},
		"waits for the budget": func(w *world, a graph.Actor) error {
			w.Lost(w.conn, w.Channel(a, w.conn), graph.EnterPart)
			return w.SetBandwidth(w.conn, 1)
		},
	} {
		w := newWorld(t)
		a := w.spawn("a", 10)
		w.step()
		w.must(change(w, a))
		w.step()
		if got := w.explain(a).String(); !strings.Contains(got, want) {
			t.Errorf("got %q, want it to say %q", got, want)
		}
	}
}

func TestAnothersPropertyIsExplainedByItsOwnerAndNotByItsDistance(t *testing.T) {
	w := newWorld(t)
	bag, err := w.Spawn("loose", at(600))
	w.must(err)
	w.must(w.SetOwner(bag, w.join()))
	w.step()
	e := w.explain(bag)
	if text := e.String(); e.Cause.Kind != graph.CauseOwner || !strings.Contains(text, "only to its owner, which is connection 1.1.") || strings.Contains(text, "away") {
		t.Fatal(text)
	}
}

func TestAnActorThatNoStepHasSeenIsNotBlamedOnAnything(t *testing.T) {
	w := newWorld(t)
	w.step()
	if e := w.explain(w.spawn("a", 10)); e.Cause.Kind != graph.CauseNotYet {
		t.Fatal(e)
	}
}

func TestStarvationIsTracedToItsConnectionAndActors(t *testing.T) {
	w := newWorld(t)
	fed, things := w.join(), []graph.Actor{w.spawn("", 1), w.spawn("", 2), w.spawn("", 3)}
	w.step()
	w.must(w.SetBandwidth(w.conn, 1))
	for _, a := range things {
		w.must(w.Changed(a))
	}
	for range 5 {
		w.step()
	}
	want := map[graph.Actor]int{things[0]: 5, things[1]: 5, things[2]: 5}
	if got := maps.Collect(w.Overdue(w.conn)); !maps.Equal(got, want) {
		t.Errorf("overdue: %v, want %v", got, want)
	}
	if got, want := w.ConnStats(w.conn), (graph.ConnStats{Channels: 3, Waiting: 3, Bandwidth: 1}); got != want || w.ConnStats(fed).Waiting != 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if text := w.explain(things[0]).String(); !strings.Contains(text, "Its update waits for the budget of bytes, and has for 5 frames.") {
		t.Error(text)
	}
}

func TestExplainNamesNoVetoForAConnectionThatSeesAll(t *testing.T) {
	w := newWorld(t)
	a := w.spawn("a", 10)
	w.must(w.SetOwnerOnly(a, true))
	var err error
	w.conn, err = w.Connect(graph.ConnConfig{SeesAll: true})
	w.must(err)
	w.want("enter a")
	if got := w.explain(a).String(); strings.Contains(got, "veto") || !strings.Contains(got, "sees every actor") {
		t.Fatal(got)
	}
}

func TestUpdateComesInTheFrameThatExplainSaid(t *testing.T) {
	for name, pace := range map[string]func(w *world, a graph.Actor){
		"every frame":            func(*world, graph.Actor) {},
		"its own period":         func(w *world, a graph.Actor) { w.must(w.Set(a, graph.PeriodFrames(7))) },
		"a connection's period":  func(w *world, a graph.Actor) { w.must(w.SetFor(a, w.conn, graph.PeriodFrames(5))) },
		"a list's period":        func(w *world, _ graph.Actor) { w.route(graph.ListConfig{Period: 4, Phase: 1}) },
		"a pacer's period alone": func(w *world, _ graph.Actor) { w.pace() },
		"a pacer's period": func(w *world, a graph.Actor) {
			w.must(w.Set(a, graph.PeriodFrames(3)))
			w.must(w.SetNode("world", pacedNode{listNode{w.NewList(graph.ListConfig{})}, new(graph.Pacer(paceByDistance))}))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			a := w.spawn("a", 100)
			pace(w, a)
			for pause := range 10 {
				for range pause + 1 {
					w.step()
				}
				said := w.explain(a).NextDue
				w.must(w.Changed(a))
				for w.step() == "" && w.plan.Frame < said {
					if e := w.explain(a); !e.Changed || e.NextDue != said {
						t.Fatalf("it was due in frame %d, and now: %v", said, e)
					}
				}
				if len(w.plan.Updates) != 1 || w.plan.Frame != said {
					t.Fatalf("it was due in frame %d; got %+v", said, w.plan)
				}
			}
		})
	}
}

func TestHeldAndStatsCountWhatIsOpenClosingAndWaiting(t *testing.T) {
	w := newWorldWith(t, graph.Config{MaxChannels: 2})
	open, closing, waiting := w.spawn("", 10), w.spawn("", 20), w.spawn("", 100)
	w.spawn("absent", 500)
	w.step()
	w.must(w.Move(closing, at(500)))
	w.step()
	want := map[graph.Actor]graph.Status{open: graph.StatusOpen, closing: graph.StatusClosing, waiting: graph.StatusWaiting}
	if got := maps.Collect(w.Held(w.conn)); !maps.Equal(got, want) {
		t.Errorf("it holds %v, want %v", got, want)
	}
	if text := w.explain(waiting).String(); !strings.Contains(text, "waits for a free channel") {
		t.Error(text)
	}
	if got, want := w.Stats(), (graph.Stats{Actors: 4, Conns: 1, Channels: 2, Waiting: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
