package webtransport

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/http3"
	"github.com/rs/zerolog"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// narrowRelay passes one client's datagrams to a listener and back, silently
// dropping those that IPv6 cannot carry with an MTU of 1,280. It returns its address.
func narrowRelay(t *testing.T, l *Listener) string {
	conn := tt.Must(net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	var running sync.WaitGroup
	t.Cleanup(func() {
		conn.Close()
		running.Wait()
	})
	running.Go(func() {
		var client netip.AddrPort
		server, buffer := gate.AddrPort(l.Addr()), make([]byte, 2000)
		for {
			n, from, err := conn.ReadFromUDPAddrPort(buffer)
			switch {
			case err != nil:
				return
			case n > 1280-48:
			case from == server:
				_, _ = conn.WriteToUDPAddrPort(buffer[:n], client)
			default:
				client = from
				_, _ = conn.WriteToUDPAddrPort(buffer[:n], server)
			}
		}
	})
	return conn.LocalAddr().String()
}

func TestTheLongestPacketCrossesAPathWithAnMTUOf1280(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	address := narrowRelay(t, l)
	server := tt.Watch(t, l)
	client := tt.Must(Dial(t.Context(), address, DialConfig{CertificateHash: l.CertificateHash()}))
	tt.Join(t, server, client).Exchange(t, strings.Repeat("x", message.MaxData))
}

func TestACertificateMayComeFromGetConfigForClientAndIsCheckedByName(t *testing.T) {
	certificate, _, err := SelfSigned()
	roots := x509.NewCertPool()
	roots.AddCert(tt.Must(x509.ParseCertificate(tt.Must(certificate, err).Certificate[0])))
	l := tt.Must(Listen("127.0.0.1:0", Config{TLS: &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
	}}}))
	server, config := tt.Watch(t, l), DialConfig{TLS: &tls.Config{RootCAs: roots}}
	byName := strings.Replace(l.Addr().String(), "127.0.0.1", "localhost", 1)
	tt.Join(t, server, tt.Must(Dial(t.Context(), byName, config))).Exchange(t, "hello")
	if _, err := Dial(t.Context(), l.Addr().String(), config); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("a name that the certificate lacks gave %v", err)
	}
}

func TestServerSendsTheThreeFlowControlSettings(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	defer l.Close()
	conn := tt.Must(connect(t.Context(), []netip.AddrPort{gate.AddrPort(l.Addr())}, DialConfig{CertificateHash: l.CertificateHash()}.tlsFor("")))
	defer hangUp(conn)
	web := new(http3.Transport).NewClientConn(conn)
	<-web.ReceivedSettings()
	for name, id := range map[string]uint64{"DATA": 0x2b61, "STREAMS_UNI": 0x2b64, "STREAMS_BIDI": 0x2b65} {
		if web.Settings().Other[id] == 0 {
			t.Errorf("WT_INITIAL_MAX_%s is not set", name)
		}
	}
}

func TestDialGoesOnFromASilentAddressToTheNext(t *testing.T) {
	tt.NoLeaks(t)
	silent := tt.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer silent.Close()
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	defer l.Close()
	servers := []netip.AddrPort{gate.AddrPort(silent.LocalAddr()), gate.AddrPort(l.Addr())}
	hangUp(tt.Must(connect(t.Context(), servers, DialConfig{CertificateHash: l.CertificateHash()}.tlsFor(""))))
}

func TestSelfSignedCertificateIsAlwaysValidAndEachRenewalIsLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		l := &Listener{own: tt.Must(newRenewingCertificate(gate.NewTally(zerolog.New(&log))))}
		for day := range 40 {
			der := tt.Must(l.own.get(nil)).Certificate[0]
			leaf := tt.Must(x509.ParseCertificate(der))
			if time.Until(leaf.NotAfter) < 24*time.Hour || l.CertificateHash() != sha256.Sum256(der) {
				t.Fatalf("on day %d it lapses in %v, or its hash is not the listener's", day, time.Until(leaf.NotAfter))
			}
			time.Sleep(24 * time.Hour)
		}
		if renewals := strings.Count(log.String(), "\n"); renewals != 3 || !strings.Contains(log.String(), l.CertificateHash().String()) {
			t.Errorf("the log has %s", &log)
		}
	})
}

func TestALinkOutlivesARenewalAndNewClientsUseTheNewHash(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{Logger: zerolog.Nop()}))
	server, old := tt.Watch(t, l), l.CertificateHash()
	dial := func() netcore.Transport {
		return tt.Must(Dial(t.Context(), l.Addr().String(), DialConfig{CertificateHash: l.CertificateHash()}))
	}
	before := tt.Join(t, server, dial())
	l.own.mu.Lock()
	l.own.made = l.own.made.Add(-renewAfter)
	l.own.mu.Unlock()
	tt.Join(t, server, dial()).Exchange(t, "new")
	before.Exchange(t, "old")
	if l.CertificateHash() == old {
		t.Error("the certificate was not renewed")
	}
}

func TestALoggedDialConfigHidesItsToken(t *testing.T) {
	tt.WantHidden(t, DialConfig{Token: "sesame"}, "sesame")
}
