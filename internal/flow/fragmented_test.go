package flow

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

func TestFragmentedMessagesArriveOnceUnlessCancelledOverAnAwfulLink(t *testing.T) {
	for seed := range uint64(10) {
		p := newPair(t, seed, awful())
		sent, cancelled := map[uint64][]byte{}, map[uint64]bool{}
		for i := range 400 {
			data := append(varint(uint64(i+1)), randomBytes(p.rng, p.rng.IntN([]int{2, 300, 4000}[i%3]))...)
			sent[p.a.SendFragmented(data)] = data
			if i%4 == 0 {
				id := 1 + p.rng.Uint64N(uint64(i+1))
				p.a.CancelFragmented(id)
				cancelled[id] = true
			}
			p.run(time.Duration(p.rng.IntN(8)/7) * frame)
		}
		p.runUntil(2*time.Minute, func() bool { return len(p.a.reliable.fragmentedOut.open) == 0 })
		for _, data := range p.b.fragmented {
			id, _, _ := parseVarint(data)
			if !bytes.Equal(data, sent[id]) {
				t.Fatalf("seed %d: fragmented message %d is wrong or came twice", seed, id)
			}
			if !cancelled[id] && !slices.Contains(p.a.fragmentedDelivered, id) {
				t.Fatalf("seed %d: fragmented message %d was not reported", seed, id)
			}
			delete(sent, id)
		}
		for id := range sent {
			if !cancelled[id] || slices.Contains(p.a.fragmentedDelivered, id) {
				t.Fatalf("seed %d: fragmented message %d never came", seed, id)
			}
		}
		if held := p.b.reliable.fragmentedIn.held; held != 0 || p.a.fragmentedBytes != 0 {
			t.Fatalf("seed %d: %d bytes held, %d unacked", seed, held, p.a.fragmentedBytes)
		}
	}
}

func TestOnlyLostFragmentsAreResent(t *testing.T) {
	p := newPair(t, 1, path{loss: 0.05, delay: 50 * ms})
	data := randomBytes(p.rng, 3<<20)
	p.a.SendFragmented(data)
	p.runUntil(20*time.Second, func() bool { return p.a.fragmentedBytes == 0 })
	wantSame(t, p.b.fragmented, [][]byte{data})
	if n := p.a.Stats().BytesSent; n > 3<<20*110/100 {
		t.Fatalf("sent %d bytes", n)
	}
}

func TestSmallFragmentedMessagesAndMessagesAreNotStuckBehindLargeFragmentedMessages(t *testing.T) {
	p := newPair(t, 1, path{})
	large := make([]byte, 1<<20)
	for range 300 {
		p.a.SendFragmented(large)
	}
	p.a.SendFragmented(nil)
	_, err := p.a.Send(make([]byte, 20_000))
	must(t, err)
	for range 40 {
		p.b.take(p.a.write(nil, netcore.MaxPacket, p.now), p.now)
	}
	if len(p.b.messages) != 1 || p.b.reliable.fragmentedIn.held < 18_000 {
		t.Fatalf("%d messages and %d bytes of fragmented messages", len(p.b.messages), p.b.reliable.fragmentedIn.held)
	}
	for range 20 {
		p.b.take(p.a.write(nil, netcore.MaxPacket, p.now), p.now)
	}
	wantSame(t, p.b.fragmented, [][]byte{{}})
}

func TestOldFragmentedMessageIsNotStarvedByNewOnes(t *testing.T) {
	p := newPair(t, 1, path{})
	old := bytes.Repeat([]byte("old"), 1000)
	p.a.SendFragmented(old)
	for range 20 {
		p.b.take(p.a.write(nil, netcore.MaxPacket, p.now), p.now)
		p.a.SendFragmented(make([]byte, 2000))
	}
	if len(p.b.fragmented) == 0 || !bytes.Equal(p.b.fragmented[0], old) {
		t.Fatalf("%d fragmented messages have come, and the old one is not the first", len(p.b.fragmented))
	}
}

func TestCancelledFragmentedMessageSendsNotOneMoreByte(t *testing.T) {
	p := newPair(t, 1, path{})
	id := p.a.SendFragmented(bytes.Repeat([]byte("secret"), 10_000))
	p.a.write(nil, netcore.MaxPacket, p.now)
	p.b.take(p.a.write(nil, netcore.MaxPacket, p.now), p.now)
	p.a.CancelFragmented(id)
	for i := range 10 {
		p.now += frame
		packet := p.a.write(nil, netcore.MaxPacket, p.now)
		if bytes.Contains(packet, []byte("secret")) {
			t.Fatal("sent after the cancel")
		}
		if i > 0 { // the first cancel is lost too
			p.b.take(packet, p.now)
		}
		p.b.answer(p.now)
		p.a.tick(p.now)
	}
	if held := p.b.reliable.fragmentedIn.held; held != 0 || p.a.Waiting() != 0 || p.a.fragmentedDelivered != nil {
		t.Fatalf("%d bytes held, %d waiting, delivered %v", held, p.a.Waiting(), p.a.fragmentedDelivered)
	}
}

func TestHonestSenderNeverTripsTheReceiversBound(t *testing.T) {
	p := newPair(t, 1, path{loss: 0.02})
	cfg := &Config{MaxFragmentedIn: 200_000, MaxFragmentedOut: 200_000}
	p.a.Init(cfg, p.now)
	p.b.Init(cfg, p.now)
	data := make([]byte, 200_000)
	for i := range 330 {
		p.a.SendFragmented(data[:[]int{smallFragmented, len(data)}[i/300]])
	}
	p.runUntil(time.Minute, func() bool { return len(p.b.fragmented) == 330 })
}

func TestReceiverBoundsFragmentedMessagesWhateverTheSenderClaims(t *testing.T) {
	c := newTarget(&Config{MaxFragmentedIn: 1 << 20})
	var err error
	for slot := byte(0); err == nil && slot < 20; slot++ {
		err = c.feed(t, chunkBytes([]byte{chunkFragmented, slot, 1}, fragmentedWindow-1, []byte{0}))
	}
	wantReason(t, err, netcore.Overflow)

	c = newTarget(&Config{MaxFragmentedIn: 1 << 20})
	wantReason(t, c.feed(t, chunkBytes([]byte{chunkFragmented, 0, 1}, 0, varint(1<<20+1))), netcore.Flooding)
}

func TestOversizedFragmentedMessageEndsTheConnectionWithAReason(t *testing.T) {
	var c Conn
	c.Init(&Config{MaxFragmentedOut: 10}, 0)
	if id := c.SendFragmented(make([]byte, 11)); id != 0 {
		t.Fatalf("id %d", id)
	}
	wantReason(t, c.Tick(0), netcore.Overflow)
}
