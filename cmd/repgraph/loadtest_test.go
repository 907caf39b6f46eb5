package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/udp"
	"github.com/repgraph/repgraph/netcore/websocket"
	"github.com/repgraph/repgraph/netcore/webtransport"
	"github.com/repgraph/repgraph/replication"
)

// A lobby is an empty game on every transport, which refuses the token "bad".
type lobby struct {
	schema       *replication.Schema
	udp          *udp.Listener
	webSocket    *websocket.Listener
	webTransport *webtransport.Listener
}

func openLobby(t *testing.T) lobby {
	t.Helper()
	admission := netcore.Admission{Hook: func(_ context.Context, a netcore.Applicant) (string, error) {
		if a.Token == "bad" {
			return "", netcore.Reason{Code: netcore.Refused, Text: "a bad token"}
		}
		return a.Token, nil
	}}
	l, errs := lobby{schema: replication.NewSchema("lobby")}, make([]error, 3)
	server, err := replication.NewServer(l.schema, replication.ServerConfig{Logger: zerolog.Nop()})
	l.udp, errs[0] = udp.Listen("127.0.0.1:0", udp.Config{Admission: admission})
	l.webSocket, errs[1] = websocket.Listen("127.0.0.1:0", websocket.Config{Admission: admission})
	l.webTransport, errs[2] = webtransport.Listen("127.0.0.1:0", webtransport.Config{Admission: admission})
	if err := errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Run(t.Context(), nil, l.udp, l.webSocket, l.webTransport) })
	t.Cleanup(serving.Wait)
	return l
}

func TestLoadtestGivesEachBotItsTokenOnEveryTransportAndFailsIfOneIsRefused(t *testing.T) {
	l, dir := openLobby(t), t.TempDir()
	tokens, schema := filepath.Join(dir, "tokens.txt"), filepath.Join(dir, "schema.json")
	description, err := json.Marshal(l.schema)
	if err := errors.Join(err, os.WriteFile(schema, description, 0o600), os.WriteFile(tokens, []byte("\uFEFFone\r\n \r\nbad\r\nthree \r\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	const twoOfThree = `2 of 3 joined, 1 failed(?s:.*)a bad token`
	var running sync.WaitGroup
	defer running.Wait()
	for _, c := range []struct {
		want string
		args []string
	}{
		{twoOfThree, []string{l.udp.Addr().String(), "--server-key", l.udp.PublicKey().String()}},
		{twoOfThree, []string{l.udp.Addr().String(), "--schema", schema}},
		{twoOfThree, []string{"ws://" + l.webSocket.Addr().String(), "--transport", "websocket"}},
		{twoOfThree, []string{l.webTransport.Addr().String(), "--transport", "webtransport", "--certificate-hash", l.webTransport.CertificateHash().String()}},
		{"give --certificate-hash", []string{l.webTransport.Addr().String(), "--transport", "webtransport"}},
	} {
		running.Go(func() {
			var stdout, stderr strings.Builder
			status := run(t.Context(), append([]string{"loadtest", "--bots", "3", "--duration", "2s", "--tokens", tokens}, c.args...), &stdout, &stderr)
			if status != exitFailed || !regexp.MustCompile(c.want).MatchString(stdout.String()+stderr.String()) {
				t.Errorf("%q: status %d\n%s%s", c.args, status, &stdout, &stderr)
			}
		})
	}
}
