package api

import (
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Check fails the test unless every line of the record at path is among the
// features, and every feature is in the record. If REPGRAPH_UPDATE_API is set,
// it adds those that are not. It never removes a line.
//
// A line that ends in ">= N" or "<= N" is a limit, which may be loosened: a
// feature that differs only by a greater N, or for "<=" a lesser, keeps it.
//
// The test's name must start with TestAPI, for scripts/api to run it.
func Check(t testing.TB, path string, features []string) {
	t.Helper()
	if err := compare(path, features, os.Getenv("REPGRAPH_UPDATE_API") != ""); err != nil {
		t.Error(err)
	}
}

func compare(path string, features []string, update bool) error {
	name := "api/" + filepath.Base(path)
	if len(features) == 0 {
		return fmt.Errorf("found no features for %s", name)
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	gone, added := missing(recorded, features), without(features, recorded)
	if len(gone) > 0 {
		// Nothing is added, or a mistake would be recorded beside what it broke.
		return errors.Join(
			list("incompatible change: "+name+" promises these, and they are gone (see docs/compatibility.md)", gone),
			list("these are new, and may be what they became", added))
	}
	if !update || len(added) == 0 {
		return list("not yet recorded in "+name+`; to promise these for ever, run "scripts/api update"`, added)
	}
	all := slices.Sorted(slices.Values(append(recorded, added...)))
	return os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666)
}

// missing returns the recorded lines that no feature keeps.
func missing(recorded, features []string) []string {
	return slices.DeleteFunc(without(recorded, features), func(line string) bool {
		return slices.ContainsFunc(features, func(feature string) bool { return loosens(feature, line) })
	})
}

// without returns the lines that are not among the others, in order and once each.
func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(lines))), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

var limit = regexp.MustCompile(`^(.* ([<>])=) (\S+)$`)

func loosens(feature, recorded string) bool {
	now, then := limit.FindStringSubmatch(feature), limit.FindStringSubmatch(recorded)
	if now == nil || then == nil || now[1] != then[1] {
		return false
	}
	var a, b big.Rat
	_, okA := a.SetString(now[3])
	_, okB := b.SetString(then[3])
	return okA && okB && (a.Cmp(&b) > 0) == (now[2] == ">")
}

// list returns an error that shows the lines, or nil if there are none.
func list(heading string, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	return fmt.Errorf("%s:\n\t%s", heading, strings.Join(lines, "\n\t"))
}
