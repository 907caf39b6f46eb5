package flow

import (
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

func TestMessagesArriveOnceAndInOrderOverAnAwfulLink(t *testing.T) {
	for seed := range uint64(20) {
		p := newPair(t, seed, awful())
		p.a.demand = 3000
		var sent [][]byte
		for i := range 300 {
			msg := randomBytes(p.rng, p.rng.IntN([]int{2, 20, 200, 5000}[p.rng.IntN(4)]))
			sent = append(sent, msg)
			for _, e := range []*end{p.a, p.b} {
				if id, err := e.Send(msg); err != nil || id != uint64(i+1) {
					t.Fatalf("message %d: id %d, %v", i+1, id, err)
				}
				if e.Delivered() > uint64(len(e.peer.messages)) {
					t.Fatalf("seed %d: delivered %d, but %d arrived", seed, e.Delivered(), len(e.peer.messages))
				}
			}
			p.run(time.Duration(p.rng.IntN(2)) * frame)
		}
		p.runUntil(2*time.Minute, func() bool { return p.a.Delivered() == 300 && p.b.Delivered() == 300 })
		wantSame(t, p.a.messages, sent)
		wantSame(t, p.b.messages, sent)
		if p.a.Queued() != 0 || p.a.Waiting() != 0 {
			t.Fatalf("left over: %d queued, %d waiting", p.a.Queued(), p.a.Waiting())
		}
	}
}

func TestMessagesLargerThanTheWindowArriveAndLeaveNoBuffer(t *testing.T) {
	p := newPair(t, 1, path{loss: 0.05, delay: 30 * ms, jitter: 30 * ms})
	sent := [][]byte{randomBytes(p.rng, 1<<20), {}, randomBytes(p.rng, 1<<20)}
	for _, msg := range sent {
		_, err := p.a.Send(msg)
		must(t, err)
	}
	p.runUntil(20*time.Second, func() bool { return p.a.Delivered() == 3 })
	wantSame(t, p.b.messages, sent)
	if n := cap(p.b.reliable.messagesIn.data); n > 4096 {
		t.Fatalf("a buffer of %d bytes is kept", n)
	}
}

func TestSmallMessagesCostAByteEach(t *testing.T) {
	p := newPair(t, 1, path{})
	for range 100 {
		_, err := p.a.Send(make([]byte, 10))
		must(t, err)
	}
	packet := p.a.write(nil, netcore.MaxPacket, p.now)
	p.b.take(packet, p.now)
	if len(packet) != MinHeader+100*11+6 || len(p.b.messages) != 100 {
		t.Fatalf("%d messages in %d bytes", len(p.b.messages), len(packet))
	}
}

func TestFullQueueAndHugeMessageAreRefused(t *testing.T) {
	var c Conn
	c.Init(&Config{MaxQueue: 100, MaxMessageOut: 60}, 0)
	_, err := c.Send(make([]byte, 61))
	wantReason(t, err, netcore.Overflow)
	for range 100 {
		_, err = c.Send(nil)
		must(t, err)
	}
	_, err = c.Send(nil)
	wantReason(t, err, netcore.Overflow)
}

func TestReceiverBoundsMessagesWhateverTheSenderClaims(t *testing.T) {
	for name, c := range map[string]struct {
		chunk []byte
		want  netcore.Code
	}{
		"huge length":            {chunkBytes([]byte{chunkMessages}, 0, varint(1<<20+1)), netcore.Flooding},
		"endless length":         {chunkBytes([]byte{chunkMessages}, 0, varint(1<<60)), netcore.Broken},
		"far offset":             {chunkBytes([]byte{chunkMessages}, messageWindow, []byte{0}), netcore.Broken},
		"any fragmented message": {chunkBytes([]byte{chunkFragmented, 0, 1}, 0, []byte{0}), netcore.Broken},
	} {
		t.Run(name, func(t *testing.T) { wantReason(t, newTarget(&Config{}).feed(t, c.chunk), c.want) })
	}
	t.Run("never read", func(t *testing.T) {
		c := newTarget(&Config{MaxQueue: 1000, MaxMessageIn: 1000})
		var err error
		for at := uint64(0); err == nil && at < 2*messageWindow; at += 1000 {
			err = c.feed(t, chunkBytes([]byte{chunkMessages}, at, make([]byte, 1000)))
		}
		wantReason(t, err, netcore.Overflow)
	})
}
