package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/internal/introspect"
	"github.com/repgraph/repgraph/internal/redact"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/replication"
)

// Config configures a [Handler]. The zero value serves this machine alone, and
// prints the link that opens the inspector.
type Config struct {
	_ [0]func()

	// Token, of at least 16 bytes, must come with every request for data, as
	// "Authorization: Bearer TOKEN". Empty means that only this machine is served,
	// that the inspector has a random token, and that the metrics need none.
	Token string
	// Announce is given, once, the link that carries a random token: when
	// [Handler.Serve] starts, or else when a request first lacks the token. Nil
	// prints it on standard error.
	Announce func(link string)
	// Logger gets the errors of [Handler.Serve]'s connections, such as a failed TLS
	// handshake, up to 20 in 10 s. With the zero value they go to standard error.
	Logger zerolog.Logger
	// Hosts are the names by which the handler may be reached, besides localhost
	// and IP addresses.
	Hosts []string
	// Timeout is how long a request waits for a world's goroutine, and how long a
	// server may go without a frame and still be ready. Zero means 3 s.
	Timeout time.Duration
	// Ready, if set, must also return true for /readyz to succeed.
	Ready func() bool
	// Registry gets the metrics, and all that it has is served. Nil means a new
	// one, with those of the Go runtime and the process.
	Registry *prometheus.Registry
	// Now is the clock that frames are timed by. Nil means [time.Now].
	Now func() time.Time
}

// Format implements [fmt.Formatter], and hides the token.
func (c Config) Format(f fmt.State, verb rune) {
	type fields Config // without this method
	c.Token = redact.Text(c.Token)
	redact.Print(f, verb, fields(c))
}

// A Handler serves the inspector, metrics and health of any number of worlds. To
// mount it below a path, use [http.StripPrefix].
type Handler struct {
	config    Config
	guard     guard
	routes    *http.ServeMux
	announced sync.Once

	mu        sync.Mutex
	worlds    map[string]*world
	listeners map[string]Listener
	refusal   error // of a policy that was meant for every world
}

// Format implements [fmt.Formatter], since fmt would otherwise print the token that it holds.
func (h *Handler) Format(f fmt.State, verb rune) { h.config.Format(f, verb) }

// A Listener counts what it turns away, as a [netcore.Listener] does.
type Listener interface {
	Rejections() netcore.Rejections
}

// New returns a handler with no worlds.
func New(config Config) (*Handler, error) {
	guard, err := newGuard(config.Token, config.Hosts)
	if err != nil {
		return nil, err
	}
	if config.Timeout < 0 {
		return nil, errors.New("inspect: Timeout is negative; use zero for its default")
	}
	config.Timeout = cmp.Or(config.Timeout, 3*time.Second)
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Announce == nil {
		config.Announce = printLink
	}
	if config.Registry == nil {
		config.Registry = prometheus.NewRegistry()
		config.Registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	}
	h := &Handler{config: config, guard: guard, worlds: map[string]*world{}, listeners: map[string]Listener{}}
	if err := config.Registry.Register(newCollector(h)); err != nil {
		return nil, fmt.Errorf("inspect: give each handler a Registry of its own: %w", err)
	}
	h.routes = h.newRoutes(promhttp.HandlerFor(config.Registry, promhttp.HandlerOpts{}))
	return h, nil
}

// AddServer starts to measure and show a server. Call it before the server runs,
// or on the goroutine that steps it. It takes the place of any other probe.
func (h *Handler) AddServer(name string, s *replication.Server) error {
	if s == nil {
		return errors.New("inspect: the server is nil")
	}
	return h.add(&world{name: name, server: s, graph: s.Graph(), do: s.Do, directory: serverDirectory{s, s.Tools(introspect.Key{})}})
}

// AddGraph is [Handler.AddServer] for a bare graph. Do must have its argument run
// between steps, by the goroutine that steps the graph or under the lock that
// guards it. It may block, and may drop the argument once the world has ended.
// It is not called again until the last argument has run.
func (h *Handler) AddGraph(name string, g *graph.Graph, do func(func())) error {
	return h.AddNamedGraph(name, g, do, nil)
}

// AddNamedGraph is [Handler.AddGraph] for a game that has its own names for its actors
// and connections. With nil, the inspector shows the graph's handles.
func (h *Handler) AddNamedGraph(name string, g *graph.Graph, do func(func()), names Names) error {
	if g == nil || do == nil {
		return errors.New("inspect: AddGraph needs a graph, and a way to run a function between its steps")
	}
	return h.add(&world{name: name, graph: g, do: do, directory: graphDirectory{g, names}})
}

func (h *Handler) add(w *world) error {
	if err := checkName(w.name); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, other := range h.worlds {
		if other.name == w.name {
			return fmt.Errorf("inspect: there is a world %q already; remove it, or use another name", w.name)
		}
		if other.graph == w.graph && w.graph != nil || other.server == w.server && w.server != nil {
			return fmt.Errorf("inspect: %q was added already, as %q", w.name, other.name)
		}
	}
	w.attach(h.config.Now)
	h.worlds[w.name] = w
	return nil
}

// Remove forgets a world and its metrics. Any goroutine may call it.
func (h *Handler) Remove(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if w := h.worlds[name]; w != nil {
		close(w.removed)
		delete(h.worlds, name)
	}
}

// AddListener has the metrics count what a listener turns away, in place of any
// other of that name. Any goroutine may call it.
func (h *Handler) AddListener(name string, l Listener) error {
	if l == nil {
		return errors.New("inspect: the listener is nil")
	}
	if err := checkName(name); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners[name] = l
	return nil
}

func checkName(name string) error {
	const maxName = 1024
	if name == "" || len(name) > maxName || !utf8.ValidString(name) {
		return fmt.Errorf("inspect: the name %.40q will not do; use 1 to %d bytes of UTF-8", name, maxName)
	}
	return nil
}

func (h *Handler) world(name string) *world {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.worlds[name]
}

// allWorlds returns them in order of name.
func (h *Handler) allWorlds() []*world {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedFunc(maps.Values(h.worlds), func(a, b *world) int { return cmp.Compare(a.name, b.name) })
}

func (h *Handler) allListeners() map[string]Listener {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.listeners)
}
