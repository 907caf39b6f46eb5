package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/repgraph/repgraph/cluster/embedded"
	"github.com/repgraph/repgraph/replication"
)

// runNATS starts a server as an operator would, on a free port.
func runNATS(t *testing.T, options *server.Options) *server.Server {
	t.Helper()
	options.Host, options.Port, options.NoSigs, options.NoLog = "127.0.0.1", server.RANDOM_PORT, true, true
	s := must(server.NewServer(options))
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s
}

// runThreeNodes starts a cluster with JetStream.
func runThreeNodes(t *testing.T) (nodes []*server.Server) {
	// The first node needs a route before any has a port, so it is given one that answers nothing.
	placeholder := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = placeholder.Close() })
	routes := []*url.URL{{Scheme: "nats", Host: placeholder.Addr().String()}}
	for i := range 3 {
		nodes = append(nodes, runNATS(t, &server.Options{
			ServerName: fmt.Sprint("node", i), JetStream: true, StoreDir: t.TempDir(), Routes: routes,
			Cluster: server.ClusterOpts{Name: "three", Host: "127.0.0.1", Port: server.RANDOM_PORT},
		}))
		routes = []*url.URL{{Scheme: "nats", Host: nodes[0].ClusterAddr().String()}}
	}
	return nodes
}

func urlOf(nodes ...*server.Server) string {
	var urls []string
	for _, node := range nodes {
		urls = append(urls, node.ClientURL())
	}
	return strings.Join(urls, ",")
}

func TestPlayGoesOnAfterNATSRestarts(t *testing.T) {
	t.Parallel()
	url, stop := startNATS(t, embedded.NATS{})
	w := newWorld(t, Config{URL: url})
	g := w.addGateway(w.cluster)
	p := w.join(0, g)

	stop()
	w.until("the game server has dropped messages", func() bool {
		w.order(p)
		return w.cluster.Local()[0].Traffic.Dropped > 0
	})
	if _, err := w.cluster.Status(t.Context()); err == nil || !strings.Contains(err.Error(), "out of reach") {
		t.Errorf("a question with no NATS gave %v", err)
	}
	if w.cluster.Ready() || w.cluster.Local()[0].State != Waiting {
		t.Errorf("with no NATS, the game server is %v", w.cluster.Local()[0].State)
	}
	startNATS(t, embedded.NATS{Address: strings.TrimPrefix(url, "nats://")})

	w.roundTrip(p)
	w.until("the gateway has asked for what it missed", func() bool { return g.Status().Traffic.Gaps > 0 })
	if w.joins != 1 {
		t.Errorf("the player joined %d times", w.joins)
	}
}

func TestPlayGoesOnWhenOneOfThreeNodesIsKilled(t *testing.T) {
	t.Parallel()
	nodes := runThreeNodes(t)
	w := newWorld(t, Config{URL: urlOf(nodes...)})
	a, b := w.addGateway(connect(t, Config{URL: urlOf(nodes...)})), w.addGateway(connect(t, Config{URL: urlOf(nodes...)}))
	p, q := w.join(0, a), w.join(1, b)

	for _, node := range nodes {
		if node.Name() == w.cluster.members[0].conn.ConnectedServerName() {
			w.order(p)
			w.step()
			node.Shutdown()
			break
		}
	}

	w.roundTrip(p, q)
	if reconnects := w.cluster.members[0].conn.Stats().Reconnects; w.joins != 2 || reconnects == 0 {
		t.Errorf("there were %d joins, and the game server changed nodes %d times", w.joins, reconnects)
	}
}

// selfSigned returns a certificate for loopback, and the authorities that trust it.
func selfSigned() (tls.Certificate, *x509.CertPool) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, roots := must(x509.CreateCertificate(rand.Reader, template, template, public, private)), x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(der)))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, roots
}

func TestAWorldPlaysOverTLSAsAUserWhoIsConfinedToIt(t *testing.T) {
	t.Parallel()
	certificate, roots := selfSigned()
	own := &server.SubjectPermission{Allow: []string{"repgraph.arena.>"}}
	node := runNATS(t, &server.Options{
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}, TLSTimeout: 30, AuthTimeout: 30,
		Users: []*server.User{{Username: "game", Password: "s3cret", Permissions: &server.Permissions{Publish: own, Subscribe: own}}},
	})
	trust := &tls.Config{RootCAs: roots}
	w := newWorld(t, Config{URL: "tls://game:s3cret@" + node.Addr().String(), TLS: trust, World: "arena"})
	w.roundTrip(w.join(0, w.addGateway(w.cluster)))
	if status := w.status(); len(status.Processes) != 2 {
		t.Errorf("got %+v", status)
	}
	if shown := fmt.Sprintf("%+v %s", w.cluster.URL(), w.cluster.Local()[0].Name); strings.Contains(shown, "s3cret") {
		t.Errorf("the password is in %s", shown)
	}

	for want, config := range map[string]Config{
		"Authorization Violation": {URL: "tls://game:s3cret-not@" + node.Addr().String(), TLS: trust},
		"certificate":             {URL: "tls://game:s3cret@" + node.Addr().String()},
	} {
		if _, err := Connect(config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANATSThatWouldNotDoIsRefusedAtOnce(t *testing.T) {
	small, plain := runNATS(t, &server.Options{MaxPayload: 1024}), runNATS(t, &server.Options{})
	for want, config := range map[string]Config{
		"max_payload":       {URL: small.ClientURL()},
		"secure connection": {URL: "tls://" + plain.Addr().String()},
		"already in use":    {Embedded: embedded.NATS{Address: plain.Addr().String()}},
		"on loopback":       {Embedded: embedded.NATS{Address: "4222"}},
		"no NATS to use":    {},
		"world's name":      {URL: plain.ClientURL(), World: "a.>"},
		"credentials file":  {URL: plain.ClientURL(), CredentialsFile: t.TempDir() + "/none"},
	} {
		if _, err := Connect(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShareDoesNotWaitForALoneNATSThatHasNoJetStream(t *testing.T) {
	c := connect(t, Config{URL: runNATS(t, &server.Options{}).ClientURL()})
	_, err := c.Share(t.Context(), must(replication.NewServer(schema, replication.ServerConfig{})), ShareConfig{Bounds: plain})
	if err == nil || !strings.Contains(err.Error(), "needs JetStream") || errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("it gives %v", err)
	}
}
