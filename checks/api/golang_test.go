package api

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestAPIOfTheGoPackages(t *testing.T) {
	skipOutsideTheScript(t)
	released := checkOutRelease(t, ":!benchmarks", ":!checks", ":!cmd", ":!examples", ":!scripts")
	breakages := goBreakages(t, released, root)
	for _, b := range breakages {
		t.Log(b.change)
	}
	if err := requireUpgradeSteps(readText(t, root+"/CHANGELOG.md"), breakages); err != nil {
		t.Error(err)
	}
}

// goBreakages returns what apidiff finds incompatible between two copies of the module.
func goBreakages(t *testing.T, before, after string) (breakages []breakage) {
	t.Helper()
	apidiff, exports := os.Getenv("REPGRAPH_APIDIFF"), filepath.Join(t.TempDir(), "exports")
	run(t, before, "env", "GOFLAGS="+os.Getenv("GOFLAGS")+" '"+unoptimized+"'", apidiff, "-m", "-w", exports, module)
	for line := range strings.Lines(run(t, after, apidiff, "-m", "-incompatible", exports, module)) {
		change := strings.TrimSpace(strings.TrimPrefix(line, "- "))
		breakages = append(breakages, breakage{goName(change), change})
	}
	return breakages
}

var receiverMarks = regexp.MustCompile(`[(*)]|\[.*?\]`)

// goName returns what a line of apidiff is about, as a user writes it: a package's
// last element, package.Name, or Type.Member.
func goName(change string) string {
	subject, _, _ := strings.Cut(change, ":")
	subject, _, _ = strings.Cut(receiverMarks.ReplaceAllString(subject, ""), ",") // ", method set of T"
	parts := strings.Split(subject[strings.LastIndex(subject, "/")+1:], ".")
	return strings.Join(parts[max(0, len(parts)-2):], ".")
}

func TestAPIBreakInGoFailsUntilAnUpgradeStepNamesIt(t *testing.T) {
	skipOutsideTheScript(t)
	goMod := "module " + module + "\ngo 1.26\n"
	breakages := goBreakages(t, writeTree(t, map[string]string{
		"go.mod":          goMod,
		"a/a.go":          "package a; func Gone() {}; func Kept() {}; type T[E any] struct{ Field int }; func (*T[E]) Method() {}",
		"a/old/old.go":    "package old",
		"internal/b/b.go": "package b; func Private() {}",
	}), writeTree(t, map[string]string{
		"go.mod": goMod,
		"a/a.go": "package a; func New() {}; func Kept() {}; type T[E any] struct{ Field bool }",
	}))
	steps := "`a.Gone` `T.Field` `T.Method` `a/old`"
	check := func(steps string) error { return requireUpgradeSteps(unreleased+"### Upgrading\n"+steps, breakages) }
	if err := check(steps); err != nil {
		t.Error(err)
	}
	for step := range strings.FieldsSeq(steps) {
		if got := fmt.Sprint(check(strings.Replace(steps, step, "", 1))); strings.Count(got, "\n") != 1 {
			t.Errorf("without %s, want one break, and got: %s", step, got)
		}
	}
}
