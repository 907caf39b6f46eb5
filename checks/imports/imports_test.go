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

func TestOnlyLayoutPrefetchAndSocketsImportUnsafe(t *testing.T) {
	// Prefetch takes addresses only to hint, udpsock only to pass them to the kernel, and the service's messages are generated.
	allowed := []string{"./internal/layout", "./internal/prefetch", "./internal/udpsock", "./cmd/repgraph/internal/service/pb"}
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

func TestOnlyThoseWhoAskForNATSLinkIt(t *testing.T) {
	for library, owners := range map[string][]string{
		"github.com/nats-io":             {"./cluster", "./cmd/repgraph"},
		"github.com/nats-io/nats-server": {"./cluster/embedded", "./cmd/repgraph"},
	} {
		for path, deps := range list(t, "Deps") {
			links := slices.ContainsFunc(deps, func(dep string) bool { return within(dep, library) })
			if path == owners[0] && !links {
				t.Errorf("%s no longer links %s; update this test", path, library)
			} else if links && !within(path, owners[0]) && path != owners[1] {
				t.Errorf("%s links %s", path, library)
			}
		}
	}
}
