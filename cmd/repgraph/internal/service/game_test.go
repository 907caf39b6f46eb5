package service

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
	"github.com/repgraph/repgraph/policy"
)

const rules = `
version: 1
defaults: {cull_distance: 50, close_frames: 0}
groups: [red]
nodes:
  world: {type: grid}
  everyone: {type: always_relevant}
  mine: {type: per_connection}
  teams: {type: group}
  debris: {type: tear_off}
classes:
  Player: {route: world}
  Monster: {route: world, period_frames: 2, close_frames: 3, hysteresis: 5}
  Chest: {route: world, dormancy: initial, on_leave: keep}
  Match: {route: everyone, dormancy: never}
  Item: {route: mine, dormancy: partial}
  Debris: {route: debris}
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *policy.Policy { return must(policy.Parse("rules.yaml", []byte(text))) }

// batch reads one in protobuf's text format.
func batch(text string) *pb.Batch {
	b := new(pb.Batch)
	return must(b, prototext.Unmarshal([]byte(text), b))
}

// A rig is a service on a Unix socket, and one network connection to it.
type rig struct {
	*Service
	pb.RelevancyClient
	t    testing.TB
	conn *grpc.ClientConn
	stop func() // waits until it has
}

func socketPath(t testing.TB) string {
	dir := must(os.MkdirTemp("", "rg")) // a test's own is too long for a socket on some systems
	t.Cleanup(func() { os.RemoveAll(dir) })
	return filepath.Join(dir, "s")
}

func start(t testing.TB, config Config, options ...grpc.DialOption) *rig {
	if config.Policy == nil {
		config.Policy = parse(rules)
	}
	s := must(New(config))
	l := must(s.Listen("unix:" + socketPath(t)))
	r := &rig{Service: s, t: t, stop: serve(t, l, s.Serve)}
	r.conn = must(grpc.NewClient(Address(l), append(options, grpc.WithTransportCredentials(insecure.NewCredentials()))...))
	t.Cleanup(func() { r.conn.Close() })
	r.RelevancyClient = pb.NewRelevancyClient(r.conn)
	return r
}

func serve(t testing.TB, l net.Listener, run func(context.Context, net.Listener) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- run(ctx, l) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// A game is the other end of a world's stream.
type game struct {
	pb.Relevancy_RunClient
	t testing.TB
}

func (r *rig) dial() game { return game{must(r.RelevancyClient.Run(r.t.Context())), r.t} }

func opening(name string, replace bool) *pb.Request {
	return &pb.Request{Kind: &pb.Request_Open{Open: &pb.Open{World: name, Replace: replace}}}
}

func sending(b *pb.Batch) *pb.Request { return &pb.Request{Kind: &pb.Request_Batch{Batch: b}} }

func (r *rig) open(name string) game {
	g := r.dial()
	must(g.ask(opening(name, false)))
	return g
}

// village opens a world in which connection 1 plays actor 1, beside monster 2.
func (r *rig) village(name string) game {
	g := r.open(name)
	g.frame(village, `connection: 1 enters: [1, 2]`)
	return g
}

const village = `connects: 1 pawns {connection: 1 actor: 1}
	spawns {actor: [1, 2] class: ["Player", "Monster"] x: [0, 10] y: [0, 0] z: [0, 0]}`

func (g game) ask(r *pb.Request) (*pb.Response, error) {
	_ = g.Send(r) // Recv gives the cause
	return g.Recv()
}

func (g game) send(text string) *pb.Response { return must(g.ask(sending(batch(text)))) }

// frame sends a batch, and wants these plans, but for their frame, counts,
// completions and order of enters.
func (g game) frame(text, plans string) {
	g.t.Helper()
	response, want := g.send(text), new(pb.Plans)
	must(want, prototext.Unmarshal([]byte(plans), want))
	p := response.GetPlans()
	got := &pb.Plans{Connection: p.GetConnection(), Leaves: p.GetLeaves(), Reasons: p.GetReasons(), Enters: slices.Sorted(slices.Values(p.GetEnters())), Updates: p.GetUpdates()}
	if p == nil || !proto.Equal(got, want) {
		g.t.Fatalf("%s\ngave %v\nwant %v", text, response, want)
	}
}

func wantStatus(t testing.TB, err error, code codes.Code, text string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), text) {
		t.Errorf("got %v, want %v with %q", err, code, text)
	}
}
