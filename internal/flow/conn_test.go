package flow

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"
	"time"
)

// steady is a server whose clients each ack, without loss, three frames late.
type steady struct {
	conns        []Conn
	frames       Seq
	inbound, buf []byte
}

func newSteady(conns int) *steady {
	s := &steady{conns: make([]Conn, conns), inbound: make([]byte, MinHeader+4), buf: make([]byte, 0, 64)}
	cfg := &Config{}
	for i := range s.conns {
		s.conns[i].Init(cfg, 0)
	}
	return s
}

func (s *steady) step(t testing.TB) {
	s.frames++
	now, ack := time.Duration(s.frames)*frame, s.frames-min(s.frames, 3)
	binary.LittleEndian.PutUint32(s.inbound, uint32(s.frames<<flagBits))
	binary.LittleEndian.PutUint16(s.inbound[3:], uint16(ack))
	s.inbound[5] = byte(min(ack, shortRange))
	for i := range s.conns {
		c := &s.conns[i]
		p, err := c.Open(s.inbound)
		if err != nil || c.Accept(&p, now) != nil || c.Tick(now) != nil || c.Settled() != ack {
			t.Fatalf("frame %d: %v, settled %d", s.frames, err, c.Settled())
		}
		c.Release(ack)
		s.buf, _ = c.Finish(append(c.Start(s.buf[:0]), 1, 2, 3), 1000, now)
	}
}

func TestSteadyFrameAllocatesNothingAndHasASixByteHeader(t *testing.T) {
	s := newSteady(1)
	allocs := testing.AllocsPerRun(1, func() {
		for range 1000 {
			s.step(t)
		}
	})
	if c := &s.conns[0]; allocs != 0 || c.out.spill != nil || c.Stats().BytesSent != s.frames*(6+3) {
		t.Fatalf("%v allocations; %+v", allocs, c.Stats())
	}
}

func TestSameInputsGiveTheSamePackets(t *testing.T) {
	play := func() (wire []byte) {
		p := newPair(t, 1, awful())
		for range 200 {
			p.a.CancelFragmented(p.a.SendFragmented(randomBytes(p.rng, 2000)) / 2)
			p.run(frame)
		}
		for _, packet := range p.a.path.packets {
			wire = append(wire, packet.data...)
		}
		return wire
	}
	if first := play(); len(first) == 0 || !bytes.Equal(first, play()) {
		t.Fatal("the packets differ, or there are none")
	}
}

// BenchmarkFrame times Open, Accept, Tick, Release, Start and Finish.
func BenchmarkFrame(b *testing.B) {
	for _, conns := range []int{16, 10_000} {
		b.Run(fmt.Sprint(conns), func(b *testing.B) {
			s := newSteady(conns)
			b.ReportAllocs()
			for b.Loop() {
				s.step(b)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*conns), "ns/conn")
		})
	}
}
