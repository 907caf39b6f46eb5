package api

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// writeTree returns a new directory with the files, which it takes by path.
func writeTree(t *testing.T, files map[string]string) string {
	dir, tree := t.TempDir(), fstest.MapFS{}
	for path, text := range files {
		tree[path] = &fstest.MapFile{Data: []byte(text)}
	}
	must(0, os.CopyFS(dir, tree))
	return dir
}

// A spy keeps what would fail a test.
type spy struct {
	testing.TB
	failure string
}

func (s *spy) Error(args ...any) { s.failure += fmt.Sprint(args...) }

const unreleased = "# Changelog\n\n## Unreleased\n\n"

func TestALostFeatureFailsUntilAnUpgradeStepNamesIt(t *testing.T) {
	for changelog, passes := range map[string]bool{
		"### Upgrading\n- `--bots` is gone.":                        true,
		"### Upgrading: the command\r\n- Drop `demo --bots 3`.\r\n": true,
		"":                                      false,
		"### Upgrading\n- --bots is gone.":      false,
		"### Upgrading\n- `--bots-max` is new.": false,
		"### Upgrading\n\n### New\n- `--bots`":  false,
		"## 1.0\n\n### Upgrading\n- `--bots`":   false,
	} {
		dir := writeTree(t, map[string]string{"CHANGELOG.md": unreleased + changelog, "api/flags.txt": "demo --bots\r\ndemo --seed\r\n"})
		got := &spy{TB: t}
		Check(got, dir+"/api/flags.txt", []string{"demo --seed", "demo --new"}, `(--\w+)`)
		if passes && got.failure != "" || !passes && !strings.HasSuffix(got.failure, ":\n\t`--bots`: the last release had demo --bots") {
			t.Errorf("with the changelog %q, the failure is %q", changelog, got.failure)
		}
	}
}

func TestWhatStoredFilesRelyOnMayOnlyLoosen(t *testing.T) {
	for features, passes := range map[string]bool{
		"key,max >= 9,min <= 1":     true,
		"key,max >= 1e3,min <= 0.5": true,
		"max >= 9,min <= 1":         false,
		"key,max >= 8,min <= 1":     false,
		"key,max >= 9,min <= 2":     false,
		"key,other >= 10,min <= 1":  false,
	} {
		dir := writeTree(t, map[string]string{"CHANGELOG.md": unreleased + "### Upgrading\n`key`", "api/keys.txt": "key\nmax >= 9\nmin <= 1\n"})
		got := &spy{TB: t}
		CheckStored(got, dir+"/api/keys.txt", strings.Split(features, ","))
		if (got.failure == "") != passes {
			t.Errorf("with the features %q, the failure is %q", features, got.failure)
		}
	}
}

func TestAReleaseReplacesARecord(t *testing.T) {
	t.Setenv("REPGRAPH_RELEASE", "1")
	path := writeTree(t, map[string]string{"keys.txt": "b\n"}) + "/keys.txt"
	CheckStored(t, path, []string{"c", "b", "a", "c"})
	if got := readText(t, path); got != "a\nb\nc\n" {
		t.Errorf("the record is %q", got)
	}
}
