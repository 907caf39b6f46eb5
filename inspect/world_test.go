package inspect

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/repgraph/repgraph/graph"
	"github.com/repgraph/repgraph/netcore/memory"
	"github.com/repgraph/repgraph/policy"
	"github.com/repgraph/repgraph/replication"
	"github.com/repgraph/repgraph/spatial"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func at(x, y float64) spatial.Vec3 { return spatial.Vec3{X: x, Y: y} }

// A site is a handler, and a user of it on this machine who has its token.
type site struct {
	*Handler
	t testing.TB
}

func newSite(t testing.TB, config Config) site {
	config.Registry = prometheus.NewRegistry()
	if config.Announce == nil {
		config.Announce = func(string) {}
	}
	return site{must(New(config)), t}
}

func (s site) request(target string, edits ...func(*http.Request)) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
	r.Host, r.RemoteAddr = "localhost:7070", "127.0.0.1:5000"
	r.Header.Set("Authorization", "Bearer "+s.guard.secret)
	for _, edit := range edits {
		edit(r)
	}
	s.ServeHTTP(w, r)
	return w
}

func (s site) want(status int, target string, edits ...func(*http.Request)) string {
	s.t.Helper()
	got := s.request(target, edits...)
	if got.Code != status {
		s.t.Fatalf("%s: status %d, want %d: %.200s", target, got.Code, status, got.Body)
	}
	return got.Body.String()
}

func fetch[T any](s site, format string, args ...any) (answer T) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.want(http.StatusOK, fmt.Sprintf(format, args...))), &answer))
	return answer
}

// metrics returns each series by its name and labels, without the prefix.
func (s site) metrics() map[string]float64 {
	series := map[string]float64{}
	for line := range strings.Lines(s.want(http.StatusOK, "/metrics")) {
		if line, ok := strings.CutPrefix(strings.TrimSpace(line), "repgraph_"); ok {
			space := strings.LastIndex(line, " ")
			series[line[:space]] = must(strconv.ParseFloat(line[space+1:], 64))
		}
	}
	return series
}

// A bareWorld is a graph that a lock guards.
type bareWorld struct {
	*graph.Graph
	mu sync.Mutex
}

const bareRules = `
nodes: {world: {type: grid, cell_size: 100}}
classes:
  Chest: {route: world, cull_distance: 60, dormancy: initial}
  Player: {route: world}
`

func (s site) addBare(name string) *bareWorld {
	w := &bareWorld{Graph: must(must(policy.Parse("rules", []byte(bareRules))).Build())}
	check(s.t, s.AddGraph(name, w.Graph, w.do))
	return w
}

func (w *bareWorld) do(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *bareWorld) step() { w.do(func() { w.Step(func(*graph.Plan) {}) }) }

func (w *bareWorld) join(where spatial.Vec3) graph.Conn {
	c := must(w.Connect(graph.ConnConfig{}))
	must(0, w.SetPawn(c, must(w.Spawn("Player", where))))
	return c
}

type pawn struct {
	Pos  spatial.Vec3 `rep:"position,step=0.01"`
	Name string
	Ammo uint8 `rep:"to=owner"`
}

type chest struct {
	Pos  spatial.Vec3 `rep:"position,step=0.01"`
	Gold uint32       `rep:"min=0,max=1000000"`
}

// A satchel has no position. It serves as an actor and as a subobject.
type satchel struct {
	Best  replication.Ref[chest]
	Note  string
	Coins replication.List[string, uint8]
	Since time.Time
}

// A game is a server with real clients, on a fake clock.
type game struct {
	*replication.Server
	schema            *replication.Schema
	players           *replication.Class[pawn]
	chests            *replication.Class[chest]
	satchels, pouches *replication.Class[satchel]
	network           *memory.Network
	clients           map[*replication.Client]*memory.Client
	now               time.Time
	tick              func()
}

func (s site) addGame(name string) *game {
	g := &game{schema: replication.NewSchema("test"), network: memory.NewNetwork(1), now: time.Unix(1, 0), tick: func() {}}
	g.players, g.chests = replication.NewClass[pawn](g.schema, "Player"), replication.NewClass[chest](g.schema, "Chest")
	g.satchels, g.pouches = replication.NewClass[satchel](g.schema, "Satchel"), replication.NewClass[satchel](g.schema, "Pouch", replication.Subobject())
	g.clients = map[*replication.Client]*memory.Client{}
	g.Server = must(replication.NewServer(g.schema, replication.ServerConfig{Workers: 2, Grace: time.Hour}))
	g.OnJoin(func(c *replication.Conn) {
		if !c.Pawn().Alive() {
			c.Possess(g.players.Spawn(g.Server, pawn{Name: c.Peer().Identity, Ammo: 7}))
		}
	})
	check(s.t, s.AddServer(name, g.Server))
	return g
}

func (g *game) join(config memory.DialConfig) *memory.Client {
	link := g.dial(config)
	g.play(10)
	return link
}

func (g *game) dial(config memory.DialConfig) *memory.Client {
	link := must(g.network.Dial(config))
	g.clients[must(replication.NewClient(g.schema, replication.ClientConfig{}))] = link
	return link
}

func (g *game) conn(identity string) *replication.Conn {
	for c := range g.Conns() {
		if c.Peer().Identity == identity {
			return c
		}
	}
	return nil
}

// edit runs f between the frames of a game that is running, and waits for it.
func (g *game) edit(f func()) {
	done := make(chan struct{})
	g.Do(func() {
		defer close(done)
		f()
	})
	<-done
}

func (g *game) play(frames int) {
	for range frames {
		g.now = g.now.Add(time.Second / 30)
		g.Receive(g.now, g.network)
		g.tick()
		g.Send(g.now, g.network)
		for client, link := range g.clients {
			client.Receive(g.now, link)
			client.Send(g.now, link)
		}
	}
}

// run plays on another goroutine until the test ends.
func (g *game) run(t *testing.T) {
	var playing sync.WaitGroup
	t.Cleanup(playing.Wait)
	playing.Go(func() {
		for t.Context().Err() == nil {
			g.play(1)
			time.Sleep(10 * time.Millisecond)
		}
	})
}
