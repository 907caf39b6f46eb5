package webtransport

import (
	"bytes"
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/webtransport-go"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	"github.com/repgraph/repgraph/netcore/internal/stream"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestConformance(t *testing.T) {
	tt.Listeners(t, func(address string, admission netcore.Admission) (netcore.Listener, tt.Dial, error) {
		l, err := Listen(address, Config{Admission: admission})
		return l, func(ctx context.Context, token string) (netcore.Transport, error) {
			return Dial(ctx, l.Addr().String(), DialConfig{Token: token, CertificateHash: l.CertificateHash()})
		}, err
	})
}

func TestClientTrustsOnlyThePinnedCertificate(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	defer l.Close()
	for _, hash := range []CertificateHash{{}, {1}} {
		_, err := Dial(t.Context(), l.Addr().String(), DialConfig{CertificateHash: hash})
		if err == nil || !strings.Contains(err.Error(), "certificate") {
			t.Errorf("pinning %v gave %v", hash, err)
		}
	}
}

func TestOnlyListedOriginsConnect(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{Origins: []string{"https://game.example"}}))
	defer l.Close()
	browser := webtransport.Transport{TLSClientConfig: forHTTP3(nil)}
	l.CertificateHash().pin(browser.TLSClientConfig)
	for origin, allowed := range map[string]bool{"https://game.example": true, "https://other.example": false} {
		_, _, err := browser.Dial(t.Context(), "https://"+l.Addr().String(), http.Header{"Origin": {origin}}) //nolint:bodyclose // the body is the session
		if (err == nil) != allowed {
			t.Errorf("%s: got %v", origin, err)
		}
	}
	tt.WantRejected(t, l, netcore.CauseOrigin, 1)
}

func TestOnlyLoopbackIsSparedProvingItsAddress(t *testing.T) {
	if needsProof(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}) || !needsProof(&net.UDPAddr{IP: net.IPv4(192, 0, 2, 1)}) {
		t.Error("needsProof is wrong about one of them")
	}
}

func TestDialWaitsItsTurnWhileHandshakesAreRefused(t *testing.T) {
	l := tt.Must(Listen("127.0.0.1:0", Config{}))
	defer l.Close()
	l.conns.Add(1 << 20)
	dialled := make(chan error)
	go func() {
		client, err := Dial(t.Context(), l.Addr().String(), DialConfig{CertificateHash: l.CertificateHash()})
		if err == nil {
			err = client.Close()
		}
		dialled <- err
	}()
	tt.WantRejected(t, l, netcore.CauseBusy, 1)
	l.conns.Add(-1 << 20)
	if err := <-dialled; err != nil {
		t.Error(err)
	}
}

func TestSelfSignedCertificateMeetsBrowsersRules(t *testing.T) {
	certificate, _, err := SelfSigned()
	leaf := tt.Must(x509.ParseCertificate(tt.Must(certificate, err).Certificate[0]))
	if life := leaf.NotAfter.Sub(leaf.NotBefore); life >= 14*24*time.Hour || len(leaf.Extensions) == 0 || leaf.PublicKeyAlgorithm != x509.ECDSA {
		t.Errorf("it lives %v, with %d extensions and a %v key", life, len(leaf.Extensions), leaf.PublicKeyAlgorithm)
	}
}

func TestGoldenFrame(t *testing.T) {
	if got := string(frame(message.Token, []byte("\x02abc"))); got != "\x00\x05\x01\x02abc" {
		t.Errorf("got %x", got)
	}
}

func FuzzReadFrame(f *testing.F) {
	f.Add(frame(message.Token, []byte("\x02abc")))
	f.Add(frame(message.Token, make([]byte, stream.MaxMessage)))
	f.Add([]byte{0, 9, 1})
	f.Fuzz(func(t *testing.T, input []byte) {
		m, err := readFrame(bytes.NewReader(input), nil)
		if err == nil && (len(m) > stream.MaxMessage || !bytes.HasPrefix(input[2:], m)) {
			t.Errorf("read %x", m)
		}
	})
}

func TestCloseWaitsOnlyBrieflyForADatagramThatWasLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		count, start := newDatagramCount(), time.Now()
		time.AfterFunc(time.Millisecond, count.add)
		count.await(1)
		late := time.Since(start)
		count.await(2)
		if lost := time.Since(start) - late; late != time.Millisecond || lost != lateDatagramWait {
			t.Errorf("waited %v for a late datagram and %v for a lost one", late, lost)
		}
	})
}
