package replication_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
)

func TestAWatchedPolicyIsAppliedAndABadOneIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, err := replication.NewServer(replication.NewSchema("reload"), replication.ServerConfig{})
		if err != nil {
			t.Fatal(err)
		}
		var faults []error
		server.OnFault(func(err error) { faults = append(faults, err) })
		file := filepath.Join(t.TempDir(), "game.yaml")
		if server.WatchPolicy(t.Context(), file) == nil {
			t.Error("a missing file was watched")
		}
		save := func(text string) {
			if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second)
			server.Receive(time.Now())
		}
		save("tick_rate: 10")
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() { _ = server.WatchPolicy(ctx, file) }()
		synctest.Wait() // its first read is at once, and could find a save half done

		save("tick_rate: 60")
		save("tick_rat: 20")
		if server.TickRate() != 60 || len(faults) != 1 || !strings.Contains(faults[0].Error(), "game.yaml:1:1") {
			t.Errorf("tick rate %d, faults %v", server.TickRate(), faults)
		}
	})
}

func TestAPolicyThatSendsAnotherClassToATypedPredicateIsRefused(t *testing.T) {
	sight := chests.Predicate("sight", func(*replication.Conn, replication.Actor[Chest]) bool { return true })
	const nodes = "nodes: {world: grid, fog: {type: spatial_frequency, inner: {type: filter, predicate: sight}}}\nclasses: "
	w := newFogWorld(t, onlyChestsInFog, sight)
	for door, fix := range map[string]string{
		"":                            "give it a route to another node",
		"Door: {priority: 1}":         "give it a route to another node",
		"Door: {route: [world, fog]}": "route it to another node",
		"Door: {extends: Chest}":      "route it to another node",
	} {
		rules, err := policy.Parse("test.yaml", []byte(nodes+strings.Replace(onlyChestsInFog, "Door: {route: world}", door, 1)), sight)
		must(t, err)
		_, err = replication.NewServer(game, replication.ServerConfig{Policy: rules})
		wantError(t, err, `class "Door"`, `node "fog"`, `"sight" is only for class "Chest"`, fix)
		wantError(t, w.server.SetPolicy(rules), `class "Door"`, fix)
	}
}
