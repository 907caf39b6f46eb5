package transporttest

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/repgraph/repgraph/netcore"
)

// A Network starts a server, and returns it with a way to dial it.
type Network func() (server netcore.Transport, dial func() netcore.Transport)

// Links checks the contract of [netcore.Transport] and [netcore.Link], and
// that each case leaves no goroutine behind.
func Links(t *testing.T, network Network) {
	for name, check := range map[string]func(*testing.T, func() Pair){
		"packets of every size cross intact":            everySize,
		"an oversized packet is dropped":                oversized,
		"late sends never mix connections' bytes":       lateSends,
		"the client hears why the server closed":        serverCloses,
		"the server hears why the client closed":        clientCloses,
		"a long reason is cut between characters":       longReason,
		"closing a transport tells its peers":           transportsClose,
		"a link closed during Poll hears nothing more":  closedDuringPoll,
		"a link turned away in Connect hears why":       turnedAway,
		"packets sent before a close arrive before it":  lastPackets,
		"a client that pauses and then bursts stays":    pauseAndBurst,
		"a clock that steps back holds up no packet":    clockStepsBack,
		"a client that stops polling holds nobody back": stalledClient,
	} {
		t.Run(name, func(t *testing.T) {
			NoLeaks(t)
			transport, dial := network()
			server := Watch(t, transport)
			check(t, func() Pair { return Join(t, server, dial()) })
		})
	}
}

// NoLeaks fails the test if a goroutine that it started outlives its clean-up.
func NoLeaks(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
}

func everySize(t *testing.T, join func() Pair) {
	p := join()
	for _, size := range []int{0, 1, 200, netcore.MaxPacket, netcore.MaxPacket + netcore.MaxGrowth} {
		p.Exchange(t, strings.Repeat("0123456789", 120)[:size])
	}
}

func oversized(t *testing.T, join func() Pair) {
	p := join()
	p.AtServer.Send(make([]byte, netcore.MaxPacket+netcore.MaxGrowth+1))
	p.AtClient.Send(make([]byte, 1<<17))
	p.Exchange(t, "after")
	for _, packet := range append(p.AtServer.Packets, p.AtClient.Packets...) {
		if packet != "after" {
			t.Errorf("a packet of %d bytes arrived", len(packet))
		}
	}
}

// lateSends writes frames from several workers with no pause, reusing their
// buffers, while the transport is still sending earlier frames.
func lateSends(t *testing.T, join func() Pair) {
	pairs := []Pair{join(), join(), join(), join()}
	for frame := range 100 {
		var workers sync.WaitGroup
		for i, p := range pairs {
			workers.Go(func() {
				buffer := bytes.Repeat([]byte{'a' + byte(i)}, 1+frame*11)
				p.AtServer.Send(buffer)
				clear(buffer)
			})
		}
		workers.Wait()
		pairs[0].Server.Flush()
	}
	for i, p := range pairs {
		own := string(rune('a' + i))
		p.Exchange(t, own+own)
		if !slices.ContainsFunc(p.AtClient.Packets, func(packet string) bool { return len(packet) > 2 }) {
			t.Errorf("client %d got none of its frames", i)
		}
		for _, packet := range p.AtClient.Packets {
			if strings.Trim(packet, own) != "" {
				t.Fatalf("client %d got %q", i, packet)
			}
		}
	}
}

func serverCloses(t *testing.T, join func() Pair) {
	p, why := join(), netcore.Reason{Code: netcore.Kicked, Text: "be nice"}
	p.AtServer.Close(why)
	p.AtServer.Close(netcore.Reason{Code: netcore.Broken})
	p.AtServer.Send([]byte("too late"))
	p.WantEnd(t, p.AtClient, why)
	if len(p.AtServer.Reasons) > 0 || len(p.AtClient.Packets) > 0 {
		t.Errorf("after Close the server heard %q and the client %q", p.AtServer.Reasons, p.AtClient.Packets)
	}
}

func clientCloses(t *testing.T, join func() Pair) {
	p, why := join(), netcore.Reason{Code: netcore.Incompatible, Text: "class Player differs"}
	p.AtClient.Close(why)
	p.WantEnd(t, p.AtServer, why)
}

func longReason(t *testing.T, join func() Pair) {
	p := join()
	p.AtServer.Close(netcore.Reason{Code: netcore.Kicked, Text: strings.Repeat("€", 1000)})
	p.WantEnd(t, p.AtClient, netcore.Reason{Code: netcore.Kicked, Text: strings.Repeat("€", netcore.MaxReasonText/3)})
}

func transportsClose(t *testing.T, join func() Pair) {
	leaver, stayer := join(), join()
	leaver.Client.Close()
	leaver.WantEnd(t, leaver.AtServer, netcore.Reason{Code: netcore.Left})
	stayer.Exchange(t, "still here")
	stayer.Server.Close()
	stayer.WantEnd(t, stayer.AtClient, netcore.Reason{Code: netcore.Shutdown})
}

func closedDuringPoll(t *testing.T, join func() Pair) {
	p, why := join(), netcore.Reason{Code: netcore.Flooding}
	p.AtServer.OnReceive = func() { p.AtServer.Close(why) }
	for range 20 {
		p.AtClient.Send([]byte("burst"))
	}
	p.WantEnd(t, p.AtClient, why)
	if len(p.AtServer.Packets) != 1 {
		t.Errorf("the receiver got %d packets, want only the one on which it closed", len(p.AtServer.Packets))
	}
}

func turnedAway(t *testing.T, join func() Pair) {
	server, why := join().Server, netcore.Reason{Code: netcore.Full, Text: "the match has begun"}
	server.OnConnect = func(end *End) bool {
		server.Ends = append(server.Ends, end)
		end.Close(why)
		return false
	}
	p := join()
	p.WantEnd(t, p.AtClient, why)
}

func stalledClient(t *testing.T, join func() Pair) {
	stalled, lively := join(), join()
	const sent = 6000
	for i := range sent {
		stalled.AtServer.Send(make([]byte, netcore.MaxPacket))
		if i%100 == 0 {
			stalled.Server.Step(time.Now())
		}
	}
	lively.Exchange(t, "unhindered")
	stalled.Client.Step(time.Now())
	if kept := len(stalled.AtClient.Packets); kept == sent {
		t.Errorf("all %d packets were kept for a client that did not poll", kept)
	}
	stalled.Exchange(t, "caught up")
}

// lastPackets ends a link in each way, with half of its last packets flushed.
func lastPackets(t *testing.T, join func() Pair) {
	check := func(side *Side, from, to *End, closing func()) {
		t.Helper()
		var sent []string
		for i := range 24 {
			sent = append(sent, strconv.Itoa(i)+strings.Repeat(".", 900))
			from.Send([]byte(sent[i]))
			if i == 12 {
				side.Flush()
			}
		}
		closing()
		t.Cleanup(func() {
			if len(to.Reasons) != 1 || to.Late > 0 {
				t.Errorf("the link ended with %q, and %d packets came after that", to.Reasons, to.Late)
			}
			for i, packet := range sent {
				if !slices.Contains(to.Packets, packet) {
					t.Errorf("packet %d did not arrive", i)
				}
			}
		})
	}
	left, kicked := netcore.Reason{Code: netcore.Left}, netcore.Reason{Code: netcore.Kicked}
	p := join()
	check(p.Client, p.AtClient, p.AtServer, func() { p.AtClient.Close(left) })
	p.WantEnd(t, p.AtServer, left)
	p = join()
	check(p.Client, p.AtClient, p.AtServer, func() { p.Client.Close() })
	p.WantEnd(t, p.AtServer, left)
	p = join()
	check(p.Server, p.AtServer, p.AtClient, func() { p.AtServer.Close(kicked) })
	p.WantEnd(t, p.AtClient, kicked)
	p = join()
	check(p.Server, p.AtServer, p.AtClient, func() { p.Server.Close() })
	p.WantEnd(t, p.AtClient, netcore.Reason{Code: netcore.Shutdown})
}

// pauseAndBurst sends at once what piles up in five seconds at 1,000 packets a
// second. The path may lose some of it, but the link must hold.
func pauseAndBurst(t *testing.T, join func() Pair) {
	p := join()
	for range 5000 {
		p.AtClient.Send(make([]byte, 40))
	}
	p.Exchange(t, "still here")
	if len(p.AtServer.Reasons)+len(p.AtClient.Reasons) > 0 {
		t.Errorf("the link ended: %q, %q", p.AtServer.Reasons, p.AtClient.Reasons)
	}
}

func clockStepsBack(t *testing.T, join func() Pair) {
	p, future := join(), time.Now().Add(time.Hour)
	for range 2 {
		p.Server.Step(future)
		p.Client.Step(future)
		p.AtServer.Send([]byte("before"))
		p.AtClient.Send([]byte("before"))
	}
	p.Exchange(t, "after")
}
