package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBenchPlaysTheDemosCaptureUnderOtherPolicies(t *testing.T) {
	capture, report := filepath.Join(t.TempDir(), "arena.replay"), filepath.Join(t.TempDir(), "report.html")
	invoke(t, exitOK, "demo", "--bots", "3", "--duration", "300ms", "--capture", capture)
	if info := invokeJSON(t, exitOK, "replay", "info", capture); info["capture"] != true {
		t.Errorf("its info is %v", info)
	}
	bench := []string{"bench", "--replay", capture, "--no-suggestions", "--frames", "9"}

	got := invokeJSON(t, exitOK, bench...)
	for key := range invokeJSON(t, exitOK, smallBench()...) {
		if got[key] == nil {
			t.Errorf("it lacks the usual key %s", key)
		}
	}
	if got["workload"] != "replay" || got["frames"] != 9.0 || got["capture"] == nil {
		t.Errorf("got %v", got)
	}

	wide, foggy := policyFile(t, "defaults: {cull_distance: 150}"), policyFile(t, "nodes: {world: {type: filter, predicate: fog}}")
	text := invoke(t, exitOK, append(bench[:4:4], "--policy", wide, "--policy", foggy, "--report", report)...).stdout
	page, err := os.ReadFile(report)
	for _, want := range []string{wide, foggy, "Creature", "never asked the predicate"} {
		if !strings.Contains(text, want) || !strings.Contains(string(page), want) {
			t.Errorf("%q is not in both the report (%v) and:\n%s", want, err, text)
		}
	}
}

func TestBenchRefusesFlagsThatDoNotGoWithAReplay(t *testing.T) {
	file := policyFile(t, "")
	for want, args := range map[string][]string{
		"--workload is for a workload": {"--replay", "a", "--workload", "royale"},
		"are for --replay":             {"--report", "a"},
		"would be replaced":            {"--replay", file, "--report", file},
	} {
		if got := invoke(t, exitUsage, append([]string{"bench"}, args...)...); !strings.Contains(got.stderr, want) {
			t.Errorf("%q: %q lacks %q", args, got.stderr, want)
		}
	}
}
