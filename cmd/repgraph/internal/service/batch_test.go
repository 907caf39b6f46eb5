package service

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
)

func spawn(id int, class string, x float64) string {
	return fmt.Sprintf("spawns {actor: %d class: %q x: %g y: 0 z: 0} ", id, class, x)
}

// numbers lists from to to, in protobuf's text format.
func numbers(format string, from, to int) string {
	var items []string
	for i := from; i <= to; i++ {
		items = append(items, strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestABadBatchIsRefusedWholeWithItsCause(t *testing.T) {
	g := start(t, Config{Limits: Limits{Actors: 3, Connections: 2}}).village("w")
	for _, c := range []struct {
		batch string
		cause pb.Refusal_Cause
		text  string
	}{
		{spawn(3, "Monsta", 0), unknown, `spawns, row 0: the policy has no class "Monsta"; did you mean "Monster"?`},
		{spawn(2, "Monster", 0), duplicate, "actor 2 exists"},
		{spawn(0, "Monster", 0), invalid, "the ID 0"},
		{`spawns {actor: [3, 4] class: ["Item", "Item"] x: [0, 0] y: [0, 0] z: [0, 0]}`, overLimit, "row 1: a world can have 3 actors"},
		{`connects: [2, 3]`, overLimit, "2 connections"},
		{`connects: [2, 2]`, duplicate, "connection 2 exists"},
		{`moves {actor: [1, 2] x: [1] y: [1, 2] z: [1, 2]}`, malformed, "moves: column actor has 2 rows and column x has 1"},
		{`moves {actor: 1 x: 1 y: 1}`, malformed, "column z has 0"},
		{`changes {actor: 1 update_bytes: [1, 2]}`, malformed, "column update_bytes has 2"},
		{`moves {actor: [2, 1] x: [900, nan] y: [0, 0] z: [0, 0]}`, invalid, "moves, row 1: the position is (NaN, 0, 0)"},
		{`moves {actor: 9 x: 0 y: 0 z: 0}`, unknown, "no actor 9"},
		{`changes {actor: 1 enter_bytes: 4000000000}`, invalid, "a cost of"},
		{`extents {actor: 1 x: -1 y: 0 z: 0}`, invalid, "negative"},
		{`settings {actor: 1 key: KEY_PERIOD_FRAMES value: 1.5}`, invalid, "whole number"},
		{`settings {actor: 1 key: KEY_CULL_DISTANCE value: nan}`, invalid, "cull distance of NaN"},
		{`settings {actor: 1 key: 99 value: 1}`, invalid, "no setting"},
		{`owners {actor: [1, 2] owner_actor: [2, 1]}`, cycle, "row 1: actor 2 cannot have actor 1 as its owner"},
		{`owners {actor: 2 connection: 1 owner_actor: 1}`, invalid, "both"},
		{spawn(3, "Item", 0) + `dependents {actor: [3, 2, 1] parent: [2, 1, 3] on: [true, true, true]}`, cycle, "dependents, row 2"},
		{`connects: 2 viewers {connection: [1, 2, 1]}`, duplicate, "next to each other"},
		{`viewers {connection: ` + numbers("1", 0, maxViewers) + `}`, overLimit, "viewers"},
		{`group_actors {id: 1 group: "blue" on: true}`, unknown, `no group "blue"`},
		{`add_groups: "` + strings.Repeat("x", maxNameBytes+1) + `"`, invalid, "257 bytes"},
		{`add_groups: ` + numbers(`"#"`, 1, maxGroups), overLimit, "groups"},
		{fmt.Sprintf(`loaded_levels {connection: %s level: %s on: %s}`, numbers("1", 0, maxLoadedLevels), numbers(`"#"`, 0, maxLoadedLevels),
			numbers("true", 0, maxLoadedLevels)), overLimit, "levels loaded"},
		{spawn(3, "Match", 0) + `dormancies {actor: 3 mode: DORMANCY_DORMANT}`, invalid, "never dormant"},
		{`dormancies {actor: 2 mode: 257}`, invalid, "no mode"},
		{`asleep {connection: 1 actor: 2 on: true}`, invalid, "PARTIAL first"},
		{`lost_leaves {connection: 1 actor: 2 reason: 0}`, invalid, "no reason"},
		{`destroys: [1, 1]`, duplicate, "destroys, row 1"},
		{`disconnects: 5`, unknown, "no connection 5"},
		{`more: true flushes: ` + numbers("1", 1, 100), overLimit, "this frame has over 80 rows"},
	} {
		got := g.send(`forces: 2 hidden {connection: 1 actor: 1 on: true} ` + c.batch).GetRefusal()
		if got.GetCause() != c.cause || !strings.Contains(got.GetMessage(), c.text) {
			t.Errorf("%.200s\ngave %v, want %v with %q", c.batch, got, c.cause, c.text)
		}
	}
	if p := g.send(``).GetPlans(); p.GetFrame() != 2 || len(p.GetConnection()) > 0 {
		t.Errorf("the refused batches left a trace: %v", p)
	}
}

func TestAChainOfOwnersHasALimit(t *testing.T) {
	const n = maxAncestors + 2
	g := start(t, Config{}).open("w")
	zeros := numbers("0", 1, n)
	got := g.send(fmt.Sprintf(`spawns {actor: %s class: %s x: %s y: %[3]s z: %[3]s} owners {actor: %s owner_actor: %s}`,
		numbers("#", 1, n), numbers(`"Item"`, 1, n), zeros, numbers("#", 2, n), numbers("#", 1, n-1))).GetRefusal()
	if got.GetCause() != overLimit || got.GetRow() != maxAncestors {
		t.Errorf("got %v", got)
	}
}

func TestAFieldFromANewerProtocolIsNotSkipped(t *testing.T) {
	g := start(t, Config{}).village("w")
	future := protowire.AppendVarint(protowire.AppendTag(nil, 900, protowire.VarintType), 1)
	whole, table, request := batch(``), batch(`moves {}`), new(pb.Request)
	whole.ProtoReflect().SetUnknown(future)
	table.Moves.ProtoReflect().SetUnknown(future)
	request.ProtoReflect().SetUnknown(future)
	for _, b := range []*pb.Batch{whole, table} {
		if got := must(g.ask(sending(b))); got.GetRefusal().GetCause() != malformed {
			t.Errorf("got %v", got)
		}
	}
	g.frame(``, ``)
	_, err := g.ask(request)
	wantStatus(t, err, codes.InvalidArgument, "must be a Batch")
}

func TestAWorldLoadsOverSeveralMessagesAsOneFrame(t *testing.T) {
	g := start(t, Config{}).open("w")
	for _, part := range []string{village, spawn(3, "Chest", 5)} {
		if got := g.send("more: true " + part); got.GetLoaded() == nil {
			t.Fatalf("got %v", got)
		}
	}
	g.frame(``, `connection: 1 enters: [1, 2, 3]`)
	if p := g.send(``).GetPlans(); p.GetFrame() != 2 || len(p.GetCompleted()) != 1 {
		t.Errorf("got %v", p)
	}
}

func TestAnIDThatIsUsedAgainLeavesAndThenEnters(t *testing.T) {
	g := start(t, Config{}).village("w")
	g.send(`more: true destroys: 2`)
	g.frame(spawn(2, "Chest", 5), `connection: 1 leaves: 2 reasons: REASON_DESTROYED enters: 2`)
}

func TestACycleThroughAnActorThatIsBeingTornOffIsRefused(t *testing.T) {
	g := start(t, Config{}).village("w")
	g.send(`more: true tear_offs: 3 destroys: 3 owners {actor: [2, 3] owner_actor: [3, 1]} ` + spawn(3, "Item", 0))
	if got := g.send(spawn(3, "Item", 0) + `owners {actor: 1 owner_actor: 2}`); got.GetRefusal().GetCause() != cycle {
		t.Errorf("got %v", got)
	}
}

func TestOverBudgetTheNearestUpdatesGoFirst(t *testing.T) {
	g := start(t, Config{}).village("w")
	g.frame(`spawns {actor: [3, 4, 5] class: ["Player", "Player", "Player"] x: [45, 5, 25] y: [0, 0, 0] z: [0, 0, 0]}`, `connection: 1 enters: [3, 4, 5]`)
	g.frame(`bandwidths {connection: 1 bytes_per_second: 300} changes {actor: [3, 4, 5] update_bytes: [25, 25, 25]}`, `connection: 1 updates: [4, 5]`)
}

func TestWhatIsLostIsPlannedAgainOnce(t *testing.T) {
	g := start(t, Config{}).village("w")
	g.frame(`lost_enters {connection: 1 actor: 2} lost_updates {connection: 1 actor: 1}`, `connection: 1 enters: 2 updates: 1`)
	g.frame(`destroys: 2`, `connection: 1 leaves: 2 reasons: REASON_DESTROYED`)
	g.frame(`lost_updates {connection: 1 actor: 2} lost_leaves {connection: 1 actor: 2 reason: REASON_DESTROYED}`,
		`connection: 1 leaves: 2 reasons: REASON_DESTROYED`)
	g.frame(``, ``)
}

func TestALostLeaveIsDroppedOnceItsActorHasReturned(t *testing.T) {
	g := start(t, Config{}).village("w")
	g.frame(`hidden {connection: 1 actor: 2 on: true}`, `connection: 1 leaves: 2 reasons: REASON_RELEVANCY`)
	g.frame(`hidden {connection: 1 actor: 2 on: false}`, `connection: 1 enters: 2`)
	g.frame(`lost_leaves {connection: 1 actor: 2 reason: REASON_RELEVANCY}`, ``)
}

func TestExplainAnswersInTheGamesIDs(t *testing.T) {
	r := start(t, Config{})
	r.village("w").send(spawn(70, "Chest", 500) + `dependents {actor: 70 parent: 2 on: true} owner_only {actor: 1 on: true} connects: 8`)
	explain := func(world string, actor, conn uint64) (*pb.Explanation, error) {
		return r.RelevancyClient.Explain(t.Context(), &pb.ExplainRequest{World: world, Actor: actor, Connection: conn})
	}
	e := must(explain("w", 70, 1))
	if !strings.HasPrefix(e.Text, "actor 70 (Chest) is relevant to connection 1. It depends on actor 2,") || e.Sources[0].Parent != 2 ||
		e.Status != pb.Explanation_STATUS_OPEN || e.Dormancy != pb.Dormancy_DORMANCY_INITIAL || e.Distance != 500 {
		t.Errorf("got %v", e)
	}
	if e := must(explain("w", 1, 8)); e.Relevant || e.Veto != pb.Explanation_VETO_OWNER_ONLY {
		t.Errorf("got %v", e)
	}
	_, err := explain("v", 1, 1)
	wantStatus(t, err, codes.NotFound, "no world")
	_, err = explain("w", 9, 1)
	wantStatus(t, err, codes.NotFound, "no actor 9")
	_, err = explain("w", 1, 9)
	wantStatus(t, err, codes.NotFound, "no connection 9")
}
