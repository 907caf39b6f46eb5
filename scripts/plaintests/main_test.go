package main

import (
	"os"
	"path/filepath"
	"testing"
)

func packageWith(t *testing.T, source string) (dir string) {
	dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "p_test.go"), []byte("package p\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOnlyTestsThatCanSeeTheDetectorAndTheirNamesakesRunWithoutIt(t *testing.T) {
	asking := packageWith(t, `
		func TestDirect() { if raceEnabled {} }
		func TestThroughHelpers() { size() }
		func TestUnaware() { loop() }
		func loop() { loop() }
		func size() { racing() }
		func racing() { setting("-race") }`)
	namesake := packageWith(t, `func TestDirect() {}`)
	unaware := packageWith(t, `func TestOther() { size() }`)

	got, err := find([]string{asking, namesake, unaware})
	if want := "^(TestDirect|TestThroughHelpers)$ " + asking + " " + namesake; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
