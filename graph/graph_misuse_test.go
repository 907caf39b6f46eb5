package graph_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/graph"
)

func second[T any](_ T, err error) error { return err }

// writes makes every call that changes an actor, or an actor on a connection.
func (w *world) writes(a graph.Actor) []error {
	c := w.conn
	return []error{
		w.Move(a, at(999)), w.Changed(a), w.Force(a), w.Flush(a), w.Call(a, c, true), w.SetCost(a, 1, 1),
		w.Set(a, graph.CullDistance(1)), w.SetFor(a, c, graph.CullDistance(1)), w.SetExtents(a, at(1)),
		w.SetDormancy(a, graph.PartlyDormant), w.SetAsleep(a, c, true), w.SetDependent(a, a, true),
		w.SetOwner(a, c), w.SetOwnerActor(a, a), w.SetPawn(c, a), w.SetInGroup(a, "red", true),
		w.SetHidden(a, c, true), w.SetHiddenFromGroup(a, "red", true), w.SetOwnerOnly(a, true),
		w.SetScope(a, 1), w.SetLevel(a, "cave"), w.TearOff(a), w.Destroy(a),
	}
}

// connWrites makes every call that changes a connection.
func (w *world) connWrites(a graph.Actor, c graph.Conn) []error {
	return []error{
		w.SetViewers(c), w.SetPawn(c, a), w.SetOwner(a, c), w.SetBandwidth(c, 1), w.SetConnScope(c, 1),
		w.SetLevelLoaded(c, "cave", true), w.SetMember(c, "red", true), w.SetNodeFor(c, "own", groupNode{}),
		w.SetHidden(a, c, true), w.SetFor(a, c, graph.CullDistance(1)), w.Call(a, c, true), w.Disconnect(c),
	}
}

func wantAll(t *testing.T, want error, errs []error) {
	t.Helper()
	for i, err := range errs {
		if !errors.Is(err, want) {
			t.Errorf("call %d: got %v, want %v", i, err, want)
		}
	}
}

func TestStaleActorNeverTouchesTheOneThatTookItsIndex(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	old := w.spawn("old", 10)
	w.must(w.Destroy(old))
	w.want("")
	if heir := w.spawn("heir", 10); heir.Index != old.Index {
		t.Fatalf("%v did not take the index of %v", heir, old)
	}
	w.want("enter heir")
	wantAll(t, graph.ErrStale, append(w.writes(old), second(w.Explain(old, w.conn))))
	wantAll(t, graph.ErrStale, w.writes(graph.Actor{Index: 99, Generation: 1}))
	w.want("")
}

func TestStaleConnNeverTouchesTheOneThatTookItsIndex(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	old, a := w.conn, w.spawn("a", 10)
	w.must(w.Disconnect(old))
	w.conn = w.join()
	w.want("enter a")
	wantAll(t, graph.ErrStale, append(w.connWrites(a, old), second(w.Explain(a, old))))
	w.Lost(old, 1, graph.EnterPart)
	w.Lost(w.conn, 99, graph.EnterPart)
	w.Release(w.conn, 1)
	w.want("")
}

func TestGraphCannotChangeWhileItPlans(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	a := w.spawn("a", 10)
	w.Step(func(*graph.Plan) {
		wantAll(t, graph.ErrBusy, slices.Concat(w.writes(a), w.connWrites(a, w.conn), []error{
			second(w.Spawn("thing", at(0))), second(w.Connect(graph.ConnConfig{})), w.Configure(graph.Config{}),
			w.SetClass("thing", graph.Class{}), w.SetNode("world", nil), w.AddGroup("red"), w.RemoveGroup("red"),
		}))
		w.Step(func(*graph.Plan) { t.Error("a step ran within a step") })
	})
	w.want("")
}

func TestBadValuesAreNamedAndChangeNothing(t *testing.T) {
	w := newWorld(t, graph.CloseFrames(0))
	a, b, nan := w.spawn("a", 10), w.spawn("b", 10), math.NaN()
	w.must(w.AddGroup("red"))
	w.must(w.SetDependent(b, a, true))
	w.must(w.SetOwnerActor(b, a))
	w.must(w.SetDormancy(a, graph.NeverDormant))
	w.want("enter a, enter b")
	for _, bad := range []struct {
		err, kind error
		says      string
	}{
		{w.Move(a, at(nan)), graph.ErrInvalid, "NaN"},
		{w.Move(a, at(2e10)), graph.ErrInvalid, "within ±1e+10"},
		{second(w.Spawn("thing", at(math.Inf(1)))), graph.ErrInvalid, "Inf"},
		{w.SetViewers(w.conn, graph.Viewer{Position: at(999)}, graph.Viewer{Direction: at(nan)}), graph.ErrInvalid, "direction"},
		{w.SetExtents(a, at(-1)), graph.ErrInvalid, "extents"},
		{w.Set(a, graph.CullDistance(1), graph.PeriodFrames(0)), graph.ErrInvalid, "period of 0"},
		{w.Set(a, graph.CullDistance(0)), graph.ErrInvalid, "turn the test off"},
		{w.Set(a, graph.Frequency(1e-9)), graph.ErrInvalid, "raise it"},
		{w.SetFor(a, w.conn, graph.Hysteresis(nan)), graph.ErrInvalid, "hysteresis"},
		{w.Set(a, graph.CloseFrames(-1)), graph.ErrInvalid, "close frames"},
		{w.Set(a, graph.Priority(nan)), graph.ErrInvalid, "priority"},
		{w.SetCost(a, -1, 0), graph.ErrInvalid, "costs"},
		{w.SetBandwidth(w.conn, -1), graph.ErrInvalid, "bandwidth"},
		{w.SetDormancy(a, graph.Dormant), graph.ErrInvalid, "set it Awake first"},
		{w.SetAsleep(b, w.conn, true), graph.ErrInvalid, "set it PartlyDormant first"},
		{w.Configure(graph.Config{TickRate: -1}), graph.ErrInvalid, "TickRate"},
		{w.Configure(graph.Config{Weights: &graph.Weights{}}), graph.ErrInvalid, "Wait above 0"},
		{w.SetDependent(a, b, true), graph.ErrCycle, "of dependents"},
		{w.SetOwnerActor(a, b), graph.ErrCycle, "of owners"},
		{second(w.Spawn("thinh", at(0))), graph.ErrUnknown, `did you mean "thing"`},
		{w.SetClass("thing", graph.Class{Route: []string{"worlt"}}), graph.ErrUnknown, `did you mean "world"`},
		{w.SetMember(w.conn, "rad", true), graph.ErrUnknown, `group "rad"`},
		{w.SetNode("sky", nil), graph.ErrUnknown, `node "sky"`},
	} {
		if !errors.Is(bad.err, bad.kind) || !strings.Contains(bad.err.Error(), bad.says) {
			t.Errorf("got %v, want %v saying %q", bad.err, bad.kind, bad.says)
		}
	}
	w.want("")
	if w.Position(a) != at(10) || w.Settings(a) != w.Defaults() {
		t.Errorf("it is at %v, with %+v", w.Position(a), w.Settings(a))
	}
}
