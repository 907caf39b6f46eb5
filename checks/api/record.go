package api

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Check fails the test for each line of the record at path that is not among the
// features, unless an upgrade step in the changelog names it. A line's name is the
// first group that the pattern captures in it, or else the whole line.
func Check(t testing.TB, path string, features []string, namePattern string) {
	t.Helper()
	var breakages []breakage
	for _, line := range lostLines(t, path, features) {
		breakages = append(breakages, breakage{nameIn(line, namePattern), "the last release had " + line})
	}
	changelog := readText(t, filepath.Join(filepath.Dir(path), "..", "CHANGELOG.md"))
	if err := requireUpgradeSteps(changelog, breakages); err != nil {
		t.Error(err)
	}
}

// CheckStored is [Check] for what users store, where no upgrade step excuses a loss.
func CheckStored(t testing.TB, path string, features []string) {
	t.Helper()
	heading := "stored files rely on these lines of api/" + filepath.Base(path) + ", which no longer hold"
	if err := list(heading, lostLines(t, path, features)); err != nil {
		t.Error(err)
	}
}

// lostLines returns the lines of a record that no feature keeps. During
// "scripts/api release", it then replaces the record by the features.
func lostLines(t testing.TB, path string, features []string) []string {
	t.Helper()
	recorded := strings.Split(strings.TrimSpace(readText(t, path)), "\n")
	if os.Getenv("REPGRAPH_RELEASE") != "" {
		text := strings.Join(slices.Compact(slices.Sorted(slices.Values(features))), "\n") + "\n"
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return missing(recorded, features)
}

func missing(recorded, features []string) []string {
	return slices.DeleteFunc(slices.Clone(recorded), func(line string) bool {
		return slices.Contains(features, line) || slices.ContainsFunc(features, func(feature string) bool { return loosens(feature, line) })
	})
}

var limit = regexp.MustCompile(`^(.* ([<>])=) (\S+)$`)

// loosens reports whether two lines differ only in a limit, written ">= N" or "<= N"
// at the end, and the feature's is the looser: a greater N, or for "<=" a lesser.
func loosens(feature, recorded string) bool {
	present, released := limit.FindStringSubmatch(feature), limit.FindStringSubmatch(recorded)
	if present == nil || released == nil || present[1] != released[1] {
		return false
	}
	a, errA := strconv.ParseFloat(present[3], 64)
	b, errB := strconv.ParseFloat(released[3], 64)
	return errA == nil && errB == nil && (a > b) == (present[2] == ">")
}

func nameIn(line, pattern string) string {
	for i, group := range regexp.MustCompile(pattern).FindStringSubmatch(line) {
		if i > 0 && group != "" {
			return group
		}
	}
	return line
}

func readText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
