package main

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/text/encoding/unicode"

	"github.com/repgraph/repgraph/cluster"
	"github.com/repgraph/repgraph/cmd/repgraph/arena"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/spatial"
)

// A mixedWorld is a game in this process, each of whose first three bots comes through a gateway by another transport.
type mixedWorld struct {
	*arena.Local
	matchmaker demoMatchmaker
}

func (w mixedWorld) Dial(ctx context.Context, name string, at spatial.Vec3) (netcore.Transport, error) {
	w.matchmaker.transport = map[string]string{"bot-1": "udp", "bot-2": "websocket", "bot-3": "webtransport"}[name]
	return w.matchmaker.Dial(ctx, name, at)
}

func TestTheGatewayServesEachTransportToThoseWithATokenUntilItIsStopped(t *testing.T) {
	t.Parallel()
	check := served{t: t}.check
	var world mixedWorld
	keyFile, err := world.matchmaker.publishKey()
	check(err)
	defer os.Remove(keyFile)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	output, stderr := io.Pipe()
	log, status := readLog(t, output), make(chan int, 1)
	go func() {
		const free = "127.0.0.1:0"
		status <- run(ctx, []string{
			"gateway", "--json", "--name", "west\x1b", "--matchmaker-key", keyFile,
			"--udp", free, "--websocket", free, "--webtransport", free, "--http", free,
		}, io.Discard, stderr)
		stderr.Close()
	}()
	inspector := regexp.MustCompile(`http://[^\s"]+`).FindString(log.await("inspector"))
	var listening struct{ NATS string }
	check(json.Unmarshal([]byte(log.await(`"listening"`)), &listening))
	if got := askInspector(t, http.DefaultClient, inspector, "readyz"); !strings.Contains(got, "not ready") {
		t.Errorf("with no game server, it is %q", got)
	}

	link, err := cluster.Connect(cluster.Config{URL: listening.NATS, Logger: zerolog.Nop()})
	check(err)
	defer link.Close()
	world.matchmaker.link = link
	world.Local, err = arena.NewLocal(arena.Config{})
	check(err)
	check(link.Serve(world.Server()))
	a := arena.New(&world, arena.Config{})
	defer a.Close()
	await := func(path, text string) {
		t.Helper()
		for end := time.Now().Add(time.Minute); !strings.Contains(askInspector(t, http.DefaultClient, inspector, path), text); {
			if check(a.Play(ctx, 50*time.Millisecond)); time.Now().After(end) {
				t.Fatalf("%s never has %s", path, text)
			}
		}
	}
	await("readyz", "ok")
	check(a.Join(ctx, 3))
	if report, err := a.Settle(ctx, 0); err != nil || report.Converged != 3 {
		t.Fatalf("got %+v and %v", report, err)
	}
	await("api/overview?world=default", `"Creature"`)
	await("metrics", `repgraph_cluster_lag_frames{id=`)
	await("metrics", `role="gateway",world="default"} 3`+"\n")

	listed := invoke(t, exitOK, "cluster", "status", "--nats", listening.NATS).stdout
	if !regexp.MustCompile(`\nserver .*\ngateway +west\\x1b +\w+ +ready +3 .*webtransport=https://`).MatchString(listed) {
		t.Errorf("the status is\n%s", listed)
	}
	invoke(t, exitFailed, "cluster", "status", "--nats", listening.NATS, "--world", "another")

	_, world.matchmaker.key, _ = ed25519.GenerateKey(nil)
	for _, name := range []string{"bot-1", "bot-2", "bot-3"} {
		if _, err := world.Dial(ctx, name, spatial.Vec3{}); err == nil || !strings.Contains(err.Error(), "refused") {
			t.Errorf("%s, with another's token, got %v", name, err)
		}
	}

	interrupt()
	for len(status) == 0 {
		check(a.Play(t.Context(), 50*time.Millisecond))
	}
	if got := <-status; got != exitOK || world.Server().Stats().Away != 3 {
		t.Errorf("it ended with %d, and left the game with %+v", got, world.Server().Stats())
	}
}

// Nothing here listens or dials.
func TestTheGatewayNamesFlagsThatWouldNotDo(t *testing.T) {
	for want, flags := range map[string]listenerFlags{
		"--matchmaker-key, or --allow-anonymous": {WebSocket: ":7778"},
		"--advertise":                            {Advertise: map[string]string{"websocket": "wss://game.invalid"}},
		"--audience":                             {Audience: "match"},
		"--tls-key":                              {TLSCert: "cert.pem"},
		"not both":                               {MatchmakerKey: []string{"key.pub"}, AllowAnonymous: true},
	} {
		if err := flags.check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAMatchmakersKeyIsReadHoweverItWasSaved(t *testing.T) {
	check := served{t: t}.check
	path, err := new(demoMatchmaker).publishKey()
	check(err)
	defer os.Remove(path)
	clean, err := os.ReadFile(path)
	check(err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(clean))
	check(err)
	for text, isKey := range map[string]bool{"\uFEFF" + string(clean): true, strings.ReplaceAll(string(clean), "\n", "\r\n"): true, wide: true, "": false} {
		saved := filepath.Join(t.TempDir(), "matchmaker.pub")
		check(os.WriteFile(saved, []byte(text), 0o600))
		if _, err := (listenerFlags{MatchmakerKey: []string{saved}}).admission("world"); (err == nil) != isKey {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
