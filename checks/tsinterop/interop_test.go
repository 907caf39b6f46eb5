package tsinterop_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/cmd/repgraph/csgen"
	"github.com/repgraph/repgraph/cmd/repgraph/outline"
	"github.com/repgraph/repgraph/cmd/repgraph/tsgen"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/replication"
)

var (
	update = flag.Bool("update", false, "rewrite the generated types and the corpus")
	seeds  = flag.Uint64("seeds", 6, "how many runs of the zoo to compare, and a fifth of those of the simulator")
)

const client = "../../clients/ts"

func TestTheGeneratedTypesAreCurrent(t *testing.T) {
	for name, schema := range map[string]*replication.Schema{"Zoo": newZoo().schema, "Rink": newRink().schema} {
		description := must(json.Marshal(schema))
		wantFile(t, client+"/test/"+strings.ToLower(name)+".gen.ts", []byte(must(tsgen.Generate(description)).Text))
		wantFile(t, "../../clients/csharp/Tests/"+name+".g.cs", []byte(must(csgen.Generate(must(outline.Read(description))))))
	}
}

func needNode(t *testing.T) {
	t.Helper()
	if os.Getenv("REPGRAPH_REQUIRE_NODE") == "" {
		t.Skip(`it needs Node; run "scripts/test typescript"`)
	}
}

// node runs a program of clients/ts/test/interop, which fails by its exit status.
func node(t *testing.T, program string, args ...string) {
	t.Helper()
	nodeWithFiles(t, nil, program, args...)
}

// nodeWithFiles gives the program more open files, numbered from 3.
func nodeWithFiles(t *testing.T, files []*os.File, program string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	args = append([]string{"--enable-source-maps", client + "/build/interop/" + program + ".js"}, args...)
	cmd := exec.CommandContext(ctx, "node", args...)
	cmd.ExtraFiles = files
	out, err := cmd.CombinedOutput()
	if t.Logf("%s", out); err != nil {
		t.Errorf("%s: %v", program, err)
	}
}

func save(t *testing.T, value any) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "trace.json")
	if err := os.WriteFile(path, must(json.Marshal(value)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSeededRunsGiveTheSameStatesEventsAndNotificationsInBothClients(t *testing.T) {
	needNode(t)
	var paths []string
	for seed := range *seeds {
		paths = append(paths, save(t, record(t, seed, 400)))
	}
	node(t, "compare", paths...)
}

func TestDamagedPacketsNeverThrowOrHang(t *testing.T) {
	needNode(t)
	node(t, "damage", save(t, record(t, 4, 60)))
}

func TestNodePlaysOverWebSocketWithLoss(t *testing.T) {
	needNode(t)
	z := newZoo()
	k := newKeeper(t, z, 1)
	listener := must(websocket.Listen("127.0.0.1:0", websocket.Config{Admission: netcore.Admission{
		Hook: func(_ context.Context, applicant netcore.Applicant) (string, error) {
			if applicant.Token != "ticket" {
				return "", netcore.Reason{Code: netcore.Refused, Text: "no ticket"}
			}
			return "visitor", nil
		},
	}}))
	lossy := must(netcore.NewConditioner(listener, netcore.Conditions{Loss: 0.1, Reordering: 0.1}, 1))
	z.shout.Handle(k.server, func(conn *replication.Conn, v Values) { _ = z.echo.To(conn, v) })
	z.step.Handle(k.server, func(conn *replication.Conn, c Count) { z.beasts.Pawn(conn).Edit().Pos.X = float64(c.N) })
	z.feed.Handle(k.server, func(_ *replication.Conn, b replication.Actor[Beast], c Count) { _ = z.roar.ToAll(b, c) })
	z.kick.Handle(k.server, func(conn *replication.Conn, _ struct{}) { conn.Kick("as asked") })

	// Node sends each value, and must get back what Go's own encoder makes of it.
	var cases [][2]any
	for range 40 {
		v := k.values()
		cases = append(cases, [2]any{plain(reflect.ValueOf(v)), plain(reflect.ValueOf(quantized(z, v)))})
	}
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- k.server.Run(ctx, nil, lossy) }()
	node(t, "live", "ws://"+listener.Addr().String(), save(t, cases))
	stop()
	if err := <-done; err != nil && !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	if stats := k.server.Stats(); stats.Malformed+stats.RefusedCommands+stats.Dropped > 0 {
		t.Errorf("the server found fault with the client: %+v", stats)
	}
}

// quantized returns a value as Go sends it there and back. A placed replica's state is rounded in that way.
func quantized(z *zoo, v Values) Values {
	c := must(replication.NewClient(z.schema, replication.ClientConfig{}))
	for _, name := range []string{"there", "back"} {
		v = must(z.beasts.PlaceReplica(c, replication.Placement{Name: name}, Beast{Values: v})).Get().Values
	}
	return v
}
