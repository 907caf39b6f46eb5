package feed

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/repgraph/repgraph/internal/bus"
)

const news = FirstKey

// A pair is a publisher and a subscriber of one feed, whose body in each frame is that frame's number.
type pair struct {
	*testing.T
	out      *Publisher
	in       *Subscriber
	near     *bus.Port
	far      *bus.Port
	now      time.Duration
	frame    uint64
	padding  int
	live, to uint64 // the frames of the snapshot, and of the last body
}

func newPair(t *testing.T, seed uint64) *pair {
	t.Helper()
	network := bus.NewNetwork(seed)
	p := &pair{T: t, near: network.NewPort(), far: network.NewPort()}
	p.out, p.in = NewEndpoint(p.near, 1).Publish(), NewEndpoint(p.far, 2).Subscribe()
	p.in.Follow(news)
	return p
}

func (p *pair) body(frame uint64) []byte {
	return append(bytes.Repeat([]byte{byte(frame)}, p.padding), fmt.Sprint(frame)...)
}

func (p *pair) play(frames int) {
	for range frames {
		p.frame++
		p.now += time.Second / 30
		p.out.Poll(time.Unix(0, 0).Add(p.now), p.now)
		p.out.Send(news, p.body(p.frame))
		for want, ok := p.out.NextWant(); ok; want, ok = p.out.NextWant() {
			p.out.SendSnapshot(want, p.body(p.frame))
		}
		p.out.EndFrame(p.frame)
		p.in.Poll(time.Unix(0, 0).Add(p.now), p.now)
		for _, source := range p.in.Sources() {
			for frame, ok := source.Ready(); ok; frame, ok = source.Ready() {
				p.check(frame, source.Take())
			}
		}
		p.in.Flush()
	}
}

func (p *pair) check(frame uint64, bodies []Body) {
	if p.live == 0 && len(bodies) == 0 {
		return
	}
	if len(bodies) != 1 || bodies[0].Snapshot != (p.live == 0) || !bytes.Equal(bodies[0].Data, p.body(frame)) || p.live != 0 && frame != p.to+1 {
		p.Fatalf("frame %d, after %d, has %d bodies, or a wrong one", frame, p.to, len(bodies))
	}
	if p.to = frame; p.live == 0 {
		p.live = frame
	}
}

func TestEachFrameArrivesOnceAndInOrderWhateverTheBusDoes(t *testing.T) {
	for seed := range uint64(40) {
		p := newPair(t, seed)
		if seed == 0 {
			p.padding = 2 * bus.MaxMessage
		}
		p.near.Faults = bus.Faults{Loss: 0.3, Duplication: 0.2, Jitter: 200 * time.Millisecond}
		p.far.Faults = p.near.Faults
		p.play(60)
		p.near.Faults, p.far.Faults = bus.Faults{}, bus.Faults{}
		p.play(40)
		if p.to != p.frame || p.in.buffered != 0 || p.in.Stats().Malformed != 0 {
			t.Errorf("seed %d: it has frame %d of %d, and holds %d bytes", seed, p.to, p.frame, p.in.buffered)
		}
	}
}

func TestASubscriberThatMissesMoreThanTheHistoryHasLostItsSource(t *testing.T) {
	for outage, lost := range map[time.Duration]bool{HistoryTime - time.Second: false, HistoryTime + time.Second: true} {
		p := newPair(t, 1)
		p.play(10)
		p.far.Cut = true
		p.play(int(outage.Seconds() * 30))
		p.far.Cut = false
		p.play(20)
		if p.in.Sources()[0].IsLost() != lost || (p.to == p.frame) == lost {
			t.Errorf("after %v, it has frame %d of %d", outage, p.to, p.frame)
		}
	}
}

func TestASubscriberThatTakesNothingHoldsBoundedMemory(t *testing.T) {
	p := newPair(t, 1)
	p.play(10)
	body := make([]byte, 1<<20)
	for frame := range uint64(100) {
		p.out.Send(news, body)
		p.out.EndFrame(11 + frame)
		p.in.Poll(time.Unix(1, 0), p.now)
	}
	if p.in.buffered > maxBuffered || p.in.buffered < maxBuffered/2 {
		t.Errorf("it holds %d bytes", p.in.buffered)
	}
}

func FuzzMessage(f *testing.F) {
	f.Add((&part{serial: 11, count: 1, data: []byte{11, 1, 2, 0}}).message(1))
	f.Add((&part{serial: 11, address: address{Key: news}, count: 2, data: []byte("x")}).message(1))
	f.Add(append(appendHeader(nil, kindRequest, 2), 1, 2, 1, 9, 1, 2, 0))
	f.Add(append(appendHeader(nil, kindTooLate, 1), 11, 0, 0, 0, 0, 0, 0, 0))
	f.Fuzz(func(t *testing.T, message []byte) {
		p := newPair(t, 1)
		p.play(10)
		for _, e := range []*Endpoint{p.in.Endpoint, p.out.Endpoint} {
			e.take(message, 0)
			e.Flush()
			if len(message) < headerSize && e.Stats().Malformed != 1 {
				t.Error("a short message is not counted")
			}
		}
		for _, source := range p.in.Sources() {
			if _, ok := source.Ready(); ok {
				source.Take()
			}
		}
	})
}
