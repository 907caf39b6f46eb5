package udpsock

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"
	"testing"
	"time"
)

func TestPeersSpreadOverTheSocketsAndEachStaysWithOne(t *testing.T) {
	const sockets, peers = 4, 100 // a socket gets none once in 10¹² runs
	type arrival struct {
		socket int
		peer   netip.AddrPort
	}
	arrivals := make(chan arrival, 2*peers)
	conns := must(Share(bind(t, "127.0.0.1:0"), sockets, 1<<20))
	for i, conn := range conns {
		closeLater(t, conn)
		go func() {
			for batch := NewBatch(1, 1); ; {
				if _, err := conn.Read(batch); err != nil {
					return
				}
				arrivals <- arrival{i, batch[0].Peer}
			}
		}()
	}
	for range peers {
		d := Datagram{Route: routeTo(conns[0])}
		writeAll(t, plain(t, "127.0.0.1:0"), d, d)
	}
	pairs, used := map[arrival]bool{}, map[int]bool{}
	for range 2 * peers {
		a := <-arrivals
		pairs[a], used[a.socket] = true, true
	}
	if len(used) != sockets || len(pairs) != peers {
		t.Errorf("%d peers made %d pairs with %d sockets", peers, len(pairs), len(used))
	}
}

func TestSharedPortIsInUseForAnotherServer(t *testing.T) {
	conns := must(Share(bind(t, "127.0.0.1:0"), 4, 1<<20))
	for _, conn := range conns {
		closeLater(t, conn)
	}
	if _, err := net.ListenPacket("udp", conns[0].LocalAddr().String()); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("got %v", err)
	}
}

func TestCloseLeavesNoDescriptor(t *testing.T) {
	cycle := func() int {
		for _, conn := range must(Share(bind(t, "127.0.0.1:0"), 4, 1<<20)) {
			if err := conn.Close(); err != nil {
				t.Error(err)
			}
		}
		return len(must(os.ReadDir("/proc/self/fd")))
	}
	if first, second := cycle(), cycle(); second > first {
		t.Errorf("%d descriptors became %d", first, second)
	}
}

func TestWildcardSocketLearnsAndAnswersFromTheDialledAddress(t *testing.T) {
	server := shared(t, ":0")
	for from, to := range map[string]string{"127.0.0.1:0": "127.0.0.2", "[::1]:0": "::1"} {
		t.Run(to, func(t *testing.T) {
			client, dialled := plain(t, from), netip.AddrPortFrom(netip.MustParseAddr(to), routeTo(server).Peer.Port())
			writeAll(t, client, Datagram{Route: Route{Peer: dialled}})
			heard := readAll(server, 1, 1)[0]
			writeAll(t, server, heard)
			if answer := readAll(client, 1, 1)[0]; heard.Route != (Route{routeTo(client).Peer, dialled.Addr()}) || answer.Peer != dialled {
				t.Errorf("the server heard %v, and the client %v", heard, answer)
			}
		})
	}
}

func TestAddressesSurviveTheKernelsForm(t *testing.T) {
	var s sockaddr
	for _, text := range []string{"[fe80::1%7]:65535", "192.0.2.1:258", "[2001:db8::1]:1"} {
		s.set(netip.MustParseAddrPort(text))
		if got := s.get().String(); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestOnlyABusySocketThatKeepsUpIsReadLater(t *testing.T) {
	type read struct {
		after     time.Duration
		datagrams int
	}
	for name, c := range map[string]struct {
		reads []read
		pause time.Duration
	}{
		"quiet":         {[]read{{0, 2}, {gatherTime, 2}, {gatherTime, 2}}, 0},
		"busy":          {[]read{{0, 2}, {gatherTime / 2, 2}}, gatherTime},
		"behind":        {[]read{{0, BatchSize}}, 0},
		"quiet again":   {[]read{{0, 30}, {gatherTime, 0}}, 0},
		"steadily busy": {[]read{{0, 30}, {gatherTime, 30}}, gatherTime},
	} {
		var p pacer
		now := time.Unix(1, 0)
		for _, r := range c.reads {
			now = now.Add(r.after)
			p.count(r.datagrams, r.datagrams == BatchSize, now)
		}
		if pause := p.nextRead.Sub(now); pause != c.pause {
			t.Errorf("%s: the pause is %v", name, pause)
		}
	}
}
