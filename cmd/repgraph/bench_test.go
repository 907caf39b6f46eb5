package main

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func smallBench(flags ...string) []string {
	return append([]string{"bench", "--scale", "0.05", "--frames", "10", "--workers", "1"}, flags...)
}

func TestBenchPrintsItsFiguresAsJSON(t *testing.T) {
	got := invokeJSON(t, exitOK, smallBench("--workload", "crowd")...)
	if got["workload"] != "crowd" || got["engine"] != "repgraph" || got["verified"] != true || got["connections"] != 25.0 || got["frames"] != 10.0 {
		t.Errorf("got %v", got)
	}
	for _, key := range []string{
		"frame_ms_p50", "frame_ms_p99", "updates_per_frame", "packets_per_frame",
		"bytes_per_connection_frame", "allocs_per_frame", "peak_rss_mib",
	} {
		if _, ok := got[key].(float64); !ok {
			t.Errorf("%s is %v", key, got[key])
		}
	}
}

func TestBenchShowsTwoPoliciesSideBySide(t *testing.T) {
	wide, narrow := policyFile(t, "defaults: {cull_distance: 150}"), policyFile(t, "defaults: {cull_distance: 50}")
	args := smallBench("--policy", wide, "--policy", narrow)

	text := invoke(t, exitOK, args...).stdout
	for _, want := range []string{regexp.QuoteMeta(wide) + " +" + regexp.QuoteMeta(narrow), `bytes a connection and frame +[\d.]+ +[\d.]+ \(-\d+%\)`} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("nothing matches %s in:\n%s", want, text)
		}
	}
	results, _ := invokeJSON(t, exitOK, args...)["results"].([]any)
	if len(results) != 2 || results[0].(map[string]any)["policy"] != wide || results[1].(map[string]any)["policy"] != narrow {
		t.Errorf("got %v", results)
	}
}

func TestBenchWritesAProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cpu.prof")
	invoke(t, exitOK, smallBench("--cpuprofile", path)...)
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	if profile, err := io.ReadAll(unzipped); err != nil || !strings.Contains(string(profile), "nanoseconds") {
		t.Errorf("not a CPU profile: %q, %v", profile, err)
	}
}

func TestBenchRefusesBadFlagsWithStatusTwo(t *testing.T) {
	for flags, want := range map[string]string{
		"--workload royal":                     `"royale"`,
		"--frames 0":                           "frames",
		"--workers=-1":                         "workers",
		"--loss 0.9":                           "loss",
		"--loss NaN":                           "loss",
		"--scale 0":                            "scale",
		"--workload crowd --connections 501":   "too few",
		"--policy a --policy b --cpuprofile c": "one policy",
	} {
		if got := invoke(t, exitUsage, strings.Fields("bench "+flags)...); !strings.Contains(got.stderr, want) {
			t.Errorf("%s: %q lacks %q", flags, got.stderr, want)
		}
	}
}

func TestBenchFailsOnAPolicyThatItCannotRead(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.yaml")
	if got := invoke(t, exitFailed, smallBench("--policy", missing)...); !strings.Contains(got.stderr, "missing.yaml") {
		t.Errorf("got %q", got.stderr)
	}
}
