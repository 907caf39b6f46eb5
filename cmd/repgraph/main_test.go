package main

import (
	"bytes"
	"encoding/json"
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
	return object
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
