package policy

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/policy/internal/document"
)

// A Policy is a checked policy file. It never changes, so any number of graphs
// and goroutines can share one.
type Policy struct {
	name       string
	text       []byte
	isDefault  bool
	source     *document.Value
	config     graph.Config
	connection Connection
	groups     []string
	nodes      []*node
	defaults   *class   // for the classes that the file omits
	classes    []*class // the abstract ones too
	predicates map[string]predicate
	warnings   Problems

	predicateClasses map[string]string // of the predicates that are for one class
}

// Connection holds the limits of a connection that a graph has no use for, and
// whatever sends its plans has.
type Connection struct {
	_ struct{}

	// PacketSize is the most bytes in a packet on the wire, from 256 to 1,200.
	// Zero means the sender's default.
	PacketSize int
	// ReliableQueue is the most bytes of reliable messages that may await their
	// acks. Zero means the sender's default.
	ReliableQueue int
}

// Default returns the policy of a game with no file. It has a grid "world" for
// classes with a position, an always_relevant node "everyone" for the others
// until they are owned, and a per_connection node "mine". It gains a group node
// "groups" when an actor is first put in a group, unless the game has added nodes
// of its own by then.
func Default() *Policy {
	const text = "nodes: {world: grid, everyone: always_relevant, mine: per_connection}"
	p, err := Parse("default policy", []byte(text))
	if err != nil {
		panic(err)
	}
	p.isDefault = true
	return p
}

// Load reads a file and gives it to [Parse].
func Load(path string, options ...Option) (*Policy, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, options...)
}

// readFile reads no more than it takes to tell that a file is too large.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, document.MaxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy: %w", err)
	}
	return data, nil
}

// Parse checks a policy in YAML or JSON, which messages call by name. If the
// text is at fault, the error is [Problems].
func Parse(name string, data []byte, options ...Option) (*Policy, error) {
	known, err := newRegistry(options)
	if err != nil {
		return nil, err
	}
	r := reader{registry: known, Policy: &Policy{name: name, text: slices.Clone(data), predicates: known.predicates, predicateClasses: known.predicateClasses}}
	if root := document.Read(data, &r.errors); root != nil {
		r.readFile(root)
	}
	if r.errors.Len() > 0 {
		return nil, problems(name, &r.errors)
	}
	r.warnings = problems(name, r.lint())
	return r.Policy, nil
}

// Source returns what [Parse] was given. The text is nil for the [Default] policy.
func (p *Policy) Source() (name string, text []byte) {
	if p.isDefault {
		return p.name, nil
	}
	return p.name, slices.Clone(p.text)
}

// TickRate returns the frames a second.
func (p *Policy) TickRate() int { return cmp.Or(p.config.TickRate, 30) }

// Warnings returns what is allowed in the file but is likely a mistake.
func (p *Policy) Warnings() []Problem { return slices.Clone(p.warnings) }

// Connection returns the limits that are not for the graph.
func (p *Policy) Connection() Connection { return p.connection }

// Nodes yields the name and type of each node, in the order of the file.
func (p *Policy) Nodes() iter.Seq2[string, string] {
	return func(yield func(name, nodeType string) bool) {
		for _, n := range p.nodes {
			if !yield(n.name, n.kind.name) {
				return
			}
		}
	}
}

// Build returns a new graph that follows the policy. The classes are as for
// [Bind], which is the way to a graph that is to be reloaded or is to have
// nodes made in Go.
func (p *Policy) Build(classes ...Class) (*graph.Graph, error) {
	g, err := graph.New(graph.Config{})
	if err == nil {
		err = Bind(g, classes...).Apply(p)
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}
