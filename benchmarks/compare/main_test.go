package main

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for the program when it starts itself.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == childCommand {
		main()
	}
	m.Run()
}

func invoke(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	if got := run(t.Context(), args, &out, &errs); got != status {
		t.Fatalf("%q: exit status %d, want %d\n%s", args, got, status, &errs)
	}
	return out.String(), errs.String()
}

func TestWithoutNodeTheOtherEnginesRunAndTheTableSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	dir := t.TempDir()
	table, progress := invoke(t, 0, "--out", dir, "--quick", "--only", "crowd")
	for _, want := range []string{"| bare loop |", "| polling |", "| repgraph, 1 worker |", "| repgraph, 2 workers |", "Colyseus was skipped", "quick run"} {
		if !strings.Contains(table, want) {
			t.Errorf("the table lacks %q:\n%s", want, table)
		}
	}
	if !strings.Contains(progress, `"node"`) {
		t.Errorf("the cause was not given:\n%s", progress)
	}
	if again, _ := invoke(t, 0, "--out", dir, "--redraw"); again != table {
		t.Errorf("redrawn, the table is:\n%s", again)
	}
}

func TestRedrawingGivesRatiosAndAPointForEachResult(t *testing.T) {
	var r report
	for _, j := range plan(options{rounds: 1}) {
		ms := float64(j.Conns) / 100
		if j.Engine == polling {
			ms *= 7
		}
		r.Rows = append(r.Rows, row{j, figures{FrameP50: ms, Bytes: 1234}})
	}
	dir := t.TempDir()
	if err := r.save(dir); err != nil {
		t.Fatal(err)
	}
	if table, _ := invoke(t, 0, "--out", dir, "--redraw"); !strings.Contains(table, "| polling | 35.0 | 7.00 | 1,234 |") {
		t.Errorf("crowd's polling row is wrong:\n%s", table)
	}
	for _, part := range []string{againstConnections, againstActors} {
		var image struct {
			Points []struct{} `xml:"circle"`
			Lines  []struct{} `xml:"polyline"`
		}
		text, err := os.ReadFile(filepath.Join(dir, part+".svg"))
		if err == nil {
			err = xml.Unmarshal(text, &image)
		}
		if err != nil || len(image.Points) != len(r.part(part)) || len(image.Lines) != 4 {
			t.Errorf("%s: %d points and %d lines, error %v", part, len(image.Points), len(image.Lines), err)
		}
	}
}

func TestOnlyRunsTheNamedWorkloadsOnTheEnginesThatCanPlayThem(t *testing.T) {
	var got []string
	for _, j := range plan(options{rounds: 1, only: []string{"game", "siege"}}) {
		got = append(got, j.Workload+" "+j.Engine)
	}
	want := []string{"game repgraph", "game repgraph", "game polling", "game colyseus", "siege repgraph", "siege repgraph"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOneSlowRoundDoesNotMoveAFigure(t *testing.T) {
	if got := medians([]figures{{FrameP50: 90}, {FrameP50: 1}, {FrameP50: 2}}); got.FrameP50 != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestWrongUsageIsStatusTwo(t *testing.T) {
	for _, args := range [][]string{{"--rounds", "0"}, {"--skip", "mmmo"}, {"--skip", "table,plots"}, {"--only", "plots"}, {"--only", "game", "--skip", "game"}, {"--nope"}, {"royale"}} {
		if _, stderr := invoke(t, 2, args...); stderr == "" {
			t.Errorf("%q was refused in silence", args)
		}
	}
}

func TestRedrawingNeedsResults(t *testing.T) {
	invoke(t, 1, "--out", t.TempDir(), "--redraw")
}
