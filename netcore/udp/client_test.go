package udp

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/gate"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestBeyondLoopbackATokenNeedsAPinnedKey(t *testing.T) {
	near, far := netip.MustParseAddrPort("127.0.0.1:7"), netip.MustParseAddrPort("192.0.2.1:7")
	for _, c := range []struct {
		config  DialConfig
		servers []netip.AddrPort
		allowed bool
	}{
		{DialConfig{Token: "t"}, []netip.AddrPort{near}, true},
		{DialConfig{Token: "t"}, []netip.AddrPort{far}, false},
		{DialConfig{Token: "t"}, []netip.AddrPort{near, far}, false},
		{DialConfig{Token: "t", ServerKey: PublicKey{1}}, []netip.AddrPort{far}, true},
		{DialConfig{Token: "t", InsecureSendToken: true}, []netip.AddrPort{far}, true},
		{DialConfig{}, []netip.AddrPort{far}, true},
	} {
		if err := c.config.checkTrust(c.servers); (err == nil) != c.allowed {
			t.Errorf("%+v to %v gave %v", c.config, c.servers, err)
		}
	}
}

func TestUnpinnedDialBeyondLoopbackNamesTheFixAndSendsNothing(t *testing.T) {
	password := GenerateKey().Public().String()
	l := tt.Must(Listen(tt.OwnAddress(t), Config{Admission: netcore.Admission{Hook: tt.Password(password)}}))
	server := tt.Watch(t, l)
	if _, err := Dial(t.Context(), l.Addr().String(), DialConfig{Token: password}); err == nil || !strings.Contains(err.Error(), "ServerKey") {
		t.Fatalf("got %v", err)
	}
	tt.Join(t, server, tt.Must(Dial(t.Context(), l.Addr().String(), DialConfig{Token: password, ServerKey: l.PublicKey()})))
	if len(server.Ends) != 1 {
		t.Errorf("the server admitted %d clients", len(server.Ends))
	}
}

func TestDialThatCannotSendGivesTheSystemsError(t *testing.T) {
	tt.NoLeaks(t)
	_, err := Dial(t.Context(), "127.0.0.1:0", DialConfig{}) // no system sends to port 0
	if _, ok := errors.AsType[*net.OpError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestDialGoesOnFromASilentAddressToTheNext(t *testing.T) {
	tt.NoLeaks(t)
	silent := tt.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer silent.Close()
	l, server := listen(t, Config{})
	servers := []netip.AddrPort{gate.AddrPort(silent.LocalAddr()), gate.AddrPort(l.Addr())}
	tt.Join(t, server, tt.Must(dialAny(t.Context(), servers, DialConfig{}, openAlone))).Exchange(t, "the second")
}

func TestAServersRefusalDoesNotWaitForASilentAddress(t *testing.T) {
	tt.NoLeaks(t)
	silent := tt.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer silent.Close()
	l, _ := listen(t, Config{})
	servers := []netip.AddrPort{gate.AddrPort(l.Addr()), gate.AddrPort(silent.LocalAddr())}
	_, err := dialAny(t.Context(), servers, DialConfig{ServerKey: PublicKey{1}}, openAlone)
	tt.WantReason(t, err, netcore.Refused, "pins")
}
