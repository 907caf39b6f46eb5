package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSimCountsRunsFramesAndViolations(t *testing.T) {
	got := invokeJSON(t, exitOK, "sim", "--seed", "5", "--runs", "3", "--with", "loss,calls", "--without", "crowd,marathon")
	if frames, _ := got["frames"].(float64); got["runs"] != 3.0 || got["violations"] != 0.0 || frames < 100 {
		t.Errorf("got %v", got)
	}
}

func TestSimTracesAndRecordsOneRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "run.json")
	got := invoke(t, exitOK, "sim", "--runs", "1", "--trace", "--record", file)
	recorded, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(recorded), `"packets"`) || !strings.Contains(got.stderr, "client 0 joins") {
		t.Errorf("got %v, %d bytes recorded, and %d traced", err, len(recorded), len(got.stderr))
	}
}

func TestSimRefusesFlagsThatMakeNoSense(t *testing.T) {
	for word, args := range map[string][]string{"--runs": {"--runs", "0"}, "luck": {"--with", "luck"}, "--runs 1": {"--trace"}} {
		if got := invoke(t, exitUsage, append([]string{"sim"}, args...)...); !strings.Contains(got.stderr, word) {
			t.Errorf("%q gave %q", args, got.stderr)
		}
	}
}
