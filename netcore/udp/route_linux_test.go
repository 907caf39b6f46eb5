package udp

import (
	"fmt"
	"net"
	"net/netip"
	"testing"

	"github.com/repgraph/repgraph/netcore"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// All of 127.0.0.0/8 is this host's, and by itself the system answers from 127.0.0.1.
func TestWildcardListenerAnswersFromTheAddressThatWasDialled(t *testing.T) {
	password := GenerateKey().Public().String()
	l := tt.Must(Listen(":0", Config{Admission: netcore.Admission{Hook: tt.Password(password)}}))
	server := tt.Watch(t, l)
	var pairs []tt.Pair
	for _, host := range []string{"127.0.0.2", "127.0.0.3"} {
		nat := newRelayTo(t, netip.MustParseAddrPort(fmt.Sprintf("%s:%d", host, l.Addr().(*net.UDPAddr).Port)))
		pairs = append(pairs, tt.Join(t, server, tt.Must(Dial(t.Context(), nat.front.LocalAddr().String(), DialConfig{Token: password}))))
	}
	for _, p := range pairs {
		p.Exchange(t, "through the NAT")
		p.AtServer.Close(netcore.Reason{Code: netcore.Kicked})
		p.WantEnd(t, p.AtClient, netcore.Reason{Code: netcore.Kicked})
	}
}

func TestListenersInOneProcessKeepTheirOwnSourceAddresses(t *testing.T) {
	var pairs []tt.Pair
	for _, address := range []string{"127.0.0.2:0", "127.0.0.3:0"} {
		l := tt.Must(Listen(address, Config{}))
		pairs = append(pairs, join(t, tt.Watch(t, l), newRelay(t, l).front.LocalAddr()))
	}
	for _, p := range pairs {
		p.Exchange(t, "through the NAT")
	}
}
