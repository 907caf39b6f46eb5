package flow

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

const (
	ms    = time.Millisecond
	frame = time.Second / 30
)

// A path is one direction of a simulated network.
type path struct {
	loss, duplication float64
	delay, jitter     time.Duration
	capacity          int           // bytes a second through a bottleneck; 0 for none
	buffer            time.Duration // the longest queue at the bottleneck

	busyUntil time.Duration
	packets   []arrival
}

type arrival struct {
	at   time.Duration
	data []byte
}

func (p *path) send(data []byte, now time.Duration, rng *rand.Rand) {
	if rng.Float64() < p.loss {
		return
	}
	if p.capacity > 0 {
		if p.busyUntil-now > p.buffer {
			return
		}
		p.busyUntil = max(p.busyUntil, now) + time.Duration(len(data))*time.Second/time.Duration(p.capacity)
		now = p.busyUntil
	}
	for again := true; again; again = rng.Float64() < p.duplication {
		at := now + p.delay + time.Duration(rng.Float64()*float64(p.jitter))
		i := len(p.packets)
		for i > 0 && p.packets[i-1].at > at {
			i--
		}
		p.packets = slices.Insert(p.packets, i, arrival{at, data})
	}
}

// An end is a Conn, with all that it has seen.
type end struct {
	Conn
	t    testing.TB
	peer *end
	path path // to the peer

	demand int // bytes of payload a second that it would like to send
	credit int
	paused bool

	accepted             map[Seq]bool
	payloads             map[Seq]bool // our unsettled packets that have one
	falseLosses          int
	messages, fragmented [][]byte
	fragmentedDelivered  []uint64
	bytesAccepted        int
}

// A pair is two ends on a fake clock. It fails the test on any false ack.
type pair struct {
	a, b *end
	now  time.Duration
	rng  *rand.Rand
}

func newPair(t testing.TB, seed uint64, link path) *pair {
	p := &pair{now: time.Hour, rng: rand.New(rand.NewPCG(seed, 1))}
	newEnd := func() *end {
		e := &end{t: t, path: link, accepted: map[Seq]bool{}, payloads: map[Seq]bool{}}
		e.Init(&Config{MaxFragmentedIn: DefaultMaxFragmented}, p.now)
		return e
	}
	p.a, p.b = newEnd(), newEnd()
	p.a.peer, p.b.peer = p.b, p.a
	return p
}

func (p *pair) run(d time.Duration) {
	for until := p.now + d; p.now < until; {
		p.now += frame
		for _, e := range []*end{p.a, p.b} {
			if !e.paused {
				e.receive(p.now)
				e.tick(p.now)
				e.send(p.now, p.rng)
			}
		}
	}
}

func (p *pair) runUntil(limit time.Duration, done func() bool) {
	p.a.t.Helper()
	for until := p.now + limit; !done(); p.run(frame) {
		if p.now > until {
			p.a.t.Fatalf("not done after %v", limit)
		}
	}
}

func (e *end) receive(now time.Duration) {
	in := &e.peer.path
	for ; len(in.packets) > 0 && in.packets[0].at <= now; in.packets = in.packets[1:] {
		e.take(in.packets[0].data, now)
	}
}

func (e *end) take(packet []byte, now time.Duration) {
	p, err := e.Open(packet)
	if errors.Is(err, ErrDuplicate) {
		return
	}
	must(e.t, err)
	must(e.t, e.Accept(&p, now))
	if e.accepted[p.Seq] {
		e.t.Fatalf("packet %d was accepted twice", p.Seq)
	}
	e.accepted[p.Seq] = true
	e.bytesAccepted += len(packet)
	for m, ok := e.Next(); ok; m, ok = e.Next() {
		e.messages = append(e.messages, m)
	}
	for m, ok := e.NextFragmented(); ok; m, ok = e.NextFragmented() {
		e.fragmented = append(e.fragmented, m)
	}
	for id, ok := e.NextDelivered(); ok; id, ok = e.NextDelivered() {
		e.fragmentedDelivered = append(e.fragmentedDelivered, id)
	}
}

func (e *end) tick(now time.Duration) {
	must(e.t, e.Tick(now))
	for seq := e.out.released + 1; seq <= e.Settled(); seq++ {
		if e.Acked(seq) && !e.peer.accepted[seq] {
			e.t.Fatalf("packet %d is acked, but never arrived", seq)
		}
		if e.payloads[seq] && !e.Acked(seq) && e.peer.accepted[seq] {
			e.falseLosses++
		}
		delete(e.payloads, seq)
	}
	e.Release(e.Settled())
}

// send spends one frame's share of the rate, on payloads and then on reliable data.
func (e *end) send(now time.Duration, rng *rand.Rand) {
	rate := 3_000_000
	if e.Rate() > 0 {
		rate = e.Rate()
	}
	e.credit = min(e.credit, 0) + rate/30
	for want := e.demand / 30; e.credit > 0 && e.Writable() && (want > 0 || e.Waiting() > 0); {
		n := min(want, 1000)
		packet := e.write(make([]byte, n), MinRoom+rng.IntN(4*netcore.MaxPacket), now)
		e.path.send(packet, now, rng)
		want, e.credit = want-n, e.credit-len(packet)
	}
	if e.Due(now) {
		e.path.send(e.write(nil, 0, now), now, rng)
	}
}

func (e *end) write(payload []byte, room int, now time.Duration) []byte {
	buf := append(e.Start(nil), payload...)
	packet, seq := e.Finish(buf, room, now)
	if len(packet) > min(len(buf)+room, netcore.MaxPacket) {
		e.t.Fatalf("%d bytes and a room of %d made a packet of %d", len(buf), room, len(packet))
	}
	if len(payload) > 0 {
		e.payloads[seq] = true
	}
	return packet
}

// say writes a packet with a payload, for the test to deliver or not.
func (e *end) say(now time.Duration) []byte { return e.write([]byte("x"), 0, now) }

// answer gives the peer our acks at once.
func (e *end) answer(now time.Duration) { e.peer.take(e.write(nil, 0, now), now) }

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func wantReason(t *testing.T, err error, code netcore.Code) {
	t.Helper()
	if r := (netcore.Reason{}); !errors.As(err, &r) || r.Code != code {
		t.Fatalf("got %v, want the reason %q", err, code)
	}
}

func wantSame(t *testing.T, got, want [][]byte) {
	t.Helper()
	if !slices.EqualFunc(got, want, bytes.Equal) {
		t.Fatalf("the %d items received differ from the %d sent", len(got), len(want))
	}
}

func randomBytes(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(rng.Uint32()), byte(rng.Uint32())}).Read(b)
	return b
}

// awful is the worst link that the library promises to work on.
func awful() path {
	return path{loss: 0.25, duplication: 0.25, delay: 450 * ms, jitter: 100 * ms}
}
