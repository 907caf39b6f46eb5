package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheDemoGoesOnFromItsSaveWhichNeedsNoGameCodeToRead(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "arena.save")
	first := invokeJSON(t, exitOK, "demo", "--bots", "3", "--duration", "100ms", "--save", file)
	if _, has := first["restored_actors"]; has || first["saved_actors"] != first["actors"] {
		t.Fatalf("got %v", first)
	}

	// Two of the three come back, and are given nothing new.
	second := invokeJSON(t, exitOK, "demo", "--bots", "2", "--duration", "100ms", "--load", file, "--save", file)
	if second["restored_actors"] != first["actors"] || second["saved_actors"] != first["actors"] || second["converged"] != 2.0 {
		t.Errorf("got %v after %v", second, first)
	}

	info := invokeJSON(t, exitOK, "save", "info", file)
	if info["format"] != 1.0 || info["actors"] != first["actors"] || info["players"] != 3.0 || info["classes"].(map[string]any)["Chest"] != 500.0 {
		t.Errorf("got %v", info)
	}
	if text := invoke(t, exitOK, "save", "info", file).stdout; !strings.Contains(text, `3 "Player"`) {
		t.Errorf("got %s", text)
	}
	var dump struct{ Objects []any }
	text := invoke(t, exitOK, "save", "dump", file).stdout
	if err := json.Unmarshal([]byte(text), &dump); err != nil || float64(len(dump.Objects)) != first["actors"] || !strings.Contains(text, `"Name":"bot-3"`) {
		t.Errorf("the dump has %d objects: %v", len(dump.Objects), err)
	}
	if got := invokeJSON(t, exitOK, "save", "dump", file); len(got["objects"].([]any)) != len(dump.Objects) {
		t.Error("with --json, the dump has other objects")
	}
}

func TestWhatIsNoWholeSaveIsNamed(t *testing.T) {
	folder := t.TempDir()
	cut := filepath.Join(folder, "cut.save")
	if err := os.WriteFile(cut, []byte("RGSAVE\r\n\x01"), 0o600); err != nil {
		t.Fatal(err)
	}
	for file, cause := range map[string]string{cut: "ends at byte 9", "save.go": "may not be a save", folder: "not a regular file", "absent.save": "open"} {
		for _, command := range [][]string{{"save", "info"}, {"save", "dump"}, {"demo", "--load"}} {
			if got := invoke(t, exitFailed, append(command, file)...); !strings.Contains(got.stderr, file) || !strings.Contains(got.stderr, cause) || got.stdout != "" {
				t.Errorf("%v %s: got %+v", command, file, got)
			}
		}
	}
}
