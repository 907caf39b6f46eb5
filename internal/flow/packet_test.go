package flow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/repgraph/repgraph/netcore"
)

func varint(v uint64) []byte { return binary.AppendUvarint(nil, v) }

func chunkBytes(head []byte, offset uint64, data []byte) []byte {
	return slices.Concat(head, varint(offset), varint(uint64(len(data))), data)
}

// A target is a Conn that is fed chunks made by hand.
type target struct {
	Conn
	fed Seq
}

func newTarget(cfg *Config) *target {
	c := new(target)
	c.Init(cfg, 0)
	return c
}

func (c *target) wrap(chunks []byte) []byte {
	c.fed++
	packet := append(new(receivedPacketTracker).appendHeader(nil, c.fed), chunks...)
	packet[0] |= flagChunks
	return binary.LittleEndian.AppendUint16(packet, uint16(len(chunks)))
}

func (c *target) feed(t *testing.T, chunks []byte) error {
	p, err := c.Open(c.wrap(chunks))
	must(t, err)
	return c.Accept(&p, 0)
}

// goldenPackets plays the exchange at the end of docs/protocol-packets.md.
func goldenPackets(t testing.TB) (packets [][]byte) {
	p := newPair(t, 1, path{})
	write := func(from *end, payload string, room int) []byte {
		packets = append(packets, from.write([]byte(payload), room, p.now))
		return packets[len(packets)-1]
	}
	p.b.take(write(p.a, "", 0), p.now)
	p.a.take(write(p.b, "hi", 0), p.now)
	for _, msg := range []string{"ab", "c"} {
		_, err := p.a.Send([]byte(msg))
		must(t, err)
	}
	p.b.take(write(p.a, "hi", 100), p.now)
	id := p.a.SendFragmented([]byte("parade"))
	write(p.a, "", 11)
	p.a.CancelFragmented(id)
	p.b.take(write(p.a, "", 100), p.now)
	p.now += 100 * ms
	write(p.b, "", 0)
	for range 200 {
		p.b.take(p.a.say(p.now), p.now)
	}
	write(p.b, "", 0)
	return packets
}

func TestGoldenPacketsMatchTheProtocolPage(t *testing.T) {
	want := []string{
		"10 00 00 00 00 00",
		"10 00 00 01 00 01 68 69",
		"22 00 00 01 00 01 68 69 00 00 05 02 61 62 01 63 08 00",
		"32 00 00 01 00 01 01 00 01 00 04 06 70 61 72 09 00",
		"42 00 00 01 00 01 02 00 01 03 00",
		"25 00 00 04 00 01 01 06",
		"31 00 00 cc 00 c9 01 01 06",
	}
	page, err := os.ReadFile("../../docs/protocol-packets.md")
	must(t, err)
	for i, packet := range goldenPackets(t) {
		if got := fmt.Sprintf("% x", packet); got != want[i] {
			t.Errorf("packet %d is %s, want %s", i, got, want[i])
		}
		if !bytes.Contains(page, []byte("`"+want[i]+"`")) {
			t.Errorf("the page lacks %s", want[i])
		}
	}
}

func TestMalformedPacketsAreDroppedAndCounted(t *testing.T) {
	c := newTarget(&Config{})
	bad := map[string][]byte{
		"empty":         nil,
		"short":         {0x10, 0, 0, 0, 0},
		"too long":      append([]byte{0x10}, make([]byte, netcore.MaxPacket)...),
		"reserved flag": {0x18, 0, 0, 0, 0, 0},
		"cut range":     {0x10, 0, 0, 0, 0, 0x80},
		"cut bitmap":    {0x11, 0, 0, 0, 0, 0, 2, 0},
		"empty bitmap":  {0x11, 0, 0, 0, 0, 0, 0},
		"long footer":   {0x12, 0, 0, 0, 0, 0, 1, 0},
		"no chunks":     c.wrap(nil),
		"unknown chunk": c.wrap([]byte{3, 0, 0}),
		"cut chunk":     c.wrap([]byte{chunkMessages, 0, 2, 0}),
		"empty chunk":   c.wrap([]byte{chunkMessages, 0, 0}),
		"long varint":   c.wrap(chunkBytes([]byte{chunkMessages}, 1<<49, []byte{0})),
	}
	for name, packet := range bad {
		if _, err := c.Open(packet); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if n := c.Stats().Malformed; n != uint64(len(bad)) {
		t.Errorf("counted %d of %d", n, len(bad))
	}
}

// FuzzPackets gives any two packets to a connection with much in flight.
func FuzzPackets(f *testing.F) {
	golden := goldenPackets(f)
	for i := range golden[1:] {
		f.Add(golden[i], golden[i+1])
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var c Conn
		c.Init(&Config{MaxFragmentedIn: 1000}, 0)
		_, _ = c.Send(make([]byte, 300))
		c.SendFragmented(make([]byte, 300))
		now := time.Duration(0)
		for _, packet := range [][]byte{first, second, first} {
			for range 20 {
				now += 10 * ms
				c.Finish(c.Start(nil), 50, now)
			}
			c.CancelFragmented(uint64(len(packet) % 2))
			peeked, ok := Payload(packet)
			p, err := c.Open(packet)
			if err != nil {
				continue
			}
			if !ok || !bytes.Equal(peeked, p.Payload) {
				t.Fatal("Payload and Open disagree")
			}
			if c.Accept(&p, now) != nil || c.Tick(now) != nil {
				return
			}
			if _, err := c.Open(packet); !errors.Is(err, ErrDuplicate) {
				t.Fatalf("a repeat gave %v", err)
			}
			if c.Settled() > c.out.last || c.Queued() < 0 || c.fragmentedBytes < 0 || len(c.Start(nil)) > MaxHeader {
				t.Fatalf("settled %d; %+v", c.Settled(), c.Stats())
			}
		}
	})
}

// FuzzChunks checks that no chunks crash the receiver or escape its limits.
func FuzzChunks(f *testing.F) {
	f.Add([]byte{chunkMessages, 2, 2, 'b', 0}, []byte{chunkMessages, 0, 3, 2, 'a', 'b'})
	f.Add([]byte{chunkFragmented, 7, 1, 1, 1, 'a', chunkCancel, 8, 1}, []byte{chunkFragmented, 7, 1, 0, 1, 1})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		const limit = 100
		c := newTarget(&Config{MaxMessageIn: limit, MaxFragmentedIn: limit})
		for _, chunks := range [][]byte{first, second, first} {
			p, err := c.Open(c.wrap(chunks))
			if err != nil || c.Accept(&p, 0) != nil {
				return
			}
			for _, next := range []func() ([]byte, bool){c.Next, c.NextFragmented} {
				for data, ok := next(); ok; data, ok = next() {
					if len(data) > limit {
						t.Fatalf("got %d bytes", len(data))
					}
				}
			}
			if held := c.reliable.fragmentedIn.held; held < 0 || held > maxHeld(limit) {
				t.Fatalf("holds %d bytes", held)
			}
		}
	})
}
