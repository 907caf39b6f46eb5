package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A demo starts its own program in other roles, and here that is the tests'.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (os.Args[1] == "gateway" || os.Args[1] == "demo-server") {
		main()
	}
	m.Run()
}

func TestTheDemosBotsConvergeThroughGateways(t *testing.T) {
	t.Parallel()
	replay := filepath.Join(t.TempDir(), "arena.replay")
	got := invokeJSON(t, exitOK, "demo", "--gateways", "2", "--bots", "3", "--duration", "500ms", "--loss", "0.1", "--record", replay)
	if got["converged"] != 3.0 || got["gateways"] != 2.0 || got["resumed"] != 0.0 {
		t.Errorf("got %v", got)
	}
	invoke(t, exitOK, "replay", "info", replay)
}

func TestTheDemosBotsResumeWhenTheirGatewayIsKilled(t *testing.T) {
	t.Parallel()
	got := invokeJSON(t, exitOK, "demo", "--gateways", "2", "--kill", "gateway", "--transport", "websocket", "--bots", "3", "--duration", "1s")
	if resumed, _ := got["resumed"].(float64); got["converged"] != 3.0 || resumed < 1 {
		t.Errorf("got %v", got)
	}
}

func TestTheDemosWorldGoesOnWhenOneOfItsServersIsKilled(t *testing.T) {
	t.Parallel()
	got := invokeJSON(t, exitOK, "demo", "--servers", "3", "--gateways", "1", "--kill", "server", "--bots", "3", "--duration", "1s")
	handovers, _ := got["handovers"].(float64)
	recovery, _ := got["recovery_seconds"].(float64)
	if got["converged"] != 3.0 || got["servers"] != 3.0 || got["doubled_actors"] != 0.0 || got["lost_actors"] != 0.0 || handovers == 0 || recovery == 0 {
		t.Errorf("got %v", got)
	}
}

func TestTheDemoSaysWhyItsGameServerDidNotStart(t *testing.T) {
	t.Parallel()
	if got := invoke(t, exitFailed, "demo", "--gateways", "1", "--policy", filepath.Join(t.TempDir(), "none.yaml")); !strings.Contains(got.stderr, "none.yaml") {
		t.Errorf("got %+v", got)
	}
}
