package imports

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/repgraph/repgraph/"

// list returns, for each of the module's packages, one of the lists that
// "go list" has for it. Paths are relative to the module where they can be.
func list(t *testing.T, field string) map[string][]string {
	t.Helper()
	dependOnTheTree(t)
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, module+"...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	packages := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		paths := strings.Fields(line)
		packages[paths[0]] = paths[1:]
	}
	if len(packages["./graph"]) == 0 {
		t.Fatalf("go list found no graph package:\n%s", out)
	}
	return packages
}

// dependOnTheTree reads every directory, so that "go test", which cannot see what
// "go list" reads, does not reuse a result from before a file changed.
func dependOnTheTree(t *testing.T) {
	t.Helper()
	const root = "../.."
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root && entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// within reports whether a package is one of the roots, or below one.
func within(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func TestImportsPointOneWay(t *testing.T) {
	allowed := map[string][]string{
		"./spatial": {},
		"./graph":   {"./spatial", "./internal/suggest", "./internal/prefetch", "./internal/workers", "./internal/cull", "./internal/fastpath", "./internal/guard", "./internal/bucket"},
		"./nodes":   {"./graph", "./spatial", "./internal/suggest"},
		"./policy":  {"./nodes", "./graph", "./spatial", "./internal/suggest", "./internal/guard"},
		"./netcore": {"./internal/bucket"},
		"./replication": {
			"./policy", "./nodes", "./graph", "./spatial", "./netcore", "./internal",
		},
	}
	for path, imports := range list(t, "Imports") {
		for _, imported := range imports {
			for root, others := range allowed {
				if within(path, root) && within(imported, ".") && !within(imported, root) && !within(imported, others...) {
					t.Errorf("%s imports %s", path, imported)
				}
			}
		}
	}
}

func TestThePartsOfLayoutKeepApart(t *testing.T) {
	const layout = "./internal/layout"
	forbidden := map[string][]string{
		layout:              {layout + "/shadow", layout + "/mirror", layout + "/dynamic"},
		layout + "/shadow":  {layout + "/mirror", layout + "/dynamic"},
		layout + "/mirror":  {layout + "/shadow", layout + "/dynamic"},
		layout + "/dynamic": {layout + "/shadow"},
	}
	linked := list(t, "Deps")
	for path, others := range forbidden {
		if len(linked[path]) == 0 {
			t.Errorf("there is no package %s", path)
		}
		for _, dep := range linked[path] {
			if within(dep, others...) || within(dep, "./replication", "./graph") {
				t.Errorf("%s links %s", path, dep)
			}
		}
	}
}

func TestBenchmarksAndExamplesDriveTheServerByItsPublicAPI(t *testing.T) {
	// None of these reaches into a server: they are worlds to play, spelling
	// hints, and the packet layer for clients that only ack.
	allowed := map[string][]string{
		"./benchmarks":          {"./cmd/repgraph/arena", "./benchmarks/workload", "./internal/suggest", "./internal/flow"},
		"./examples":            {},
		"./cmd/repgraph/arena":  {},
		"./benchmarks/workload": {},
	}
	for path, imports := range list(t, "Imports") {
		for root, others := range allowed {
			for _, imported := range imports {
				if within(path, root) && within(imported, "./internal") && !within(imported, others...) {
					t.Errorf("%s imports %s, and must use only the public API", path, imported)
				}
			}
		}
	}
}

func TestOnlyLayoutAndPrefetchImportUnsafe(t *testing.T) {
	// Prefetch takes addresses only to hint, and the service's messages are generated.
	allowed := []string{"./internal/layout", "./internal/prefetch", "./cmd/repgraph/internal/service/pb"}
	for path, imports := range list(t, "Imports") {
		if slices.Contains(imports, "unsafe") && !within(path, allowed...) {
			t.Errorf("%s imports unsafe", path)
		}
	}
}

func TestTheGraphAndItsNodesAndPoliciesLinkNoNetworkLibrary(t *testing.T) {
	linked := list(t, "Deps")
	for _, path := range []string{"./spatial", "./graph", "./nodes", "./policy"} {
		for _, dep := range linked[path] {
			if dep == "net" || within(dep, "./netcore", "net/http", "crypto/tls", "golang.org/x/net") {
				t.Errorf("%s links %s", path, dep)
			}
		}
	}
}

func TestATransportsLibrariesReachOnlyThoseWhoImportIt(t *testing.T) {
	owners := map[string]string{
		"github.com/flynn/noise":     "./netcore/udp",
		"github.com/coder/websocket": "./netcore/websocket",
		"github.com/quic-go":         "./netcore/webtransport",
		"github.com/golang-jwt":      "./netcore/token",
	}
	for path, deps := range list(t, "Deps") {
		core := within(path, "./replication", "./replay", "./netcore") && !within(path, "./netcore/internal/transporttest")
		for library, owner := range owners {
			links := slices.ContainsFunc(deps, func(dep string) bool { return within(dep, library) })
			if path == owner && !links {
				t.Errorf("%s no longer links %s; update this test", path, library)
			} else if path != owner && links && path != "./checks/browsertest" && // which drives Firefox over a WebSocket
				(core || !slices.Contains(deps, owner)) {
				t.Errorf("%s links %s, which belongs to %s", path, library, owner)
			}
		}
	}
}
