package api

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/repgraph/repgraph"

// unoptimized saves time on the release's code, which no build cache has. It leaves
// alone the packages that that code imports from other modules.
const unoptimized = "-gcflags=-N -l -dwarf=false"

// skipOutsideTheScript skips a test that needs the tools or the time of scripts/api.
func skipOutsideTheScript(t *testing.T) {
	t.Helper()
	if os.Getenv("REPGRAPH_APIDIFF") == "" {
		t.Skip("run scripts/api for this test")
	}
}

// run returns a command's standard output, and ends the test if it fails.
func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	var problems strings.Builder
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir, command.Stderr = dir, &problems
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &problems)
	}
	return string(out)
}

// checkOutRelease returns a new directory with those of the last release's files
// that Git's pathspecs match.
func checkOutRelease(t *testing.T, pathspecs ...string) string {
	t.Helper()
	commit := strings.TrimSpace(readText(t, root+"/api/release"))
	if err := exec.CommandContext(t.Context(), "git", "cat-file", "-e", commit).Run(); err != nil {
		t.Fatalf(`this clone lacks the last release, commit %s, which api/release names; if it is shallow, run "git fetch --unshallow" (git: %v)`, commit, err)
	}
	dir, archive := t.TempDir(), filepath.Join(t.TempDir(), "release.tar")
	run(t, root, "git", append([]string{"archive", "-o", archive, commit}, pathspecs...)...)
	run(t, dir, "tar", "-xf", archive)
	return dir
}

// The examples in JavaScript are left out, since what they have built speaks their
// own release's wire protocol.
func TestAPIStillServesTheReleasedExamples(t *testing.T) {
	skipOutsideTheScript(t)
	dir := checkOutRelease(t, "examples", ":!examples/browser", ":!examples/node-service")
	for _, name := range []string{"go.mod", "go.sum"} {
		must(0, os.WriteFile(filepath.Join(dir, name), must(os.ReadFile(filepath.Join(root, name))), 0o666))
	}
	run(t, dir, "go", "mod", "edit", "-module=example.com/released", "-require="+module+"@v0.0.0", "-replace="+module+"="+must(filepath.Abs(root)))
	t.Log("\n" + run(t, dir, "go", "test", "-vet=off", unoptimized, "./..."))
}
