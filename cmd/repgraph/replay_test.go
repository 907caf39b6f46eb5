package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const joustReplay = "../../replay/testdata/format1.replay"

// spoiledReplay returns the path of an altered copy of the committed replay.
func spoiledReplay(t *testing.T, spoil func([]byte) []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "joust.replay")
	file, err := os.ReadFile(joustReplay)
	if err == nil {
		err = os.WriteFile(path, spoil(file), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheDemoRecordsAReplayOfItsWholeWorld(t *testing.T) {
	path := filepath.Join(t.TempDir(), "arena.replay")
	demo := invokeJSON(t, exitOK, "demo", "--bots", "2", "--duration", "200ms", "--record", path)
	info := invokeJSON(t, exitOK, "replay", "info", path)
	enters, _ := info["enters"].(map[string]any)
	if info["frames"].(float64) < demo["frames"].(float64) || info["cut_short"] != false || enters["Player"] != 2.0 || enters["Chest"] != 500.0 {
		t.Errorf("got %v", info)
	}
}

func TestADumpIsALineOfJSONForEachEvent(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(invoke(t, exitOK, "replay", "dump", joustReplay).stdout), "\n")
	for _, line := range lines {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	for _, want := range []string{
		`{"frame":2,"event":"change","id":1024,"class":"Knight","fields":{"Health":8,"Log":"Li4=","Pos":{"X":0.5,"Y":0,"Z":0}}}`,
		`{"frame":5,"event":"enter","id":3072,"class":"Shield","parent":2048,"fields":{"Dents":0}}`,
		`{"frame":20,"event":"call","call":"Announce","args":{"Loud":true,"Text":"halt"}}`,
		`{"frame":31,"event":"leave","id":2048,"class":"Knight","reason":"destroyed"}`,
		`{"frame":40,"event":"end"}`,
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no line is %s", want)
		}
	}
}

func TestADumpFromAFrameStartsWithTheWholeWorld(t *testing.T) {
	got := invoke(t, exitOK, "replay", "dump", "--from", "13", "--to", "13", joustReplay).stdout
	if strings.Count(got, `{"frame":13,"event":"enter"`) != 3 || !strings.Contains(got, `"Bag":{"pear":{"Count":2,"Weight":0.25},`) || strings.Contains(got, `"frame":14`) {
		t.Errorf("got %s", got)
	}
	if got := invoke(t, exitFailed, "replay", "dump", "--from", "41", joustReplay).stderr; !strings.Contains(got, "1 to 40") {
		t.Errorf("got %s", got)
	}
}

func TestBothCommandsSayThatAReplayWasCutShort(t *testing.T) {
	path := spoiledReplay(t, func(file []byte) []byte { return file[:len(file)-500] })
	info, dump := invoke(t, exitOK, "replay", "info", path), invoke(t, exitOK, "replay", "dump", path)
	if !strings.Contains(info.stdout, "cut short") || !strings.Contains(dump.stderr, "cut short") || !strings.HasSuffix(dump.stdout, "\"cut_short\":true}\n") {
		t.Errorf("got %+v and %q", info, dump.stderr)
	}
}

func TestADamagedReplayFailsWithItsNameAndThePlace(t *testing.T) {
	path := spoiledReplay(t, func(file []byte) []byte { file[len(file)-500]++; return file })
	for _, command := range []string{"info", "dump"} {
		if got := invoke(t, exitFailed, "replay", command, path).stderr; !strings.Contains(got, "joust.replay: the replay is damaged at byte") {
			t.Errorf("got %s", got)
		}
	}
}
