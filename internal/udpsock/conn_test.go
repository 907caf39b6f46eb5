package udpsock

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bind(t *testing.T, address string) *net.UDPConn {
	conn, err := net.ListenPacket("udp", address)
	if err != nil {
		t.Skip("this machine lacks the address:", err)
	}
	return conn.(*net.UDPConn)
}

// closeLater closes a socket when the test ends, or when a failing one has hung for long enough.
func closeLater(t *testing.T, conn Conn) Conn {
	timer := time.AfterFunc(20*time.Second, func() { conn.Close() })
	t.Cleanup(func() {
		timer.Stop()
		conn.Close()
	})
	return conn
}

func plain(t *testing.T, address string) Conn { return closeLater(t, Plain(bind(t, address), 1<<20)) }

func shared(t *testing.T, address string) Conn {
	return closeLater(t, must(Share(bind(t, address), 1, 1<<20))[0])
}

func eachKind(t *testing.T, test func(t *testing.T, a, b Conn)) {
	for name, open := range map[string]func(*testing.T, string) Conn{"plain": plain, "shared": shared} {
		for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
			t.Run(name+" "+address, func(t *testing.T) { test(t, open(t, address), open(t, address)) })
		}
	}
}

func routeTo(conn Conn) Route {
	return Route{Peer: netip.AddrPortFrom(LocalIP(conn), conn.LocalAddr().(*net.UDPAddr).AddrPort().Port())}
}

func writeAll(t *testing.T, conn Conn, batch ...Datagram) {
	WriteAll(conn, batch, func(to Route, err error) { t.Errorf("to %v: %v", to, err) })
}

func readAll(conn Conn, count, size int) []Datagram {
	batch := NewBatch(count, size)
	for rest := batch; len(rest) > 0; {
		rest = rest[must(conn.Read(rest)):]
	}
	return batch
}

func TestDatagramsArriveInOrderWithTheirRouteAndAreCutToFit(t *testing.T) {
	eachKind(t, func(t *testing.T, a, b Conn) {
		const count, room = 2*BatchSize + 3, 100
		var sent []Datagram
		for size := range count {
			sent = append(sent, Datagram{slices.Repeat([]byte{byte(size)}, size), routeTo(b)})
		}
		writeAll(t, a, sent...)
		for i, d := range readAll(b, count, room) {
			if !slices.Equal(d.Data, sent[i].Data[:min(i, room)]) || i <= room && d.Route != (Route{routeTo(a).Peer, LocalIP(b)}) {
				t.Fatalf("datagram %d is %v", i, d)
			}
		}
	})
}

func TestDatagramThatCannotBeSentHoldsNoOtherBack(t *testing.T) {
	eachKind(t, func(t *testing.T, a, b Conn) {
		failures := 0
		batch := []Datagram{{[]byte("a"), routeTo(b)}, {make([]byte, 1<<17), routeTo(b)}, {[]byte("b"), routeTo(b)}}
		WriteAll(a, batch, func(Route, error) { failures++ })
		if got := readAll(b, 2, 1); failures != 1 || string(got[0].Data)+string(got[1].Data) != "ab" {
			t.Errorf("%d failed, and %v arrived", failures, got)
		}
	})
}

func TestCloseEndsAReadThatWaits(t *testing.T) {
	eachKind(t, func(t *testing.T, a, b Conn) {
		time.AfterFunc(5*time.Millisecond, func() { a.Close() })
		_, readErr := a.Read(NewBatch(1, 1))
		_, writeErr := a.Write([]Datagram{{Route: routeTo(b)}})
		if !errors.Is(readErr, net.ErrClosed) || !errors.Is(writeErr, net.ErrClosed) {
			t.Errorf("Read gave %v, and Write %v", readErr, writeErr)
		}
	})
}

// Each side waits for every datagram, so one missed wake-up would stop both.
func TestReaderWakesForEveryDatagram(t *testing.T) {
	eachKind(t, func(t *testing.T, a, b Conn) {
		go func() {
			for batch := NewBatch(1, 1); ; {
				if _, err := b.Read(batch); err != nil {
					return
				}
				_, _ = b.Write(batch) // the other side would hang
			}
		}()
		for i := range byte(200) {
			writeAll(t, a, Datagram{[]byte{i}, routeTo(b)})
			if echo := readAll(a, 1, 1)[0].Data; echo[0] != i {
				t.Fatalf("%d came back as %d", i, echo)
			}
		}
	})
}
