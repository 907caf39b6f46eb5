package sim

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/replication"
)

func racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func wantClean(t *testing.T, summary Summary) {
	t.Helper()
	for _, v := range summary.Violations {
		t.Error(v)
	}
}

func TestTheFirstSeedsKeepTheGuaranteesAndReachEverything(t *testing.T) {
	if racing() {
		t.Skip("the race detector makes it too slow, and has a test of its own")
	}
	s := New()
	summary := s.RunMany(t.Context(), Config{Seed: 1}, 200, nil)
	for _, rare := range []Features{Throng | Calls, Stragglers, Horde | Workers} {
		summary.add(s.Run(Config{Seed: 1, With: rare, Without: (Heavy | hindrances) &^ rare}))
	}
	for seed := uint64(2); seed < 9 && summary.Reached["throng joined at once"] == 0; seed++ { // not every throng does
		summary.add(s.Run(Config{Seed: seed, With: Throng | Calls, Without: All &^ (Throng | Calls)}))
	}
	for seed := uint64(1); seed < 40 && summary.Reached["cut a gateway off past the time-out"] == 0; seed++ {
		summary.add(s.Run(Config{Seed: seed, With: Gateways | Failovers | Drops, Without: All &^ (Gateways | Failovers | Drops)}))
	}
	summary.add(s.Run(Config{Seed: 1, With: SimplePaths, Without: unsteadying | Heavy | Workers}))
	wantClean(t, summary)

	want := []string{
		"left for destroyed", "left for relevancy", "left for level unloaded", "left for torn off", "left for disconnected",
		"copy kept", "subobject entered", "dependent entered", "enter deferred", "placed object found gone", "polled",
		"reference notified", "handled command checked", "secret found on the wire", "budget spent", "channel limit met",
		"silent client dropped", "lateness checked", "period checked", "sights compared",
		"compared with 4 workers", "compared with only the fast paths that change packets", "compared with no fast path",
		"renewed view checked", "rider got off", "rider found in the world", "neighbour found", "last viewer lost",
		"copy arrived", "far copy left standing", "another state placed", "another class placed", "copy left out", "level refused",
		"call as a client joins", "throng joined at once", "last calls checked", "last commands checked", "server closed",
		"unmarked write found", "fast frame drawn", "names used past a sweep", "large call", "actor outdated", "actor withheld", "session suspended",
		"spread save compared", "server restarted", "pawn found after a restart",
		"connection resumed", "resume interrupted", "outage past the time-out",
		"field retagged", "field renamed",
	}
	want = append(want, "gateway with the game's schema", "gateway without the game's schema", "actor mirrored late", "gateway far behind",
		"viewers checked through gateways", "gateway changed", "connection rejoined", "gateway drained")
	want = append(want, "drawn at rest", "walker rewound")
	want = append(want, "input came in time", "input stood in", "confirmed state checked")
	for _, in := range []string{"OnJoin", "OnLeave", "AllowLevel", "BeforeReplicate", "a command's handler", "a task", "a predicate", "a client's callback"} {
		want = append(want, "panic in "+in)
	}
	for _, kind := range []string{"answered", "refused or failed", "on another's actor", "timed out", "cut off"} {
		want = append(want, "request "+kind)
	}
	for _, a := range allActions() {
		want = append(want, a.name)
	}
	for _, kind := range slices.Concat(spatialTypes(), placelessTypes(), []string{"per_connection", "group"}) {
		want = append(want, "node "+kind)
	}
	for _, key := range strings.Fields("period_frames frequency cull_distance cull_2d hysteresis close_frames on_leave priority auto_flush") {
		want = append(want, "setting "+key)
	}
	for _, delivery := range deliveryNames() {
		for _, kind := range []string{"call", "actor call", "subobject call", "command", "actor command", "subobject command"} {
			want = append(want, delivery+" "+kind+" arrived")
		}
	}
	for _, name := range featureNames() {
		want = append(want, "feature "+name)
	}
	for _, name := range want {
		if summary.Reached[name] == 0 {
			t.Errorf("no run reached %q", name)
		}
	}
}

func TestEveryFeatureAtOnceKeepsTheGuarantees(t *testing.T) {
	wantClean(t, New().RunMany(t.Context(), Config{Seed: 1, With: All, Without: Heavy | SimplePaths | Gateways}, 6, nil))
	wantClean(t, New().RunMany(t.Context(), Config{Seed: 1, With: All, Without: Heavy | SimplePaths | Workers}, 3, nil))
}

func TestClientsShowTheSameInEachFrameWithNoFastPath(t *testing.T) {
	if racing() {
		t.Skip("it has one worker")
	}
	const runs = 12
	summary := New().RunMany(t.Context(), Config{Seed: 1, With: SimplePaths, Without: unsteadying | Heavy | Workers}, runs, nil)
	wantClean(t, summary)
	if n := summary.Reached["sights compared"]; n != runs {
		t.Errorf("%d of %d runs were compared", n, runs)
	}
}

func TestTwinsThatPlayOtherGamesAreFoundToDiffer(t *testing.T) {
	g := newGame()
	var runs [2]*run
	for i := range runs {
		runs[i] = newRun(g, Config{Seed: uint64(i), With: SimplePaths, Without: unsteadying | Heavy}, usualEngine())
		if v := runs[i].play(); v != nil {
			t.Fatal(v)
		}
	}
	if samePackets(runs[0], runs[1]) == nil || sameSights(runs[0], runs[1]) == nil {
		t.Error("two seeds passed for the same")
	}
}

func TestASeedAlwaysPlaysTheSameGame(t *testing.T) {
	var traces [2]bytes.Buffer
	for i := range traces {
		New().Run(Config{Seed: 7, With: All, Without: Heavy | Workers | SimplePaths, Trace: &traces[i]})
	}
	if traces[0].Len() == 0 || traces[0].String() != traces[1].String() {
		t.Errorf("the traces, of %d and %d bytes, differ or are empty", traces[0].Len(), traces[1].Len())
	}
}

func TestAChangeBehindTheOraclesBackIsReportedWithItsCommand(t *testing.T) {
	s := New()
	meddle := func(server *replication.Server) {
		for w := range s.game.walkerClass.All(server) {
			w.Edit().Health = 999
		}
	}
	v := s.Run(Config{Seed: 4, With: Crowd, Without: Churn | Far, AfterFrame: meddle}).Violation
	if v == nil || v.Guarantee != noTornState || !strings.Contains(v.String(), "Health 999") ||
		v.Repeat != "repgraph sim --seed 4 --runs 1 --with crowd --without churn,far" {
		t.Errorf("got %v", v)
	}
}

func TestASecretIsFoundAtEveryBitOffset(t *testing.T) {
	bits := newSecret(newDice(1)).bits()
	for offset := range 40 {
		packet := make([]byte, (offset+64+7)/8)
		for i := range 64 {
			packet[(offset+i)/8] |= byte(bits>>i&1) << ((offset + i) % 8)
		}
		if found := appendMarked(nil, packet); !slices.Contains(found, bits) {
			t.Errorf("at offset %d, found %x and not %x", offset, found, bits)
		}
	}
}

func TestARecordingChangesNothingAndHoldsPacketsAndEvents(t *testing.T) {
	s, config := New(), Config{Seed: 1, With: Loss | Calls | Collections, Without: Churn | Heavy | Workers}
	plainly := s.Run(config)
	config.Record = new(Recording)
	if recorded := s.Run(config); !reflect.DeepEqual(recorded, plainly) || recorded.Violation != nil {
		t.Fatalf("recorded, the run gives %+v; plainly, %+v", recorded, plainly)
	}
	encoded, err := json.Marshal(config.Record)
	var decoded Recording
	if err != nil || json.Unmarshal(encoded, &decoded) != nil {
		t.Fatal("the recording does not survive JSON:", err)
	}
	packets, kinds := 0, map[string]bool{}
	for _, frame := range decoded.Frames {
		packets += len(frame.Packets)
		for _, e := range frame.Events {
			kinds[e.Kind] = e.State != nil || e.Args != nil
		}
	}
	if !decoded.Frames[0].Connects || packets == 0 || !kinds["enter"] || !kinds["change"] || !kinds["call"] {
		t.Errorf("it has %d packets, and events of %v", packets, slices.Sorted(maps.Keys(kinds)))
	}
}

func TestManyRunsStopWhenTheirContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if summary := New().RunMany(ctx, Config{Seed: 1}, 100_000, func(*Summary) { cancel() }); summary.Runs == 0 || summary.Runs == 100_000 {
		t.Errorf("it made %d runs", summary.Runs)
	}
}

func TestFeaturesAreReadAsTheyAreWritten(t *testing.T) {
	var got Features
	if err := got.UnmarshalText([]byte(All.String())); err != nil || got != All || Workers.String() != "workers" {
		t.Errorf("got %v, %v", got, err)
	}
	if err := got.UnmarshalText([]byte("loss,luck")); err == nil || !strings.Contains(err.Error(), `"luck"`) {
		t.Errorf("got %v", err)
	}
}

func TestRunsThatOnceBrokeAGuaranteeKeepIt(t *testing.T) {
	for seed, what := range map[uint64]string{
		366:  "a torn-off actor arrives after its name has been placed again, on both sides",
		892:  "a name is placed again a frame before its last actor leaves, and the new one never enters",
		1570: "unreliable commands alone exceed the client's send rate, and a reliable one must still go",
	} {
		if v := New().Run(Config{Seed: seed}).Violation; v != nil {
			t.Errorf("when %s: %s", what, v.Problem)
		}
	}
}
