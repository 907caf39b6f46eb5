package udp

import (
	"bytes"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

func TestDamagedDatagramsAreCountedWhileTheClientCarriesOn(t *testing.T) {
	l, server := listen(t, Config{})
	r, stranger := newRelay(t, l), newProbe(t, l)
	p := join(t, server, r.front.LocalAddr())
	genuine := r.intercept(p, "fire")
	flip := func(i int) []byte {
		altered := slices.Clone(genuine)
		altered[i] ^= 1
		return altered
	}
	stranger.send(genuine)
	for _, c := range []struct {
		name     string
		datagram []byte
		cause    netcore.Cause
	}{
		{"empty", nil, netcore.CauseMalformed},
		{"truncated to its header", genuine[:headerSize], netcore.CauseMalformed},
		{"truncated by a byte", genuine[:len(genuine)-1], netcore.CauseUnauthentic},
		{"altered type", flip(0), netcore.CauseMalformed},
		{"altered link", flip(1), netcore.CauseUnknownLink},
		{"altered counter", flip(5), netcore.CauseUnauthentic},
		{"altered body", flip(headerSize + 1), netcore.CauseUnauthentic},
		{"replayed", genuine, netcore.CauseReplayed},
		{"oversized", append(slices.Clone(genuine), make([]byte, 2000)...), netcore.CauseOversized},
		{"short hello", hello{version: 1}.encode()[:helloSize-1], netcore.CauseMalformed},
	} {
		t.Log(c.name)
		before := l.Rejections()[c.cause]
		stranger.send(c.datagram)
		tt.WantRejected(t, l, c.cause, before+1)
	}
	p.Exchange(t, "carrying on")
	if got := slices.Compact(p.AtServer.Packets[1:]); p.AtServer.Packets[0] != "fire" || len(got) != 1 {
		t.Errorf("the game got %q", p.AtServer.Packets)
	}
}

func TestUnprovenAddressGetsFewerBytesAndCostsNoState(t *testing.T) {
	l, _ := listen(t, Config{})
	honest, forger := newProbe(t, l), newProbe(t, l)
	h := hello{version: message.Version, ephemeral: GenerateKey().Public()}
	honest.send(h.encode())
	_, h.cookie, _ = parseRetry(honest.next(), h)

	for _, size := range []int{1, retrySize, helloSize - 1, helloSize, maxDatagram} {
		forger.send(append(h.encode(), make([]byte, maxDatagram)...)[:size]) // with another address's cookie
		if answer := slices.Concat(forger.drain()...); len(answer) > size || len(answer) > retrySize {
			t.Errorf("%d bytes were answered with %d", size, len(answer))
		}
	}
	l.mu.Lock()
	if len(l.sessions.all())+len(l.welcomes) > 0 {
		t.Error("the listener kept state")
	}
	l.mu.Unlock()

	honest.send(h.encode())
	if welcome := honest.next(); welcome[0] != typeWelcome || len(welcome) > helloSize {
		t.Errorf("the proven address got %x", welcome)
	}
}

func TestClientCarriesOnFromANewAddress(t *testing.T) {
	l, server := listen(t, Config{})
	r := newRelay(t, l)
	p := join(t, server, r.front.LocalAddr())
	for _, place := range []string{"at home", "on the train", "at work"} {
		p.Exchange(t, place)
		r.rebind()
	}
	p.Exchange(t, "home again")
}

func TestStolenDatagramDoesNotRedirectTheLink(t *testing.T) {
	l, server := listen(t, Config{})
	r, victim := newRelay(t, l), newProbe(t, l)
	p := join(t, server, r.front.LocalAddr())
	stolen := r.intercept(p, "a move of the player's")
	victim.send(stolen)
	p.Exchange(t, strings.Repeat("state", 200))
	if got := slices.Concat(victim.drain()...); len(got) == 0 || len(got) > len(stolen) {
		t.Errorf("%d bytes from a new address drew %d, want just a challenge", len(stolen), len(got))
	}
}

func TestHandshakeAndCloseSurviveLosingEachStep(t *testing.T) {
	l, server := listen(t, Config{})
	r := newRelay(t, l)
	type step struct {
		toServer bool
		size     int
	}
	seen := map[step]int{}
	r.filter(func(toServer bool, datagram []byte) bool {
		seen[step{toServer, len(datagram)}]++
		return seen[step{toServer, len(datagram)}] > 1
	})
	client := tt.Must(Dial(t.Context(), r.front.LocalAddr().String(), DialConfig{Token: strings.Repeat("t", 1500)}))
	p, why := tt.Join(t, server, client), netcore.Reason{Code: netcore.Kicked, Text: "goodbye"}
	p.AtServer.Close(why)
	p.WantEnd(t, p.AtClient, why)
	if len(server.Ends) != 1 {
		t.Errorf("one client made %d links", len(server.Ends))
	}
}

func TestWireShowsNoPlaintextAndNoLongDatagram(t *testing.T) {
	l, server := listen(t, Config{})
	r, secret := newRelay(t, l), strings.Repeat("secret", 1000)
	r.filter(func(_ bool, datagram []byte) bool {
		if len(datagram) > maxDatagram || bytes.Contains(datagram, []byte("secret")) {
			t.Errorf("the wire carried %q", datagram)
		}
		return true
	})
	client := tt.Must(Dial(t.Context(), r.front.LocalAddr().String(), DialConfig{Token: secret[:netcore.MaxToken]}))
	tt.Join(t, server, client).Exchange(t, secret[:message.MaxData])
}

func TestServerWithAnotherKeyNeverSeesTheToken(t *testing.T) {
	l, _ := listen(t, Config{Admission: netcore.Admission{Hook: func(_ context.Context, a netcore.Applicant) (string, error) {
		t.Errorf("the hook saw %q", a.Token)
		return "", nil
	}}})
	_, err := Dial(t.Context(), l.Addr().String(), DialConfig{Token: "secret", ServerKey: GenerateKey().Public()})
	tt.WantReason(t, err, netcore.Refused, l.PublicKey().String())
	tt.WantRejected(t, l, netcore.CauseAbandoned, 1)
}

func TestClientOfVersionOneIsToldTheServersVersion(t *testing.T) {
	l, _ := listen(t, Config{})
	old, h := newProbe(t, l), hello{version: 1, ephemeral: GenerateKey().Public()}
	old.send(h.encode())
	if version, _, ok := parseRetry(old.next(), h); !ok || version != 2 {
		t.Errorf("the answer names version %d", version)
	}
}

func TestServerOfVersionOneIsIncompatible(t *testing.T) {
	l, _ := listen(t, Config{})
	r := newRelay(t, l)
	r.filter(func(toServer bool, datagram []byte) bool {
		if !toServer {
			datagram[1] = 1
		}
		return true
	})
	_, err := Dial(t.Context(), r.front.LocalAddr().String(), DialConfig{})
	tt.WantReason(t, err, netcore.Incompatible, "the server speaks transport version 1 and the client 2")
}

func TestUnansweredDialTimesOut(t *testing.T) {
	tt.NoLeaks(t)
	silent := tt.Must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer silent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := Dial(ctx, silent.LocalAddr().String(), DialConfig{})
	tt.WantReason(t, err, netcore.TimedOut, "no answer")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%v hides the context's error", err)
	}
}

func TestUnfinishedHandshakeIsForgotten(t *testing.T) {
	l, _ := listen(t, Config{})
	l.welcome(caller{newProbe(t, l).route(), GenerateKey().Public()})
	for _, s := range l.sessions.all() {
		s.mu.Lock()
		s.tick(time.Now().Add(message.HandshakeTimeout + time.Second))
		s.mu.Unlock()
	}
	if len(l.sessions.all())+len(l.welcomes) > 0 || l.Rejections()[netcore.CauseAbandoned] != 1 {
		t.Errorf("%d sessions remain, with counts %v", len(l.sessions.all()), l.Rejections())
	}
}

func TestServesIPv6(t *testing.T) {
	l, err := Listen("[::1]:0", Config{})
	if err != nil {
		t.Skip("no IPv6 here:", err)
	}
	join(t, tt.Watch(t, l), l.Addr()).Exchange(t, "six")
}

func TestWildcardListenerServesIPv4(t *testing.T) {
	password := GenerateKey().Public().String()
	l := tt.Must(Listen(":0", Config{Admission: netcore.Admission{Hook: tt.Password(password)}}))
	tt.Join(t, tt.Watch(t, l), tt.Must(Dial(t.Context(), l.Addr().String(), DialConfig{Token: password}))).Exchange(t, "four")
}
