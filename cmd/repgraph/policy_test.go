package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/policies"
)

func policyFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "p.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPolicyCheckPrintsClassesResolved(t *testing.T) {
	path := policyFile(t, "classes: {Chest: {frequency: 0.1, cull_distance: 60}, Sun: {route: [], cull_distance: none, close_frames: never}}")

	got := invokeJSON(t, exitOK, "policy", "check", path)
	text := strings.Join(strings.Fields(invoke(t, exitOK, "policy", "check", path).stdout), " ")

	for name, want := range map[string]string{"Chest": "world 300 60 4", "Sun": "[] 1 none never"} {
		c := got["classes"].(map[string]any)[name].(map[string]any)
		if row := fmt.Sprintf("%v %v %v %v", c["route"], c["period_frames"], c["cull_distance"], c["close_frames"]); row != want {
			t.Errorf("%s is %q, want %q", name, row, want)
		}
		if !strings.Contains(text, name+" "+want) {
			t.Errorf("%q lacks %s %s", text, name, want)
		}
	}
	if got["tick_rate"] != 30.0 {
		t.Errorf("the tick rate is %v", got["tick_rate"])
	}
}

func TestPolicyCheckListsEveryError(t *testing.T) {
	path := policyFile(t, "tick_rte: 30\nup: x")
	if got := invoke(t, exitFailed, "policy", "check", path); got.stdout != "" || !strings.Contains(got.stderr, path+":2:5: up is") {
		t.Errorf("got %+v", got)
	}
	if got := invokeJSON(t, exitFailed, "policy", "check", path); len(got["errors"].([]any)) != 2 || got["error"] == nil {
		t.Errorf("got %v", got)
	}
	if got := invokeJSON(t, exitFailed, "policy", "check", path+".gone"); !strings.Contains(got["error"].(string), ".gone") {
		t.Errorf("got %v", got)
	}
}

func TestPolicyCheckFailsOnWarningsOnlyIfStrict(t *testing.T) {
	path := policyFile(t, "defaults: {frequency: 99}")
	if got := invoke(t, exitOK, "policy", "check", path); !strings.Contains(got.stderr, ":1:23: warning:") {
		t.Errorf("got %+v", got)
	}
	invoke(t, exitFailed, "policy", "check", "--strict", path)
}

func TestPolicyCheckStandsInForWhatTheGameSupplies(t *testing.T) {
	path := policyFile(t, "nodes: {a: provided, b: {type: floors, height: 4}, c: {type: filter, predicate: sight}}")
	invoke(t, exitFailed, "policy", "check", path)
	invoke(t, exitOK, "policy", "check", path, "--node-type", "floors", "--predicate", "sight")
}

func TestPolicyInitWritesEachTemplateAndOverwritesNothing(t *testing.T) {
	help := invoke(t, exitOK, "policy", "init", "--help").stdout
	for _, name := range policies.Names() {
		path := filepath.Join(t.TempDir(), "p.yaml")
		invoke(t, exitOK, "policy", "init", "--template", name, path)
		invoke(t, exitFailed, "policy", "init", path)
		invoke(t, exitOK, "policy", "check", "--strict", path)
		if written, _ := os.ReadFile(path); string(written) != invoke(t, exitOK, "policy", "init", "-t", name).stdout {
			t.Errorf("%s was written as\n%s", name, written)
		}
		if !strings.Contains(help, name) {
			t.Errorf("the help omits %s", name)
		}
	}
}

func TestPolicySchemaIsAJSONSchema(t *testing.T) {
	if got := invokeJSON(t, exitOK, "policy", "schema"); got["$schema"] == nil {
		t.Errorf("got %v", got)
	}
}
