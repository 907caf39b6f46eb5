// Package transporttest holds the conformance suite that every transport
// passes, and the helpers that their own tests share.
package transporttest

import (
	"net"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

// patience only bounds how long a failing test hangs.
const patience = 20 * time.Second

// A Side is a transport, and a record of all that it has reported.
type Side struct {
	netcore.Transport
	Ends []*End
	// OnConnect, if set, runs for each new link. False turns the link away.
	OnConnect func(*End) bool
}

// An End is a link, and what has arrived on it.
type End struct {
	netcore.Link
	Peer      netcore.Peer
	Packets   []string
	Reasons   []netcore.Reason
	Late      int // packets that came after a reason
	OnReceive func()
}

// Watch returns a side for a transport, which it closes when the test ends.
func Watch(t testing.TB, transport netcore.Transport) *Side {
	t.Cleanup(func() {
		if err := transport.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
	return &Side{Transport: transport}
}

// Connect implements [netcore.Handler].
func (s *Side) Connect(link netcore.Link, peer netcore.Peer) netcore.Receiver {
	end := &End{Link: link, Peer: peer}
	if s.OnConnect != nil && !s.OnConnect(end) {
		return nil
	}
	s.Ends = append(s.Ends, end)
	return end
}

// Step runs one frame.
func (s *Side) Step(now time.Time) {
	s.Poll(now, s)
	s.Flush()
}

// Receive implements [netcore.Receiver].
func (e *End) Receive(packet []byte) {
	e.Packets = append(e.Packets, string(packet))
	if len(e.Reasons) > 0 {
		e.Late++
	}
	if e.OnReceive != nil {
		e.OnReceive()
	}
}

// Closed implements [netcore.Receiver].
func (e *End) Closed(why netcore.Reason) { e.Reasons = append(e.Reasons, why) }

// Until runs frames on every side until done reports true.
func Until(t testing.TB, what string, done func() bool, sides ...*Side) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		for _, side := range sides {
			side.Step(time.Now())
		}
	}
}

// A Pair is the two ends of one link.
type Pair struct {
	Server, Client     *Side
	AtServer, AtClient *End
}

// Join waits for both sides to announce the link that client has just dialled.
func Join(t testing.TB, server *Side, client netcore.Transport) Pair {
	t.Helper()
	side, known := Watch(t, client), len(server.Ends)
	Until(t, "both sides have the link", func() bool { return len(server.Ends) > known && len(side.Ends) > 0 }, server, side)
	return Pair{server, side, server.Ends[known], side.Ends[0]}
}

// Exchange sends a packet each way, again and again until both have arrived.
func (p Pair) Exchange(t testing.TB, packet string) {
	t.Helper()
	Until(t, "a packet has crossed each way", func() bool {
		if slices.Contains(p.AtServer.Packets, packet) && slices.Contains(p.AtClient.Packets, packet) {
			return true
		}
		p.AtServer.Send([]byte(packet))
		p.AtClient.Send([]byte(packet))
		return false
	}, p.Server, p.Client)
}

// WantEnd waits for one end of the pair to hear that the link is over, once and for this reason.
func (p Pair) WantEnd(t testing.TB, end *End, want netcore.Reason) {
	t.Helper()
	Until(t, "the link ends", func() bool { return len(end.Reasons) > 0 }, p.Server, p.Client)
	p.Server.Step(time.Now())
	p.Client.Step(time.Now())
	if !slices.Equal(end.Reasons, []netcore.Reason{want}) {
		t.Fatalf("the link ended with %q, want only %q", end.Reasons, want)
	}
}

// WantRejected waits until a listener has counted at least n rejections of a cause.
func WantRejected(t testing.TB, l netcore.Listener, cause netcore.Cause, n uint64) {
	t.Helper()
	Until(t, "the listener counts "+string(cause), func() bool { return l.Rejections()[cause] >= n })
}

// OwnAddress returns an address to listen on that is this machine's, and is not
// loopback. It skips the test if there is none.
func OwnAddress(t testing.TB) string {
	for _, address := range Must(net.InterfaceAddrs()) {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && !network.IP.IsLoopback() {
			return network.IP.String() + ":0"
		}
	}
	t.Skip("this machine has only loopback addresses")
	return ""
}

// Must returns the value of a call that a test needs to succeed.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
