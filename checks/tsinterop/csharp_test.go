package tsinterop_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/replication"
)

const csharpTests = "../../clients/csharp/.build/bin/Repgraph.Tests/release/Repgraph.Tests.dll"

// runtimes returns those that the C# tests are to run under: dotnet, mono or both.
func runtimes(t *testing.T) []string {
	t.Helper()
	names := strings.Fields(os.Getenv("REPGRAPH_CSHARP_RUNTIMES"))
	if len(names) == 0 {
		t.Skip(`it needs .NET; run "scripts/test csharp"`)
	}
	return names
}

// csharp runs a suite of clients/csharp/Tests, which fails by its exit status. If serve
// is not nil, it answers the suite's standard output on its standard input.
func csharp(t *testing.T, serve func(*testing.T, *json.Decoder, *json.Encoder), args ...string) {
	t.Helper()
	for _, runtime := range runtimes(t) {
		t.Run(runtime, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, runtime, append([]string{csharpTests}, args...)...)
			var report bytes.Buffer
			cmd.Stderr = &report
			requests, replies := must(cmd.StdoutPipe()), must(cmd.StdinPipe())
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if serve != nil {
				serve(t, json.NewDecoder(requests), json.NewEncoder(replies))
			}
			err := cmd.Wait()
			if t.Log(report.String()); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestCSharpPassesItsOwnTests(t *testing.T) { csharp(t, nil, "Unit") }

func TestCSharpPassesTheCorpus(t *testing.T) {
	csharp(t, nil, append([]string{"Corpus"}, corpusFiles(t)...)...)
}

func TestCSharpPlaysInLockstepOnAFakeClock(t *testing.T) { csharp(t, serveLockstep, "Lockstep") }

func TestCSharpGivesTheZoosStatesEventsAndNotifications(t *testing.T) {
	runtimes(t)
	args := []string{"Traces"}
	for seed := range *seeds / 2 {
		args = append(args, save(t, record(t, seed+1, 400)))
	}
	csharp(t, nil, args...)
}

func TestCSharpGivesTheSimulatorsStatesAndEvents(t *testing.T) {
	runtimes(t)
	csharp(t, nil, append([]string{"Simulator"}, simulate(t, 2**seeds)...)...)
}

func TestCSharpReadsEveryFormOfUpdate(t *testing.T) {
	runtimes(t)
	bad := netcore.Conditions{Loss: 0.15, Reordering: 0.1, Latency: 40 * time.Millisecond}
	csharp(t, nil, "Corpus", filmFlights(t, 2, 12, 8, 150, bad), filmSwarm(t))
}

func TestCSharpNeverThrowsOrHangsOnDamagedPackets(t *testing.T) {
	runtimes(t)
	csharp(t, nil, "Damage", save(t, record(t, 4, 60)), fmt.Sprint(25**seeds))
}

func TestCSharpPlaysOverBothTransportsWithLoss(t *testing.T) {
	runtimes(t)
	z := newZoo()
	admission := netcore.Admission{Hook: func(_ context.Context, applicant netcore.Applicant) (string, error) {
		switch strings.TrimSpace(applicant.Token) {
		case "ticket":
			return "", nil
		case "secret":
			t.Error("a client gave its token to a server with the wrong key")
		}
		return "", netcore.Reason{Code: netcore.Refused, Text: "no ticket"}
	}}
	datagrams := must(udp.Listen("127.0.0.1:0", udp.Config{Admission: admission}))
	sockets := must(websocket.Listen("127.0.0.1:0", websocket.Config{Admission: admission}))
	bad := netcore.Conditions{Loss: 0.2, Reordering: 0.1}
	serveUntilCleanup(t, newEchoingServer(t, z), must(netcore.NewConditioner(datagrams, bad, 1)), must(netcore.NewConditioner(sockets, bad, 2)))

	// The client sends each value, and must get back what Go's own encoder makes of it.
	var cases [][2]any
	for k := newKeeper(t, z, 1); len(cases) < 20; {
		v := k.values()
		cases = append(cases, [2]any{plain(reflect.ValueOf(v)), plain(reflect.ValueOf(quantized(z, v)))})
	}
	for _, transport := range []string{"UDP", "WebSocket"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			csharp(t, nil, "Live", transport, datagrams.Addr().String(), datagrams.PublicKey().String(), "ws://"+sockets.Addr().String(), save(t, cases))
		})
	}
}

func newEchoingServer(t *testing.T, z *zoo) *replication.Server {
	t.Helper()
	server := must(replication.NewServer(z.schema, replication.ServerConfig{Workers: 1, Grace: time.Minute, Timeout: 30 * time.Second}))
	server.OnFault(func(err error) { t.Error(err) })
	server.OnJoin(func(conn *replication.Conn) { conn.Possess(z.beasts.Spawn(server, Beast{})) })
	z.shout.Handle(server, func(conn *replication.Conn, v Values) { _ = z.echo.To(conn, v) })
	z.step.Handle(server, func(conn *replication.Conn, c Count) { z.beasts.Pawn(conn).Edit().Pos.X = float64(c.N) })
	z.feed.Handle(server, func(_ *replication.Conn, b replication.Actor[Beast], c Count) { _ = z.roar.ToAll(b, c) })
	z.kick.Handle(server, func(conn *replication.Conn, _ struct{}) { conn.Kick("as asked") })
	return server
}

// serveUntilCleanup runs a server until the test and its subtests have ended, and then wants no fault found with its clients.
func serveUntilCleanup(t *testing.T, server *replication.Server, transports ...netcore.Transport) {
	t.Helper()
	done := make(chan error)
	go func() { done <- server.Run(t.Context(), nil, transports...) }()
	t.Cleanup(func() {
		if err := <-done; err != nil && !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
		if stats := server.Stats(); stats.Malformed+stats.RefusedCommands > 0 {
			t.Errorf("the server found fault with a client: %+v", stats)
		}
	})
}
