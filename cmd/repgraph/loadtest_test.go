package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/replication"
)

// lobbyServer runs an empty game that refuses the token "bad", and returns its address.
func lobbyServer(t *testing.T) string {
	t.Helper()
	server, err := replication.NewServer(replication.NewSchema("lobby"), replication.ServerConfig{})
	if err != nil {
		t.Fatal(err)
	}
	hook := func(_ context.Context, a netcore.Applicant) (string, error) {
		if a.Token == "bad" {
			return "", netcore.Reason{Code: netcore.Refused, Text: "a bad token"}
		}
		return a.Token, nil
	}
	listener, err := udp.Listen("127.0.0.1:0", udp.Config{Admission: netcore.Admission{Hook: hook}})
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Run(t.Context(), nil, listener) })
	t.Cleanup(serving.Wait)
	return listener.Addr().String()
}

func TestLoadtestGivesEachBotItsTokenAndFailsIfOneIsRefused(t *testing.T) {
	tokens := filepath.Join(t.TempDir(), "tokens.txt")
	if err := os.WriteFile(tokens, []byte("\uFEFFone\r\nbad\r\nthree\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	status := run(t.Context(), []string{"loadtest", lobbyServer(t), "--bots", "3", "--duration", "1500ms", "--tokens", tokens}, &stdout, &stderr)
	if status != exitFailed || !strings.Contains(stdout.String(), "2 of 3 joined, 1 failed") || !strings.Contains(stdout.String(), "a bad token") {
		t.Errorf("status %d\n%s%s", status, &stdout, &stderr)
	}
}
