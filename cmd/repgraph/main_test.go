package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// An outcome is what one command line printed and returned.
type outcome struct {
	status         int
	stdout, stderr string
}

// invoke runs a command line, which must end with this exit status.
func invoke(t *testing.T, status int, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	got := outcome{run(t.Context(), args, &stdout, &stderr), stdout.String(), stderr.String()}
	if got.status != status {
		t.Fatalf("%q: exit status %d, want %d\n%s%s", args, got.status, status, got.stdout, got.stderr)
	}
	return got
}

// invokeJSON adds --json, and returns the one object that must be printed.
func invokeJSON(t *testing.T, status int, args ...string) (object map[string]any) {
	t.Helper()
	got := invoke(t, status, append(slices.Clone(args), "--json")...)
	if err := json.Unmarshal([]byte(got.stdout), &object); err != nil || object == nil {
		t.Fatalf("%q did not print one object: %v\n%s", args, err, got.stdout)
	}
	if !slices.Contains(args, "--help") {
		logLines(t, got.stderr)
	}
	return object
}

type logLine struct{ Level, Message, Time string }

// logLines parses what was printed on standard error, which must be JSON lines.
func logLines(t *testing.T, stderr string) (lines []logLine) {
	t.Helper()
	for text := range strings.Lines(stderr) {
		var line logLine
		if err := json.Unmarshal([]byte(text), &line); err != nil || line.Level == "" || line.Time == "" {
			t.Fatalf("%q is not a line of a JSON log: %v", text, err)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestWithJSONEveryLineOnStandardErrorIsJSON(t *testing.T) {
	badPolicy := filepath.Join(t.TempDir(), "bad.yaml")
	if err := os.WriteFile(badPolicy, []byte("up: sideways\ntick_rate: fast\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args        []string
		status      int
		level, text string
	}{
		{[]string{"polcy"}, exitUsage, "error", "--help"},
		{[]string{"serve", "--policy", badPolicy}, exitFailed, "error", "sideways"},
		{[]string{"policy", "check", badPolicy}, exitFailed, "error", "sideways"},
		{[]string{"sim", "--runs", "1", "--trace"}, exitOK, "trace", "client 0 joins"},
		{smallBench(), exitOK, "info", "timing"},
	} {
		lines := logLines(t, invoke(t, c.status, append(c.args, "--json")...).stderr)
		if !slices.ContainsFunc(lines, func(l logLine) bool { return l.Level == c.level && strings.Contains(l.Message, c.text) }) {
			t.Errorf("%q logged no %s with %q: %v", c.args, c.level, c.text, lines)
		}
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	paths := []string{""}
	for _, command := range kong.Must(new(commandLine)).Model.Leaves(true) {
		paths = append(paths, command.Path())
	}
	for _, path := range paths {
		help := invoke(t, exitOK, append(strings.Fields(path), "--help")...).stdout
		if _, example, _ := strings.Cut(help, "Example"); !strings.Contains(example, "repgraph "+path) {
			t.Errorf("the help of %q has no example:\n%s", path, help)
		}
	}
}

func TestWrongUsageIsStatusTwoAndPointsToTheHelp(t *testing.T) {
	for _, args := range [][]string{{"polcy"}, {"--nope"}, {"policy"}, {"policy", "check"}, {"policy", "init", "-t", "racing"}} {
		if got := invoke(t, exitUsage, args...); got.stdout != "" || !strings.Contains(got.stderr, "--help") {
			t.Errorf("%q gave %+v", args, got)
		}
		if got := invokeJSON(t, exitUsage, args...); got["error"] == nil {
			t.Errorf("%q gave %v", args, got)
		}
	}
}

func TestHelpWithJSONLeavesStandardOutputToTheObject(t *testing.T) {
	if got := invokeJSON(t, exitOK, "--help"); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestTheVersionNeedsNoCommand(t *testing.T) {
	version, _ := invokeJSON(t, exitOK, "--version")["version"].(string)
	if got := invoke(t, exitOK, "--version").stdout; version == "" || got != "repgraph "+version+"\n" {
		t.Errorf("got %q and %q", got, version)
	}
}
