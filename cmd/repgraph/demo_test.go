package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheDemosBotsConvergeOverEachTransport(t *testing.T) {
	for _, transport := range []string{"udp", "websocket", "webtransport"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			got := invokeJSON(t, exitOK, "demo", "--transport", transport, "--bots", "3", "--duration", "500ms", "--loss", "0.1")
			if got["bots"] != 3.0 || got["converged"] != 3.0 {
				t.Errorf("got %v", got)
			}
			for _, key := range []string{"frames", "frame_ms_p50", "bytes_per_connection_frame"} {
				if _, ok := got[key].(float64); !ok {
					t.Errorf("%s is %v", key, got[key])
				}
			}
		})
	}
}

func TestADemoWhoseBotsCannotConvergeFails(t *testing.T) {
	got := invoke(t, exitFailed, "demo", "--bots", "2", "--duration", "50ms", "--loss", "1", "--settle", "50ms")
	if !strings.Contains(got.stdout, "0 of 2 bots match") || !strings.Contains(got.stdout, "bot-1: it has not finished joining") {
		t.Errorf("got %+v", got)
	}
}

func TestTheDemoNamesABadFlag(t *testing.T) {
	for _, flag := range []string{
		"--bots=0", "--duration=0s", "--loss=20", "--loss=NaN", "--latency=-1s", "--transport=tcp", "--settle=-1s",
		"--gateways=-1", "--kill=gateway", "--kill=bot", "--world=arena",
	} {
		if name, _, _ := strings.Cut(flag, "="); !strings.Contains(invoke(t, exitUsage, "demo", flag).stderr, name) {
			t.Errorf("the error for %s does not name it", flag)
		}
	}
}

func TestTheDemoNamesTheLineOfAPolicyThatDoesNotFit(t *testing.T) {
	file := filepath.Join(t.TempDir(), "game.yaml")
	if err := os.WriteFile(file, []byte("classes:\n  Chesst: {cull_distance: 5}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := invoke(t, exitFailed, "demo", "--policy", file).stderr; !strings.Contains(got, "game.yaml:2:") || !strings.Contains(got, "Chesst") {
		t.Errorf("got %s", got)
	}
}
