package loadtest_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/repgraph/repgraph/loadtest"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
)

// The benchmark starts this binary twice, with one of these set.
const (
	asServer = "LOADTEST_SERVE"
	asBots   = "LOADTEST_DIAL"
)

func TestMain(m *testing.M) {
	switch {
	case os.Getenv(asServer) != "":
		serveUntilInputEnds()
	case os.Getenv(asBots) != "":
		playAThousandBots(os.Getenv(asBots))
	default:
		m.Run()
	}
}

func serveUntilInputEnds() {
	game, listener := newRace(), must(udp.Listen("127.0.0.1:0", udp.Config{}))
	fmt.Println(listener.Addr())
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	_ = game.server.Run(ctx, game.tick, listener)
}

func playAThousandBots(address string) {
	var sockets udp.Pool
	report := must(loadtest.Run(context.Background(), loadtest.Config{
		Bots: 1000, JoinRate: 250, Duration: 20 * time.Second, Script: script(steering),
		Dial: func(ctx context.Context, _ int) (netcore.Transport, error) {
			return sockets.Dial(ctx, address, udp.DialConfig{})
		},
	}))
	fmt.Print(report)
	if report.Joined-report.Dropped < report.Bots {
		os.Exit(1)
	}
}

// BenchmarkAThousandBots compares the CPU time of two processes over loopback: a
// server with next to no game, and the bots that load it.
func BenchmarkAThousandBots(b *testing.B) {
	process := func(role, value string) *exec.Cmd {
		command := exec.CommandContext(b.Context(), must(os.Executable()))
		command.Env, command.Stderr = append(os.Environ(), role+"="+value), os.Stderr
		return command
	}
	cpu := func(c *exec.Cmd) float64 { return (c.ProcessState.UserTime() + c.ProcessState.SystemTime()).Seconds() }
	for b.Loop() {
		server := process(asServer, "1")
		input, output := must(server.StdinPipe()), must(server.StdoutPipe())
		if err := server.Start(); err != nil {
			b.Fatal(err)
		}
		var address string
		must(fmt.Fscanln(output, &address))
		bots := process(asBots, address)
		report, botsErr := bots.Output()
		input.Close()
		b.Logf("\n%s", report)
		if err := server.Wait(); err != nil || botsErr != nil {
			b.Fatal(err, botsErr)
		}
		b.ReportMetric(cpu(server), "server-cpu-s")
		b.ReportMetric(cpu(bots), "bots-cpu-s")
	}
}
