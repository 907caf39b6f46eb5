package imports

import (
	"maps"
	"slices"
	"testing"
)

// A rule keeps some packages from importing others. Each path stands for a package
// and all below it, and "." for the whole module.
type rule struct {
	importers, mustNotImport, except []string
}

const (
	store   = "./replication/internal/store"
	send    = "./replication/internal/send"
	replica = "./replication/internal/replica"
)

func paths(list ...string) []string { return list }

// only returns the rule that a package imports nothing of the module's but these.
func only(importer string, allowed ...string) rule {
	return rule{paths(importer), paths("."), append(allowed, importer)}
}

var rules = []rule{
	only("./spatial"),
	only("./graph", "./spatial", "./internal/facts", "./internal/octree", "./internal/suggest", "./internal/prefetch", "./internal/workers", "./internal/cull", "./internal/fastpath", "./internal/guard", "./internal/bucket", "./internal/scratch"),
	only("./nodes", "./graph", "./spatial", "./internal/facts", "./internal/suggest"),
	only("./policy", "./nodes", "./graph", "./spatial", "./internal/facts", "./internal/suggest", "./internal/guard"),
	only("./netcore", "./internal/bucket", "./internal/redact", "./internal/udpsock"),
	only("./replication", "./policy", "./nodes", "./graph", "./spatial", "./netcore", "./internal"),
	only("./cluster", "./replication", "./policy", "./graph", "./spatial", "./netcore", "./internal"),
	only("./predict", "./replication", "./internal/layout", "./internal/wire"),

	// The store, the sender and the replica are three programs over one wire.
	{paths(store), paths("./graph", "./internal/flow", "./netcore", send, replica), nil},
	{paths(send), paths(replica), nil},
	{paths(replica), paths(store, send, "./graph", "./policy"), nil},

	// The foundations, among them wire, schema and layout, know nothing above them.
	{paths("./internal"), paths("./replication", "./replay", "./inspect", "./cluster", "./cmd", "./benchmarks"), nil},
	{paths("./replay", "./inspect", "./policies"), paths("./cmd", "./benchmarks"), nil},

	// These drive a server by its public API. The benchmarks also take spelling
	// hints, and the packet layer and sockets for clients that only ack.
	{paths("./benchmarks"), paths("./internal"), paths("./internal/suggest", "./internal/flow", "./internal/udpsock")},
	{paths("./examples", "./benchmarks/workload"), paths("./internal"), nil},
	{paths("./cmd/repgraph/arena"), paths("./internal"), paths("./internal/introspect")}, // to show the inspector a policy that cannot be read
}

func mayImport(importer, imported string) bool {
	if within(imported, "./checks") {
		return within(importer, "./checks") || importer == "./cmd/repgraph" && within(imported, "./checks/sim", "./checks/shardsim")
	}
	return !slices.ContainsFunc(rules, func(r rule) bool {
		return within(importer, r.importers...) && within(imported, r.mustNotImport...) && !within(imported, r.except...)
	})
}

func TestImportsPointOneWay(t *testing.T) {
	for importer, imports := range list(t, "Imports") {
		for _, imported := range imports {
			if !mayImport(importer, imported) {
				t.Errorf("%s imports %s", importer, imported)
			}
		}
	}
}

// A rule about a package that has moved would hold for ever.
func TestEveryRuleNamesPackagesThatExist(t *testing.T) {
	packages := slices.Collect(maps.Keys(list(t, "Imports")))
	for _, r := range rules {
		for _, root := range slices.Concat(r.importers, r.mustNotImport, r.except, paths("./checks/sim")) {
			if !slices.ContainsFunc(packages, func(path string) bool { return within(path, root) }) {
				t.Errorf("there is no package in %s", root)
			}
		}
	}
}

func TestAnImportAgainstTheDirectionIsRefused(t *testing.T) {
	for importer, imports := range map[string][]string{
		"./spatial":                       {"./internal/bitio"},
		"./graph":                         {"./nodes"},
		"./nodes":                         {"./policy"},
		"./policy":                        {"./replication"},
		"./netcore/udp":                   {"./graph"},
		"./replication":                   {"./replay", "./checks/sim"},
		store:                             {"./graph", "./internal/flow", "./netcore", send, replica},
		send:                              {replica},
		replica:                           {store, send, "./graph", "./policy"},
		"./internal/wire":                 {store, send, replica},
		"./internal/schema":               {store, send, replica},
		"./internal/layout/shadow":        {store, send, replica},
		"./internal/flow":                 {"./replication", "./checks/wiretap", "./cmd/repgraph/arena"},
		"./inspect":                       {"./checks/browsertest", "./benchmarks/workload"},
		"./benchmarks/sockets":            {"./internal/layout"},
		"./examples/cards":                {"./internal/flow"},
		"./cmd/repgraph":                  {"./checks/api"},
		"./cmd/repgraph/internal/service": {"./checks/sim"},
	} {
		for _, imported := range imports {
			if mayImport(importer, imported) {
				t.Errorf("%s may import %s", importer, imported)
			}
		}
	}
}
