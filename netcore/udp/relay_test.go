package udp

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore/internal/gate"
	"github.com/repgraph/repgraph/netcore/internal/message"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// listen opens several sockets, however few cores there are.
func listen(t testing.TB, config Config) (*Listener, *tt.Side) {
	l := tt.Must(listenWith(4, "127.0.0.1:0", config))
	return l, tt.Watch(t, l)
}

func join(t testing.TB, server *tt.Side, address net.Addr) tt.Pair {
	return tt.Join(t, server, tt.Must(Dial(t.Context(), address.String(), DialConfig{})))
}

// A probe is a bare socket that talks to a test's listener.
type probe struct{ *net.UDPConn }

func newProbe(t testing.TB, l *Listener) probe {
	conn := tt.Must(net.DialUDP("udp", nil, l.Addr().(*net.UDPAddr)))
	t.Cleanup(func() { conn.Close() })
	return probe{conn}
}

// route is how the listener sees the probe.
func (p probe) route() route {
	return route{Peer: gate.AddrPort(p.LocalAddr()), Local: gate.AddrPort(p.RemoteAddr()).Addr()}
}

func (p probe) send(datagram []byte) { tt.Must(p.Write(datagram)) }

func (p probe) next() []byte {
	_ = p.SetReadDeadline(time.Now().Add(20 * time.Second))
	buffer := make([]byte, 2*maxDatagram)
	return buffer[:tt.Must(p.Read(buffer))]
}

// drain returns all that the listener has sent so far. It knows the end by
// the answer to a hello of its own.
func (p probe) drain() (datagrams [][]byte) {
	marker := hello{version: message.Version, ephemeral: GenerateKey().Public()}
	p.send(marker.encode())
	for {
		datagram := p.next()
		if _, _, ok := parseRetry(datagram, marker); ok {
			return datagrams
		}
		datagrams = append(datagrams, datagram)
	}
}

// A relay stands between one client and a listener, as a home router does. It
// passes back only what comes from the address that it sent to.
type relay struct {
	front   *net.UDPConn
	server  netip.AddrPort
	running sync.WaitGroup

	mu     sync.Mutex
	back   *net.UDPConn
	client netip.AddrPort
	pass   func(toServer bool, datagram []byte) bool // may keep the datagram
}

func newRelay(t *testing.T, l *Listener) *relay { return newRelayTo(t, gate.AddrPort(l.Addr())) }

func newRelayTo(t *testing.T, server netip.AddrPort) *relay {
	r := &relay{front: tt.Must(bindFor(netip.MustParseAddr("127.0.0.1"))), server: server}
	r.rebind()
	r.running.Go(func() { r.forward(r.front, true) })
	t.Cleanup(func() {
		r.front.Close()
		r.back.Close()
		r.running.Wait()
	})
	return r
}

// rebind gives the client a new address, and takes the old one away.
func (r *relay) rebind() {
	r.mu.Lock()
	defer r.mu.Unlock()
	back := tt.Must(bindFor(netip.MustParseAddr("127.0.0.1")))
	if r.back != nil {
		r.back.Close()
	}
	r.back = back
	r.running.Go(func() { r.forward(back, false) })
}

func (r *relay) filter(pass func(toServer bool, datagram []byte) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pass = pass
}

func (r *relay) forward(conn *net.UDPConn, toServer bool) {
	buffer := make([]byte, 2*maxDatagram)
	for {
		n, from, err := conn.ReadFromUDPAddrPort(buffer)
		if err != nil {
			return
		}
		r.mu.Lock()
		switch datagram := slices.Clone(buffer[:n]); {
		case r.pass != nil && !r.pass(toServer, datagram):
		case toServer:
			r.client = from
			_, _ = r.back.WriteToUDPAddrPort(datagram, r.server)
		case from == r.server:
			_, _ = r.front.WriteToUDPAddrPort(datagram, r.client)
		}
		r.mu.Unlock()
	}
}

// intercept has the client send a packet, and returns the datagram instead of passing it on.
func (r *relay) intercept(p tt.Pair, packet string) []byte {
	caught := make(chan []byte, 1)
	r.filter(func(toServer bool, datagram []byte) bool {
		if toServer && len(datagram) == sealOverhead+len(packet) {
			offer(caught, datagram)
		}
		return false
	})
	defer r.filter(nil)
	p.AtClient.Send([]byte(packet))
	p.Client.Flush()
	return <-caught
}
