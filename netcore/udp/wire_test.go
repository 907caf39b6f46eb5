package udp

import (
	"bytes"
	"encoding/hex"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/flynn/noise"
	"pgregory.net/rapid"

	"github.com/repgraph/repgraph/internal/property"
	"github.com/repgraph/repgraph/netcore"
	"github.com/repgraph/repgraph/netcore/internal/message"
	tt "github.com/repgraph/repgraph/netcore/internal/transporttest"
)

// An example is the handshake that the protocol's page shows.
type example struct {
	secret         PrivateKey
	hello          hello
	welcome        []byte
	client, server *keys
}

func newExample() (e example) {
	repeat := func(b byte) []byte { return bytes.Repeat([]byte{b}, 32) }
	e.secret = privateKeyOf([32]byte(repeat(0x11)))
	e.hello = hello{message.Version, e.secret.Public(), cookie(repeat(0xcc))}
	public := privateKeyOf([32]byte(repeat(0x33))).Public()
	e.welcome, e.server, _ = writeWelcome(e.hello, 0x01020304, noise.DHKey{Private: repeat(0x33), Public: public[:]}, bytes.NewReader(repeat(0x22)))
	e.client, _, _ = readWelcome(e.welcome, e.hello, e.secret)
	return e
}

func (e example) datagrams() [][]byte {
	return [][]byte{
		e.hello.encode(),
		appendRetry(nil, e.hello, e.hello.cookie),
		e.welcome,
		e.client.seal(nil, message.Token, splitToken("abc")[0]),
		e.server.seal(nil, message.Accept, nil),
		e.client.seal(nil, message.Data, []byte("hi")),
		e.server.seal(nil, message.Close, message.EncodeReason(netcore.Reason{Code: netcore.Kicked, Text: "bye"})),
	}
}

func TestGoldenPacketsAreThoseInTheProtocolPage(t *testing.T) {
	page := strings.Join(strings.Fields(string(tt.Must(os.ReadFile("../../docs/protocol-transports.md")))), "")
	for i, datagram := range newExample().datagrams() {
		if !strings.Contains(page, hex.EncodeToString(datagram)) {
			t.Errorf("datagram %d is not in the page: %x", i, datagram)
		}
	}
}

func TestReplayWindowAdmitsEachRecentCounterOnce(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var window replayWindow
		seen, highest := map[int]bool{}, 0
		steps := rapid.OneOf(rapid.IntRange(-3, 3), rapid.IntRange(-1100, 1100), rapid.SampledFrom([]int{-961, -960, 64, 1024}))
		for _, step := range rapid.SliceOfN(steps, 50, 300).Draw(t, "steps") {
			counter := max(0, highest+step)
			if want := !seen[counter] && highest-counter <= replaySpan; window.admit(uint64(counter)) != want {
				t.Fatalf("counter %d after %d: want %v", counter, highest, want)
			}
			seen[counter], highest = true, max(highest, counter)
		}
	})
}

func TestCookieExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		jar, from, h := newCookieIssuer(GenerateKey(), time.Now()), netip.MustParseAddrPort("192.0.2.1:5"), hello{}
		h.cookie, _ = jar.check(h, from)
		for _, want := range []bool{true, true, false} {
			if _, ok := jar.check(h, from); ok != want {
				t.Errorf("after %v: accepted is %v", time.Since(jar.start), ok)
			}
			time.Sleep(cookiePeriod)
		}
	})
}

func TestPathNeverOwesANewAddressMoreThanItSent(t *testing.T) {
	p, now := path{route: route{Peer: netip.MustParseAddrPort("192.0.2.1:5")}}, time.Now()
	moved := route{Peer: netip.MustParseAddrPort("192.0.2.2:5")}
	if p.heard(moved, sealOverhead, now) || !p.heard(moved, sealOverhead, now) {
		t.Error("the challenge should wait for the second empty packet")
	}
	p.answered(moved, make([]byte, challengeSize))
	if p.route == moved {
		t.Error("a wrong response moved the path")
	}
}

func FuzzKeyText(f *testing.F) {
	f.Add(tt.Must(GenerateKey().MarshalText()))
	f.Add([]byte("abc"))
	f.Fuzz(func(t *testing.T, text []byte) {
		var key PublicKey
		if key.UnmarshalText(text) == nil && !strings.Contains(strings.ToLower(string(text)), key.String()) {
			t.Errorf("read %v", key)
		}
	})
}

// FuzzDatagram gives any bytes to every parser of datagrams, the server's and the client's.
func FuzzDatagram(f *testing.F) {
	e := newExample()
	genuine := e.datagrams()
	for _, datagram := range genuine {
		f.Add(datagram)
		f.Add(datagram[:len(datagram)-1])
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if h, ok := parseHello(datagram); ok && len(appendRetry(nil, h, cookie{})) > len(datagram) {
			t.Error("the answer is longer than the hello")
		}
		if _, c, ok := parseRetry(datagram, e.hello); ok && !bytes.HasSuffix(datagram, c[:]) {
			t.Error("the cookie is not the retry's")
		}
		_, _, err := readWelcome(datagram, e.hello, e.secret)
		_, cause := e.server.open(slices.Clone(datagram))
		if (err == nil || cause == "") && !slices.ContainsFunc(genuine, func(g []byte) bool { return bytes.Equal(g, datagram) }) {
			t.Error("a forgery was accepted")
		}
	})
}

// FuzzSession is a peer that has the keys and seals whatever it likes: lines of a kind and a body.
func FuzzSession(f *testing.F) {
	f.Add([]byte("\x01\x01\x02b\n\x01\x00\x02a\n\x00data\n\x06response\n\x03\x00bye"))
	f.Add([]byte("\x02\n\x00data\n\x0512345678\n\x04\n\x03\n\x01\x09\x09\n\xff"))
	l, server := listen(f, Config{})
	sink := newProbe(f, l).route()
	e := newExample()
	f.Fuzz(func(t *testing.T, script []byte) {
		for _, r := range []role{&acceptor{listener: l}, newDialer(l.sockets[0], sink.Peer, DialConfig{})} {
			ours, theirs := *e.server, *e.client
			s := &session{socket: l.sockets[0], role: r, keys: &ours, path: path{route: sink}}
			for line := range bytes.SplitSeq(script, []byte("\n")) {
				if len(line) == 0 {
					continue
				}
				if cause := s.receive(theirs.seal(nil, message.Kind(line[0]), line[1:]), sink); cause != "" && cause != netcore.CauseMalformed {
					t.Errorf("%q was rejected as %s", line, cause)
				}
			}
			s.receive(theirs.seal(nil, message.Close, []byte{0}), sink)
			if !s.peerKnows() {
				t.Error("the session outlived a close notice")
			}
		}
		server.Step(time.Now())
		server.Ends = nil
	})
}
