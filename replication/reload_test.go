package replication_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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
