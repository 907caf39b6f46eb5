package main

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/repgraph/repgraph/cmd/repgraph/internal/service/pb"
)

const (
	servedPolicy = "version: 1\nclasses: {Player: {}}\n"
	servedToken  = "0123456789abcdef"
)

// A served is the log of a running "repgraph serve --json".
type served struct {
	t     *testing.T
	lines chan string
}

func readLog(t *testing.T, log io.Reader) served {
	s := served{t, make(chan string, 1000)}
	go func() {
		defer close(s.lines)
		for lines := bufio.NewScanner(log); lines.Scan(); {
			s.lines <- lines.Text()
		}
	}()
	return s
}

// await returns the next line that has this text.
func (s served) await(text string) string {
	s.t.Helper()
	var skipped []string
	for timeout := time.After(time.Minute); ; {
		select {
		case line, ok := <-s.lines:
			if strings.Contains(line, text) {
				return line
			}
			skipped = append(skipped, line)
			if ok {
				continue
			}
		case <-timeout:
		}
		s.t.Fatalf("no line has %q:\n%s", text, strings.Join(skipped, "\n"))
	}
}

func (s served) addresses() (at struct{ Address, HTTP string }) {
	s.t.Helper()
	s.check(json.Unmarshal([]byte(s.await(`"listening"`)), &at))
	return at
}

func (s served) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s served) dial(address string, with credentials.TransportCredentials) *grpc.ClientConn {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(with))
	s.check(err)
	s.t.Cleanup(func() { conn.Close() })
	return conn
}

// startServe runs the command on a free port of loopback until the test ends.
func startServe(t *testing.T, args ...string) served {
	reader, writer := io.Pipe()
	exited := make(chan int)
	go func() {
		code := run(t.Context(), append([]string{"serve", "--json", "--listen", "127.0.0.1:0"}, args...), io.Discard, writer)
		writer.Close()
		exited <- code
	}()
	t.Cleanup(func() {
		if code := <-exited; code != exitOK {
			t.Errorf("exit status %d", code)
		}
	})
	return readLog(t, reader)
}

func servedFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	served{t: t}.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func openWorld(ctx context.Context, conn *grpc.ClientConn) (pb.Relevancy_RunClient, *pb.Opened, error) {
	stream, err := pb.NewRelevancyClient(conn).Run(ctx)
	if err != nil {
		return nil, nil, err
	}
	_ = stream.Send(&pb.Request{Kind: &pb.Request_Open{Open: &pb.Open{World: "w", Replace: true}}}) // Recv gives the cause
	response, err := stream.Recv()
	return stream, response.GetOpened(), err
}

// selfSigned returns the flags that serve loopback over TLS, and a client's trust in them.
func selfSigned(t *testing.T) (flags []string, trust *tls.Config) {
	check := served{t: t}.check
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	trust = &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(chain)
	return []string{
		"--tls-cert", servedFile(t, string(chain)),
		"--tls-key", servedFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))),
	}, trust
}

func TestServeWithTLSAndATokenAnswersOnlyThoseWhoHaveBoth(t *testing.T) {
	flags, trust := selfSigned(t)
	s := startServe(t, append(flags, "--policy", servedFile(t, servedPolicy), "--token-file", servedFile(t, servedToken+"\n"), "--http", "127.0.0.1:0")...)
	at := s.addresses()
	secure := s.dial(at.Address, credentials.NewTLS(trust))
	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}

	for _, header := range []string{"", "Bearer", "Bearer wrong", servedToken, "Bearer " + servedToken} {
		good, ctx := header == "Bearer "+servedToken, metadata.AppendToOutgoingContext(t.Context(), "authorization", header)
		_, _, errRun := openWorld(ctx, secure)
		_, errExplain := pb.NewRelevancyClient(secure).Explain(ctx, new(pb.ExplainRequest))
		if good && errRun != nil || !good && (status.Code(errRun) != codes.Unauthenticated || status.Code(errExplain) != codes.Unauthenticated) {
			t.Errorf("%q gave %v and %v", header, errRun, errExplain)
		}
		request, err := http.NewRequest(http.MethodGet, "https://"+at.HTTP+"/metrics", nil)
		s.check(err)
		request.Header.Set("Authorization", header)
		response, err := browser.Do(request)
		s.check(err)
		response.Body.Close()
		if good != (response.StatusCode == http.StatusOK) {
			t.Errorf("%q gave %s", header, response.Status)
		}
	}
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+servedToken)
	if _, _, err := openWorld(ctx, s.dial(at.Address, insecure.NewCredentials())); status.Code(err) != codes.Unavailable {
		t.Errorf("plain text gave %v", err)
	}
	_, err := healthpb.NewHealthClient(secure).Check(t.Context(), new(healthpb.HealthCheckRequest))
	s.check(err)
}

func TestServeNeedsBothTLSAndATokenBeyondLoopback(t *testing.T) {
	secure, _ := selfSigned(t)
	for _, half := range [][]string{nil, secure, {"--token", servedToken}} {
		for _, where := range [][]string{{"--listen", "0.0.0.0:0"}, {"--listen", ":0"}, {"--listen", "127.0.0.1:0", "--http", ":0"}} {
			got := invoke(t, exitFailed, slices.Concat([]string{"serve", "--policy", servedFile(t, servedPolicy)}, half, where)...)
			if !strings.Contains(got.stderr, "needs TLS and a token") {
				t.Errorf("%q gave %s", where, got.stderr)
			}
		}
	}
}

func TestServeSaysWhatIsWrongWithItsSettings(t *testing.T) {
	for _, c := range []struct {
		status      int
		flag, value string
		text        string
	}{
		{exitUsage, "--tls-cert", "x", "--tls-key"},
		{exitUsage, "--max-actors", "-1", "--max-actors is -1"},
		{exitUsage, "--socket-mode", "rw", "such as 660"},
		{exitUsage, "--socket-mode", "0", "let someone write"},
		{exitFailed, "--token", "short", "at least 16"},
		{exitFailed, "--token-file", servedFile(t, "\n"), "is empty"},
		{exitFailed, "--listen", "7470", "host:port"},
		{exitFailed, "--policy", servedFile(t, "version: 1\nnodes: {a: {type: gird}}"), `"grid"`},
	} {
		got := invoke(t, c.status, "serve", "--policy", servedFile(t, servedPolicy), "--listen", "127.0.0.1:0", c.flag+"="+c.value)
		if !strings.Contains(got.stderr, c.text) {
			t.Errorf("%s=%s gave %s", c.flag, c.value, got.stderr)
		}
	}
}

func TestServeTakesSettingsFromTheEnvironmentAndFollowsItsPolicyFile(t *testing.T) {
	path := servedFile(t, servedPolicy)
	t.Setenv("REPGRAPH_POLICY", path)
	t.Setenv("REPGRAPH_MAX_ACTORS", "77")
	s := startServe(t)
	conn := s.dial(s.addresses().Address, insecure.NewCredentials())
	s.await("policy loaded")

	for _, edit := range [][2]string{{"tick_rate: 60\n", "policy loaded"}, {"tick_rate: fast\n", "policy refused"}} {
		s.check(os.WriteFile(path, []byte(servedPolicy+edit[0]), 0o600))
		s.await(edit[1])
		if _, opened, err := openWorld(t.Context(), conn); err != nil || opened.TickRate != 60 || opened.MaxActors != 77 {
			t.Errorf("after %q, got %v, %v", edit[0], opened, err)
		}
	}
}

func TestServeLogsTheInspectorsLinkAndTLSErrorsAsJSON(t *testing.T) {
	flags, trust := selfSigned(t)
	s := startServe(t, append(flags, "--policy", servedFile(t, servedPolicy), "--http", "127.0.0.1:0")...)
	at := s.addresses()
	var line struct{ Link, Level string }
	s.check(json.Unmarshal([]byte(s.await(`"inspector"`)), &line))
	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	if got := askInspector(t, browser, line.Link, "api/worlds"); got != "[]" {
		t.Errorf("%s gave %s", line.Link, got)
	}

	askInspector(t, http.DefaultClient, "http://"+at.HTTP, "/healthz")
	s.check(json.Unmarshal([]byte(s.await("TLS handshake error")), &line))
	if line.Level != "warn" {
		t.Errorf("the level is %q", line.Level)
	}
}

func TestTheImageExposesOnlyPortsOnWhichItListens(t *testing.T) {
	image, err := os.ReadFile("../../Dockerfile")
	served{t: t}.check(err)
	for line := range strings.Lines(string(image)) {
		port, exposed := strings.CutPrefix(line, "EXPOSE ")
		if exposed && !strings.Contains(string(image), "ENV REPGRAPH_LISTEN=:"+port) {
			t.Errorf("nothing beyond loopback listens on %s", port)
		}
	}
}

func TestServeFollowsARenewedCertificateAndOutlastsAHalfWrittenOne(t *testing.T) {
	flags, oldTrust := selfSigned(t)
	renewed, newTrust := selfSigned(t)
	s := startServe(t, append(flags, "--policy", servedFile(t, servedPolicy))...)
	address := s.addresses().Address
	probe := func(trust *tls.Config) {
		t.Helper()
		_, err := healthpb.NewHealthClient(s.dial(address, credentials.NewTLS(trust))).Check(t.Context(), new(healthpb.HealthCheckRequest))
		s.check(err)
	}
	const certFile, keyFile = 1, 3

	s.check(os.Rename(renewed[certFile], flags[certFile]))
	probe(oldTrust)
	s.await("certificate refused")
	s.check(os.Rename(renewed[keyFile], flags[keyFile]))
	probe(newTrust)
}
